// What counts as an unstable step, for the kernels and the reference. docs/runs.md explains it.
#pragma once

// A pair has jumped through each other if, in one step, it changed sides, moved by more than
// JUMP_LENGTH, and passed within JUMP_CORE. Both are in σ.
#define JUMP_LENGTH 0.5f
#define JUMP_CORE 0.8f
// In radii: the least change of a particle's move in one step that can be a runaway.
#define KICK_LENGTH 0.5f

enum {
    WATCHED_FLIERS = 32 // grains that outrun their neighbours, whose whole paths are searched
};
