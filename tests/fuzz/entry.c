// libFuzzer's way in. SILT_FUZZ_TARGET names the target.
#include <stdlib.h>
#include <string.h>

#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = getenv("SILT_FUZZ_TARGET");
    const struct fuzz_target *target = FUZZ_TARGETS;
    while (target->name && (!name || strcmp(name, target->name) != 0))
        target++;
    fuzz_require(target->name, "SILT_FUZZ_TARGET names a target");
    if (target->run)
        target->run(name, bytes, size);
    return 0;
}
