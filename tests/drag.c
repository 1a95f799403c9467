// Drag, against exact solutions and a fine Runge-Kutta solution of its law.
#include "support.h"

static const char *const INTEGRATORS[] = {"verlet", "euler"};

struct flight {
    const char *integrator;
    const char *options; // more lines of the scene
    double k;
    double exponent;
    double velocity[3];
    double wind[3];
    double gravity[3];
    double viscous_rate;
    bool shaped;
    double shape[3];
    double axis[3]; // of the particle's rotation, and its angle
    double angle;
};

struct motion {
    double position[3];
    double velocity[3];
};

static const double MASS = 3;

static struct motion fly(void **state, const struct flight *flight, double dt, int64_t steps)
{
    struct text shape = {0};
    const double sine =
        flight->angle != 0 ? sin(flight->angle / 2) / vector_length(flight->axis) : 0;
    if (flight->shaped)
        text_add(&shape, ", dragshape: [%.17g, %.17g, %.17g], orient: [%.17g, %.17g, %.17g, %.17g]",
                 flight->shape[0], flight->shape[1], flight->shape[2], sine * flight->axis[0],
                 sine * flight->axis[1], sine * flight->axis[2], cos(flight->angle / 2));
    silt_simulation *simulation =
        start(*state,
              "time: {dt: %.17g, steps: 0}\nintegrator: %s\ngravity: [%.17g, %.17g, "
              "%.17g]\nmaterials: {a: {viscosity: %.17g}}\n%s\n"
              "emitters: [{type: points, points: [{position: [0, 0, 0], velocity: [%.17g, %.17g, "
              "%.17g], radius: 1e-6, mass: %g,\n"
              "  airresist: %.17g, drag: 2, dragexp: %.17g, targetv: [%.17g, %.17g, %.17g]%s}]}]",
              dt, flight->integrator ? flight->integrator : "verlet", flight->gravity[0],
              flight->gravity[1], flight->gravity[2], flight->viscous_rate * MASS,
              flight->options ? flight->options : "", flight->velocity[0], flight->velocity[1],
              flight->velocity[2], MASS, flight->k * MASS / 2, flight->exponent, flight->wind[0],
              flight->wind[1], flight->wind[2], text_string(&shape));
    text_free(&shape);
    step(simulation, steps);
    struct motion motion;
    for (size_t axis = 0; axis < 3; axis++) {
        motion.position[axis] = read_one(simulation, "position", axis);
        motion.velocity[axis] = read_one(simulation, "velocity", axis);
    }
    silt_simulation_free(simulation);
    return motion;
}

// Rodrigues's formula.
static void turn(const struct flight *flight, double angle, double v[3])
{
    if (angle == 0)
        return;
    double axis[3] = {flight->axis[0], flight->axis[1], flight->axis[2]};
    double across[3];
    vector_normalize(axis);
    vector_cross(axis, v, across);
    const double along = vector_dot(axis, v);
    for (int k = 0; k < 3; k++)
        v[k] = v[k] * cos(angle) + across[k] * sin(angle) + axis[k] * along * (1 - cos(angle));
}

// Sets the acceleration, and returns the fastest rate at work.
static double law(const struct flight *flight, const double v[3], double acceleration[3])
{
    double u[3] = {v[0] - flight->wind[0], v[1] - flight->wind[1], v[2] - flight->wind[2]};
    turn(flight, -flight->angle, u);
    const double speed = vector_length(u);
    double fastest = 0;
    for (int k = 0; k < 3; k++) {
        const double rate =
            flight->k * (flight->shaped ? flight->shape[k] : 1) *
            (2 - flight->exponent + (flight->exponent - 1) * (flight->shaped ? fabs(u[k]) : speed));
        fastest = fmax(fastest, rate);
        u[k] *= rate;
    }
    turn(flight, flight->angle, u);
    for (int k = 0; k < 3; k++)
        acceleration[k] = flight->gravity[k] - u[k] - flight->viscous_rate * v[k];
    return fastest;
}

static struct motion solve(const struct flight *flight, double duration)
{
    struct motion motion = {{0, 0, 0},
                            {flight->velocity[0], flight->velocity[1], flight->velocity[2]}};
    for (double time = 0; time < duration;) {
        double slopes[4][3];
        double speeds[4][3];
        // Steps follow the fastest rate through the first transient, and then only stay stable.
        const double rate = law(flight, motion.velocity, slopes[0]);
        const double h =
            fmin(fmin(duration / 2000, (time * rate < 100 ? 0.02 : 1) / rate), duration - time);
        for (int stage = 0; stage < 4; stage++) {
            for (int k = 0; k < 3; k++)
                speeds[stage][k] = motion.velocity[k] +
                                   (stage ? h * (stage == 3 ? 1 : 0.5) * slopes[stage - 1][k] : 0);
            law(flight, speeds[stage], slopes[stage]);
        }
        for (int k = 0; k < 3; k++) {
            motion.position[k] +=
                h * (speeds[0][k] + 2 * speeds[1][k] + 2 * speeds[2][k] + speeds[3][k]) / 6;
            motion.velocity[k] +=
                h * (slopes[0][k] + 2 * slopes[1][k] + 2 * slopes[2][k] + slopes[3][k]) / 6;
        }
        time += h;
    }
    return motion;
}

static double distance(const double a[3], const double b[3])
{
    return vector_length((double[3]){a[0] - b[0], a[1] - b[1], a[2] - b[2]});
}

static void one_step_matches_the_table(void **state)
{
    static const double table[][5] = {
        // k, dragexp, |u|, h, factor
        {2, 1, 3, 0.5, 0.367879441},        {2, 2, 3, 0.5, 0.250000000},
        {2, 1.5, 3, 1.0 / 24, 0.854563817}, {2, 1.5, 1e-12, 1.0 / 24, 0.959189457},
        {5, 1.25, 10, 0.5, 0.040122696},
    };
    for (size_t i = 0; i < 2 * LENGTH(table); i++) {
        const double *row = table[i / 2];
        const struct flight flight = {INTEGRATORS[i % 2], .k = row[0], .exponent = row[1],
                                      .velocity = {0.6 * row[2], 0, -0.8 * row[2]}};
        const struct motion motion = fly(state, &flight, row[3], 1);
        for (int axis = 0; axis < 3; axis++)
            assert_close(motion.velocity[axis], row[4] * flight.velocity[axis], 1e-6);
    }
}

static void one_step_solves_the_law_for_any_strength_shape_and_rotation(void **state)
{
    static const double strengths[] = {1e-8, 1e-5, 1e-2, 0.3, 1, 7, 1e2, 1e4, 1e6};
    static const double exponents[] = {1, 1.3, 2};
    for (uint64_t seed = 0; seed < seeds(1) * LENGTH(strengths) * LENGTH(exponents); seed++) {
        uint64_t random = seed;
        const double h = 0.25;
        struct flight flight = {.k = strengths[seed % LENGTH(strengths)] / h,
                                .exponent = exponents[seed / LENGTH(strengths) % LENGTH(exponents)],
                                .shaped = true,
                                .angle = draw(&random, 0, 6)};
        for (int k = 0; k < 3; k++) {
            flight.velocity[k] = draw(&random, -3, 3);
            flight.wind[k] = draw(&random, -1, 1);
            flight.shape[k] = k == 2 && seed % 2 ? 0 : draw(&random, 0.1, 1);
            flight.axis[k] = draw(&random, -1, 1);
        }
        const struct motion exact = solve(&flight, h);
        for (size_t i = 0; i < LENGTH(INTEGRATORS); i++) {
            flight.integrator = INTEGRATORS[i];
            const struct motion motion = fly(state, &flight, h, 1);
            assert_near(distance(motion.velocity, exact.velocity), 0, 5e-6);
            if (i == 0) // with no force, Verlet's move is exact too
                assert_near(distance(motion.position, exact.position), 0, 5e-6);
        }
    }
}

static void a_very_strong_quadratic_drag_keeps_its_small_remainder(void **state)
{
    const struct flight flight = {.k = 1e6, .exponent = 2, .velocity = {3, 0, 4}};
    const struct motion motion = fly(state, &flight, 1, 1);
    assert_close(motion.velocity[2], 4 / (1 + 5e6), 1e-5);
    assert_close(motion.position[2], 0.8 * log1p(5e6) / 1e6, 1e-5);
}

static void rest_stays_rest_and_one_axis_leaves_the_others_alone(void **state)
{
    for (size_t i = 0; i < 6; i++) {
        struct flight flight = {INTEGRATORS[i % 2], .k = 2, .exponent = 1 + (double)(i % 3) / 2,
                                .shaped = true, .shape = {1, 2, 0}};
        struct motion motion = fly(state, &flight, 0.5, 3);
        assert_true(vector_length(motion.velocity) == 0 && vector_length(motion.position) == 0);
        flight.velocity[1] = 3;
        motion = fly(state, &flight, 0.5, 1);
        assert_true(motion.velocity[0] == 0 && motion.velocity[2] == 0);
        assert_close(motion.velocity[1], solve(&flight, 0.5).velocity[1], 2e-6);
    }
}

static void no_drag_leaves_the_velocity_exactly(void **state)
{
    for (size_t i = 0; i < LENGTH(INTEGRATORS); i++) {
        silt_simulation *simulation =
            start(*state,
                  "time: {dt: 0.1, steps: 0}\nintegrator: %s\n"
                  "emitters: [{type: points, radius: 1, velocity: [0.1, -0.7, 1e-3], targetv: "
                  "[1000, 0.3, 7], dragshape: [1, 2, 3],\n"
                  "  orient: [1, 2, 3, 4], points: [{position: [0, 0, 0], airresist: 0}, "
                  "{position: [0, 0, 0], airresist: 1e4}]}]",
                  INTEGRATORS[i]);
        double *before = read_field(simulation, "velocity");
        step(simulation, 10);
        double *after = read_field(simulation, "velocity");
        assert_memory_equal(before, after, 3 * sizeof *before);
        assert_true(after[3] > 100);
        free(before);
        free(after);
        silt_simulation_free(simulation);
    }
}

static void a_shape_of_ones_is_not_the_same_as_none(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.5, steps: 0}\nemitters: [{type: points, radius: 1, mass: 1, "
                      "airresist: 2, velocity: [3, 4, 0],\n"
                      "  points: [{position: [0, 0, 0], orient: [1, 2, 3, 4]}, {position: [0, 0, "
                      "0], dragshape: [1, 1, 1]}]}]");
    step(simulation, 1);
    assert_close(read_one(simulation, "velocity", 0), 3.0 / (1 + 5), 2e-6);
    assert_close(read_one(simulation, "velocity", 3), 3.0 / (1 + 3), 2e-6);
    silt_simulation_free(simulation);
}

// With a floor far below, the step is taken in two halves, as it is among contacts.
static const char *const SETTINGS[] = {"", "colliders: [{type: plane, point: [0, 0, -1000]}]"};

static void a_fall_through_linear_drag_is_exact_at_any_strength(void **state)
{
    for (int power = -8; power <= 6; power++) {
        for (int variant = 0; variant < 4; variant++) {
            const double h = 0.125;
            const double k = pow(10, power) / h;
            const double t = 16 * h;
            const struct flight flight = {.options = SETTINGS[variant % 2],
                                          .k = variant < 2 ? k : 0,
                                          .viscous_rate = variant < 2 ? 0 : k,
                                          .exponent = 1,
                                          .gravity = {0, 0, -9.81}};
            const struct motion motion = fly(state, &flight, h, 16);
            const double speed = -9.81 * expm1(-k * t) / k;
            const double fallen =
                k * t < 1e-4 ? 9.81 * t * t * (0.5 - k * t / 6) : (9.81 * t - speed) / k;
            assert_close(-motion.velocity[2], speed, 1e-5);
            assert_close(-motion.position[2], fallen, 1e-5);
        }
    }
}

// Each step changes the velocity by a tenth of a float's last bit.
static void very_weak_drag_and_gravity_still_add_up(void **state)
{
    const int steps = 10000;
    for (size_t variant = 0; variant < 4; variant++) {
        const struct flight flight = {INTEGRATORS[variant % 2],
                                      SETTINGS[variant / 2],
                                      .k = variant == 1 ? 0 : 1e-8,
                                      .viscous_rate = variant == 1 ? 1e-8 : 0,
                                      .exponent = 1,
                                      .velocity = {0, 1.5, 0}};
        assert_close(1.5 - fly(state, &flight, 1, steps).velocity[1], -1.5 * expm1(-1e-8 * steps),
                     0.01);
        const struct flight pulled = {flight.integrator, flight.options, .exponent = 1,
                                      .velocity = {0, 1.5, 0}, .gravity = {0, 1e-8, 0}};
        assert_close(fly(state, &pulled, 1, steps).velocity[1] - 1.5, 1e-8 * steps, 0.01);
    }
}

static void the_terminal_velocity_is_right_at_any_step_and_exponent(void **state)
{
    for (int power = 0; power <= 6; power += 2) {
        for (int variant = 0; variant < 4; variant++) {
            const struct flight flight = {.options = SETTINGS[variant % 2],
                                          .k = pow(10, power),
                                          .exponent = variant < 2 ? 2 : 1.5,
                                          .gravity = {0, 0, -9.81}};
            const double a = (2 - flight.exponent) * flight.k;
            const double b = (flight.exponent - 1) * flight.k;
            assert_close(-fly(state, &flight, 0.5, 40).velocity[2],
                         2 * 9.81 / (a + sqrt(a * a + 4 * b * 9.81)), 1e-5);
        }
    }
}

// The error of position and velocity after a time of 2, falls by this when the step halves.
static double error_ratio(void **state, const struct flight *flight, int steps)
{
    const struct motion exact = solve(flight, 2);
    double errors[2];
    for (int i = 0; i < 2; i++) {
        const struct motion motion = fly(state, flight, 2.0 / (steps << i), steps << i);
        errors[i] =
            distance(motion.position, exact.position) + distance(motion.velocity, exact.velocity);
    }
    return errors[0] / errors[1];
}

static const struct flight GLIDE = {.k = 0.5,
                                    .exponent = 1.6,
                                    .velocity = {6, 1, 3},
                                    .wind = {-1, 2, 0},
                                    .gravity = {0, 0, -9.81},
                                    .viscous_rate = 0.2,
                                    .shape = {1, 0.3, 2},
                                    .axis = {1, 2, 3}};

static void verlet_converges_at_second_order_with_quadratic_drag(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        struct flight flight = GLIDE;
        flight.options = SETTINGS[variant % 2];
        flight.shaped = variant >= 2;
        flight.angle = flight.shaped ? 1 : 0;
        assert_near(log2(error_ratio(state, &flight, 32)), 2, 0.25);
    }
}

static void euler_and_explicit_drag_converge_at_first_order(void **state)
{
    struct flight flight = GLIDE;
    flight.integrator = "euler";
    assert_near(log2(error_ratio(state, &flight, 200)), 1, 0.1);
    flight.options = "drag: {implicit: false}";
    flight.shaped = true;
    flight.angle = 1;
    for (size_t i = 0; i < LENGTH(INTEGRATORS); i++) {
        flight.integrator = INTEGRATORS[i];
        assert_near(log2(error_ratio(state, &flight, 200)), 1, 0.1);
    }
}

static void ignore_mass_leaves_out_the_division(void **state)
{
    const struct flight flight = {
        .options = "drag: {ignore_mass: true}", .k = 1, .exponent = 2, .velocity = {4, 0, 0}};
    assert_close(fly(state, &flight, 0.5, 1).velocity[0], 4 / (1 + MASS * 4 * 0.5), 1e-6);
}

static void viscosity_grows_with_the_water_at_birth(void **state)
{
    for (size_t i = 0; i < LENGTH(INTEGRATORS); i++) {
        silt_simulation *simulation =
            start(*state,
                  "time: {dt: 0.5, steps: 0}\nintegrator: %s\nmaterials: {a: {viscosity: 3, water: "
                  "{max: 2}}}\n"
                  "emitters: [{type: points, points: [{position: [0, 0, 0], velocity: [5, 0, 0], "
                  "radius: 1, mass: 2, water: 1.5}]}]",
                  INTEGRATORS[i]);
        step(simulation, 2);
        assert_close(read_one(simulation, "velocity", 0), 5 * exp(-3 * 1.5 / 2), 2e-6);
        silt_simulation_free(simulation);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(one_step_matches_the_table),
        ON_EVERY_BACKEND(one_step_solves_the_law_for_any_strength_shape_and_rotation),
        ON_EVERY_BACKEND(a_very_strong_quadratic_drag_keeps_its_small_remainder),
        ON_EVERY_BACKEND(rest_stays_rest_and_one_axis_leaves_the_others_alone),
        ON_EVERY_BACKEND(no_drag_leaves_the_velocity_exactly),
        ON_EVERY_BACKEND(a_shape_of_ones_is_not_the_same_as_none),
        ON_EVERY_BACKEND(a_fall_through_linear_drag_is_exact_at_any_strength),
        ON_EVERY_BACKEND(very_weak_drag_and_gravity_still_add_up),
        ON_EVERY_BACKEND(the_terminal_velocity_is_right_at_any_step_and_exponent),
        ON_EVERY_BACKEND(verlet_converges_at_second_order_with_quadratic_drag),
        ON_EVERY_BACKEND(euler_and_explicit_drag_converge_at_first_order),
        ON_EVERY_BACKEND(ignore_mass_leaves_out_the_division),
        ON_EVERY_BACKEND(viscosity_grows_with_the_water_at_birth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
