// The kernels that are the same for every scene, and so are compiled once.
#include "motion/gate.h"
#include "motion/totals.h"
#include "primitives/copy.h"
