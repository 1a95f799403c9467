// Places an entry's parts, once for each copy, and keeps the keyframes of entries and joints.
#include "base/random.h"
#include "import/import.h"
#include "pieces/internal.h"
#include "scene/schema.h"

static const double MOST_PIECES = 1e7;
static const double LEAST_FULLNESS = 1e-9; // a matrix's determinant, over the cube of its size

struct copy {
    const tree *node;
    const char *name; // NULL for the usual one
    double position[3];
    double turn[4];
    struct matrix matrix;
    double velocity[3];
    double spin[3];
};

static const struct copy PLAIN_COPY = {.turn = {0, 0, 0, 1},
                                       .matrix = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};

static struct matrix matrix_or_none(const struct items *rows)
{
    struct matrix matrix = PLAIN_COPY.matrix;
    if (rows->count == 3)
        memcpy(matrix.at, rows->items, sizeof matrix.at);
    return matrix;
}

static bool is_singular(const struct matrix *matrix)
{
    const struct matrix squares = matrix_multiply(*matrix, matrix_transpose(*matrix));
    const double size = sqrt(matrix_trace(&squares));
    return !(size > 1e-15 && size < 1e15) ||
           !(fabs(matrix_determinant(matrix)) > LEAST_FULLNESS * size * size * size);
}

static silt_status check_matrix(const tree *node, const struct items *rows, silt_error *error)
{
    const struct matrix matrix = matrix_or_none(rows);
    if (rows->count && rows->count != 3)
        return value_expected(document_key(node, "matrix"), "3 rows of 3 numbers", "", error);
    if (is_singular(&matrix))
        return REJECT(document_key(node, "matrix"), error,
                      "this matrix is singular: it would flatten the piece");
    return SILT_OK;
}

static struct matrix starting_scale(const struct piece_keys *keys)
{
    double scale[3];
    path_scale_at(&(struct path){.scale = keys->scale, .stretch = keys->stretch}, 0, scale);
    return matrix_diagonal(scale);
}

struct matrix copies_entry_matrix(const struct piece_keys *keys)
{
    return matrix_multiply(starting_scale(keys), matrix_or_none(&keys->matrix));
}

// A piece that jumped would land inside others.
static silt_status keep_track(const struct workshop *workshop, const tree *owner, const char *key,
                              struct track *track, silt_error *error)
{
    if (!isfinite(track_top_speed(track)))
        return REJECT(document_key(owner, key), error,
                      "pieces and joints cannot jump; use `interpolation: linear` or `smooth`");
    for (int axis = 0; axis < 3 && track->loop; axis++) {
        const double gap = track->keys[track->count - 1].value[axis] - track->keys->value[axis];
        if ((strcmp(key, "rotate") == 0 ? remainder(gap, 360) : gap) != 0)
            return REJECT(document_key(owner, key), error,
                          "pieces and joints cannot jump, so a loop must end where it starts");
    }
    if (track->count == 0)
        return SILT_OK;
    track->keys =
        shelf_copy(workshop->plan->shelf, track->keys, track->count * sizeof *track->keys);
    return track->keys ? SILT_OK : FAIL_MEMORY(error);
}

static silt_status add_path(struct workshop *workshop, const tree *node, struct path path,
                            silt_error *error)
{
    TRY(keep_track(workshop, node, "position", &path.position, error));
    TRY(keep_track(workshop, node, "rotate", &path.rotate, error));
    TRY(keep_track(workshop, node, "scale", &path.scale, error));
    TRY(keep_track(workshop, node, "stretch", &path.stretch, error));
    list_add(&workshop->paths, &path, sizeof path);
    return workshop->paths.failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status copies_add_joints(struct workshop *workshop, silt_error *error)
{
    const struct joint_keys *joints = workshop->scene->joints.items;
    for (size_t k = 0; k < workshop->scene->joints.count; k++) {
        struct path path = {-1, joints[k].position, joints[k].rotate};
        for (size_t earlier = 0; earlier < k; earlier++) {
            if (strcmp(joints[earlier].name, joints[k].name) == 0)
                return REJECT(document_key(joints[k].node, "name"), error,
                              "there is already a joint named '%s', on line %u", joints[k].name,
                              joints[earlier].node->origin.line);
            if (joints[k].parent && strcmp(joints[earlier].name, joints[k].parent) == 0)
                path.parent = (int)earlier;
        }
        if (joints[k].parent && path.parent < 0)
            return REJECT(document_key(joints[k].node, "parent"), error,
                          "no earlier joint is named '%s'", joints[k].parent);
        TRY(add_path(workshop, joints[k].node, path, error));
    }
    return SILT_OK;
}

static void copy_or_zero(const double from[3], double to[3])
{
    for (int axis = 0; axis < 3; axis++)
        to[axis] = given_or(from[axis], 0);
}

static silt_status list_given(const struct piece_keys *keys, struct list *copies, silt_error *error)
{
    for (size_t k = 0; k < keys->copies.count; k++) {
        const struct copy_keys *own = (const struct copy_keys *)keys->copies.items + k;
        TRY(check_matrix(own->node, &own->matrix, error));
        struct copy copy = {own->node, own->name};
        double values[3];
        copy_or_zero(own->position, copy.position);
        copy_or_zero(own->velocity, copy.velocity);
        copy_or_zero(own->spin, copy.spin);
        copy_or_zero(own->rotate, values);
        turn_by_degrees(values, copy.turn);
        for (int axis = 0; axis < 3; axis++)
            values[axis] = given_or(own->scale, 1) * given_or(own->stretch[axis], 1);
        copy.matrix = matrix_multiply(matrix_diagonal(values), matrix_or_none(&own->matrix));
        list_add(copies, &copy, sizeof copy);
    }
    return SILT_OK;
}

static silt_status list_points(const struct workshop *workshop, const struct piece_keys *keys,
                               struct list *copies, silt_error *error)
{
    const tree *node = document_key(keys->node, "copy_to");
    struct particles points = {0};
    silt_error cause;
    struct import import = {keys->copy_to, NAN, .particles = &points,
                            .warnings = workshop->plan->warnings, .error = &cause};
    const silt_status status = import_read(&import);
    if (status != SILT_OK)
        document_complain(node, error, "%s", cause.message);
    else if (points.count == 0)
        document_warn(workshop->plan->warnings, node,
                      "this file has no points, so '%s' has no copies", keys->name);
    for (size_t i = 0; i < points.count && status == SILT_OK; i++) {
        struct copy copy = PLAIN_COPY;
        const double scale =
            points.values[FIELD_RADIUS] ? given_or(*particles_row(&points, FIELD_RADIUS, i), 1) : 1;
        copy.node = node;
        copy.matrix = matrix_diagonal((const double[3]){scale, scale, scale});
        copy_or_zero(particles_row(&points, FIELD_POSITION, i), copy.position);
        copy_or_zero(particles_get(&points, FIELD_VELOCITY, i), copy.velocity);
        if (given(*particles_get(&points, FIELD_ORIENT, i)))
            turn_compose(particles_get(&points, FIELD_ORIENT, i), NO_TURN, copy.turn);
        list_add(copies, &copy, sizeof copy);
    }
    particles_free(&points);
    return status;
}

static silt_status list_copies(const struct workshop *workshop, const struct piece_keys *keys,
                               struct list *copies, silt_error *error)
{
    const bool gridded = given(keys->grid[0]);
    if (keys->copies.count && (gridded || keys->copy_to))
        return REJECT(document_key(keys->node, "copies"), error,
                      "give one of 'copies', 'copy_to' and 'grid'");
    if (gridded != given(keys->spacing[0]))
        return REJECT(document_key(keys->node, gridded ? "grid" : "spacing"), error,
                      "give both 'grid' and 'spacing'");
    if (keys->copies.count)
        return list_given(keys, copies, error);
    if (keys->copy_to)
        return list_points(workshop, keys, copies, error);
    const double count = gridded ? keys->grid[0] * keys->grid[1] * keys->grid[2] : 1;
    if (count > MOST_PIECES)
        return REJECT(document_key(keys->node, "grid"), error,
                      "%.3g copies are more than the limit of %.0f", count, MOST_PIECES);
    for (size_t k = 0; k < (size_t)count; k++) {
        struct copy copy = PLAIN_COPY;
        copy.node = keys->node;
        for (size_t axis = 0, left = k; axis < 3 && gridded; left /= (size_t)keys->grid[axis++])
            copy.position[axis] = (double)(left % (size_t)keys->grid[axis]) * keys->spacing[axis];
        list_add(copies, &copy, sizeof copy);
    }
    return SILT_OK;
}

static void randomise(const struct piece_keys *keys, uint64_t stream, struct copy *copy)
{
    const double *range = keys->random_scale;
    const double scale = given_or(range[0] + (range[1] - range[0]) * random_uniform(stream, 8), 1);
    for (int k = 0; k < 9; k++)
        copy->matrix.at[k / 3][k % 3] *= scale;
    double turn[4];
    for (int k = 0; k < 4; k++)
        turn[k] = random_normal(stream, (uint64_t)k);
    if (keys->random_rotate)
        turn_compose(copy->turn, turn, copy->turn);
}

// Writes it back, unless it is never.
static silt_status find_active_time(struct piece_keys *keys, double *active, silt_error *error)
{
    if (!keys->active && given(keys->active_at))
        return REJECT(document_key(keys->node, "active_at"), error,
                      "with `active: false` it never becomes active");
    *active = keys->active ? 0 : INFINITY;
    const struct track *tracks[] = {&keys->position, &keys->rotate};
    for (int k = 0; k < 2; k++)
        if (tracks[k]->count > 1)
            *active = fmax(*active,
                           tracks[k]->loop ? INFINITY : tracks[k]->keys[tracks[k]->count - 1].time);
    *active = given_or(keys->active_at, *active);
    if (isfinite(*active))
        keys->active_at = *active;
    return SILT_OK;
}

static double largest_scale(const struct piece_keys *keys)
{
    const struct matrix first = starting_scale(keys);
    double uniform = keys->scale.count ? 0 : 1;
    for (size_t k = 0; k < keys->scale.count; k++)
        uniform = fmax(uniform, keys->scale.keys[k].value[0]);
    double least = INFINITY; // a grain follows the axis that grows least
    for (int axis = 0; axis < 3; axis++) {
        double stretch = keys->stretch.count ? 0 : 1;
        for (size_t k = 0; k < keys->stretch.count; k++)
            stretch = fmax(stretch, keys->stretch.keys[k].value[axis]);
        least = fmin(least, uniform * stretch / first.at[axis][axis]);
    }
    return least;
}

// One entry's pieces, while they are added.
struct placing {
    struct workshop *workshop;
    size_t entry;
    size_t first_part;
    struct piece piece; // what they all have
    struct path_pose start;
};

static silt_status add_piece(const struct placing *placing, const struct copy *copy,
                             const char *name, size_t index, silt_error *error)
{
    struct workshop *workshop = placing->workshop;
    const struct piece_keys *keys = workshop_entry(workshop, placing->entry);
    const struct part *part = ITEMS(workshop->parts, struct part) + index;
    const bool divided = keys->type == PIECE_FRAGMENTS || given(keys->cells) || keys->sites.count;
    struct piece piece = placing->piece;
    piece.name =
        divided ? shelf_print(workshop->plan->shelf, "%s/%zu", name, index - placing->first_part)
                : shelf_print(workshop->plan->shelf, "%s", name);
    piece.shape = part->shape;
    if (keys->scale.count > 1 || keys->stretch.count > 1)
        piece.kin = (uint32_t)(workshop->pieces.count - (index - placing->first_part) + 1);
    piece.matrix = matrix_multiply(matrix_multiply(starting_scale(keys), copy->matrix),
                                   matrix_or_none(&keys->matrix));
    if (is_singular(&piece.matrix))
        return REJECT(copy->node, error, "the transform of '%s' is singular: it would flatten it",
                      name);
    const double swelling = fabs(matrix_determinant(&piece.matrix));
    piece.mass = part->mass * swelling;
    if (!(piece.mass > 1e-60 && piece.mass < 1e60))
        return REJECT(document_key(keys->node, "mass"), error,
                      "the mass of '%s', %g, is out of range", name, piece.mass);
    piece.spread = matrix_carry(piece.matrix, part->spread, swelling);
    memcpy(piece.base, copy->position, sizeof piece.base);
    memcpy(piece.turn, copy->turn, sizeof piece.turn);
    matrix_apply(&piece.matrix, part->centroid, piece.lever);

    struct piece_state state = {.active = piece.active == 0};
    double arm[3];
    piece_follow(&piece, &placing->start, &state);
    piece_arm(&state, piece.lever, arm);
    for (int axis = 0; axis < 3; axis++)
        state.spin[axis] = given_or(keys->spin[axis], 0) + copy->spin[axis];
    vector_cross(state.spin, arm, state.velocity);
    for (int axis = 0; axis < 3; axis++)
        state.velocity[axis] += given_or(keys->velocity[axis], 0) + copy->velocity[axis];
    if (!state.active && vector_length(state.velocity) + vector_length(state.spin) > 0)
        return REJECT(copy->node, error,
                      "'%s' is not active from the start, so it takes its motion from its "
                      "keyframes and not from a velocity or a spin",
                      name);
    const struct provenance_of_piece origin = {placing->entry, index, copy->node, 1};
    list_add(&workshop->pieces, &piece, sizeof piece);
    list_add(&workshop->states, &state, sizeof state);
    list_add(&workshop->origins, &origin, sizeof origin);
    return piece.name ? SILT_OK : FAIL_MEMORY(error);
}

static silt_status add_copies(const struct placing *placing, struct list *copies, struct text *name,
                              silt_error *error)
{
    const struct workshop *workshop = placing->workshop;
    const struct piece_keys *keys = workshop_entry(workshop, placing->entry);
    TRY(list_copies(workshop, keys, copies, error));
    const double count =
        (double)workshop->pieces.count +
        (double)copies->count * (double)(workshop->parts.count - placing->first_part);
    if (count > MOST_PIECES)
        return REJECT(keys->node, error, "%.3g pieces are more than the limit of %.0f", count,
                      MOST_PIECES);
    const bool copied = keys->copies.count || keys->copy_to || given(keys->grid[0]);
    const uint64_t stream =
        random_stream(random_purpose(workshop->plan->model.seed, "piece copies"), placing->entry);
    for (size_t k = 0; k < copies->count; k++) {
        struct copy *copy = ITEMS(*copies, struct copy) + k;
        randomise(keys, random_stream(stream, k), copy);
        name->length = 0;
        text_add(name, "%s", copy->name ? copy->name : keys->name);
        if (copied && !copy->name)
            text_add(name, "/%zu", k);
        for (size_t part = placing->first_part; part < workshop->parts.count; part++)
            TRY(add_piece(placing, copy, text_string(name), part, error));
    }
    return copies->failed || name->failed ? FAIL_MEMORY(error) : SILT_OK;
}

silt_status copies_place(struct workshop *workshop, size_t entry, size_t first_part,
                         silt_error *error)
{
    struct piece_keys *keys = workshop_entry(workshop, entry);
    struct placing placing = {
        workshop,
        entry,
        first_part,
        {.species = keys->species, .largest_scale = largest_scale(keys), .porous = keys->porous}};
    TRY(check_matrix(keys->node, &keys->matrix, error));
    TRY(find_active_time(keys, &placing.piece.active, error));
    const struct path path = {-1, keys->position, keys->rotate, keys->scale, keys->stretch};
    placing.start = path_pose_at(&(struct rig){.paths = &path}, 0, 0, 0);
    const bool followed = placing.piece.active > 0 ||
                          rig_has_keyframes(&(struct rig){.paths = &path, .path_count = 1});
    placing.piece.path = followed ? (int)workshop->paths.count : -1;
    if (followed)
        TRY(add_path(workshop, keys->node, path, error));
    struct list copies = {0};
    struct text name = {0};
    const silt_status status = add_copies(&placing, &copies, &name, error);
    free(copies.items);
    text_free(&name);
    return status;
}
