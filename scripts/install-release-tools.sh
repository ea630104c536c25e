#!/bin/sh
# Installs the programs that `make test-release` checks against, from conda-forge into .cache/.
set -eu
cd "$(dirname "$0")/.."

provide() {
  folder=".cache/$1"
  shift
  [ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "The release tests need micromamba, to install these from conda-forge: $*" >&2
    echo "Put micromamba on the PATH, then try again." >&2
    exit 1
  fi
  echo "Installing from conda-forge into $folder: $*"
  rm -rf "$folder"
  micromamba create --yes --quiet --prefix "$PWD/$folder" --override-channels --channel conda-forge "$@"
  # Written last, so that an interrupted install is done again.
  echo "$*" >"$folder/installed"
}

provide release-tools etcd=3.4.16 kubernetes-server=1.34.3 kubernetes-client=1.34.3 \
  docker-compose=5.5.1 prometheus=2.34.0
provide minio minio-server=2025.01.20.14.49.07
# The oldest and the newest ffmpeg that the docs name.
provide ffmpeg-4.4 'ffmpeg=4.4.2=gpl*'
provide ffmpeg-9.0 'ffmpeg=9.0.2=gpl*'
# Stands in for the Dockerfile's base image.
provide image-node nodejs=22
# The oldest and the newest Node that the package is installed on.
provide node-20 nodejs=20
provide node-24 nodejs=24
# The oldest Python that its package is installed on.
provide python-3.10 python=3.10
