#!/bin/sh
# Each small example has its own copy of the lines that open a device. The copies must be the same,
# and choose as the program does:  device_choice.sh CLMOVE EXAMPLE SOURCE...
set -eu
clmove=$1 example=$2
shift 2

fail() {
  printf 'FAILED: %s\n' "$*" >&2
  exit 1
}

opening() { sed -n '/^\/\* ---- Opening a device/,$p' "$1"; }
[ -n "$(opening "$1")" ] || fail "$1 has no lines that open a device"
for source; do
  [ "$(opening "$source")" = "$(opening "$1")" ] || fail "$source opens its device unlike $1"
done

last=$("$clmove" info | sed -n 's/ (chosen)$//; /^[0-9][0-9]*: /p' | tail -n 1)
index=${last%%:*}
part=$(printf '%s' "${last#*: }" | cut -c 2- | tr '[:lower:]' '[:upper:]')
for choice in '' CPU "$index" "$part"; do
  export CLMOVE_DEVICE="$choice"
  chosen=$("$clmove" info | sed -n 's/^[0-9]*: \(.*\) (chosen)$/\1/p')
  printed=$("$example")
  case $printed in
  *", on ${chosen:?}"*) ;;
  *) fail "CLMOVE_DEVICE=$choice should choose $chosen: $printed" ;;
  esac
done

for choice in $((index + 1)) 'no such device'; do
  if printed=$(CLMOVE_DEVICE=$choice "$example" 2>&1); then
    fail "CLMOVE_DEVICE=$choice has chosen a device: $printed"
  fi
  printf '%s\n' "$printed" | grep -F "no OpenCL device matches \"$choice\""
done
