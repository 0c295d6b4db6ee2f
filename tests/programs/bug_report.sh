#!/bin/sh
# usage: bug_report.sh PROGRAM ODD_DRIVER
# However the selftest ends, its report is last, and has a command that repeats a failure.
# shellcheck source=tests/programs/odd_driver.sh
. "$(dirname "$0")/odd_driver.sh"

ends_with() {
  expect "$1" '^For a bug report' "^   clmove +$("$program" --version | cut -d ' ' -f 2)\$" \
    '^   system +.*built with' '^   version +OpenCL .*, driver ' '^   fp64 +(yes|no)$'
  [ "$(count '^For a bug report')" -eq 1 ] || fail "expected one report"
  # The shell may add a word about a signal.
  [ "$(printf '%s\n' "$output" | grep -E '^(passed|FAILED|   )' | tail -n 1)" = "$2" ] ||
    fail "expected $2 at the end"
}

# fails_and_repeats TRAIT STATUS PATTERN
fails_and_repeats() {
  with "$1" selftest --case dense --device-shape gpu --seed 1 --trials 9
  ends_with "$2" FAILED
  expect "$2" "$3" 'repeat with +clmove selftest --device [0-9]+ --device-shape gpu --case "dense"'
  again=$(printf '%s\n' "$output" | sed -n 's/^ *repeat with *clmove //p')
  case $again in *' --seed 1 '*) fail "the fault should spare the first seed" ;; esac
  eval "with $1 $again"
  expect "$2" "repeat with +clmove $again\$" ' --trials 1$'
  eval "with none $again"
  expect 0 '^dense +1 of 1 right'
}

fails_and_repeats is-wrong 1 '^   wrong +[1-8] of "dense"'
fails_and_repeats fails 1 'stopped in +dense'
fails_and_repeats crashes $((128 + 11)) 'stopped in +dense'
fails_and_repeats is-ended $((128 + 15)) 'stopped in +dense'

with none selftest --case shares
ends_with 0 passed
expect 0 'right +1 of 1 groups'
[ "$(count '^   share of limit +[0-9]+\.[0-9]{2} at [0-9.]+ GB/s: ')" -eq 4 ] || fail "expected 4 shares"

# The harness learns of a wrong result by reading 4 bytes.
with is-wrong selftest --case shares
ends_with 1 FAILED
expect 1 'wrong +[1-4] of "shares"' 'repeat with .* --case "shares"'

with none selftest --case absent
expect 1 'no group has "absent" in its name'
[ "$(count 'bug report')" -eq 0 ] || fail "expected no report"
