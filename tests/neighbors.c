// No pair is missed or counted twice: forces on random packings against a sum over all pairs.
#include "api/simulation.h"
#include "support.h"

static const double CUTOFF = 1.7;
static const double EPSILONS[] = {1, 2.5, 0};
static const double DAMPINGS[] = {0.5, 2, 0};

struct packing {
    uint64_t seed;
    size_t count; // as many of these as find room
    double box[3];
    double smallest; // radius
    double largest;
    double offset; // of the whole scene from the origin
    double stray;  // the distance of one more grain, or 0
    bool periodic[3];
    bool shifted;
    bool damped;
    bool cramped;
    bool mixed; // three materials, one of them with no pair force
};

struct grains {
    size_t count;
    double *position;
    double *velocity;
    double *radius;
    double *species;
};

static double separation(const struct packing *packing, const double *a, const double *b,
                         double delta[3])
{
    for (int axis = 0; axis < 3; axis++) {
        delta[axis] = a[axis] - b[axis];
        if (packing->periodic[axis])
            delta[axis] -= packing->box[axis] * round(delta[axis] / packing->box[axis]);
    }
    return vector_length(delta);
}

// Places grains one by one where they fit, largest first, as lists of points by material.
static void scatter(const struct packing *packing, struct text points[3])
{
    uint64_t random = packing->seed;
    double(*placed)[4] = allocate(packing->count + 1, sizeof *placed);
    size_t count = 0;
    for (size_t i = 0; i < packing->count && placed; i++) {
        double *grain = placed[count];
        const double rank = 1 + (double)i * (pow(packing->largest / packing->smallest, 3) - 1) /
                                    fmax((double)packing->count - 1, 1);
        grain[3] = packing->largest / cbrt(rank);
        bool fits = false;
        for (int attempt = 0; attempt < 50 && !fits; attempt++) {
            for (int axis = 0; axis < 3; axis++)
                grain[axis] = packing->offset + draw(&random, 0, packing->box[axis]);
            fits = true;
            for (size_t j = 0; j < count && fits; j++)
                fits = separation(packing, grain, placed[j], (double[3]){0}) >
                       0.93 * (grain[3] + placed[j][3]);
        }
        if (fits)
            text_add(&points[count++ % (packing->mixed ? 3 : 1)],
                     "{position: [%.17g, %.17g, %.17g], radius: %.17g},\n", grain[0], grain[1],
                     grain[2], grain[3]);
    }
    if (packing->stray != 0)
        text_add(&points[0], "{position: [%.17g, %.17g, %.17g], radius: %.17g}",
                 packing->periodic[0] ? 0 : packing->stray,
                 packing->periodic[1] ? 0 : -packing->stray, packing->stray, packing->smallest);
    free(placed);
}

static silt_simulation *start_packing(void **state, const struct packing *packing)
{
    struct text points[3] = {{0}};
    struct text scene = {0};
    scatter(packing, points);
    text_add(&scene,
             "time: {dt: 0.002, steps: 0}\noutput: {fields: [force]}\npair: {cutoff: %g, "
             "truncation: %s}\n",
             CUTOFF, packing->shifted ? "shifted_force" : "plain");
    const double low = packing->offset;
    text_add(&scene,
             "domain: {min: [%.17g, %.17g, %.17g], max: [%.17g, %.17g, %.17g], periodic: "
             "[%s%s%s]}\nmaterials:\n",
             low, low, low, low + packing->box[0], low + packing->box[1], low + packing->box[2],
             packing->periodic[0] ? "x," : "", packing->periodic[1] ? "y," : "",
             packing->periodic[2] ? "z" : "");
    for (int m = 0; m < 3; m++)
        text_add(&scene, "  m%d: {epsilon: %g, damping: %g}\n", m, EPSILONS[m],
                 packing->damped ? DAMPINGS[m] : 0);
    text_add(&scene, "emitters:\n");
    for (int m = 0; m < 3; m++) {
        text_add(&scene, "- {type: points, material: m%d, mass: 1, temperature: 2, points: [%s]}\n",
                 m, text_string(&points[m]));
        text_free(&points[m]);
    }
    silt_options options = *(const silt_options *)*state;
    options.flags = packing->cramped ? OPTION_CRAMPED : 0;
    silt_simulation *simulation = start(&options, "%s", text_string(&scene));
    text_free(&scene);
    return simulation;
}

struct sum {
    double force[3];
    double magnitudes; // of the terms, which sets the scale of rounding
    double borderline; // the terms that rounding may put on either side of the cutoff
    double energy;
};

static struct sum sum_over_all(const struct packing *packing, const struct grains *grains, size_t i)
{
    struct sum sum = {{0, 0, 0}, 0, 0, 0};
    for (size_t j = 0; j < grains->count; j++) {
        double delta[3];
        const double r =
            separation(packing, grains->position + 3 * i, grains->position + 3 * j, delta);
        const double touching = grains->radius[i] + grains->radius[j];
        const double sigma = touching * pow(2, -1.0 / 6);
        const double end = CUTOFF * sigma;
        if (j == i || r > end * (1 + 1e-6))
            continue;
        const int a = (int)grains->species[i];
        const int b = (int)grains->species[j];
        const double epsilon = sqrt(EPSILONS[a] * EPSILONS[b]);
        const double force_at_end = epsilon * (12 * pow(CUTOFF, -12) - 6 * pow(CUTOFF, -6)) / end;
        double force = epsilon * (12 * pow(sigma / r, 12) - 6 * pow(sigma / r, 6)) / r;
        double energy = epsilon * (pow(sigma / r, 12) - pow(sigma / r, 6));
        sum.magnitudes += epsilon * (12 * pow(sigma / r, 12) + 6 * pow(sigma / r, 6)) / r;
        if (packing->shifted) {
            force -= force_at_end;
            energy += (r - end) * force_at_end - epsilon * (pow(CUTOFF, -12) - pow(CUTOFF, -6));
        }
        if (packing->damped) {
            const double parting = (vector_dot(grains->velocity + 3 * i, delta) -
                                    vector_dot(grains->velocity + 3 * j, delta)) /
                                   r;
            force -=
                sqrt(DAMPINGS[a] * DAMPINGS[b]) * fmin((end - r) / (end - touching), 1) * parting;
            sum.magnitudes += sqrt(DAMPINGS[a] * DAMPINGS[b]) * fabs(parting);
        }
        sum.borderline += r > end * (1 - 1e-6) ? fabs(force) : 0;
        sum.energy += r < end ? energy / 2 : 0;
        for (int axis = 0; axis < 3 && r < end; axis++)
            sum.force[axis] += force * delta[axis] / r;
    }
    return sum;
}

// Beside the overall error, each grain's must be far below the weakest pair that could be missing.
static void compare(silt_simulation *simulation, const struct packing *packing)
{
    const struct grains grains = {
        silt_simulation_count(simulation), read_field(simulation, "position"),
        read_field(simulation, "velocity"), read_field(simulation, "radius"),
        read_field(simulation, "species")};
    double *forces = read_field(simulation, "force");
    double squared_error = 0;
    double squared_force = 0;
    double energy = 0;
    double energy_tolerance = 0;
    for (size_t i = 0; i < grains.count; i++) {
        const struct sum sum = sum_over_all(packing, &grains, i);
        for (int axis = 0; axis < 3; axis++) {
            assert_near(forces[3 * i + axis], sum.force[axis],
                        1e-5 * sum.magnitudes + sum.borderline);
            squared_error +=
                sum.borderline > 0 ? 0 : pow(forces[3 * i + axis] - sum.force[axis], 2);
        }
        squared_force += vector_dot(sum.force, sum.force);
        energy += sum.energy;
        energy_tolerance += (1e-6 * sum.magnitudes + sum.borderline) * grains.radius[i];
    }
    assert_near(sqrt(squared_error), 0, 1e-4 * sqrt(squared_force));
    assert_near(observable(simulation, "potential_energy"), energy, energy_tolerance);
    double *arrays[] = {grains.position, grains.velocity, grains.radius, grains.species, forces};
    for (size_t i = 0; i < LENGTH(arrays); i++)
        free(arrays[i]);
}

// Compares at the start and, unless dashpots make the force depend on the half step, as the lists
// age and are rebuilt. Returns how often the list had to grow.
static double check(void **state, struct packing packing)
{
    silt_simulation *simulation = start_packing(state, &packing);
    compare(simulation, &packing);
    for (int round = 0; round < 4 && !packing.damped; round++) {
        step(simulation, 23);
        compare(simulation, &packing);
    }
    if (packing.count > 100 && !packing.damped)
        assert_true(statistic(simulation, "rebuilds") > 1);
    const double growths = statistic(simulation, "list_growths");
    silt_simulation_free(simulation);
    return growths;
}

static const struct packing USUAL = {
    .seed = 1, .count = 500, .box = {9, 10, 8}, .smallest = 0.4, .largest = 0.6};

static struct packing periodic(struct packing packing)
{
    packing.periodic[0] = packing.periodic[1] = packing.periodic[2] = true;
    return packing;
}

static void in_open_space(void **state)
{
    check(state, USUAL);
}

static void across_periodic_faces(void **state)
{
    check(state, periodic(USUAL));
}

static void in_a_box_barely_two_cutoffs_wide(void **state)
{
    const double width = 2.0001 * CUTOFF * pow(2, -1.0 / 6) * 2 * USUAL.largest;
    for (int narrow = 1; narrow < 8; narrow++) {
        struct packing packing = periodic(USUAL);
        packing.count = 100;
        for (int axis = 0; axis < 3; axis++)
            packing.box[axis] = narrow >> axis & 1 ? width : 6;
        check(state, packing);
    }
}

static void with_none_one_and_odd_counts(void **state)
{
    const size_t counts[] = {0, 1, 2, 3, 7, 9, 63, 64, 65, 129, 1025};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        struct packing packing = USUAL;
        packing.count = counts[i];
        packing.box[0] = packing.box[1] = packing.box[2] = 1.5 * cbrt((double)counts[i] + 1);
        silt_simulation *simulation = start_packing(state, &packing);
        assert_int_equal(silt_simulation_count(simulation), counts[i]);
        silt_simulation_free(simulation);
        check(state, packing);
    }
}

static const struct packing WIDE = {
    .seed = 2, .count = 1500, .box = {19, 19, 19}, .smallest = 0.3, .largest = 3};

static void with_sizes_spanning_ten_to_one(void **state)
{
    check(state, WIDE);
    check(state, periodic(WIDE));
}

static void with_one_grain_a_million_diameters_away(void **state)
{
    struct packing packing = USUAL;
    packing.stray = 1.2e6;
    check(state, packing);
    packing.stray = 1e9;
    check(state, packing);
}

static void with_all_of_them_a_million_diameters_away(void **state)
{
    struct packing packing = USUAL;
    packing.offset = -1.2e6;
    check(state, packing);
}

static void in_a_long_thin_periodic_box(void **state)
{
    struct packing packing = {.seed = 3,
                              .count = 900,
                              .box = {900, 1, 1},
                              .periodic = {true},
                              .smallest = 0.4,
                              .largest = 0.5};
    check(state, packing);
}

// Over these widths, the grid passes 2^16 cells a side, and so 2^32 rows.
static void at_the_corner_of_a_vast_periodic_box(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        const double width = 117803.96495944008 + 1.7975 * (variant % 2);
        const struct packing packing = {
            .box = {1, width, 117805.76249157805 - 1.7975 * (variant >> 1)},
            .periodic = {false, true, true}};
        silt_simulation *simulation = start(
            *state,
            "time: {dt: 0.002, steps: 0}\npair: {truncation: plain}\nmaterials: {m: {epsilon: 1}}\n"
            "domain: {min: [0, 0, 0], max: [1, %.17g, %.17g], periodic: [y, z]}\n"
            "emitters: [{type: sphere, diameter: 7, radius: 0.5}]",
            packing.box[1], packing.box[2]);
        compare(simulation, &packing);
        silt_simulation_free(simulation);
    }
}

// Its row has over a thousand entries, far more than the CPU family holds at once.
static void with_a_ball_buried_in_sand(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.002, steps: 0}\npair: {truncation: plain}\nmaterials: {m: "
                      "{epsilon: 1}}\nemitters:\n"
                      "- {type: points, points: [{position: [0, 0, 0], radius: 5}]}\n"
                      "- {type: sphere, diameter: 18, radius: 0.5}");
    assert_true(observable(simulation, "particle_count") > 2000);
    compare(simulation, &(struct packing){0});
    silt_simulation_free(simulation);
}

static void with_a_boulder_among_dust(void **state)
{
    silt_simulation *simulation =
        start(*state, "time: {dt: 0.002, steps: 0}\npair: {truncation: plain}\nmaterials: {m: "
                      "{epsilon: 1}}\nemitters:\n"
                      "- {type: points, points: [{position: [0, 0, -1e5], radius: 0.9e5}]}\n"
                      "- {type: sphere, diameter: 7, radius: 0.5}\n- {type: sphere, center: [3e4, "
                      "3e4, -1e4], diameter: 4, radius: 0.5}");
    assert_true(observable(simulation, "potential_energy") < 0);
    compare(simulation, &(struct packing){0});
    silt_simulation_free(simulation);
}

static void with_damping_and_several_materials(void **state)
{
    struct packing packing = periodic(USUAL);
    packing.damped = packing.mixed = packing.shifted = true;
    check(state, packing);
}

static void with_every_table_too_small(void **state)
{
    const struct packing packings[] = {USUAL, periodic(USUAL), WIDE, periodic(WIDE)};
    for (size_t i = 0; i < LENGTH(packings); i++) {
        struct packing packing = packings[i];
        packing.cramped = true;
        const double growths = check(state, packing);
        if (*state != &ON_REFERENCE) // whose one table starts empty in any case
            assert_true(growths >= 1);
    }
}

static void when_the_list_fills_in_the_middle_of_a_run(void **state)
{
    silt_options options = *(const silt_options *)*state;
    options.flags = OPTION_CRAMPED;
    silt_simulation *simulation =
        start(&options, "time: {dt: 0.002, steps: 0}\npair: {truncation: plain}\nmaterials: {m: "
                        "{epsilon: 1}}\nemitters:\n"
                        "- {type: lattice, cells: [5, 5, 5], spacing: 2.5, radius: [0.4, 0.6], "
                        "mass: 1, velocity: [4, 0, 0]}\n"
                        "- {type: lattice, cells: [5, 5, 5], spacing: 2.5, radius: [0.4, 0.6], "
                        "mass: 1, origin: [13, 1, 1]}");
    const double before = statistic(simulation, "list_growths");
    for (int round = 0; round < 10; round++) {
        step(simulation, 150);
        compare(simulation, &(struct packing){0});
    }
    assert_true(statistic(simulation, "list_growths") > before);
    silt_simulation_free(simulation);
}

static void a_stray_grain_costs_no_memory(void **state)
{
    struct packing packing = USUAL;
    double bytes[2];
    for (int far = 0; far < 2; far++) {
        packing.stray = far ? 1e8 : 20;
        silt_simulation *simulation = start_packing(state, &packing);
        bytes[far] = statistic(simulation, "device_memory_bytes");
        silt_simulation_free(simulation);
    }
    assert_close(bytes[1], bytes[0], 0);
}

static void on_random_packings(void **state)
{
    for (uint64_t seed = 0; seed < seeds(16); seed++) {
        uint64_t random = seed;
        struct packing packing = {
            .seed = seed, .count = (size_t)draw(&random, 0, 500), .smallest = 0.4};
        packing.largest = packing.smallest * (seed % 4 ? exp(draw(&random, 0, 1.7)) : 1);
        for (int axis = 0; axis < 3; axis++) {
            packing.periodic[axis] = draw(&random, 0, 1) < 0.5;
            packing.box[axis] =
                fmax(draw(&random, 1, 12), packing.periodic[axis] ? 6.06 * packing.largest : 0);
        }
        packing.offset = draw(&random, -100, 100);
        packing.stray =
            !packing.periodic[2] && draw(&random, 0, 1) < 0.5 ? exp(draw(&random, 6, 18)) : 0;
        packing.shifted = draw(&random, 0, 1) < 0.3;
        packing.damped = packing.shifted && draw(&random, 0, 1) < 0.5;
        packing.cramped = draw(&random, 0, 1) < 0.3;
        packing.mixed = draw(&random, 0, 1) < 0.5;
        check(state, packing);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(in_open_space),
        ON_EVERY_BACKEND(across_periodic_faces),
        ON_EVERY_BACKEND(in_a_box_barely_two_cutoffs_wide),
        ON_EVERY_BACKEND(with_none_one_and_odd_counts),
        ON_EVERY_BACKEND(with_sizes_spanning_ten_to_one),
        ON_EVERY_BACKEND(with_one_grain_a_million_diameters_away),
        ON_EVERY_BACKEND(with_all_of_them_a_million_diameters_away),
        ON_EVERY_BACKEND(in_a_long_thin_periodic_box),
        ON_EVERY_BACKEND(at_the_corner_of_a_vast_periodic_box),
        ON_EVERY_BACKEND(with_a_ball_buried_in_sand),
        ON_EVERY_BACKEND(with_a_boulder_among_dust),
        ON_EVERY_BACKEND(with_damping_and_several_materials),
        ON_EVERY_BACKEND(with_every_table_too_small),
        ON_BOTH_FAMILIES(when_the_list_fills_in_the_middle_of_a_run),
        ON_BOTH_FAMILIES(a_stray_grain_costs_no_memory),
        ON_EVERY_BACKEND(on_random_packings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
