# shellcheck shell=bash
# Functions that the shell scripts share. Sourcing this file moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# rustup's folder is on PATH only in shells started after it was installed.
command -v cargo >/dev/null || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "error: $*"
    exit 2
}

# install_packages PACKAGE...
install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    command -v apt-get >/dev/null || die "install these with your package manager, then try again: $*"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "run this as root, then try again: apt-get install $*"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing $*"
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update >&2 || say "warning: apt-get update failed; trying the lists that are here"
    "${apt[@]}" install -y --no-install-recommends "$@" >&2
}

# can_make_environments PYTHON
# Debian ships ensurepip apart from the interpreter, and a pyenv shim runs only when it is selected.
can_make_environments() {
    "$1" -c 'import ensurepip, venv' 2>/dev/null
}

# make_environment PYTHON FOLDER REQUIREMENTS...
# Does nothing when the folder was already made from the same interpreter and requirements.
make_environment() {
    local python=$1 folder=$2 recipe file options=()
    shift 2
    # An environment holds absolute paths, so it is also stale once the checkout has moved.
    recipe=$(pwd && "$python" -c 'import os, sys; print(os.path.realpath(sys.executable))' && cat "$@")
    if [[ -x $folder/bin/python && -f $folder/recipe.txt && $(<"$folder/recipe.txt") == "$recipe" ]]; then
        return
    fi
    say "Making $folder"
    for file in "$@"; do
        options+=(--requirement "$file")
    done
    "$python" -m venv --clear "$folder"
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check "${options[@]}" >&2
    printf '%s\n' "$recipe" >"$folder/recipe.txt"
}

# Makes target/venv the active environment.
activate() {
    export VIRTUAL_ENV=$PWD/target/venv
    export PATH=$VIRTUAL_ENV/bin:$PATH
}
