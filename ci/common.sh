# shellcheck shell=bash
# Installing and building, for the scripts that are run on a fresh machine. Source it from the
# repository's root.

# shellcheck disable=SC2034  # read by the scripts that source this
BUILD_PACKAGES=(gcc libc6-dev meson ninja-build pkg-config ocl-icd-opencl-dev pocl-opencl-icd
    libhdf5-dev libyaml-dev libembree-dev libpng-dev libfreetype-dev libfontconfig-dev
    fonts-dejavu-core libassimp-dev libqhull-dev zlib1g-dev)

say() {
    printf '\n== %s\n' "$*" >&2
}

is_installed() {
    [[ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null)" == installed* ]]
}

# Installs those of the given Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This system has no apt. Going on in the hope that it has the equivalents of: $*"
        return
    fi
    local missing=() package as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# build FOLDER [meson options]
build() {
    local folder=$1
    shift
    say "Building in $folder"
    if [[ ! -f $folder/build.ninja ]]; then
        meson setup "$folder" "$@" >&2
    elif (($#)); then
        meson configure "$folder" "$@" >&2
    fi
    meson compile -C "$folder" >&2
}

# install_python FOLDER REQUIREMENTS: makes a virtual environment, unless it is up to date.
install_python() {
    cmp -s "$2" "$1/requirements.txt" && return
    say "Installing the Python packages of $2 in $1"
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check -r "$2" >&2
    cp "$2" "$1/requirements.txt"
}
