#!/bin/sh
# Installs the Python linter into .cache/python/.
set -eu
cd "$(dirname "$0")/.."
[ ! -x .cache/python/bin/ruff ] || exit 0
python3 -c 'import ensurepip' 2>/dev/null || scripts/install-packages.sh /nonexistent:python3-venv
echo "Installing ruff into .cache/python/"
python3 -m venv .cache/python
.cache/python/bin/pip -q install 'ruff>=0.14,<1'
