#!/bin/sh
# A build tool: writes a folder's scenes as the C table SHIPPED_SCENES. Meson cannot watch a folder,
# so this runs at every build, and leaves an output that is up to date alone.
# Usage: embed_scenes.sh FOLDER OUTPUT
set -eu
export LC_ALL=C
{
    echo '#include "cli/cli.h"'
    echo 'const struct shipped_scene SHIPPED_SCENES[] = {'
    for scene in "$1"/*.yaml; do
        printf '{"%s", (const char[]){\n' "$(basename "$scene" .yaml)"
        od -An -v -to1 "$scene" | sed "s/ \([0-7]*\)/'\\\\\1',/g"
        echo '0}},'
    done
    echo '{0}};'
} >"$2.new"
if cmp -s "$2.new" "$2"; then rm "$2.new"; else mv "$2.new" "$2"; fi
