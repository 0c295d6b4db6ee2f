# Sourced by the scripts that take the arguments PROGRAM ODD_DRIVER.
set -eu
program=$1 driver=$2

# Runs the program on a driver with a trait of odd_driver.c, and sets `output` and `status`.
with() {
  trait=$1
  shift
  status=0
  output=$(ODD_DRIVER=$trait LD_PRELOAD=$driver "$program" "$@" 2>&1) || status=$?
}

fail() {
  printf '%s\n\nwith the trait "%s" and the status %s: %s\n' "$output" "$trait" "$status" "$1" >&2
  exit 1
}

# expect STATUS PATTERN...
expect() {
  [ "$status" -eq "$1" ] || fail "expected the status $1"
  shift
  for pattern; do
    printf '%s\n' "$output" | grep -Eq -- "$pattern" || fail "expected \"$pattern\""
  done
}

count() { printf '%s\n' "$output" | grep -Ec -- "$1" || :; }
