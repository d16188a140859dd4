#!/usr/bin/env bash
# Run the last commit with Windows' Python under Wine. It takes the arguments of run.py:
#
#   tools/wine.sh test -n0    the tests, in one process
#   tools/wine.sh demo        the program
#   tools/wine.sh python ...  the Python of the environment that either has set up
#
# docs/windows.md says what it needs.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=${VARBRUL_TREE_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/varbrul_tree/wine}
shared=$(realpath -m "${VARBRUL_TREE_SHARED:-$checkout/../shared}")
mkdir -p "$work"
work=$(realpath "$work")
python=$work/python
copy=$work/checkout
pip=("$checkout/.venv/bin/python" -m pip --disable-pip-version-check --quiet)
for_windows=(--platform win_amd64 --python-version 3.11 --only-binary=:all:)

for tool in wine micromamba ld "$checkout/.venv/bin/python"; do
    command -v "$tool" > /dev/null || { echo "$tool is missing; see docs/windows.md." >&2; exit 1; }
done

get_python() {
    [ -e "$python/python.exe" ] ||
        micromamba create --yes --quiet --prefix "$python" --platform win-64 \
            --override-channels --channel conda-forge python=3.11
    rm -rf "$python/lib"  # it would clash with Lib
}

# The versions that the checkout has, and what only Windows or the build needs.
get_wheels() {
    "${pip[@]}" freeze --exclude-editable > "$work/wanted.txt"
    cmp --silent "$work/wanted.txt" "$work/fetched.txt" && return
    "${pip[@]}" download "${for_windows[@]}" --dest "$work/wheels" \
        --requirement "$work/wanted.txt" setuptools wheel colorama tzdata
    mv "$work/wanted.txt" "$work/fetched.txt"
}

# To stop its workers joblib needs psutil, or an option that Wine 8's taskkill lacks.
get_psutil() {
    [ -d "$work/extra/psutil" ] || "${pip[@]}" install "${for_windows[@]}" -t "$work/extra" psutil
}

start_wine() {
    export WINEPREFIX=$work/prefix WINEARCH=win64 WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=;ucrtbase=n,b'  # numpy needs the real one
    [ -d "$WINEPREFIX" ] || { wineboot --init && wine winecfg -v win10; }
    WINEPATH="$(winepath -w "$python");$(winepath -w "$python/Library/bin")"
    PIP_FIND_LINKS=$(winepath -w "$work/wheels")
    VARBRUL_TREE_SHARED=$(winepath -w "$shared")
    PYTHONPATH=$(winepath -w "$work/extra")
    export WINEPATH PYTHONPATH PIP_FIND_LINKS PIP_NO_INDEX=1 VARBRUL_TREE_SHARED
}

# Wine 8 lacks the DLL from which Rust programs, such as calamine, take their random numbers.
# This one only forwards to the older function that does the same.
add_random_numbers() {
    local dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [ -e "$dll" ] && return
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$work/forward.def"
    ld -m i386pep --shared --entry 0 -o "$dll" "$work/forward.def"
}

# The environment stays, since it is slow to make.
copy_last_commit() {
    mkdir -p "$copy"
    find "$copy" -mindepth 1 -maxdepth 1 ! -name .venv -exec rm -rf {} +
    git -C "$checkout" archive HEAD | tar -x -C "$copy"
    git -C "$checkout" log -1 --format='Under Wine: %h %s'
}

{ get_python; get_wheels; get_psutil; start_wine; add_random_numbers; } < /dev/null >&2
if [ "${1:-}" = python ]; then
    command=(wine "$copy/.venv/Scripts/python.exe" "${@:2}")
else
    copy_last_commit >&2
    command=(wine "$python/python.exe" "$copy/run.py" "$@")
fi

# Under Wine, Python takes a terminal or a pipe for its streams, but not a file.
[ -t 0 ] || [ -p /dev/stdin ] || exec < <(cat)
if [ -t 1 ] && [ -t 2 ]; then "${command[@]}"; else "${command[@]}" 2>&1 | cat; fi
