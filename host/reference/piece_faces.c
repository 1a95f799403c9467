// Loose particles against pieces' true shapes: those that a lining cannot hold, and births.
#include "geometry/distance.h"
#include "geometry/triangle.h"
#include "reference/pieces.h"

silt_status piece_faces_start(struct reference *reference, silt_error *error)
{
    const struct rig *rig = &reference->state.assembly.rig;
    struct reference_pieces *pieces = reference->pieces;
    if (reference->model->toolkit.stream_count == 0)
        return SILT_OK;
    pieces->insides = allocate(rig->shape_count, sizeof(struct mesh_index *));
    if (!pieces->insides)
        return FAIL_MEMORY(error);
    pieces->inside_count = rig->shape_count;
    for (size_t k = 0; k < rig->shape_count; k++)
        if (rig->shapes[k].mesh.triangle_count) // a fragment is grains all through
            TRY(mesh_index_create(&rig->shapes[k].mesh, &pieces->insides[k], error));
    return SILT_OK;
}

void piece_faces_release(struct reference_pieces *pieces)
{
    for (size_t k = 0; k < pieces->inside_count; k++)
        mesh_index_free(pieces->insides[k]);
    free(pieces->insides);
}

// A piece as it is now.
struct placed {
    size_t number;
    const struct piece_state *state;
    struct matrix matrix; // from its shape's axes to the world's
    double reach;
};

static struct placed place(const struct reference *reference, size_t p)
{
    const struct assembly carried = {reference->state.assembly.rig, NULL,
                                     reference->pieces->bodies.carriers};
    const struct piece *piece = &carried.rig.pieces[p];
    const struct mesh *mesh = &carried.rig.shapes[piece->shape].mesh;
    struct placed placed = {p, &carried.pieces[p], assembly_matrix(&carried, p)};
    double point[3];
    for (size_t k = 0; k < mesh->vertex_count; k++) {
        matrix_apply(&placed.matrix, mesh->vertices + 3 * k, point);
        placed.reach = fmax(placed.reach, vector_length(point));
    }
    for (size_t k = 0; k < piece->grain_count && piece_is_balls(&carried.rig, p); k++) {
        const struct piece_grain *grain = &carried.rig.grains[piece->first_grain + k];
        piece_arm(placed.state, grain->place, point);
        placed.reach = fmax(placed.reach, vector_length(point) +
                                              grain->radius * vector_length(placed.state->scale));
    }
    return placed;
}

// How a particle lies against a piece.
struct facing {
    size_t piece;
    size_t row;
    double way[3];    // to it from the piece's centre
    double distance;  // from the surface, or at least its radius
    double normal[3]; // toward it
};

static void offer(struct facing *facing, const double toward[3], double distance)
{
    if (distance >= facing->distance)
        return;
    facing->distance = distance;
    for (int axis = 0; axis < 3; axis++)
        facing->normal[axis] = vector_length(toward) > 0 ? toward[axis] / vector_length(toward) : 0;
}

static struct facing face(const struct reference *reference, const struct placed *placed,
                          size_t row)
{
    const struct particles *state = &reference->state;
    const struct rig *rig = &state->assembly.rig;
    const struct piece *piece = &rig->pieces[placed->number];
    struct facing facing = {placed->number, row,
                            .distance = *particles_row(state, FIELD_RADIUS, row)};
    space_way(&reference->model->space, particles_row(state, FIELD_POSITION, row),
              placed->state->position, facing.way);
    if (vector_length(facing.way) >= placed->reach + facing.distance ||
        !(grain_fineness(reference->model, state, row) < piece_sieve(rig, placed->number)))
        return facing;
    double toward[3];
    if (piece_is_balls(rig, placed->number)) {
        const double *scale = placed->state->scale;
        for (size_t k = piece->first_grain; k < piece->first_grain + piece->grain_count; k++) {
            piece_arm(placed->state, rig->grains[k].place, toward);
            vector_subtract(facing.way, toward, toward);
            offer(&facing, toward,
                  vector_length(toward) -
                      rig->grains[k].radius * fmin(scale[0], fmin(scale[1], scale[2])));
        }
        return facing;
    }
    const struct mesh *mesh = &rig->shapes[piece->shape].mesh;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        struct triangle triangle;
        for (int corner = 0; corner < 3; corner++)
            matrix_apply(&placed->matrix, mesh_corner(mesh, t, corner), triangle.corners[corner]);
        const double distance = sqrt(triangle_nearest(&triangle, facing.way, toward));
        offer(&facing, (const double[3]){-toward[0], -toward[1], -toward[2]}, distance);
    }
    return facing;
}

// `pressing` is the mass of all that touch its body like this.
static void press(struct reference *reference, const struct facing *facing, double pressing)
{
    const struct model *model = reference->model;
    const struct particles *state = &reference->state;
    const struct bodies *bodies = &reference->pieces->bodies;
    const struct contact *law =
        &model->pieces.contacts[state->assembly.rig.pieces[facing->piece].species];
    const double burden =
        pressing * bodies->bodies[bodies->members[facing->piece].body].inverse_mass;
    const double mass =
        *particles_row(state, FIELD_MASS, facing->row) / fmax(burden / MOST_PRESSING, 1);
    const double frequency = FACE_PHASE / (fmax(2 * law->damping_ratio, 1) * model->dt);
    double arm[3];
    double slide[3];
    for (int axis = 0; axis < 3; axis++)
        arm[axis] = facing->way[axis] - facing->distance * facing->normal[axis];
    piece_velocity_at(&bodies->carriers[facing->piece], arm, slide);
    vector_subtract(particles_row(state, FIELD_VELOCITY, facing->row), slide, slide);
    const double parting = vector_dot(slide, facing->normal);
    const double depth = *particles_row(state, FIELD_RADIUS, facing->row) - facing->distance;
    const double push =
        mass *
        fmax(fmin(frequency * frequency * depth - 2 * law->damping_ratio * frequency * parting,
                  (model->pieces.rebound_speed - parting) / model->dt),
             0);
    for (int axis = 0; axis < 3; axis++)
        slide[axis] -= parting * facing->normal[axis];
    const double speed = vector_length(slide);
    const double dashpot =
        speed > 0 ? fmin(mass * FACE_PHASE / model->dt, law->friction * push / speed) : 0;
    double force[3];
    for (int axis = 0; axis < 3; axis++) {
        force[axis] = push * facing->normal[axis] - dashpot * slide[axis];
        particles_row(state, FIELD_FORCE, facing->row)[axis] += force[axis];
    }
    struct load *load = &reference->pieces->loads[facing->piece];
    load_add(load, arm, force, -1);
    load->hit += fabs(parting) >= model->pieces.resting_speed ? push : 0;
}

silt_status piece_faces_add(struct reference *reference, silt_error *error)
{
    const struct particles *state = &reference->state;
    const struct membership *members = reference->pieces->bodies.members;
    struct load *bodies = reference->pieces->body_loads;
    struct list found = {0};
    for (size_t p = 0; p < state->assembly.rig.piece_count; p++) {
        const struct placed placed = place(reference, p);
        for (size_t i = 0; i < state->count; i++) {
            const struct facing facing = face(reference, &placed, i);
            if (facing.distance >=
                (1 - (double)LEAST_DEPTH) * *particles_row(state, FIELD_RADIUS, i))
                continue;
            list_add(&found, &facing, sizeof facing);
            bodies[members[p].body].pressing += *particles_row(state, FIELD_MASS, i);
        }
    }
    for (size_t k = 0; k < found.count; k++) {
        const struct facing *facing = (const struct facing *)found.items + k;
        press(reference, facing, bodies[members[facing->piece].body].pressing);
    }
    free(found.items);
    return found.failed ? FAIL_MEMORY(error) : SILT_OK;
}

void pieces_bar_births(const struct reference *reference, size_t first, bool *blocked)
{
    const struct particles *state = &reference->state;
    const struct rig *rig = &state->assembly.rig;
    for (size_t p = 0; reference->pieces && first < state->count && p < rig->piece_count; p++) {
        const struct mesh_index *inside = reference->pieces->insides[rig->pieces[p].shape];
        const struct placed placed = place(reference, p);
        const struct matrix to_shape = matrix_invert(placed.matrix);
        for (size_t i = first; i < state->count; i++) {
            if (rig->pieces[p].porous && !grain_is_listed(reference->model, state, i))
                continue;
            const struct facing facing = face(reference, &placed, i);
            double point[3];
            matrix_apply(&to_shape, facing.way, point);
            blocked[i] |=
                facing.distance < BIRTH_CLEARANCE * *particles_row(state, FIELD_RADIUS, i) ||
                (inside && mesh_index_inside(inside, point));
        }
    }
}
