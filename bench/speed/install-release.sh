#!/bin/sh
# Builds release 0.1.0 from this repository's history, outside it, and prints the path of its command.
set -eu
folder=${XDG_CACHE_HOME:-$HOME/.cache}/framegauge-bench/0.1.0
if [ ! -f "$folder/installed" ]; then
  mkdir -p "$folder"
  git -C "$(dirname "$0")/../.." archive 380ae07 | tar -x -C "$folder"
  (cd "$folder" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error && npm run --silent build) >&2
  touch "$folder/installed"
fi
echo "$folder/dist/cli/main.js"
