// What writing and reading the pieces' tables share. The macros need `pipeline` and `tables`.
#pragma once

#include "common/piece_records.h"
#include "pipeline/internal.h"

#define UNIT(length, mass, time)                                                                   \
    units_scale(&pipeline->units, (struct dimension){length, mass, time})
#define TABLE(type, name)                                                                          \
    ((type *)(tables + (size_t)TABLE_UNIT * pipeline->constants.pieces.tables[name]))

static const struct dimension READING_UNITS[READING_COUNT] = {[READING_FORCE] = {1, 1, -2},
                                                              [READING_DISTANCE] = {1, 0, 0},
                                                              [READING_TORQUE] = {2, 1, -2},
                                                              [READING_IMPACT] = {1, 1, -1}};
