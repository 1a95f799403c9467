// Boxes, trays, spheres, capsules and meshes, still and keyframed.
#include <string.h>

#include "support.h"

#define CUBE_CORNERS                                                                               \
    "v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n"
#define CUBE_SIDES "f 1 3 4 2\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"

static const char *mesh_file(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

// Each gives the nearest point of a solid to one outside it.
static void in_box(const double p[3], double nearest[3])
{
    const double half[3] = {1, 2, 0.5};
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = fmin(fmax(p[axis], -half[axis]), half[axis]);
}

static void on_ball(const double center[3], double radius, const double p[3], double nearest[3])
{
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] =
            center[axis] + (p[axis] - center[axis]) * fmin(radius / vector_distance(p, center), 1);
}

static void in_sphere(const double p[3], double nearest[3])
{
    on_ball((const double[3]){0.5, 0, 0}, 1.5, p, nearest);
}

static void in_capsule(const double p[3], double nearest[3])
{
    const double along = fmin(fmax((p[0] + p[2]) / 2, -1), 1);
    on_ball((const double[3]){along, 0, along}, 0.75, p, nearest);
}

static void in_cube(const double p[3], double nearest[3])
{
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = fmin(fmax(p[axis], -1.5), 1.5);
}

// The colliders are turned 90° about x and then 30° about z, and moved by (100, -7, 3).
static void to_own_frame(const double world[3], const double shift[3], double own[3])
{
    const double c = cos(M_PI / 6);
    const double x = world[0] - shift[0];
    const double y = world[1] - shift[1];
    own[0] = c * x + 0.5 * y;
    own[1] = world[2] - shift[2];
    own[2] = 0.5 * x - c * y;
}

static void check_forces(const silt_options *options, const char *keys,
                         void (*solid)(const double[3], double[3]), double tolerance)
{
    silt_simulation *simulation = start(options,
                                        "time: {dt: 0.001, steps: 0}\n"
                                        "emitters: [{type: lattice, cells: [12, 12, 12], spacing: "
                                        "0.47, origin: [97.4, -9.6, 0.4], radius: 0.6, mass: 1}]\n"
                                        "colliders: [{%s, stiffness: 10, rotate: [90, 0, 30], "
                                        "pivot: [0, 0, 0], translate: [100, -7, 3]}]\n",
                                        keys);
    double *position = read_field(simulation, "position");
    double *force = read_field(simulation, "force");
    int pushed = 0;
    for (size_t i = 0; i < silt_simulation_count(simulation); i++) {
        double p[3];
        double f[3];
        double nearest[3];
        to_own_frame(position + 3 * i, (const double[3]){100, -7, 3}, p);
        to_own_frame(force + 3 * i, (const double[3]){0, 0, 0}, f);
        solid(p, nearest);
        const double distance = vector_distance(p, nearest);
        if (distance < 0.3) {
            assert_true(vector_length(f) > 2.9);
            continue;
        }
        pushed += distance < 0.6;
        for (int axis = 0; axis < 3; axis++)
            assert_near(f[axis],
                        10 * fmax(0.6 - distance, 0) * (p[axis] - nearest[axis]) / distance,
                        tolerance);
    }
    assert_true(pushed > 50);
    free(position);
    free(force);
    silt_simulation_free(simulation);
}

static void each_shape_pushes_from_its_nearest_point(void **state)
{
    check_forces(*state, "type: box, min: [-1, -2, -0.5], max: [1, 2, 0.5]", in_box, 3e-5);
    check_forces(*state, "type: sphere, center: [0.5, 0, 0], diameter: 3", in_sphere, 3e-5);
    check_forces(*state, "type: capsule, from: [-1, 0, -1], to: [1, 0, 1], diameter: 1.5",
                 in_capsule, 3e-5);
    // A grid's normal is good to about half a cell over the distance from an edge.
    struct text keys = {0};
    text_add(&keys, "type: mesh, path: %s, scale: 1.5, resolution: 60",
             mesh_file("cube.obj", CUBE_CORNERS CUBE_SIDES "f 5 6 8 7\n"));
    check_forces(*state, text_string(&keys), in_cube, 3 * 0.025 / 0.15);
    text_free(&keys);
}

static void a_grain_in_the_corner_of_a_tray_rests_on_all_three_faces(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {dt: 0.005, steps: 0}\ngravity: [2, -3, -5]\n"
              "emitters: [{type: points, points: [{position: [9, 1, 3], radius: 0.5, mass: 1}]}]\n"
              "colliders: [{type: box, tray: true, min: [0, 0, 2], max: [10, 6, 5], stiffness: "
              "400, damping_ratio: 0.9, friction: 0}]\n");
    step(simulation, 800);
    assert_near(read_one(simulation, "position", 0), 9.5 + 2.0 / 400, 1e-5);
    assert_near(read_one(simulation, "position", 1), 0.5 - 3.0 / 400, 1e-5);
    assert_near(read_one(simulation, "position", 2), 2.5 - 5.0 / 400, 1e-5);
    silt_simulation_free(simulation);
}

static void an_open_mesh_is_a_shell_that_stops_fast_grains_from_either_side(void **state)
{
    silt_simulation *simulation =
        start(*state,
              "time: {duration: 0.05}\nemitters: [{type: points, radius: 0.02, points: [\n"
              "  {position: [0.2, 0.1, 0], velocity: [0, 0, -40]}, {position: [-0.3, 0, -2], "
              "velocity: [0, 0, 40]}]}]\n"
              "colliders: [{type: mesh, path: %s, resolution: 40, thickness: 0.2, damping: 0}]\n",
              mesh_file("open.obj", CUBE_CORNERS CUBE_SIDES));
    step(simulation, (int64_t)(0.04 / statistic(simulation, "dt")));
    for (size_t i = 0; i < 2; i++) {
        const double side = i ? -1 : 1;
        assert_close(read_one(simulation, "velocity", 3 * i + 2), 40 * side, 0.02);
        assert_near(read_one(simulation, "position", 3 * i + 2), -1 + side * (0.12 + 1.6 - 0.88),
                    0.05);
    }
    silt_simulation_free(simulation);
}

static void a_moving_bat_sends_a_grain_off_at_twice_its_speed(void **state)
{
    silt_simulation *simulation = start(
        *state, "time: {duration: 1}\ndomain: {min: [0, -9, -9], max: [50, 9, 9], periodic: [x]}\n"
                "emitters: [{type: points, points: [{position: [1, 0, 0], radius: 0.1}]}]\n"
                "colliders: [{type: sphere, center: [48, 0, 0], diameter: 2, damping: 0, "
                "translate: {keys: [[0, [0, 0, 0]], [1, [3, 0, 0]]]}}]\n");
    step(simulation, (int64_t)statistic(simulation, "steps"));
    assert_close(read_one(simulation, "velocity", 0), 6, 0.01);
    silt_simulation_free(simulation);
}

static void a_turntable_carries_a_grain_round_by_friction(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.002, steps: 0}\ngravity: [0, 0, -10]\n"
                      "emitters: [{type: points, points: [{position: [2, 0, 0.099], velocity: [0, "
                      "0.6283185, 0], radius: 0.1, mass: 1}]}]\n"
                      "colliders: [{type: box, min: [-5, -5, -1], max: [5, 5, 0], stiffness: "
                      "10000, friction: 1,\n"
                      "  rotate: {keys: [[0, [0, 0, 0]], [20, [0, 0, 360]]], loop: true}}]\n");
    step(simulation, 2500);
    assert_near(read_one(simulation, "position", 0), 0, 1e-3);
    assert_near(read_one(simulation, "position", 1), 2, 1e-3);
    silt_simulation_free(simulation);
}

// The grain is too heavy to move, so its force tells where the collider is.
static void keyframes_interpolate_hold_and_loop(void **state)
{
    static const struct {
        const char *keys;
        double heights[6]; // at the times 0.5, 1.25, 2, 2.75, 3.5 and 4.25
    } cases[] = {
        {"interpolation: linear", {0, 0.1, 0.4, 0.1, 0, 0}},
        {"interpolation: smooth", {0, 0.0625, 0.4, 0.0625, 0, 0}},
        {"loop: true", {0, 0.1, 0.4, 0.1, 0.2, 0.3}},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        silt_simulation *simulation =
            start(*state,
                  "time: {dt: 0.0025, steps: 0}\nemitters: [{type: points, points: [{position: [0, "
                  "0, 2], radius: 1, mass: 1.0e+12}]}]\n"
                  "colliders: [{type: sphere, diameter: 2, stiffness: 1, damping: 0,\n"
                  "  translate: {keys: [[1, [0, 0, 0]], [2, [0, 0, 0.4]], [3, [0, 0, 0]]], %s}}]\n",
                  cases[i].keys);
        for (int k = 0; k < 6; k++) {
            step(simulation, k ? 300 : 200);
            assert_near(read_one(simulation, "force", 2), cases[i].heights[k], 1e-6);
        }
        silt_simulation_free(simulation);
    }
}

static void a_closed_mesh_is_filled_and_an_open_one_is_refused(void **state)
{
    (void)state;
    // A tetrahedron that stands on the file's y = 0.
    const char *path = mesh_file(
        "corner.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    silt_simulation *simulation = start(&ON_REFERENCE,
                                        "time: {steps: 0}\nemitters: [{type: mesh, path: %s, up: "
                                        "y, scale: 20, origin: [5, 0, 0], radius: 0.5}]\n",
                                        path);
    double *p = read_field(simulation, "position");
    for (const double *q = p; q < p + 3 * silt_simulation_count(simulation); q += 3)
        assert_true(fmin(fmin(q[0] - 5, -q[1]),
                         fmin(q[2], (40 - 2 * (q[0] - 5) + 2 * q[1] - q[2]) / 3)) > 0.4);
    assert_near(solid_volume(simulation) / (20 * 20 * 40 / 6.0), 0.53, 0.03);
    assert_true(closest_approach(simulation, 0) >= 1);
    free(p);
    silt_simulation_free(simulation);
    assert_contains(
        complaints(SILT_BAD_INPUT,
                   "time: {steps: 0}\nemitters: [{type: mesh, path: %s, radius: 0.1}]\n",
                   mesh_file("open.obj", CUBE_CORNERS CUBE_SIDES)),
        "path: the mesh is not closed (4 of its edges are open)");
}

static void bad_colliders_are_refused_with_their_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"type: box, min: [0, 0, 0], max: [1, 0, 1]", "'max' must be above 'min' along y"},
        {"type: box, min: [0, 0, 0], max: [1, 1, 1], thickness: 1", "add `tray: true`"},
        {"type: sphere, radius: 1", "radius: unknown key"},
        {"type: mesh, path: missing.obj", "missing.obj"},
        {"type: plane, rotate: [0, 10, 0]", "rotate: space is periodic along x"},
        {"type: plane, rotate: {keys: [[0, [0, 0, 0]], [1, [0, 360, 0]]]}",
         "rotate: space is periodic along x"},
        {"type: plane, translate: {keys: [[1, [0, 0, 0]], [1, [0, 0, 1]]]}",
         "later than the one before"},
        {"type: plane, translate: {keys: [[0, [0, 0, 0]], [1, [0, 0, 1]]], interpolation: step}",
         "cannot jump"},
        {"type: plane, translate: {keys: [[0, [0, 0, 0]], [1, [0, 0, 1]]], loop: true}",
         "must end where it starts"},
        {"type: plane, translate: {keys: [[0, 1]]}", "expected a list of 3 numbers"},
        {"type: plane, translate: {key: []}", "did you mean 'keys'?"},
        {"type: plane, translate: {keys: []}", "a list of [time, value]"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_contains(complaints(SILT_BAD_INPUT,
                                   "time: {steps: 0}\ndomain: {min: [0, 0, 0], max: [9, 9, 9], "
                                   "periodic: [x]}\ncolliders: [{%s}]\n",
                                   cases[i][0]),
                        cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(each_shape_pushes_from_its_nearest_point),
        ON_EVERY_BACKEND(a_grain_in_the_corner_of_a_tray_rests_on_all_three_faces),
        ON_EVERY_BACKEND(an_open_mesh_is_a_shell_that_stops_fast_grains_from_either_side),
        ON_EVERY_BACKEND(a_moving_bat_sends_a_grain_off_at_twice_its_speed),
        ON_EVERY_BACKEND(a_turntable_carries_a_grain_round_by_friction),
        ON_EVERY_BACKEND(keyframes_interpolate_hold_and_loop),
        cmocka_unit_test(a_closed_mesh_is_filled_and_an_open_one_is_refused),
        cmocka_unit_test(bad_colliders_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
