#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing. Each argument is COMMAND:PACKAGE, and the package is
# installed unless the command is found. A command with a slash in it is a path, and may hold a wildcard.
set -eu

found() {
  case "$1" in
    */*) ls $1 >/dev/null 2>&1 ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

missing=""
for need in "$@"; do
  found "${need%%:*}" || missing="$missing ${need#*:}"
done
[ -n "$missing" ] || exit 0

if ! command -v apt-get >/dev/null; then
  echo "This needs:$missing. Install them with your package manager, then try again." >&2
  exit 1
fi
as_root=""
[ "$(id -u)" = 0 ] || as_root="sudo"
echo "Installing with ${as_root:+sudo }apt-get:$missing"
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
