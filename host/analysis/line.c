// The geometry of lines one pixel wide.
#include "analysis/line.h"

static const double CHORD = 3 * DIAMETER; // lengths ignore any wobble shorter than this
static const double ARM = 5 * DIAMETER;   // headings are taken over this length

unsigned line_links(const struct plan *plan, struct pixel pixel)
{
    unsigned links = 0;
    for (int direction = 0; direction < 8; direction++)
        if (*plan_at(plan, pixel_step(pixel, direction)) & LINE)
            links |= 1U << direction;
    // A diagonal is no link where the line goes round by the corner.
    const unsigned straight = links & 0x55;
    return links & ~(straight << 1 | straight >> 1 | straight << 7);
}

int line_degree(const struct plan *plan, struct pixel pixel)
{
    int degree = 0;
    for (unsigned links = line_links(plan, pixel); links; links &= links - 1)
        degree++;
    return degree;
}

bool line_is_mouth(const struct plan *plan, struct pixel pixel)
{
    for (int direction = 0; direction < 8; direction++)
        if (*plan_at(plan, pixel_step(pixel, direction)) & OUTSIDE)
            return true;
    return false;
}

bool line_is_tip(const struct plan *plan, struct pixel pixel)
{
    return line_degree(plan, pixel) == 1 && !line_is_mouth(plan, pixel);
}

bool line_is_node(const struct plan *plan, struct pixel pixel)
{
    return line_degree(plan, pixel) != 2 || line_is_mouth(plan, pixel);
}

int line_first(unsigned links)
{
    int direction = 0;
    while (direction < 7 && !(links >> direction & 1))
        direction++;
    return direction;
}

int line_follow(struct plan *plan, struct pixel start, int direction, struct pixels *path)
{
    path->count = 0;
    if (!plan_append(plan, path, start))
        return -1;
    for (struct pixel pixel = start;;) {
        pixel = pixel_step(pixel, direction);
        if (!plan_append(plan, path, pixel))
            return -1;
        const int back = (direction + 4) % 8;
        if (line_is_node(plan, pixel) || plan_at(plan, pixel) == plan_at(plan, start))
            return back;
        direction = line_first(line_links(plan, pixel) & ~(1U << back));
    }
}

// In the pixels of a square plan with the same area.
static double distance(const struct plan *plan, struct pixel a, struct pixel b)
{
    const double aspect = sqrt(plan->pitch[0] / plan->pitch[1]);
    return hypot((a.x - b.x) * aspect, (a.y - b.y) / aspect);
}

// How far the gap goes on past a tip, away from a pixel behind it.
static double overhang(const struct plan *plan, struct pixel tip, struct pixel behind)
{
    const double step = distance(plan, tip, behind);
    if (!line_is_tip(plan, tip) || step == 0)
        return 0;
    const int most = (int)(2 * (line_clearance(plan, tip) + WIDENING));
    int ahead = 1;
    for (; ahead < most; ahead++) {
        const struct pixel pixel = {tip.x + (int)lround((tip.x - behind.x) * ahead / step),
                                    tip.y + (int)lround((tip.y - behind.y) * ahead / step)};
        if (!(*plan_at(plan, pixel) & BAND))
            break;
    }
    return ahead - (WIDENING - SWELLING);
}

double line_length(const struct plan *plan, const struct pixels *path)
{
    const struct pixel *items = path->items;
    const size_t last = path->count - 1;
    const size_t chords = (size_t)fmax(round((double)last / CHORD), 1);
    double length = overhang(plan, items[0], items[last / chords]) +
                    overhang(plan, items[last], items[last - last / chords]);
    for (size_t k = 0; k < chords; k++)
        length += distance(plan, items[k * last / chords], items[(k + 1) * last / chords]);
    return fmax(length, 0);
}

double line_clearance(const struct plan *plan, struct pixel pixel)
{
    double nearest = fmin(plan->size[0], plan->size[1]);
    for (int ring = 1; ring < nearest; ring++) {
        for (int k = -ring; k < ring; k++) {
            const struct pixel offsets[4] = {{ring, k}, {-k, ring}, {-ring, -k}, {k, -ring}};
            for (int side = 0; side < 4; side++) {
                const struct pixel other = {pixel.x + offsets[side].x, pixel.y + offsets[side].y};
                if (!(*plan_at(plan, other) & (BAND | OUTSIDE)))
                    nearest = fmin(nearest, hypot(ring, k));
            }
        }
    }
    return fmax(nearest - (WIDENING - SWELLING), LEAST_WIDTH / 2);
}

// A line bends toward the middle of a junction, so the fit keeps clear of both ends.
double line_heading(const struct plan *plan, const struct pixels *path)
{
    const size_t last = path->count - 1;
    const double bend = line_clearance(plan, path->items[0]) + WIDENING / 2;
    const size_t first = (size_t)fmin(bend, (double)last / 4);
    const size_t end = (size_t)fmin((double)first + ARM, (double)(last - first));
    double x = 0, y = 0;
    for (size_t k = first; k <= end; k++) {
        const double lever = (double)k - (double)(first + end) / 2;
        x += lever * (path->items[k].x - path->items[0].x);
        y += lever * (path->items[k].y - path->items[0].y);
    }
    return atan2(y * plan->pitch[1], x * plan->pitch[0]);
}
