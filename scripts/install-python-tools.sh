#!/bin/sh
# Installs the Python package and its tools into .cache/python/.
set -eu
cd "$(dirname "$0")/.."
stamp=$(cksum <python/pyproject.toml)
[ "$(cat .cache/python/installed 2>/dev/null)" != "$stamp" ] || exit 0
python3 -c 'import ensurepip' 2>/dev/null || scripts/install-packages.sh /nonexistent:python3-venv
echo "Installing the Python package's tools into .cache/python/"
python3 -m venv .cache/python
.cache/python/bin/pip -q install uv
.cache/python/bin/uv pip install -q -p .cache/python -r python/pyproject.toml --group python/pyproject.toml:dev
echo "$stamp" >.cache/python/installed
