// Meshes: shapes, welding, files and distances, against the formulas for boxes and spheres.
#include "support.h"

#include <string.h>

#include "geometry/distance.h"
#include "import/mesh_file.h"

static silt_error error;

static void succeed(silt_status status)
{
    if (status != SILT_OK)
        fail_msg("%s", error.message);
}

static size_t open_edges(const struct mesh *mesh)
{
    size_t count = 0;
    succeed(mesh_open_edges(mesh, &count, &error));
    return count;
}

static double volume(const struct mesh *mesh)
{
    double result = 0;
    succeed(mesh_volume(mesh, &result, &error));
    return result;
}

// By the divergence theorem, so it is the volume only if every triangle is wound outward.
static double wound_volume(const struct mesh *mesh)
{
    double sum = 0, normal[3];
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        vector_cross(mesh_corner(mesh, t, 0), mesh_corner(mesh, t, 1), normal);
        sum += vector_dot(normal, mesh_corner(mesh, t, 2)) / 6;
    }
    return sum;
}

static struct mesh_index *index_of(const struct mesh *mesh)
{
    struct mesh_index *index = NULL;
    succeed(mesh_index_create(mesh, &index, &error));
    return index;
}

static void assert_bounds(const struct mesh *mesh, const double expected[2][3])
{
    double low[3], high[3];
    mesh_bounds(mesh, low, high);
    for (int axis = 0; axis < 3; axis++) {
        assert_near(low[axis], expected[0][axis], 1e-6);
        assert_near(high[axis], expected[1][axis], 1e-6);
    }
}

static void swap_corners(struct mesh *mesh, size_t a, size_t b)
{
    const uint32_t first = mesh->triangles[a];
    mesh->triangles[a] = mesh->triangles[b];
    mesh->triangles[b] = first;
}

static void flip_some(struct mesh *mesh, double share, uint64_t *random)
{
    for (size_t t = 0; t < mesh->triangle_count; t++)
        if (draw(random, 0, 1) < share)
            swap_corners(mesh, 3 * t, 3 * t + 1);
}

static void shuffle(struct mesh *mesh, uint64_t *random)
{
    for (size_t t = 1; t < mesh->triangle_count; t++) {
        const size_t other = (size_t)draw(random, 0, (double)t + 1);
        for (int corner = 0; corner < 3; corner++)
            swap_corners(mesh, 3 * t + corner, 3 * other + corner);
    }
}

static void draw_point(uint64_t *random, double low, double high, double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = draw(random, low, high);
}

struct block {
    double center[3];
    double size[3];
};

static double block_distance(const struct block *block, const double point[3])
{
    double beyond[3], most = -INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const double gap = fabs(point[axis] - block->center[axis]) - block->size[axis] / 2;
        beyond[axis] = fmax(gap, 0);
        most = fmax(most, gap);
    }
    return most > 0 ? vector_length(beyond) : most;
}

static void add_block(struct mesh *mesh, const struct block *block, double flipped,
                      uint64_t *random)
{
    static const double identity[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    struct mesh box = {0};
    succeed(mesh_box(&box, block->size, &error));
    mesh_transform(&box, identity, block->center);
    flip_some(&box, flipped, random);
    succeed(mesh_append(mesh, &box, &error));
    succeed(mesh_weld(mesh, &error));
    mesh_free(&box);
}

static void assert_solid(struct mesh *mesh, const double bounds[2][3], double expected,
                         double tolerance)
{
    assert_int_equal(open_edges(mesh), 0);
    assert_bounds(mesh, bounds);
    assert_close(wound_volume(mesh), expected, tolerance);
    assert_close(volume(mesh), wound_volume(mesh), 1e-12);
    const size_t count = mesh->vertex_count;
    succeed(mesh_weld(mesh, &error));
    assert_int_equal(mesh->vertex_count, count);
    assert_int_equal(mesh->triangle_count, 2 * count - 4); // Euler's formula
    mesh_free(mesh);
}

static void shapes_are_closed_and_wound_outward(void **state)
{
    (void)state;
    const double size[3] = {2, 4, 6};
    struct mesh mesh = {0};
    succeed(mesh_box(&mesh, size, &error));
    assert_solid(&mesh, (const double[2][3]){{-1, -2, -3}, {1, 2, 3}}, 48, 1e-12);
    succeed(mesh_tray(&mesh, size, 0.5, &error));
    assert_solid(&mesh, (const double[2][3]){{-1.5, -2.5, -3.5}, {1.5, 2.5, 3}}, 3 * 5 * 6.5 - 48,
                 1e-12);
    succeed(mesh_sphere(&mesh, 2, &error));
    assert_solid(&mesh, (const double[2][3]){{-2, -2, -2}, {2, 2, 2}}, 32 * M_PI / 3, 0.005);
    succeed(mesh_capsule(&mesh, 1, 3, &error));
    assert_solid(&mesh, (const double[2][3]){{-1, -1, -2.5}, {1, 1, 2.5}}, 13 * M_PI / 3, 0.005);
    succeed(mesh_box(&mesh, size, &error));
    mesh_transform(&mesh, (const double[3][3]){{-3, 0, 0}, {0, 1, 0}, {0, 0, 0.5}}, (double[3]){0});
    assert_solid(&mesh, (const double[2][3]){{-3, -2, -1.5}, {3, 2, 1.5}}, 72, 1e-12);
}

static void welding_closes_loose_triangles_at_any_scale(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int power = -6; power <= 6; power += 6) {
        const double radius = pow(10, power);
        struct mesh sphere = {0}, loose = {0};
        succeed(mesh_sphere(&sphere, radius, &error));
        const size_t corners = 3 * sphere.triangle_count;
        // The extra triangle has collapsed, and the extra vertex is unused.
        succeed(mesh_allocate(&loose, corners + 1, sphere.triangle_count + 1, &error));
        for (size_t k = 0; k < corners; k++) {
            loose.triangles[k] = k;
            for (int axis = 0; axis < 3; axis++)
                loose.vertices[3 * k + axis] =
                    mesh_corner(&sphere, k / 3, k % 3)[axis] + radius * draw(&random, -2e-7, 2e-7);
        }
        succeed(mesh_weld(&loose, &error));
        assert_int_equal(loose.vertex_count, sphere.vertex_count);
        assert_int_equal(loose.triangle_count, sphere.triangle_count);
        assert_int_equal(open_edges(&loose), 0);
        loose.triangle_count--;
        assert_int_equal(open_edges(&loose), 3);
        assert_near(volume(&loose), 0, 0);
        mesh_free(&sphere);
        mesh_free(&loose);
    }
}

static void a_turned_box_has_its_distances_however_it_is_wound(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(6); seed++) {
        uint64_t random = seed;
        struct block block = {0};
        double axes[3][3], shift[3];
        draw_point(&random, 0.2, 3, block.size);
        draw_point(&random, -100, 100, shift);
        draw_point(&random, -1, 1, axes[0]);
        vector_normalize(axes[0]);
        vector_frame(axes[0], axes[1], axes[2]);
        struct mesh mesh = {0};
        add_block(&mesh, &block, 0.5 * (seed % 3), &random);
        mesh_transform(&mesh, (const double(*)[3])axes, shift);
        assert_close(volume(&mesh), block.size[0] * block.size[1] * block.size[2], 1e-11);
        struct mesh_index *index = index_of(&mesh);
        for (int k = 0; k < 2000; k++) {
            double local[3], point[3], nearest[3];
            draw_point(&random, -2, 2, local);
            for (int axis = 0; axis < 3; axis++)
                point[axis] = vector_dot(axes[axis], local) + shift[axis];
            const double expected = block_distance(&block, local);
            assert_int_equal(mesh_index_inside(index, point), expected < 0);
            assert_near(mesh_index_distance(index, point, 0.3, NULL), fmin(fabs(expected), 0.3),
                        1e-12);
            assert_near(mesh_index_distance(index, point, INFINITY, nearest), fabs(expected),
                        1e-12);
            assert_near(mesh_index_distance(index, nearest, INFINITY, NULL), 0, 1e-12);
            for (int axis = 0; axis < 3; axis++)
                nearest[axis] -= point[axis];
            assert_near(vector_length(nearest), fabs(expected), 1e-12);
        }
        mesh_index_free(index);
        mesh_free(&mesh);
    }
}

static void rays_through_vertices_and_edges_count_once(void **state)
{
    (void)state;
    uint64_t random = 2;
    struct mesh mesh = {0};
    succeed(mesh_sphere(&mesh, 1, &error));
    flip_some(&mesh, 0.5, &random);
    struct mesh_index *index = index_of(&mesh);
    for (size_t k = 0; k < 6 * mesh.triangle_count; k++) {
        const double *a = mesh_corner(&mesh, k / 6, k % 3);
        const double *b = mesh_corner(&mesh, k / 6, (k + k % 2) % 3);
        const double point[3] = {(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, draw(&random, -2, 1)};
        if (fabs(vector_length(point) - 1) > 0.0025)
            assert_int_equal(mesh_index_inside(index, point), vector_length(point) < 1);
    }
    mesh_index_free(index);
    mesh_free(&mesh);
}

// Blocks on a coarse lattice overlap and share corners, edges and faces. Quarter steps then send
// rays along those edges and diagonals.
static void assert_union(const struct mesh *mesh, const struct block *blocks, int count)
{
    struct mesh_index *index = index_of(mesh);
    double cells = 0;
    for (int k = 0; k < 20 * 20 * 20; k++) {
        const int node[3] = {k % 20, k / 20 % 20, k / 400};
        const double point[3] = {node[0] / 4.0 - 0.5, node[1] / 4.0 - 0.5, node[2] / 4.0 - 0.5};
        double least = INFINITY, nearest = INFINITY;
        for (int b = 0; b < count; b++) {
            least = fmin(least, block_distance(&blocks[b], point));
            nearest = fmin(nearest, fabs(block_distance(&blocks[b], point)));
        }
        assert_near(mesh_index_distance(index, point, INFINITY, NULL), nearest, 1e-12);
        if (nearest > 0)
            assert_int_equal(mesh_index_inside(index, point), least < 0);
        cells += least < 0 && node[0] % 4 == 0 && node[1] % 4 == 0 && node[2] % 4 == 0;
    }
    assert_close(volume(mesh), cells, 0.005);
    mesh_index_free(index);
}

static void overlapping_parts_are_their_union(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(6); seed++) {
        uint64_t random = seed;
        struct block blocks[6];
        struct mesh mesh = {0};
        for (size_t b = 0; b < LENGTH(blocks); b++) {
            for (int axis = 0; axis < 3; axis++) {
                blocks[b].size[axis] = floor(draw(&random, 1, 3));
                blocks[b].center[axis] = floor(draw(&random, 0, 2)) + blocks[b].size[axis] / 2;
            }
            add_block(&mesh, &blocks[b], seed % 2 ? 0.5 : 0, &random);
        }
        if (seed % 2 == 0)
            shuffle(&mesh, &random);
        assert_union(&mesh, blocks, LENGTH(blocks));
        mesh_free(&mesh);
    }
}

static void touching_parts_need_neither_order_nor_winding(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < seeds(3); seed++) {
        uint64_t random = seed;
        struct block blocks[27];
        struct mesh mesh = {0};
        int count = 0;
        for (int k = 0; k < 27; k++) {
            const int cell[3] = {k % 3, k / 3 % 3, k / 9};
            blocks[count] =
                (struct block){{cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5}, {1, 1, 1}};
            if (draw(&random, 0, 1) < 0.5)
                add_block(&mesh, &blocks[count++], 0.5, &random);
        }
        shuffle(&mesh, &random);
        assert_union(&mesh, blocks, count);
        mesh_free(&mesh);
    }
}

static void only_a_buried_part_wound_the_other_way_is_a_cavity(void **state)
{
    (void)state;
    const struct {
        double outer_flipped, inner_flipped, x, volume;
    } cases[] = {{0, 1, 0, 56}, {1, 0, 0, 56}, {0, 0, 0, 64}, {1, 1, 0, 64}, {0, 1, 1.5, 66}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        uint64_t random = k;
        const struct block outer = {{0, 0, 0}, {4, 4, 4}}, inner = {{cases[k].x, 0, 0}, {2, 2, 2}};
        struct mesh mesh = {0};
        add_block(&mesh, &inner, cases[k].inner_flipped, &random);
        add_block(&mesh, &outer, cases[k].outer_flipped, &random);
        struct mesh_index *index = index_of(&mesh);
        assert_int_equal(mesh_index_inside(index, inner.center), cases[k].volume >= 64);
        assert_true(mesh_index_inside(index, (const double[3]){0, 0, -1.5}));
        assert_close(volume(&mesh), cases[k].volume, 0.001);
        mesh_index_free(index);
        mesh_free(&mesh);
    }
}

static void a_triangle_without_area_is_a_segment(void **state)
{
    (void)state;
    double vertices[] = {0, 0, 0, 0.1, 0.2, 0.2, 1, 2, 2};
    const struct mesh mesh = {3, 1, vertices, (uint32_t[]){0, 1, 2}};
    struct mesh_index *index = index_of(&mesh);
    assert_close(mesh_index_distance(index, (const double[3]){2, 4, 4}, INFINITY, NULL), 3, 1e-12);
    assert_close(mesh_index_distance(index, (const double[3]){0.5, 2, 0}, INFINITY, NULL), M_SQRT2,
                 1e-12);
    mesh_index_free(index);
}

// Compares a grid with a formula that the mesh follows to within `facets`, and frees it.
static void assert_grid(struct distance_grid *grid, double formula(const double[3]),
                        const double half[3], double facets)
{
    for (int axis = 0; axis < 3; axis++) {
        assert_near(-grid->origin[axis], half[axis] + grid->spacing / 4, 0.2501 * grid->spacing);
        assert_close(grid->spacing * (grid->dims[axis] - 1), -2 * grid->origin[axis], 1e-12);
    }
    const size_t row = grid->dims[0], slice = row * grid->dims[1];
    for (size_t i = 0; i < slice * grid->dims[2]; i++) {
        const size_t node[3] = {i % row, i % slice / row, i / slice};
        double point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = grid->origin[axis] + grid->spacing * node[axis];
        const double expected = formula(point);
        const double slack = fabs(expected) + facets < 4 * grid->spacing ? 0 : 0.1 * grid->spacing;
        assert_near(grid->values[i], expected, facets + slack + 1e-6);
    }
    distance_grid_free(grid);
}

static double from_capsule(const double point[3])
{
    return hypot(hypot(point[0], point[1]), fmax(fabs(point[2]) - 0.25, 0)) - 1;
}

static double from_box(const double point[3])
{
    return block_distance(&(struct block){{0, 0, 0}, {2, 3, 4}}, point);
}

static double from_sheet(const double point[3])
{
    return block_distance(&(struct block){{0, 0, 0}, {2, 4, 0}}, point) - 0.125;
}

static void a_grid_holds_signed_distances(void **state)
{
    (void)state;
    uint64_t random = 3;
    struct mesh mesh = {0};
    struct distance_grid grid = {0};
    succeed(mesh_capsule(&mesh, 1, 0.5, &error));
    flip_some(&mesh, 0.5, &random);
    succeed(distance_grid_create(&mesh, 0.07, 0.6, 9, &grid, &error));
    assert_true(grid.closed);
    assert_grid(&grid, from_capsule, (const double[3]){1.6, 1.6, 1.85}, 0.0025);
    mesh_free(&mesh);
    // These nodes lie on the faces, and with no margin the rows start there.
    succeed(mesh_box(&mesh, (const double[3]){2, 3, 4}, &error));
    for (int margin = 0; margin < 2; margin++) {
        succeed(distance_grid_create(&mesh, 0.125, margin, 0, &grid, &error));
        assert_grid(&grid, from_box, (const double[3]){1 + margin, 1.5 + margin, 2 + margin}, 0);
    }
    mesh_free(&mesh);
}

static void a_sheet_is_a_shell_with_one_side_or_two(void **state)
{
    (void)state;
    double vertices[] = {-1, -2, 0, 1, -2, 0, 1, 2, 0, -1, 2, 0};
    uint32_t triangles[] = {0, 1, 2, 0, 2, 3, 2, 1, 0, 3, 2, 0};
    for (size_t count = 2; count <= 4; count += 2) {
        const struct mesh mesh = {4, count, vertices, triangles};
        struct mesh_index *index = index_of(&mesh);
        assert_false(mesh_index_closed(index));
        assert_false(mesh_index_inside(index, (const double[3]){0.5, 0, -1}));
        mesh_index_free(index);
        struct distance_grid grid = {0};
        succeed(distance_grid_create(&mesh, 0.11, 1, 0.25, &grid, &error));
        assert_false(grid.closed);
        assert_grid(&grid, from_sheet, (const double[3]){2.125, 3.125, 1.125}, 0);
    }
}

static void an_impossible_grid_is_refused(void **state)
{
    (void)state;
    struct mesh mesh = {0};
    struct distance_grid grid = {0};
    assert_int_equal(distance_grid_create(&mesh, 1, 0, 0, &grid, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "no triangles");
    succeed(mesh_sphere(&mesh, 1, &error));
    assert_int_equal(distance_grid_create(&mesh, 0x1p-9, 0, 0, &grid, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "1025 x 1025 x 1025 nodes");
    assert_int_equal(distance_grid_create(&mesh, NAN, 0, 0, &grid, &error), SILT_BAD_INPUT);
    assert_contains(error.message, "positive spacing");
    mesh_free(&mesh);
}

static void assert_refused(const char *path, const char *cause)
{
    struct mesh mesh = {0};
    assert_int_equal(mesh_file_read(path, &mesh, &error), SILT_BAD_INPUT);
    assert_contains(error.message, path);
    assert_contains(error.message, cause);
    assert_null(mesh.vertices);
}

static const char *text_file(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

#define OBJ_CORNERS "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nv 1 1 3\n"
#define OBJ_PYRAMID OBJ_CORNERS "f 4 3 2 1\ng sides\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\nl 1 3\n"

#ifdef SILT_HAS_ASSIMP

#define PLY_HEADER(faces)                                                                          \
    "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\n"                \
    "property float z\nelement face " #faces "\nproperty list uchar int vertex_indices\n"          \
    "end_header\n0 0 0\n2 0 0\n2 2 0\n0 2 0\n1 1 3\n"

static void assert_file(const char *path, const double bounds[2][3], double expected)
{
    struct mesh mesh = {0};
    succeed(mesh_file_read(path, &mesh, &error));
    assert_solid(&mesh, bounds, expected, 1e-6);
}

static void each_format_gives_the_same_pyramid(void **state)
{
    (void)state;
    const double bounds[2][3] = {{0, 0, 0}, {2, 2, 3}};
    assert_file(text_file("a.ply", PLY_HEADER(5) "4 3 2 1 0\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n"),
                bounds, 4);
    assert_file(text_file("a.obj", OBJ_PYRAMID), bounds, 4);

    struct mesh mesh = {0};
    succeed(mesh_file_read(scratch_path("a.obj"), &mesh, &error));
    unsigned char stl[84 + 6 * 50] = {[80] = 6};
    float corners[6][9];
    for (size_t t = 0; t < 6; t++) {
        for (int k = 0; k < 9; k++)
            corners[t][k] = mesh_corner(&mesh, t, k / 3)[k % 3];
        memcpy(&stl[84 + 50 * t + 12], corners[t], sizeof corners[t]);
    }
    mesh_free(&mesh);
    assert_file(scratch_file("a.STL", stl, sizeof stl), bounds, 4);

    // The child mirrors and stretches x; its parent turns x into y, and then shifts.
    scratch_file("a.bin", corners, sizeof corners);
    const char *gltf =
        "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0]}],"
        "\"nodes\": [{\"children\": [1], \"matrix\": [0,1,0,0, -1,0,0,0, 0,0,1,0, 10,20,30,1]},"
        "  {\"mesh\": 0, \"scale\": [-2, 1, 1]}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
        "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 18,"
        "  \"type\": \"VEC3\"}],"
        "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 216}],"
        "\"buffers\": [{\"uri\": \"a.bin\", \"byteLength\": 216}]}";
    assert_file(text_file("a.gltf", gltf), (const double[2][3]){{8, 16, 30}, {10, 20, 33}}, 8);
}

static void a_bad_file_is_named_with_its_fault(void **state)
{
    (void)state;
    assert_refused(scratch_path("missing.obj"), "No such file");
    assert_refused(scratch_path("."), "Is a directory");
    assert_refused(text_file("empty.stl", ""), "the file is empty");
    assert_refused(text_file("notes.txt", "Mud is soil and water.\n"), "cannot read a mesh");
    assert_refused(text_file("notes.stl", "Mud is soil and water.\n"), "cannot read a mesh");
    assert_refused(text_file("cut.gltf", "{\"asset\": {\"vers"), "cannot read a mesh");
    assert_refused(text_file("index.obj", OBJ_CORNERS "f 1 2 9\n"), "out of range");
    assert_refused(text_file("index.ply", PLY_HEADER(1) "4 0 1 2 99999999\n"), "out of range");
    assert_refused(text_file("nan.obj", OBJ_CORNERS "v nan 0 0\nf 1 2 3 4 6\n"), "not finite");
    assert_refused(text_file("huge.obj", OBJ_CORNERS "v 1e99 0 0\nf 1 2 6\n"), "not finite");
    assert_refused(text_file("lines.obj", OBJ_CORNERS "l 1 2 3\n"), "no faces");
    assert_refused(text_file("points.obj", OBJ_CORNERS), "no faces");
    assert_refused(text_file("points.ply", PLY_HEADER(0)), "no faces");
    assert_refused(text_file("collapsed.obj", OBJ_CORNERS "f 1 1 2\n"), "no faces");
}

#else

static void a_build_without_assimp_says_so(void **state)
{
    (void)state;
    assert_refused(text_file("a.obj", OBJ_PYRAMID), "-Dassimp=enabled");
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_closed_and_wound_outward),
        cmocka_unit_test(welding_closes_loose_triangles_at_any_scale),
        cmocka_unit_test(a_turned_box_has_its_distances_however_it_is_wound),
        cmocka_unit_test(rays_through_vertices_and_edges_count_once),
        cmocka_unit_test(overlapping_parts_are_their_union),
        cmocka_unit_test(touching_parts_need_neither_order_nor_winding),
        cmocka_unit_test(only_a_buried_part_wound_the_other_way_is_a_cavity),
        cmocka_unit_test(a_triangle_without_area_is_a_segment),
        cmocka_unit_test(a_grid_holds_signed_distances),
        cmocka_unit_test(a_sheet_is_a_shell_with_one_side_or_two),
        cmocka_unit_test(an_impossible_grid_is_refused),
#ifdef SILT_HAS_ASSIMP
        cmocka_unit_test(each_format_gives_the_same_pyramid),
        cmocka_unit_test(a_bad_file_is_named_with_its_fault),
#else
        cmocka_unit_test(a_build_without_assimp_says_so),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
