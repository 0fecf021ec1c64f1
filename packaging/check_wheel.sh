#!/usr/bin/env bash
# Builds the wheel from the sdist, and runs the demo and a model's dry run from it in another folder.
# With --clean the dependencies are installed afresh too; without it they are borrowed from .venv, which is quicker.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${REVIEWER_VENV:-$root/.venv}/bin
python=$tools/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$tools/uv" build --quiet --python "$python" --out-dir dist "$root"
if [[ ${1:-} == --clean ]]; then
    "$python" -m venv env
    env/bin/pip install --quiet --disable-pip-version-check dist/*.whl
else
    "$python" -m venv --without-pip env
    "$tools/uv" pip install --quiet --python env --no-deps dist/*.whl
    packages='import sysconfig; print(sysconfig.get_path("purelib"))'
    "$python" -c "$packages" >"$(env/bin/python -c "$packages")/borrowed.pth"
fi

env/bin/python -c 'import sys; from reviewer.core.resources import ASSETS; assert ASSETS.is_relative_to(sys.prefix)'
env/bin/reviewer demo --no-gui
env/bin/reviewer judge reviewer-demo/demo.reviewer --model any --base-url http://127.0.0.1/v1 --limit 1 --dry-run
xvfb-run --auto-servernum env/bin/reviewer review reviewer-demo/demo.reviewer --screenshot window.png
test -s window.png
echo "The wheel runs."
