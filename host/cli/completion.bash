# shellcheck shell=bash
# Bash completion for silt. Commands and options are read from its help.
_silt() {
    local current=${COMP_WORDS[COMP_CWORD]} words=
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [[ $3 == --device ]]; then
        words="auto gpu cpu reference"
    elif [[ $3 == --kernels ]]; then
        words="auto gpu cpu"
    elif [[ $3 == --view ]]; then
        words="top side iso"
    elif [[ $3 == --ellipsoids ]]; then
        words="dragshape"
    elif [[ $3 == --up ]]; then
        words="y z"
    elif [[ $3 == --from ]]; then
        words=$("$1" new --list | cut -d ' ' -f 1)
    elif [[ $current == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _silt silt
