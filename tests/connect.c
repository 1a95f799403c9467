// The three ways to connect neighbours, against a search of every pair.
#include "support.h"

#include "base/order.h"
#include "geometry/connect.h"

enum {
    MOST = 120
};

struct other {
    double distance;
    size_t index;
};

static int by_distance(const void *a, const void *b)
{
    const struct other *first = a, *second = b;
    return first->distance != second->distance ? COMPARE(first->distance, second->distance)
                                               : COMPARE(first->index, second->index);
}

static void search_all(const struct connect_rule *rule, const struct connect_points *points,
                       size_t i, bool linked[MOST][MOST])
{
    struct other others[MOST];
    size_t count = 0, links = 0;
    for (size_t j = 0; j < points->count; j++)
        if (j != i)
            others[count++] = (struct other){
                space_distance(&points->space, &points->position[3 * i], &points->position[3 * j]),
                j};
    qsort(others, count, sizeof *others, by_distance);
    if (rule->max_search_points && count > rule->max_search_points)
        count = rule->max_search_points;
    const size_t own = points->piece ? points->piece[i] : i;
    bool taken[MOST] = {false};
    taken[own] = true;
    for (size_t k = 0; k < count; k++) {
        const size_t j = others[k].index, piece = points->piece ? points->piece[j] : j;
        if (rule->mode == CONNECT_ADJACENT_POINTS) {
            const double range = rule->uniform_radius ? 2 * rule->search_radius * points->radius[i]
                                                      : rule->search_radius *
                                                            (points->radius[i] + points->radius[j]);
            linked[i][j] |= others[k].distance <= range;
            continue;
        }
        double offset[3];
        space_way(&points->space, &points->position[3 * j], &points->position[3 * i], offset);
        if (others[k].distance > rule->search_radius || taken[piece] ||
            (points->normal && vector_dot(offset, &points->normal[3 * i]) < 0) ||
            (rule->max_connections && links == rule->max_connections))
            continue;
        taken[piece] = true;
        links++;
        if (rule->mode == CONNECT_POINTS)
            linked[i][j] = true;
        else
            linked[own][piece] = true;
    }
}

static size_t compare(const struct connect_rule *rule, const struct connect_points *points)
{
    bool linked[MOST][MOST] = {{false}};
    for (size_t i = 0; i < points->count; i++)
        search_all(rule, points, i, linked);
    struct connections found = {0};
    silt_error error;
    assert_int_equal(connect_neighbors(rule, points, &found, &error), SILT_OK);
    size_t count = 0;
    for (size_t a = 0; a < MOST; a++) {
        for (size_t b = a + 1; b < MOST; b++) {
            if (!linked[a][b] && !linked[b][a])
                continue;
            assert_true(count < found.count);
            assert_int_equal(found.pairs[count][0], a);
            assert_int_equal(found.pairs[count++][1], b);
        }
    }
    assert_int_equal(found.count, count);
    free(found.pairs);
    return count;
}

// Half of the cases are on a lattice, where distances tie, equal the radius, or are zero. Half of
// each kind are in periodic space.
static void each_mode_equals_a_search_of_every_pair(void **state)
{
    (void)state;
    size_t links[3] = {0};
    for (uint64_t seed = 0; seed < seeds(300); seed++) {
        uint64_t random = seed;
        const bool lattice = seed % 2;
        double position[3 * MOST], normal[3 * MOST], radius[MOST];
        uint32_t piece[MOST];
        const size_t count = seed < 9 ? seed / 3 : (size_t)draw(&random, 2, MOST);
        for (size_t k = 0; k < 3 * count; k++) {
            position[k] = lattice ? floor(draw(&random, 0, 4)) : draw(&random, 0, 4);
            normal[k] = lattice ? floor(draw(&random, -1, 2)) : draw(&random, -1, 1);
            radius[k / 3] = lattice ? floor(draw(&random, 0, 4)) / 4 : draw(&random, 0.1, 1);
            piece[k / 3] = (uint32_t)draw(&random, 0, 12);
        }
        const struct connect_rule rule = {
            .mode = seed % 3,
            .search_radius = floor(draw(&random, 1, 5)) / 2,
            .max_search_points = draw(&random, 0, 1) < 0.3 ? 0 : (size_t)draw(&random, 1, 20),
            .max_connections = (size_t)draw(&random, 0, 4),
            .uniform_radius = draw(&random, 0, 1) < 0.5};
        const double *normals = draw(&random, 0, 1) < 0.7 ? normal : NULL;
        const uint32_t *pieces = draw(&random, 0, 1) < 0.7 ? piece : NULL;
        struct space space = {{-1, 0, 0.5}};
        for (int axis = 0; axis < 3 && seed % 4 > 1; axis++)
            space.period[axis] = draw(&random, 0, 1) < 0.6 ? floor(draw(&random, 2, 5)) : 0;
        links[rule.mode] += compare(
            &rule, &(struct connect_points){count, position, normals, radius, pieces, space});
    }
    for (int mode = 0; mode < 3; mode++)
        assert_true(links[mode] > 1000);
}

static void a_points_own_piece_uses_up_its_candidates(void **state)
{
    (void)state;
    const double position[] = {0, 0, 0, 1, 0, 0, 3, 0, 0, 4, 0, 0};
    const struct connect_points points = {4, position, .piece = (const uint32_t[]){0, 0, 1, 1}};
    assert_int_equal(compare(&(struct connect_rule){CONNECT_POINTS, 2.5, 1}, &points), 0);
    assert_int_equal(compare(&(struct connect_rule){CONNECT_POINTS, 2.5, 2}, &points), 1);
}

static void a_cubic_lattice_has_three_links_a_point_less_its_faces(void **state)
{
    (void)state;
    const size_t side = 30, count = side * side * side;
    double *position = allocate(count, sizeof(double[3])),
           *radius = allocate(count, sizeof *radius);
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0, rest = i; axis < 3; axis++, rest /= side)
            position[3 * i + axis] = (double)(rest % side);
        radius[i] = 0.5;
    }
    struct connections found = {0};
    silt_error error;
    assert_int_equal(connect_neighbors(&(struct connect_rule){CONNECT_ADJACENT_POINTS, 1},
                                       &(struct connect_points){count, position, .radius = radius},
                                       &found, &error),
                     SILT_OK);
    assert_int_equal(found.count, 3 * side * side * (side - 1));
    free(found.pairs);
    free(position);
    free(radius);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mode_equals_a_search_of_every_pair),
        cmocka_unit_test(a_points_own_piece_uses_up_its_candidates),
        cmocka_unit_test(a_cubic_lattice_has_three_links_a_point_less_its_faces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
