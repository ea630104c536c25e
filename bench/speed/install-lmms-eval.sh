#!/bin/sh
# Installs what the comparison with lmms-eval needs, outside the repository, and prints the paths of its Python and of
# its video. LMMS_EVAL_VENV and NATURAL_FOOTAGE name folders that hold them already.
set -eu
cache=${XDG_CACHE_HOME:-$HOME/.cache}/framegauge-bench
venv=${LMMS_EVAL_VENV:-$cache/lmms-eval}
footage=${NATURAL_FOOTAGE:-$cache/natural-footage}

if [ -z "${LMMS_EVAL_VENV:-}" ] && [ ! -f "$venv/installed" ]; then
  echo "Installing lmms-eval from PyPI into $venv (some GB)" >&2
  python3 -m venv "$venv"
  # It imports a private module of filelock, which filelock 4 lacks.
  "$venv/bin/pip" install --quiet lmms-eval==0.7.3 qwen-vl-utils==0.0.14 decord==0.6.0 'filelock<4' >&2
  touch "$venv/installed"
fi
if ! "$venv/bin/python" -c "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))" \
  lmms_eval qwen_vl_utils decord; then
  echo "$venv must be a virtual environment with lmms-eval, qwen-vl-utils and decord." >&2
  exit 1
fi
[ -f "$footage/campus.avi" ] || "$(dirname "$0")/../../examples/natural-footage/fetch-footage.sh" "$footage" >&2

realpath --no-symlinks "$venv/bin/python" "$footage/campus.avi"
