// A plain copy, which the benchmark times for the device's bandwidth.
#pragma once

#include "common/state.h"

KERNEL(copy_words)
{
    const uint span = CPU_FAMILY ? CPU_SPAN : 1;
    for (uint i = get_global_id(0) * span, end = i + span; i < end; i++)
        ((global uint4 *)work)[i] = ((global const uint4 *)state)[i];
}
