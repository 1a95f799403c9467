// Random packings, held against a search of all pairs, and the two methods against each other.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_setaffinity
#include <sched.h>

#include "geometry/packing.h"
#include "support.h"

struct sample {
    struct shape shape;
    struct space space;
    size_t count;
    double *radius;
    double *position;
    bool *left_out;
};

static struct sample box_of(double x, double y, double z, unsigned periodic_axes)
{
    struct sample sample = {
        .shape = {
            SHAPE_BOX, {100, -3, 7}, {x / 2, y / 2, z / 2}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    for (int axis = 0; axis < 3; axis++) {
        sample.shape.endless[axis] = periodic_axes >> axis & 1;
        sample.space.origin[axis] = sample.shape.center[axis] - sample.shape.half[axis];
        sample.space.period[axis] = sample.shape.endless[axis] ? 2 * sample.shape.half[axis] : 0;
    }
    return sample;
}

// With radii from `least` to 0.5, whose volume is `fullness` times the shape's capacity.
static void fill(struct sample *sample, packer *method, uint64_t seed, double least,
                 double fullness)
{
    double room = fullness * packing_capacity(&sample->shape, (least + 0.5) / 2);
    const size_t most = (size_t)(room / ball_volume(least)) + 2;
    sample->radius = allocate(most, sizeof *sample->radius);
    sample->position = allocate(3 * most, sizeof *sample->position);
    sample->left_out = allocate(most, sizeof *sample->left_out);
    while (room > 0) {
        sample->radius[sample->count] = draw(&seed, least, 0.5);
        room -= ball_volume(sample->radius[sample->count++]);
    }
    packing_scatter(&sample->shape, seed, sample->count, sample->position);
    assert_int_equal(method(&sample->shape, &sample->space, sample->count, sample->radius,
                            sample->position, sample->left_out, NULL),
                     SILT_OK);
}

static void release(struct sample *sample)
{
    free(sample->radius);
    free(sample->position);
    free(sample->left_out);
}

struct census {
    size_t kept;
    double near[2]; // a sphere's neighbours within 1.05 and 1.3 times touching
};

// Fails if a sphere that was kept is outside, or overlaps another.
static struct census examine(const struct sample *sample)
{
    struct census census = {0};
    for (size_t i = 0; i < sample->count; i++) {
        if (sample->left_out[i])
            continue;
        census.kept++;
        const double *own = sample->position + 3 * i;
        double point[3] = {own[0], own[1], own[2]};
        assert_false(shape_confine(&sample->shape, sample->radius[i] - 1e-9, point));
        for (size_t j = 0; j < i; j++) {
            double way[3];
            space_separation(&sample->space, own, sample->position + 3 * j, way);
            const double apart = vector_length(way) / (sample->radius[i] + sample->radius[j]);
            if (apart < 1)
                assert_true(sample->left_out[j]);
            census.near[0] += apart < 1.05 ? 2 / (double)sample->count : 0;
            census.near[1] += apart < 1.3 ? 2 / (double)sample->count : 0;
        }
    }
    return census;
}

static void no_two_overlap_however_full_the_shape(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(100); seed++) {
        uint64_t dice = seed;
        const double side = draw(&dice, 2.1, 9);
        struct sample sample = box_of(side, draw(&dice, 2.1, 12), draw(&dice, 2.1, 12), seed % 8);
        if (seed % 6 > 3) {
            sample = box_of(side, side, seed % 6 == 4 ? side : 7, 0);
            sample.shape.kind = seed % 6 == 4 ? SHAPE_SPHERE : SHAPE_CYLINDER;
        }
        const double fullness = seed % 5 ? draw(&dice, 0.01, 0.9) : 1.3;
        fill(&sample, packing_relax, seed, seed % 7 < 3 ? 0.5 : draw(&dice, 0.1, 0.5), fullness);
        const size_t kept = examine(&sample).kept;
        assert_in_range(kept, fullness < 0.7 ? sample.count : 1, sample.count);
        release(&sample);
    }
}

static void the_two_methods_give_like_packings(void **state)
{
    (void)state;
    packer *const methods[] = {packing_relax_first, packing_relax};
    for (uint64_t seed = 0; seed < seeds(2); seed++) {
        struct census found[2];
        for (int k = 0; k < 2; k++) {
            struct sample sample = box_of(18, 18, 9, 3);
            fill(&sample, methods[k], seed, seed % 2 ? 0.5 : 0.33, 1);
            found[k] = examine(&sample);
            assert_int_equal(found[k].kept, sample.count);
            release(&sample);
        }
        assert_close(found[1].near[0], found[0].near[0], 0.05);
        assert_close(found[1].near[1], found[0].near[1], 0.02);
    }
}

static void one_thread_gives_the_bits_of_many(void **state)
{
    (void)state;
    cpu_set_t all;
    cpu_set_t one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    if (CPU_COUNT(&all) < 2) {
        print_message("this process has only one processor\n");
        skip();
    }
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    struct sample samples[2] = {box_of(70, 60, 9, 1), box_of(70, 60, 9, 1)};
    for (int k = 0; k < 2; k++) {
        assert_int_equal(sched_setaffinity(0, sizeof all, k ? &all : &one), 0);
        fill(&samples[k], packing_relax, 1, 0.33, 1);
    }
    assert_memory_equal(samples[0].position, samples[1].position,
                        3 * samples[0].count * sizeof(double));
    release(&samples[0]);
    release(&samples[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_overlap_however_full_the_shape),
        cmocka_unit_test(the_two_methods_give_like_packings),
        cmocka_unit_test(one_thread_gives_the_bits_of_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
