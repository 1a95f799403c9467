// Collects the rows of a weave one by one, and writes them out woven. For the CPU family.
#pragma once

#include "neighbors/rows.h"

enum {
    // The most that may be added to a row between two calls of `make_room`.
    MOST_AT_ONCE = 512 + LANES,
    HELD_ENTRIES = MOST_AT_ONCE + 128
};

struct weave {
    uint4 rows[ENTRY_STRIDE][(HELD_ENTRIES + LANES) / 4];
    bits held[ENTRY_STRIDE / LANES]; // the entries in each of those
    uint spilled[ENTRY_STRIDE];      // and those before them, which are in the list
    global uint *lines;
    uint room; // lines past this are counted but not stored
};

#define HELD(weave, row) (((uint *)(weave)->held)[row])
#define ROW_WORDS(weave, row) ((uint *)(weave)->rows[row])

INLINE void open_weave(struct weave *weave, global uint *lines, uint room)
{
    weave->lines = lines;
    weave->room = room;
    for (uint row = 0; row < ENTRY_STRIDE; row++)
        HELD(weave, row) = weave->spilled[row] = 0;
}

INLINE void spill_row(struct weave *weave, uint row)
{
    const uint before = weave->spilled[row];
    for (uint k = 0; k < HELD(weave, row) && before + k < weave->room; k++)
        weave->lines[(size_t)(before + k) * ENTRY_STRIDE + row] = ROW_WORDS(weave, row)[k];
    weave->spilled[row] += HELD(weave, row);
    HELD(weave, row) = 0;
}

INLINE void make_room(struct weave *weave, uint row)
{
    if (HELD(weave, row) > HELD_ENTRIES - MOST_AT_ONCE)
        spill_row(weave, row);
}

INLINE uint length_of_row(const struct weave *weave, uint row)
{
    return weave->spilled[row] + ((const uint *)weave->held)[row];
}

// Four entries of each row make a record, and so four lines are written at a time.
INLINE void weave_held_rows(const struct weave *weave, uint first, uint length)
{
    for (uint k = 0; k < length; k += 4) {
        UNROLLED
        for (uint row = 0; row < ENTRY_STRIDE; row += LANES) {
            bits entries[4];
#define HELD_RECORD(lane) weave->rows[row + (lane)][k / 4]
            READ_RECORDS(HELD_RECORD, entries);
            UNROLLED
            for (uint line = 0; line < 4; line++)
                if (k + line < length)
                    BITS_AT(weave->lines, (size_t)(k + line) * ENTRY_STRIDE + row) =
                        weave->held[row / LANES] > k + line
                            ? entries[line]
                            : (first + row + LANE_INDEX) << ENTRY_SHIFT;
        }
    }
}

// Writes the rows of the slots from `first` on, each padded with its own, and returns their length.
INLINE uint close_weave(struct weave *weave, uint first)
{
    uint length = 0;
    uint spilled = 0;
    for (uint row = 0; row < ENTRY_STRIDE; row++) {
        length = length_of_row(weave, row) > length ? length_of_row(weave, row) : length;
        spilled |= weave->spilled[row];
    }
    if (length > weave->room)
        return length;
    if (!spilled) {
        weave_held_rows(weave, first, length);
        return length;
    }
    for (uint row = 0; row < ENTRY_STRIDE; row++) {
        spill_row(weave, row);
        for (uint k = weave->spilled[row]; k < length; k++)
            weave->lines[(size_t)k * ENTRY_STRIDE + row] = (first + row) << ENTRY_SHIFT;
    }
    return length;
}
