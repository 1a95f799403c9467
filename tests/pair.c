// The pair force, against its equation and against LAMMPS's Lennard-Jones benchmark.
#include "support.h"

#define LIQUID                                                                                     \
    "time: {dt: 0.005, steps: 0}\n"                                                                \
    "domain: {fit: lattice, periodic: [x, y, z]}\n"                                                \
    "pair: {cutoff: 2.5, sigma_scale: 1, truncation: %s}\n"                                        \
    "materials: {argon: {epsilon: 4}}\n"                                                           \
    "emitters: [{type: lattice, cell: fcc, cells: [%d, %d, %d], number_density: 0.8442,\n"         \
    "            radius: 0.5, mass: 1, temperature: 1.44}]\n"

// Two grains of radius 0.5, a distance apart along x, closing at a speed of 3.
static silt_simulation *start_two(void **state, const char *material, double distance)
{
    return start(*state,
                 "time: {dt: 0.001, steps: 0}\noutput: {fields: [force]}\nmaterials: {a: %s}\n"
                 "emitters: [{type: points, radius: 0.5, mass: 2, points: [\n"
                 "  {position: [0, 0, 0], velocity: [1, 5, 0]}, {position: [%.17g, 0, 0], "
                 "velocity: [-2, 0, 7]}]}]",
                 material, distance);
}

static double force_on_second(void **state, const char *material, double distance, size_t axis)
{
    silt_simulation *simulation = start_two(state, material, distance);
    const double force = read_one(simulation, "force", 3 + axis);
    assert_near(read_one(simulation, "force", axis), -force, 1e-6 * fabs(force));
    silt_simulation_free(simulation);
    return force;
}

static void the_liquid_matches_lammps(void **state)
{
    silt_simulation *simulation = start(*state, LIQUID, "plain", 20, 20, 20);
    assert_int_equal(silt_simulation_count(simulation), 32000);
    assert_near(observable(simulation, "potential_energy") / 32000, -6.7733681, 1e-5);
    assert_near(observable(simulation, "temperature"), 1.44, 1e-6);
    step(simulation, 100);
    assert_near(observable(simulation, "temperature"), 0.76, 0.02);
    silt_simulation_free(simulation);
}

static double mean_energy_over_1000_steps(silt_simulation *simulation)
{
    double sum = 0;
    for (int sample = 0; sample < 50; sample++) {
        step(simulation, 20);
        sum +=
            observable(simulation, "kinetic_energy") + observable(simulation, "potential_energy");
    }
    return sum / 50 / (double)silt_simulation_count(simulation);
}

static void a_shifted_force_conserves_energy(void **state)
{
    silt_simulation *simulation = start(*state, LIQUID, "shifted_force", 5, 5, 5);
    step(simulation, 1000);
    const double early = mean_energy_over_1000_steps(simulation);
    step(simulation, 7000);
    assert_near(mean_energy_over_1000_steps(simulation), early, 1e-3);
    silt_simulation_free(simulation);
}

static void the_well_is_a_quarter_of_epsilon_where_grains_touch(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 0}\npair: {truncation: plain}\nmaterials: {a: {epsilon: 3}}\n"
        "emitters: [{type: points, mass: 1, points: [{position: [0, 0, 0], radius: 0.3},\n"
        "                                            {position: [0, 0.8, 0], radius: 0.5}]}]");
    assert_close(observable(simulation, "potential_energy"), -0.75, 1e-6);
    assert_near(read_one(simulation, "force", 1), 0, 1e-5);
    silt_simulation_free(simulation);
}

static void a_shifted_force_and_its_energy_end_at_zero(void **state)
{
    const double cutoff = 1.7 * pow(2, -1.0 / 6);
    silt_simulation *simulation = start_two(state, "{epsilon: 1}", cutoff * (1 - 1e-5));
    assert_near(observable(simulation, "potential_energy"), 0, 1e-7);
    assert_near(read_one(simulation, "force", 0), 0, 2e-5);
    silt_simulation_free(simulation);
    assert_true(force_on_second(state, "{epsilon: 1}", cutoff * 0.9, 0) < -0.05);
    assert_true(force_on_second(state, "{epsilon: 1}", cutoff * 1.001, 0) == 0);
}

static void damping_acts_along_the_centres_and_fades_to_the_cutoff(void **state)
{
    const double cutoff = 1.7 * pow(2, -1.0 / 6);
    const double distances[] = {0.95, 1, (1 + cutoff) / 2, cutoff * 1.001};
    const double fades[] = {1, 1, 0.5, 0};
    for (size_t i = 0; i < LENGTH(distances); i++) {
        const double undamped = force_on_second(state, "{epsilon: 1}", distances[i], 0);
        const double damped = force_on_second(state, "{epsilon: 1, damping: 0.7}", distances[i], 0);
        assert_near(damped - undamped, 0.7 * fades[i] * 3, 1e-5);
    }
    assert_true(force_on_second(state, "{epsilon: 1, damping: 0.7}", 1, 1) == 0);
}

static void a_damping_ratio_is_a_share_of_critical(void **state)
{
    // The well's curvature is 18 ε / d², and the reduced mass is 1.
    const double critical = 2 * sqrt(18 * 5.0);
    const double undamped = force_on_second(state, "{epsilon: 5}", 1, 0);
    assert_close(force_on_second(state, "{epsilon: 5, damping_ratio: 0.2}", 1, 0) - undamped,
                 0.2 * critical * 3, 1e-5);
}

static void strength_follows_water_and_size(void **state)
{
    silt_simulation *simulation = start(
        *state,
        "time: {dt: 0.001, steps: 0}\npair: {truncation: plain}\n"
        "materials: {a: {cohesion: {wet: 2, dry: 10}, water: {max: 1.5}}}\n"
        "emitters: [{type: points, points: [{position: [0, 0, 0], grain_radius: 0.8, water: "
        "1.25},\n"
        "                                   {position: [0, 0, 1.75], radius: 0.75, water: 1.5}]}]");
    const double half_wet = 6 * pow(2, 3);
    const double soaked = 2 * pow(1.5, 3);
    assert_close(observable(simulation, "potential_energy"), -sqrt(half_wet * soaked) / 4, 1e-6);
    silt_simulation_free(simulation);
}

static void sum_momenta(silt_simulation *simulation, double linear[3], double angular[3])
{
    double *position = read_field(simulation, "position");
    double *velocity = read_field(simulation, "velocity");
    double *mass = read_field(simulation, "mass");
    for (size_t i = 0; i < silt_simulation_count(simulation); i++) {
        double moment[3];
        vector_cross(position + 3 * i, velocity + 3 * i, moment);
        for (int axis = 0; axis < 3; axis++) {
            linear[axis] += mass[i] * velocity[3 * i + axis];
            angular[axis] += mass[i] * moment[axis];
        }
    }
    free(position);
    free(velocity);
    free(mass);
}

static void a_damped_collision_keeps_both_momenta_and_loses_energy(void **state)
{
    silt_simulation *simulation = start(*state, "time: {dt: 0.004, steps: 0}\nmaterials: {a: "
                                                "{epsilon: 1, damping: 2, density: 2}}\nemitters:\n"
                                                "- {type: sphere, center: [-3, 1, 0], diameter: 5, "
                                                "radius: [0.4, 0.6], velocity: [2, 0, 0]}\n"
                                                "- {type: sphere, center: [3, -1, 0], diameter: 5, "
                                                "radius: [0.4, 0.6], velocity: [-1, 0, 0]}");
    double before[2][3] = {{0}};
    double after[2][3] = {{0}};
    const double energy = observable(simulation, "kinetic_energy");
    sum_momenta(simulation, before[0], before[1]);
    step(simulation, 1000);
    sum_momenta(simulation, after[0], after[1]);
    for (int kind = 0; kind < 2; kind++)
        for (int axis = 0; axis < 3; axis++)
            assert_near(after[kind][axis], before[kind][axis], 1e-5 * vector_length(before[kind]));
    assert_true(observable(simulation, "kinetic_energy") < 0.5 * energy);
    silt_simulation_free(simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(the_liquid_matches_lammps),
        ON_EVERY_BACKEND(a_shifted_force_conserves_energy),
        ON_EVERY_BACKEND(the_well_is_a_quarter_of_epsilon_where_grains_touch),
        ON_EVERY_BACKEND(a_shifted_force_and_its_energy_end_at_zero),
        ON_EVERY_BACKEND(damping_acts_along_the_centres_and_fades_to_the_cutoff),
        ON_EVERY_BACKEND(a_damping_ratio_is_a_share_of_critical),
        ON_EVERY_BACKEND(strength_follows_water_and_size),
        ON_EVERY_BACKEND(a_damped_collision_keeps_both_momenta_and_loses_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
