// The geometry of rigid pieces: their mass, their Voronoi cells and the grains that line them.
#include "support.h"

#include <string.h>

#include "geometry/distance.h"
#include "geometry/lining.h"
#include "geometry/mass.h"
#include "geometry/voronoi.h"

static silt_error error;

static const double TURN[3][3] = {
    {2. / 3, -1. / 3, 2. / 3}, {2. / 3, 2. / 3, -1. / 3}, {-1. / 3, 2. / 3, 2. / 3}};
static const double UNTURNED[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static void succeed(silt_status status)
{
    if (status != SILT_OK)
        fail_msg("%s", error.message);
}

static struct mesh box(double x, double y, double z)
{
    struct mesh mesh = {0};
    succeed(mesh_box(&mesh, (const double[3]){x, y, z}, &error));
    return mesh;
}

static void turn_inside_out(struct mesh *mesh, size_t step)
{
    for (size_t t = 0; t < mesh->triangle_count; t += step) {
        const uint32_t first = mesh->triangles[3 * t];
        mesh->triangles[3 * t] = mesh->triangles[3 * t + 1];
        mesh->triangles[3 * t + 1] = first;
    }
}

static struct mesh joined(struct mesh mesh, struct mesh other, double x, bool cavity)
{
    mesh_transform(&other, UNTURNED, (const double[3]){x, 0, 0});
    if (cavity)
        turn_inside_out(&other, 1);
    succeed(mesh_append(&mesh, &other, &error));
    mesh_free(&other);
    return mesh;
}

static struct mesh torus(void)
{
    const uint32_t round = 32, across = 12;
    struct mesh mesh = {0};
    succeed(mesh_allocate(&mesh, round * across, 2 * round * across, &error));
    for (uint32_t k = 0; k < round * across; k++) {
        const uint32_t i = k / across, j = k % across;
        const double u = 2 * M_PI * i / round, v = 2 * M_PI * j / across, reach = 1 + 0.3 * cos(v);
        const uint32_t row = (i + 1) % round * across, next = (j + 1) % across;
        memcpy(&mesh.vertices[3 * k], (double[3]){reach * cos(u), reach * sin(u), 0.3 * sin(v)},
               sizeof(double[3]));
        memcpy(&mesh.triangles[6 * k],
               (uint32_t[6]){k, row + j, row + next, k, row + next, i * across + next},
               sizeof(uint32_t[6]));
    }
    return mesh;
}

enum sample {
    BOX,
    SPHERE,
    CYLINDER,
    TRAY,
    TORUS,
    HOLLOW,
    SAMPLE_COUNT
};

static struct mesh sample(enum sample kind)
{
    struct mesh mesh = {0};
    if (kind == BOX)
        return box(2, 1.5, 1);
    if (kind == TORUS)
        return torus();
    if (kind == HOLLOW)
        return joined(joined(box(2, 2, 2), box(0.5, 1, 1), -0.5, true), box(0.5, 1, 1), 0.5, true);
    succeed(kind == SPHERE     ? mesh_sphere(&mesh, 1, &error)
            : kind == CYLINDER ? mesh_cylinder(&mesh, 0.5, 2, &error)
                               : mesh_tray(&mesh, (const double[3]){1.5, 1.5, 1}, 0.25, &error));
    return mesh;
}

static struct mass mass_of(const struct mesh *mesh)
{
    struct mass mass;
    succeed(mesh_mass(mesh, &mass, &error));
    return mass;
}

static struct mesh_index *index_of(const struct mesh *mesh)
{
    struct mesh_index *index = NULL;
    succeed(mesh_index_create(mesh, &index, &error));
    return index;
}

static void a_turned_box_far_away_has_the_textbook_inertia(void **state)
{
    (void)state;
    struct mesh mesh = box(1, 2, 3);
    const double place[3] = {1e5, -2e5, 3e5}, moments[3] = {6.5, 5, 2.5}; // m (b² + c²) / 12
    mesh_transform(&mesh, TURN, place);
    turn_inside_out(&mesh, 3);
    succeed(mesh_orient(&mesh, &error));
    const struct mass mass = mass_of(&mesh);
    assert_close(mass.volume, 6, 1e-9);
    assert_close(mass.area, 22, 1e-9);
    for (int row = 0; row < 3; row++) {
        assert_near(mass.centroid[row], place[row], 1e-9);
        for (int column = 0; column < 3; column++) {
            double expected = 0;
            for (int k = 0; k < 3; k++)
                expected += TURN[row][k] * moments[k] * TURN[column][k];
            assert_near(mass.inertia[row][column], expected, 1e-8);
        }
    }
    mesh_free(&mesh);
}

// A regular n-gon has the area n/2 r² sin(2π/n), and the polar moment A r² (2 + cos(2π/n)) / 6.
static void a_cylinder_has_the_mass_of_its_prism(void **state)
{
    (void)state;
    struct mesh mesh = sample(CYLINDER);
    const struct mass mass = mass_of(&mesh);
    const double volume = 2 * 32 * 0.25 * sin(M_PI / 32);
    const double polar = volume * 0.25 * (2 + cos(M_PI / 32)) / 6;
    assert_close(mass.volume, volume, 1e-12);
    assert_close(mass.inertia[2][2], polar, 1e-12);
    assert_close(mass.inertia[0][0], polar / 2 + volume * 4 / 12, 1e-12);
    mesh_free(&mesh);
}

static void a_cavity_is_taken_away_and_an_overlap_counts_once(void **state)
{
    (void)state;
    struct mesh mesh = joined(box(4, 4, 4), box(1, 1, 1), 1, true);
    turn_inside_out(&mesh, 1);
    succeed(mesh_orient(&mesh, &error));
    struct mass mass = mass_of(&mesh);
    assert_close(mass.volume, 63, 1e-12);
    assert_close(mass.centroid[0], -1. / 63, 1e-12);
    assert_close(mass.inertia[0][0], (64 * 16 - 1) / 6., 1e-12);
    mesh_free(&mesh);

    mesh = joined(box(2, 1, 1), box(2, 1, 1), 1, false);
    mass = mass_of(&mesh);
    assert_close(mass.volume, 3, 1e-3);
    assert_near(mass.centroid[0], 0.5, 1e-3);
    assert_close(mass.inertia[1][1], 3 * (9 + 1) / 12., 1e-3);
    struct voronoi cells = {0};
    assert_int_equal(voronoi_cut(&mesh, 1, (double[3]){0}, &cells, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "parts overlap by 33 %");
    mesh.triangle_count--;
    assert_int_equal(mesh_orient(&mesh, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "not closed: 3 edges");
    mesh_free(&mesh);
}

static double nearest_grain(const struct lining *lining, const double point[3])
{
    double least = INFINITY;
    for (size_t i = 0; i < lining->count; i++)
        least = fmin(least, vector_distance(&lining->position[3 * i], point));
    return least;
}

// Returns the radius. A grain that passed would have to cross the depth at which the centres lie.
static double check_lining(const struct mesh *mesh, double radius, uint64_t random)
{
    struct lining lining = {0};
    succeed(lining_create(mesh, radius, 0, &lining, &error));
    struct mesh_index *index = index_of(mesh);
    const double r = lining.radius;
    assert_true(r <= radius);
    for (size_t i = 0; i < lining.count; i++) {
        const double *center = &lining.position[3 * i], *normal = &lining.normal[3 * i];
        double ahead[3];
        assert_true(mesh_index_inside(index, center));
        assert_close(mesh_index_distance(index, center, INFINITY, NULL), r, 1e-3);
        assert_near(vector_length(normal), 1, 1e-12);
        for (int axis = 0; axis < 3; axis++)
            ahead[axis] = center[axis] + 0.1 * r * normal[axis];
        assert_true(mesh_index_distance(index, ahead, INFINITY, NULL) < r);
    }
    double low[3], high[3], point[3], surface[3];
    mesh_bounds(mesh, low, high);
    for (int k = 0; k < 1000; k++) {
        for (int axis = 0; axis < 3; axis++)
            point[axis] = draw(&random, low[axis], high[axis]);
        const double depth = mesh_index_distance(index, point, INFINITY, surface);
        if (depth < r || !mesh_index_inside(index, point))
            continue;
        for (int axis = 0; axis < 3; axis++)
            point[axis] = surface[axis] + (point[axis] - surface[axis]) * r / depth;
        assert_true(nearest_grain(&lining, point) < 2 * r);
    }
    // Touching grains in a square pattern take 4 r² each.
    assert_true((double)lining.count < 1.7 * mass_of(mesh).area / (4 * r * r));
    mesh_index_free(index);
    lining_free(&lining);
    return r;
}

static void grains_touch_the_surface_and_leave_no_hole(void **state)
{
    (void)state;
    for (int kind = 0; kind < SAMPLE_COUNT; kind++) {
        struct mesh mesh = sample(kind);
        mesh_transform(&mesh, TURN, (const double[3]){5, 6, 7});
        assert_near(check_lining(&mesh, 0.08, kind), 0.08, 0);
        check_lining(&mesh, 5, kind);
        mesh_free(&mesh);
    }
}

static void a_box_gets_a_lattice_that_reaches_its_faces(void **state)
{
    (void)state;
    struct mesh mesh = box(0.8, 1.1, 0.4);
    mesh_transform(&mesh, TURN, (const double[3]){0, 0, 0});
    struct lining lining = {0};
    succeed(lining_create(&mesh, 0.1, 0, &lining, &error));
    assert_int_equal(lining.count, 4 * 6 * 2);
    for (int k = 0; k < 48; k++) {
        const int place[3] = {k % 4, k / 4 % 6, k / 24};
        const double local[3] = {-0.3 + 0.2 * place[0], -0.45 + 0.18 * place[1],
                                 -0.1 + 0.2 * place[2]};
        const double point[3] = {vector_dot(TURN[0], local), vector_dot(TURN[1], local),
                                 vector_dot(TURN[2], local)};
        assert_near(nearest_grain(&lining, point), 0, 1e-12);
    }
    lining_free(&lining);
    mesh_free(&mesh);
}

static void a_sheared_box_has_a_grain_in_each_corner(void **state)
{
    (void)state;
    struct mesh mesh = box(1, 1, 1);
    mesh_transform(&mesh, (const double[3][3]){{1, 0, 0.75}, {0, 1, 0}, {0, 0, 1}}, (double[3]){0});
    struct lining lining = {0};
    succeed(lining_create(&mesh, 0.1, 0, &lining, &error));
    for (int k = 0; k < 8; k++) {
        const double z = k & 4 ? 0.4 : -0.4; // the slanted faces are 1.25 radii away along x
        const double corner[3] = {0.75 * z + (k & 1 ? 0.375 : -0.375), k & 2 ? 0.4 : -0.4, z};
        assert_near(nearest_grain(&lining, corner), 0, 1e-9);
    }
    lining_free(&lining);
    mesh_free(&mesh);
}

static void thin_shapes_get_smaller_grains_down_to_a_limit(void **state)
{
    (void)state;
    struct mesh plate = box(1, 1, 0.02), finned = joined(box(1, 1, 1), box(1, 1, 0.1), 1.1, false);
    assert_close(check_lining(&plate, 0.1, 1), 0.01, 1e-12);
    assert_true(check_lining(&finned, 0.1, 2) <= 0.05);
    for (int sheared = 0; sheared < 2; sheared++) {
        struct lining lining = {0};
        succeed(lining_create(&plate, 0.1, 0.05, &lining, &error));
        assert_near(lining.radius, 0.05, 0);
        assert_in_range(lining.count, 100, 200);
        for (size_t i = 0; i < lining.count; i++)
            assert_near(lining.position[3 * i + 2], 0, 0.001);
        lining_free(&lining);
        mesh_transform(&plate, (const double[3][3]){{1, 0.5, 0}, {0, 1, 0}, {0, 0, 1}},
                       (double[3]){0});
    }
    struct lining lining = {0};
    assert_int_equal(lining_create(&finned, 1e-6, 0, &lining, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "would need about");
    mesh_free(&plate);
    mesh_free(&finned);
}

#ifdef SILT_HAS_QHULL

// Every part is closed. Together they have the whole's volume and centroid, and its area plus both
// sides of the shared faces, which a folded or missing triangle would spoil.
static struct voronoi cut(const struct mesh *mesh, size_t count, const double *sites,
                          double tolerance)
{
    struct voronoi cells = {0};
    succeed(voronoi_cut(mesh, count, sites, &cells, &error));
    const struct mass whole = mesh_mass_of_parts(mesh);
    double volume = 0, area = 0, moment[3] = {0, 0, 0};
    for (size_t k = 0; k < cells.part_count; k++) {
        size_t open = 1;
        succeed(mesh_open_edges(&cells.parts[k].mesh, &open, &error));
        assert_int_equal(open, 0);
        assert_true(k == 0 || cells.parts[k - 1].site <= cells.parts[k].site);
        const struct mass mass = mesh_mass_of_parts(&cells.parts[k].mesh);
        assert_true(mass.volume > 0);
        volume += mass.volume;
        area += mass.area;
        for (int axis = 0; axis < 3; axis++)
            moment[axis] += mass.volume * (mass.centroid[axis] - whole.centroid[axis]);
    }
    for (size_t k = 0; k < cells.face_count; k++) {
        const struct voronoi_face *face = &cells.faces[k];
        assert_true(face->parts[0] < face->parts[1]);
        assert_close(vector_distance(face->centroid, &sites[3 * cells.parts[face->parts[0]].site]),
                     vector_distance(face->centroid, &sites[3 * cells.parts[face->parts[1]].site]),
                     1e-3);
        area -= 2 * face->area;
    }
    assert_close(volume, whole.volume, 1e-6);
    assert_near(vector_length(moment) / volume, 0, 1e-6 * mesh_size(mesh));
    assert_close(area, whole.area, tolerance);
    return cells;
}

// A point of the mesh is in one part, whose site is the nearest.
static void check_owners(const struct mesh *mesh, size_t count, const double *sites,
                         const struct voronoi *cells, uint64_t stream)
{
    double points[3 * 100];
    int owners[100] = {0};
    succeed(voronoi_sites(mesh, stream, 100, points, &error));
    for (size_t k = 0; k < cells->part_count; k++) {
        struct mesh_index *index = index_of(&cells->parts[k].mesh);
        for (int i = 0; i < 100; i++) {
            if (!mesh_index_inside(index, &points[3 * i]))
                continue;
            owners[i]++;
            const double own = vector_distance(&points[3 * i], &sites[3 * cells->parts[k].site]);
            for (size_t site = 0; site < count; site++)
                assert_true(own <= vector_distance(&points[3 * i], &sites[3 * site]));
        }
        mesh_index_free(index);
    }
    for (int i = 0; i < 100; i++)
        assert_int_equal(owners[i], 1);
}

static void cells_fill_any_shape_and_hold_the_points_nearest_their_sites(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(18); seed++) {
        uint64_t random = seed;
        struct mesh mesh = sample(seed % SAMPLE_COUNT);
        const double scale = pow(10, draw(&random, -6, 6));
        mesh_transform(&mesh, draw(&random, 0, 1) < 0.5 ? TURN : UNTURNED, (double[3]){3, 0, -9});
        mesh_transform(&mesh, (const double[3][3]){{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}},
                       (double[3]){0});
        double sites[3 * 64];
        const size_t count = (size_t)pow(2, draw(&random, 0, 6));
        succeed(voronoi_sites(&mesh, seed, count, sites, &error));
        struct voronoi cells = cut(&mesh, count, sites, 1e-5);
        assert_true(cells.part_count >= count);
        check_owners(&mesh, count, sites, &cells, ~seed);
        check_lining(&cells.parts[0].mesh, 0.1 * scale, seed);
        voronoi_free(&cells);
        mesh_free(&mesh);
    }
}

// Their planes run through the shapes' vertices and along their faces, and meet many at a point.
static void sites_may_be_few_repeated_or_on_a_line_plane_or_lattice(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(36); seed++) {
        uint64_t random = seed;
        struct mesh mesh = sample(seed % SAMPLE_COUNT);
        double sites[3 * 40] = {0};
        const size_t count = (size_t)draw(&random, 1, 41), axes = 1 + seed / SAMPLE_COUNT % 3;
        for (size_t k = 0; k < 3 * count; k++)
            if (k % 3 < axes)
                sites[k] = floor(draw(&random, -2, 3)) / 2;
        struct voronoi cells = cut(&mesh, count, sites, INFINITY);
        check_owners(&mesh, count, sites, &cells, seed);
        voronoi_free(&cells);
        mesh_free(&mesh);
    }
}

static void a_lattice_cuts_bricks_that_share_faces_and_not_edges(void **state)
{
    (void)state;
    struct mesh mesh = box(5, 4, 3);
    double sites[3 * 62] = {[3 * 60] = -2, -1.5, -1, 1e12}; // one repeats, and one is far off
    for (int k = 0; k < 60; k++) {
        const int place[3] = {k % 5, k / 5 % 4, k / 20};
        for (int axis = 0; axis < 3; axis++)
            sites[3 * k + axis] = place[axis] - (4 - axis) / 2.;
    }
    struct voronoi cells = cut(&mesh, 62, sites, 1e-12);
    assert_int_equal(cells.part_count, 60);
    assert_int_equal(cells.face_count, 4 * 4 * 3 + 5 * 3 * 3 + 5 * 4 * 2);
    for (size_t k = 0; k < 60; k++) {
        assert_int_equal(cells.parts[k].site, k);
        assert_int_equal(cells.parts[k].mesh.triangle_count, 12);
        assert_near(mesh_mass_of_parts(&cells.parts[k].mesh).volume, 1, 1e-12);
    }
    voronoi_free(&cells);
    mesh_free(&mesh);
}

static void a_cell_across_a_hole_falls_into_parts(void **state)
{
    (void)state;
    struct mesh mesh = torus();
    struct voronoi cells = cut(&mesh, 3, (const double[]){-0.5, 0, 0, 0, 0, 0, 0.5, 0, 0}, 1e-9);
    assert_int_equal(cells.part_count, 4);
    assert_int_equal(cells.parts[2].site, 1);
    assert_int_equal(cells.face_count, 4);
    for (int k = 0; k < 4; k++) {
        assert_int_equal(cells.faces[k].parts[0], ((const int[]){0, 0, 1, 2})[k]);
        assert_int_equal(cells.faces[k].parts[1], ((const int[]){1, 2, 3, 3})[k]);
    }
    voronoi_free(&cells);
    mesh_free(&mesh);
}

static void a_cut_along_a_trays_floor_leaves_no_skin(void **state)
{
    (void)state;
    struct mesh mesh = {0};
    succeed(mesh_tray(&mesh, (const double[3]){1, 1, 0.2}, 0.1, &error));
    for (size_t k = 0; k < 3 * mesh.vertex_count; k++)
        mesh.vertices[k] = (float)mesh.vertices[k]; // as a file would have it
    struct voronoi cells = cut(&mesh, 2, (const double[]){0, 0, -0.2, 0, 0, 0}, 1e-6);
    assert_int_equal(cells.part_count, 2);
    assert_close(mesh_mass_of_parts(&cells.parts[0].mesh).area, 2 * 1.44 + 4 * 0.12, 1e-6);
    assert_close(mesh_mass_of_parts(&cells.parts[1].mesh).area, 2 * 0.44 + 4 * 0.2 * 2.2, 1e-6);
    assert_close(cells.faces[0].area, 0.44, 1e-6);
    voronoi_free(&cells);
    mesh_free(&mesh);
}

// Of 4 × 4 × 4 cubes, those that chance keeps. Some meet only along an edge.
static struct mesh cubes(uint64_t *random)
{
    bool kept[6 * 6 * 6] = {false};
    for (int k = 0; k < 64; k++)
        kept[43 + k % 4 + k / 4 % 4 * 6 + k / 16 * 36] = draw(random, 0, 1) < 0.6;
    struct mesh mesh = {0};
    for (int k = 0; k < 6 * 6 * 6; k++) {
        const int place[3] = {k % 6, k / 6 % 6, k / 36}, steps[6] = {-1, 1, -6, 6, -36, 36};
        struct mesh cube = box(1, 1, 1);
        mesh_transform(&cube, UNTURNED, (const double[3]){place[0], place[1], place[2]});
        cube.triangle_count = 0;
        for (int face = 0; kept[k] && face < 6; face++) {
            if (!kept[k + steps[face]]) {
                memmove(&cube.triangles[3 * cube.triangle_count], &cube.triangles[6 * face],
                        sizeof(uint32_t[6]));
                cube.triangle_count += 2;
            }
        }
        mesh = joined(mesh, cube, 0, false);
    }
    succeed(mesh_weld(&mesh, &error));
    return mesh;
}

static void faces_that_touch_themselves_are_filled_without_folds(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(4); seed++) {
        struct mesh mesh = cubes(&(uint64_t){seed});
        double sites[3 * 3];
        succeed(voronoi_sites(&mesh, seed, 3, sites, &error));
        struct voronoi cells = cut(&mesh, 3, sites, 1e-5);
        voronoi_free(&cells);
        mesh_free(&mesh);
    }
}

// Inside a Poisson pattern, a cell has 2 + 48 π² / 35 = 15.54 faces on average (Meijering, 1953).
static void many_random_cells_have_meijerings_number_of_faces(void **state)
{
    (void)state;
    const size_t count = seeds(1) > 1 ? 20000 : 2000;
    struct mesh mesh = sample(SPHERE);
    double *sites = allocate(count, sizeof(double[3]));
    succeed(voronoi_sites(&mesh, 1, count, sites, &error));
    struct voronoi cells = cut(&mesh, count, sites, 1e-4);
    assert_int_equal(cells.part_count, count);
    double inner = 0, faces = 0;
    for (size_t i = 0; i < count; i++)
        inner += vector_length(&sites[3 * i]) < 0.7;
    for (size_t k = 0; k < 2 * cells.face_count; k++)
        faces += vector_length(&sites[3 * cells.faces[k / 2].parts[k % 2]]) < 0.7;
    assert_near(faces / inner, 2 + 48 * M_PI * M_PI / 35, 0.15);
    free(sites);
    voronoi_free(&cells);
    mesh_free(&mesh);
}

#else

static void a_build_without_qhull_says_so(void **state)
{
    (void)state;
    struct mesh mesh = sample(BOX);
    struct voronoi cells = {0};
    assert_int_equal(voronoi_cut(&mesh, 1, (double[3]){0}, &cells, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "-Dqhull=enabled");
    mesh_free(&mesh);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turned_box_far_away_has_the_textbook_inertia),
        cmocka_unit_test(a_cylinder_has_the_mass_of_its_prism),
        cmocka_unit_test(a_cavity_is_taken_away_and_an_overlap_counts_once),
        cmocka_unit_test(grains_touch_the_surface_and_leave_no_hole),
        cmocka_unit_test(a_box_gets_a_lattice_that_reaches_its_faces),
        cmocka_unit_test(a_sheared_box_has_a_grain_in_each_corner),
        cmocka_unit_test(thin_shapes_get_smaller_grains_down_to_a_limit),
#ifdef SILT_HAS_QHULL
        cmocka_unit_test(cells_fill_any_shape_and_hold_the_points_nearest_their_sites),
        cmocka_unit_test(sites_may_be_few_repeated_or_on_a_line_plane_or_lattice),
        cmocka_unit_test(a_lattice_cuts_bricks_that_share_faces_and_not_edges),
        cmocka_unit_test(a_cell_across_a_hole_falls_into_parts),
        cmocka_unit_test(a_cut_along_a_trays_floor_leaves_no_skin),
        cmocka_unit_test(faces_that_touch_themselves_are_filled_without_folds),
        cmocka_unit_test(many_random_cells_have_meijerings_number_of_faces),
#else
        cmocka_unit_test(a_build_without_qhull_says_so),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
