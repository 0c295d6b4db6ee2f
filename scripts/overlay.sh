#!/bin/sh
# usage: overlay.sh TREE COMMAND...
# Runs a command that sees TREE/usr/lib on top of /usr/lib. No other process sees that, and it needs
# no root. A library path would not do for a driver that needs a newer C library, and with it a newer
# loader, or that opens its files by absolute paths.
set -eu
# shellcheck disable=SC2016
exec unshare --map-root-user --mount sh -c '
  (cd "$0" && mount -t overlay -o lowerdir=usr/lib:/usr/lib overlay /usr/lib) && exec "$@"' "$@"
