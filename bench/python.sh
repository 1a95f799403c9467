# shellcheck shell=bash
# Builds silt, installs what the benchmarks' Python needs, and runs one of their packages.
run_package() {
    local root
    root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
    (
        cd "$root" || exit
        # shellcheck source=ci/common.sh
        source ci/common.sh
        install_packages "${BUILD_PACKAGES[@]}" python3-venv
        build build
        install_python build/peers/venv bench/requirements.txt
    )
    PYTHONPATH=$root/bench exec "$root/build/peers/venv/bin/python" -m "$@"
}
