#!/bin/sh
# Copies the example's clips out of three Debian packages, without installing them.
# Usage: fetch-footage.sh [FOLDER]
set -eu

folder=${1:-.cache/natural-footage}
mkdir -p "$folder"
folder=$(CDPATH='' cd "$folder" && pwd)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if ! apt-get download python3-imageio opencv-doc forensics-samples-files; then
  echo "Could not download the packages. This needs apt with current lists: run apt-get update." >&2
  exit 1
fi
for package in ./*.deb; do dpkg -x "$package" unpacked; done

# Searches by name, since the folders are the packager's choice.
take() {
  found=$(find unpacked -type f \( -name "$1" -o -name "$1.gz" \) -print -quit)
  if [ -z "$found" ]; then
    echo "This system's packages do not hold $1. Those of Debian 12 do." >&2
    exit 1
  fi
  gzip -dcf "$found" >"$folder/$2"
}

take cockatoo.mp4 cockatoo.mp4
take realshort.mp4 plants.mp4
take vtest.avi campus.avi
take tree.avi tree.avi
take box.mp4 box.mp4
take cup.mp4 cup.mp4
take VID_20191220_170832.mp4 dog.mp4
take movie-hello.mp4 terminal.mp4

echo "The clips are in $folder"
