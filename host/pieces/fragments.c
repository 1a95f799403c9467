// Finds the fragments of set mud, and turns those of a running scene into pieces.
#include "base/sets.h"
#include "geometry/near_pairs.h"
#include "pieces/internal.h"

static const double LEAST_TRIM = 0.25; // of a radius

// Sets of bonded grains. Each grain is so many periods from where its bonds would have it, if its
// parent stayed put.
struct linkage {
    uint32_t *parents;
    double (*laps)[3];
    bool *endless; // for a root: its set closes round the box
};

// It halves the way, and adds the laps along it.
static uint32_t find_root(const struct linkage *linkage, uint32_t i, double laps[3])
{
    for (; linkage->parents[i] != i; i = linkage->parents[i]) {
        const uint32_t parent = linkage->parents[i];
        for (int axis = 0; axis < 3; axis++)
            laps[axis] += linkage->laps[i][axis] += linkage->laps[parent][axis];
        linkage->parents[i] = linkage->parents[parent];
    }
    return i;
}

static void link_bond(const struct linkage *linkage, const struct particles *particles,
                      const struct space *space, const uint32_t rows[2])
{
    double laps[2][3] = {0};
    const uint32_t roots[2] = {find_root(linkage, rows[0], laps[0]),
                               find_root(linkage, rows[1], laps[1])};
    const int later = roots[1] > roots[0];
    for (int axis = 0; axis < 3; axis++) {
        const double way = particles_row(particles, FIELD_POSITION, rows[!later])[axis] -
                           particles_row(particles, FIELD_POSITION, rows[later])[axis];
        const double shift = (space->period[axis] > 0 ? round(way / space->period[axis]) : 0) +
                             laps[!later][axis] - laps[later][axis];
        if (roots[0] == roots[1])
            linkage->endless[roots[0]] |= shift != 0;
        else
            linkage->laps[roots[later]][axis] = shift;
    }
    linkage->parents[roots[later]] = roots[!later];
    linkage->endless[roots[!later]] |= linkage->endless[roots[later]];
}

static void sort_rows(const struct particles *particles, const struct space *space, size_t least,
                      const struct linkage *linkage, size_t *places, struct fragments *fragments)
{
    for (size_t k = 0; k < particles->bond_count; k++)
        link_bond(linkage, particles, space, particles->bonds[k].rows);
    for (uint32_t i = 0; i < particles->count; i++)
        places[find_root(linkage, i, (double[3]){0})]++;
    for (uint32_t i = 0; i < particles->count; i++) { // from a size to where its next row goes
        const size_t size = linkage->endless[i] ? 0 : places[i];
        fragments->endless += linkage->endless[i] && places[i] > 0;
        places[i] = size >= least ? fragments->first[fragments->count] : SIZE_MAX;
        if (size >= least)
            fragments->first[++fragments->count] = places[i] + size;
    }
    for (uint32_t i = 0; i < particles->count; i++) {
        double laps[3] = {0, 0, 0};
        const uint32_t root = find_root(linkage, i, laps);
        if (places[root] == SIZE_MAX)
            continue;
        fragments->rows[places[root]++] = i;
        for (int axis = 0; axis < 3; axis++)
            particles_row(particles, FIELD_POSITION, i)[axis] += laps[axis] * space->period[axis];
    }
}

silt_status fragments_find(const struct particles *particles, const struct space *space,
                           size_t least, struct fragments *fragments, silt_error *error)
{
    const struct linkage linkage = {sets_create(particles->count),
                                    allocate(particles->count, sizeof *linkage.laps),
                                    allocate(particles->count, sizeof *linkage.endless)};
    size_t *places = allocate(particles->count, sizeof *places);
    fragments->first = allocate(particles->count + 1, sizeof *fragments->first);
    fragments->rows = allocate(particles->count, sizeof *fragments->rows);
    const bool made = linkage.parents && linkage.laps && linkage.endless && places &&
                      fragments->first && fragments->rows;
    if (made)
        sort_rows(particles, space, least, &linkage, places, fragments);
    free(linkage.parents);
    free(linkage.laps);
    free(linkage.endless);
    free(places);
    return made ? SILT_OK : FAIL_MEMORY(error);
}

static void trim(const struct particles *particles, const struct space *space,
                 const struct near_pairs *pairs, const size_t *labels, double *factors)
{
    const double *positions = particles->values[FIELD_POSITION];
    double *radii = particles->values[FIELD_RADIUS];
    for (size_t i = 0; i < particles->count; i++)
        factors[i] = 1;
    for (size_t i = 0; i < particles->count; i++) {
        for (size_t k = pairs->first[i]; k < pairs->first[i + 1]; k++) {
            const size_t j = pairs->other[k];
            const double ratio =
                space_distance(space, positions + 3 * i, positions + 3 * j) / (radii[i] + radii[j]);
            if (labels[i] && labels[j] && labels[i] != labels[j]) {
                factors[i] = fmin(factors[i], ratio);
                factors[j] = fmin(factors[j], ratio);
            }
        }
    }
    for (size_t i = 0; i < particles->count; i++)
        radii[i] *= fmax(factors[i], LEAST_TRIM);
}

silt_status fragments_trim(const struct particles *particles, const struct space *space,
                           const struct fragments *fragments, silt_error *error)
{
    struct near_pairs pairs = {0};
    size_t *labels = allocate(particles->count, sizeof *labels); // 0 for a grain in none
    double *factors = allocate(particles->count, sizeof *factors);
    const silt_status status =
        labels && factors
            ? near_pairs_find(&pairs, space, particles->count, particles->values[FIELD_POSITION],
                              particles->values[FIELD_RADIUS], error)
            : FAIL_MEMORY(error);
    for (size_t index = 0; index < fragments->count && status == SILT_OK; index++)
        for (size_t k = fragments->first[index]; k < fragments->first[index + 1]; k++)
            labels[fragments->rows[k]] = index + 1;
    if (status == SILT_OK)
        trim(particles, space, &pairs, labels, factors);
    near_pairs_free(&pairs);
    free(labels);
    free(factors);
    return status;
}

void fragments_list_grains(const struct particles *particles, const struct fragments *fragments,
                           size_t index, double centre[3], struct list *grains)
{
    const size_t first = grains->count;
    const double *origin =
        particles_row(particles, FIELD_POSITION, fragments->rows[fragments->first[index]]);
    double moment[3] = {0, 0, 0};
    double mass = 0;
    for (size_t k = fragments->first[index]; k < fragments->first[index + 1]; k++) {
        const size_t i = fragments->rows[k];
        struct piece_grain grain = {.radius = *particles_row(particles, FIELD_RADIUS, i),
                                    .mass = *particles_row(particles, FIELD_MASS, i)};
        vector_subtract(particles_row(particles, FIELD_POSITION, i), origin, grain.place);
        for (int axis = 0; axis < 3; axis++)
            moment[axis] += grain.mass * grain.place[axis];
        mass += grain.mass;
        list_add(grains, &grain, sizeof grain);
    }
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = origin[axis] + moment[axis] / mass;
        for (size_t k = first; k < grains->count; k++)
            ITEMS(*grains, struct piece_grain)[k].place[axis] -= moment[axis] / mass;
    }
}

// One harvest at work.
struct reaping {
    const struct model *model;
    size_t harvest;
    struct particles *particles;
    struct fragments fragments;
    struct list rows; // of struct harvested: the earlier ones, and then these
    struct list grains;
    double (*centres)[3];
    struct assembly assembly;
};

static void turn_to_rock(const struct reaping *reaping, size_t i, size_t piece, size_t number)
{
    const struct model *model = reaping->model;
    const struct particles *particles = reaping->particles;
    particles_set(particles, FIELD_PIECE, i, (double)piece);
    particles_set(particles, FIELD_PIECE_GRAIN, i, (double)number);
    particles_set(particles, FIELD_SPECIES, i, model->pieces.harvests[reaping->harvest].species);
    particles_set(particles, FIELD_GRAIN_RADIUS, i, *particles_row(particles, FIELD_RADIUS, i));
    particles_set(particles, FIELD_BIRTH_MASS, i, *particles_row(particles, FIELD_MASS, i));
    particles_set(particles, FIELD_WATER, i, 1);
    particles_set(particles, FIELD_BIRTH_WATER, i, 1);
    particles_set(particles, FIELD_PHASE, i, PHASE_WET);
    particles_set(particles, FIELD_GRIP, i, 0);
    const struct coating coating = grain_coating(model, particles, i, 1);
    particles_set(particles, FIELD_EPSILON, i, coating.epsilon);
    particles_set(particles, FIELD_DAMPING, i, coating.damping);
}

static void start_piece(const struct reaping *reaping, size_t fragment, size_t p)
{
    const struct rig *rig = &reaping->assembly.rig;
    const struct piece *piece = &rig->pieces[p];
    struct piece_state *state = &reaping->assembly.pieces[p];
    *state = (struct piece_state){
        .orient = {0, 0, 0, 1}, .scale = {1, 1, 1}, .mass = piece->mass, .active = 1};
    memcpy(state->position, reaping->centres[fragment], sizeof state->position);
    for (size_t k = 0; k < piece->grain_count; k++) {
        const size_t i = reaping->fragments.rows[reaping->fragments.first[fragment] + k];
        const struct piece_grain *grain = &rig->grains[piece->first_grain + k];
        const double *velocity = particles_row(reaping->particles, FIELD_VELOCITY, i);
        double angular[3];
        vector_cross(grain->place, velocity, angular);
        for (int axis = 0; axis < 3; axis++) {
            state->velocity[axis] += grain->mass * velocity[axis] / piece->mass;
            state->spin[axis] += grain->mass * angular[axis];
        }
        turn_to_rock(reaping, i, p, piece->first_grain + k);
    }
    const struct matrix inverse = matrix_invert(inertia_of_spread(piece->spread));
    matrix_apply(&inverse, state->spin, state->spin);
}

static void trim_to_colliders(const struct reaping *reaping)
{
    const struct model *model = reaping->model;
    const struct fragments *fragments = &reaping->fragments;
    const double step = piece_harvest_step(&model->pieces.harvests[reaping->harvest], model->dt);
    for (int index = 0; index < model->obstacle_count; index++) {
        const struct pose pose = model_pose(model, index, (int64_t)step);
        for (size_t k = 0; k < fragments->first[fragments->count]; k++) {
            const size_t i = fragments->rows[k];
            const struct nearest nearest =
                obstacle_nearest(&model->obstacles[index], &pose, &model->space,
                                 particles_row(reaping->particles, FIELD_POSITION, i));
            double *radius = particles_row(reaping->particles, FIELD_RADIUS, i);
            *radius = fmin(*radius, fmax(nearest.distance, LEAST_TRIM * *radius));
        }
    }
}

static silt_status list_rows(struct reaping *reaping, silt_error *error)
{
    const struct rig *old = &reaping->particles->assembly.rig;
    struct harvested *earlier = NULL;
    const silt_status status =
        harvested_list(reaping->model, old, &earlier, &reaping->rows.count, error);
    reaping->rows = (struct list){earlier, reaping->rows.count, reaping->rows.count};
    TRY(status);
    for (size_t k = 0; k < reaping->fragments.count; k++) {
        reaping->grains.count = 0;
        fragments_list_grains(reaping->particles, &reaping->fragments, k, reaping->centres[k],
                              &reaping->grains);
        for (size_t grain = 0; grain < reaping->grains.count; grain++) {
            const struct harvested row = {(double)reaping->harvest, (double)(old->piece_count + k),
                                          ITEMS(reaping->grains, struct piece_grain)[grain]};
            list_add(&reaping->rows, &row, sizeof row);
        }
    }
    return reaping->rows.failed || reaping->grains.failed ? FAIL_MEMORY(error) : SILT_OK;
}

static silt_status reap(struct reaping *reaping, silt_error *error)
{
    struct particles *particles = reaping->particles;
    struct assembly *assembly = &reaping->assembly;
    TRY(fragments_find(particles, &reaping->model->space,
                       reaping->model->pieces.harvests[reaping->harvest].least_grains,
                       &reaping->fragments, error));
    reaping->centres = allocate(reaping->fragments.count, sizeof *reaping->centres);
    if (!reaping->centres)
        return FAIL_MEMORY(error);
    TRY(fragments_trim(particles, &reaping->model->space, &reaping->fragments, error));
    trim_to_colliders(reaping);
    TRY(list_rows(reaping, error));
    TRY(harvested_assemble(reaping->model, reaping->rows.items, reaping->rows.count, assembly,
                           error));

    struct assembly old = particles->assembly;
    memcpy(assembly->pieces, old.pieces, old.rig.piece_count * sizeof *old.pieces);
    memcpy(assembly->constraints, old.constraints,
           old.rig.constraint_count * sizeof *old.constraints);
    assembly->springs = old.springs;
    assembly->spring_count = old.spring_count;
    old.springs = NULL;
    for (size_t k = 0; k < reaping->fragments.count; k++)
        start_piece(reaping, k, old.rig.piece_count + k);
    particles->assembly = *assembly;
    *assembly = old;

    size_t kept = 0;
    for (size_t k = 0; k < particles->bond_count; k++)
        if (!grain_is_of_piece(particles, particles->bonds[k].rows[0]))
            particles->bonds[kept++] = particles->bonds[k];
    particles->bond_count = kept;
    pieces_place_grains(&particles->assembly, particles);
    return SILT_OK;
}

silt_status pieces_harvest(const struct model *model, size_t harvest, struct particles *particles,
                           size_t *endless, silt_error *error)
{
    struct reaping reaping = {model, harvest, particles};
    const silt_status status = reap(&reaping, error);
    *endless = reaping.fragments.endless;
    free(reaping.fragments.first);
    free(reaping.fragments.rows);
    free(reaping.rows.items);
    free(reaping.grains.items);
    free(reaping.centres);
    assembly_free(&reaping.assembly);
    return status;
}
