// Surveys the frames, so that the camera and the colours hold still, and then draws each.
#include "render/render.h"

#include <string.h>

#include "base/memory.h"
#include "render/ellipsoids.h"
#include "render/legend.h"
#include "render/light.h"
#include "render/movie.h"
#include "surface/pieces.h"

enum {
    GUTTER = 2 // pixels between the pictures of a sheet
};

struct job {
    struct series *series;
    const struct render_settings *settings;
    const char *output;
    struct camera camera;
    struct palette palette;
    double proportions[3];       // of --ellipsoids
    struct stored_pieces pieces; // of the frame that was read last
    double fps;
    struct canvas canvas;
    struct letters *letters;
    struct rectangle legend; // of no height if there is none
    struct rectangle tile;   // the first picture
    int columns;
    struct movie movie;
};

// What is held while one frame is drawn. Starts zeroed.
struct stage {
    struct snapshot snapshot;
    struct links links;
    struct list strokes;
    struct surface surface;
    struct paint *paints; // for each grain, and then each piece
    struct world *world;
};

static bool is_sheet(const struct render_settings *settings)
{
    return !isnan(settings->sheet);
}

static silt_status find_format(const char *output, int *format, silt_error *error)
{
    return path_format(output, RENDER_EXTENSIONS, "pictures", format, error);
}

static const char *find_conflict(const struct render_settings *settings, bool movie)
{
    if (is_sheet(settings) && movie)
        return "--sheet makes one picture, so its output must be a .png";
    if (!isnan(settings->fps) && !movie)
        return "--fps is for a movie, such as a .mp4";
    if (settings->view && !isnan(*settings->eye))
        return "give --view or --eye, not both";
    if (settings->links && settings->surface)
        return "--surface would hide the --links; give one of them";
    if (settings->ellipsoids && settings->surface)
        return "give --ellipsoids or --surface, not both";
    if (!isnan(settings->detail) && !settings->surface)
        return "--detail is for a --surface";
    if (settings->range[0] >= settings->range[1])
        return "--range takes its lower end first";
    struct palette palette;
    palette_begin(&palette, settings);
    if (palette.fixed && palette.kind != PALETTE_SCALE)
        return "--range needs a --color that is shown on a scale, such as water";
    return NULL;
}

silt_status render_prepare(struct render_settings *settings, const char *output, silt_error *error)
{
    int format = 0;
    TRY(find_format(output, &format, error));
    const char *conflict = find_conflict(settings, format > 0);
    if (conflict)
        return FAIL(error, SILT_BAD_INPUT, "%s", conflict);
    if (settings->ellipsoids)
        TRY(ellipsoids_parse(settings->ellipsoids, (double[3]){0}, error));
    const bool all = format > 0 || is_sheet(settings);
    if (settings->frames.stride == 0)
        settings->frames = (struct frame_range){all ? INT64_MIN : -1, -1, 1, all};
    return SILT_OK;
}

static silt_status lay_out(struct job *job, silt_error *error)
{
    const struct render_settings *settings = job->settings;
    const int width = (int)settings->size[0];
    const int height = (int)settings->size[1];
    const int size = (int)fmax(fmin(height / 40.0, width / 50.0), 10);
    const bool keyed = job->palette.kind != PALETTE_MUD || settings->links;
    const int above = height - (keyed ? 5 * size / 2 : 0);
    job->legend = (struct rectangle){0, above, width, height - above};

    const int count = is_sheet(settings) ? (int)job->series->list.count : 1;
    job->columns = (int)ceil(sqrt(count));
    const int rows = (count + job->columns - 1) / job->columns;
    job->tile.width = (width + GUTTER) / job->columns - GUTTER;
    job->tile.height = (above + GUTTER) / rows - GUTTER;
    if (job->tile.width < 24 || job->tile.height < 24)
        return FAIL(error, SILT_BAD_INPUT, "%d pictures do not fit a --size of %dx%d", count, width,
                    height);
    job->canvas = (struct canvas){width, height, allocate((size_t)width * (size_t)height, 3)};
    if (!job->canvas.pixels)
        return FAIL_MEMORY(error);
    if (is_sheet(settings))
        canvas_fill(&job->canvas, (struct rectangle){0, 0, width, height}, PAPER);
    return keyed || is_sheet(settings) ? letters_open(size, &job->letters, error) : SILT_OK;
}

static silt_status read_frame(struct job *job, size_t index, size_t done, struct stage *stage,
                              silt_error *error)
{
    static const char *const always_drawn[] = {"springs", "rods", NULL};
    const struct render_settings *settings = job->settings;
    const char *const names[] = {SURFACE_FIELDS,    job->palette.title,
                                 job->palette.stem, settings->ellipsoids ? "orient" : NULL,
                                 "dragshape",       NULL};
    TRY(series_read(job->series, index, done, names, &stage->snapshot, error));
    TRY(series_need_spheres(job->series, &stage->snapshot, error));
    if (settings->ellipsoids)
        TRY(ellipsoids_need(job->proportions, job->series, &stage->snapshot, error));
    TRY(pieces_read(job->series->path.data, &stage->snapshot, &job->pieces, error));
    TRY(surface_mesh_shapes(&job->pieces, settings->detail, error));
    stage->links.wanted = settings->links ? NULL : always_drawn;
    TRY(links_read(job->series->path.data, &stage->snapshot, &stage->links, error));
    return palette_include(&job->palette, job->series, &stage->snapshot, error);
}

static void clear_stage(struct stage *stage)
{
    world_free(stage->world);
    free(stage->paints);
    surface_free(&stage->surface);
    strokes_free(&stage->strokes);
    links_free(&stage->links);
    snapshot_free(&stage->snapshot);
}

static silt_status survey(struct job *job, silt_error *error)
{
    const struct render_settings *settings = job->settings;
    TRY(camera_begin(&job->camera, settings, (double)job->tile.width / job->tile.height, error));
    size_t particles = 0;
    size_t link_sets = 0;
    for (size_t i = 0; i < job->series->list.count; i++) {
        struct stage stage = {0};
        const silt_status status = read_frame(job, i, 0, &stage, error);
        if (status == SILT_OK) {
            camera_include_frame(&job->camera, &stage.snapshot, !settings->hide_colliders);
            camera_include_anchors(&job->camera, &stage.snapshot, &stage.links,
                                   settings->links ? &job->pieces : NULL);
        }
        particles += stage.snapshot.count;
        link_sets +=
            stage.links.set_count + stage.links.tether_count + job->pieces.constraint_count;
        job->fps = stage.snapshot.fps / (double)settings->frames.stride;
        clear_stage(&stage);
        TRY(status);
    }
    if (particles == 0)
        return series_refuse_empty(job->series, error);
    if (settings->links && link_sets == 0)
        return FAIL(error, SILT_BAD_INPUT,
                    "%s has no links to draw: no bonds, springs or constraints",
                    job->series->path.data);
    return camera_finish(&job->camera, settings, error);
}

static silt_status stage_and_draw(struct job *job, size_t index, struct stage *stage,
                                  silt_error *error)
{
    const struct render_settings *settings = job->settings;
    TRY(read_frame(job, index, index, stage, error));
    const struct snapshot *snapshot = &stage->snapshot;
    strokes_add_links(&stage->strokes, &stage->links, snapshot);
    if (settings->links)
        strokes_add_constraints(&stage->strokes, &job->pieces, snapshot);
    stage->paints = allocate(snapshot->count + job->pieces.count, sizeof *stage->paints);
    if (!stage->paints || stage->strokes.failed)
        return FAIL_MEMORY(error);
    struct paint *piece_paints = stage->paints + snapshot->count;
    TRY(palette_apply(&job->palette, snapshot, stage->paints, error));
    TRY(palette_apply_to_pieces(&job->palette, snapshot, &job->pieces, piece_paints, error));
    if (settings->surface)
        TRY(surface_build(snapshot, settings->detail, &stage->surface, error));
    const struct contents contents = {.snapshot = snapshot,
                                      .paints = stage->paints,
                                      .surface = settings->surface ? &stage->surface : NULL,
                                      .ellipsoids = settings->ellipsoids ? job->proportions : NULL,
                                      .pieces = &job->pieces,
                                      .piece_paints = piece_paints,
                                      .strokes = &stage->strokes,
                                      .shrunk = settings->links,
                                      .colliders = !settings->hide_colliders};
    TRY(world_create(&contents, &job->camera, &stage->world, error));

    struct rectangle tile = job->tile;
    if (is_sheet(settings)) {
        tile.x = (int)index % job->columns * (tile.width + GUTTER);
        tile.y = (int)index / job->columns * (tile.height + GUTTER);
    }
    TRY(film_shoot(stage->world, &job->camera, (int)settings->samples, &job->canvas, tile, error));
    if (is_sheet(settings))
        legend_label(&job->canvas, tile, job->letters, job->series->list.numbers[index],
                     stage->snapshot.time);
    if (job->legend.height)
        legend_draw(&job->canvas, job->legend, job->letters, &job->palette, &stage->strokes);
    return SILT_OK;
}

static silt_status draw(struct job *job, size_t index, silt_error *error)
{
    struct stage stage = {0};
    const silt_status status = stage_and_draw(job, index, &stage, error);
    clear_stage(&stage);
    return status;
}

// The file is opened first, so that a bad path costs no time.
static silt_status make_png(struct job *job, const char *path, size_t first, size_t end,
                            silt_error *error)
{
    struct draft draft = {0};
    silt_status status = draft_open(&draft, path, error);
    for (size_t i = first; i < end && status == SILT_OK; i++)
        status = draw(job, i, error);
    if (status == SILT_OK)
        status = canvas_write(&job->canvas, &draft, error);
    tree_add_text(job->series->files, NULL, path);
    return draft_finish(&draft, status, error);
}

static silt_status make_sequence(struct job *job, const char *extension, silt_error *error)
{
    struct text path = {0};
    silt_status status = SILT_OK;
    for (size_t i = 0; i < job->series->list.count && status == SILT_OK; i++) {
        status = series_name(job->series, i, job->output, extension, &path, error);
        if (status == SILT_OK)
            status = make_png(job, path.data, i, i + 1, error);
    }
    text_free(&path);
    return status;
}

static silt_status make_movie(struct job *job, int format, silt_error *error)
{
    const double fps = isnan(job->settings->fps) ? job->fps : job->settings->fps;
    TRY(movie_open(&job->movie, job->output, format, &job->canvas, fps, error));
    if (!job->movie.encoder) {
        movie_finish(&job->movie, SILT_STOPPED, NULL);
        series_warn(job->series,
                    "ffmpeg is not installed, so the movie is a sequence of PNG files");
        return make_sequence(job, ".png", error);
    }
    for (size_t i = 0; i < job->series->list.count; i++) {
        TRY(draw(job, i, error));
        TRY(movie_add(&job->movie, &job->canvas, error));
    }
    tree_add_text(job->series->files, NULL, job->output);
    return SILT_OK;
}

static void describe(const struct job *job, tree *report)
{
    double sun[3];
    light_sun_direction(&job->camera, sun);
    camera_describe(&job->camera, tree_add(report, "camera", SILT_MAP));
    tree_add_numbers(report, "sun", sun, 3);
    if (job->palette.kind == PALETTE_SCALE)
        tree_add_numbers(report, "range", job->palette.range, 2);
}

static silt_status make_all(struct job *job, tree *report, silt_error *error)
{
    int format = 0;
    TRY(find_format(job->output, &format, error));
    if (is_sheet(job->settings))
        series_thin(job->series, (size_t)job->settings->sheet);
    palette_begin(&job->palette, job->settings);
    if (job->settings->ellipsoids)
        TRY(ellipsoids_parse(job->settings->ellipsoids, job->proportions, error));
    TRY(lay_out(job, error));
    TRY(survey(job, error));
    describe(job, report);
    if (format > 0)
        return make_movie(job, format, error);
    if (is_sheet(job->settings))
        return make_png(job, job->output, 0, job->series->list.count, error);
    return make_sequence(job, path_extension(job->output), error);
}

silt_status render_series(struct series *series, const struct render_settings *settings,
                          const char *output, tree *report, silt_error *error)
{
    struct job job = {series, settings, output};
    const silt_status status = movie_finish(&job.movie, make_all(&job, report, error), error);
    pieces_free(&job.pieces);
    letters_free(job.letters);
    free(job.canvas.pixels);
    return status;
}
