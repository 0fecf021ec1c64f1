#!/usr/bin/env bash
# Sets Reviewer up in this folder on Debian or Ubuntu, starting from nothing but Python 3.11 or newer.
#
#   packaging/reviewer.sh demo       set up, then open the demo; any other command of Reviewer's works too
#   packaging/reviewer.sh test ...   set up, then run the tests; further arguments go to pytest
#   packaging/reviewer.sh setup      only set up, with the tools for testing and linting
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${REVIEWER_VENV:-$root/.venv}
python=${PYTHON:-python3}

# What Qt, software OpenGL and open3d load, and a font.
packages=(
    libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core
    libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0
    libxcb-render-util0 libxcb-shape0 libxcb-xkb1 libusb-1.0-0 libidn2-0
)
extras=""
case "${1:-}" in
    test | setup) packages+=(xvfb xauth) extras="[test,lint]" ;;
esac

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "Reviewer needs Python 3.11 or newer. Name one like this: PYTHON=python3.12 $0 $*" >&2
    exit 1
fi
if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    packages+=("$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')")
fi

is_installed() { # newer releases add t64 to some names
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$1" "$1t64" 2>/dev/null) =~ (^| )installed ]]
}

if command -v apt-get >/dev/null; then
    missing=()
    for package in "${packages[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing these system packages with apt-get: ${missing[*]}" >&2
        sudo=()
        ((EUID == 0)) || sudo=(sudo)
        "${sudo[@]}" apt-get update -qq >&2
        "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
    fi
fi

stamp=$venv/installed-$(cat "$root/pyproject.toml" "$root/packaging/constraints.txt" <(echo "$root") | cksum | cut -d' ' -f1)
if [[ ! -e $stamp$extras ]]; then
    echo "Installing Reviewer and its Python packages into $venv" >&2
    [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
    pinned=(--quiet --constraint "$root/packaging/constraints.txt")
    pip_install() { "$venv/bin/pip" install --disable-pip-version-check "${pinned[@]}" "$@" >&2; }
    uv_install() { pip_install uv && "$venv/bin/uv" pip install --python "$venv" "${pinned[@]}" "$@" >&2; }
    # uv is several times as fast, but it does not read pip's settings, such as a mirror. So pip is the fallback.
    if [[ -z $extras ]] || ! uv_install --editable "$root$extras"; then
        pip_install --editable "$root$extras"
    fi
    touch "$stamp" "$stamp$extras"
fi

case "${1:-}" in
    setup) ;;
    test)
        cd "$root"
        unset WAYLAND_DISPLAY QT_QPA_PLATFORM # pytest-xvfb gives each worker an X display
        unset PYTHONDONTWRITEBYTECODE         # the tests start many processes
        export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 # the workers fill the cores, so more threads would only spin
        # Three workers keep two cores busy while one of them waits for a disk, a timer or a server.
        exec "$venv/bin/python" -m pytest -n 3 --dist worksteal "${@:2}"
        ;;
    *) exec "$venv/bin/reviewer" "$@" ;;
esac
