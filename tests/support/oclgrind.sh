#!/bin/sh
# Runs a test program under Oclgrind:  oclgrind.sh OCLGRIND [OPTION...] PROGRAM [ARGUMENT...]
# Oclgrind reports only on stderr, so any line there that is not cmocka's is a failure.
set -eu
oclgrind=$1
shift
unset CLMOVE_DEVICE
# Otherwise glibc keeps giving Oclgrind's memory back to the system, and faulting it in again.
export MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_TOP_PAD_=67108864
{ report=$("$oclgrind" --data-races --check-api "$@" 2>&1 >&3) || status=$?; } 3>&1
printf '%s\n' "$report"
! printf '%s' "$report" | grep -qv '^\[  PASSED  \]' && exit "${status:-0}"
exit 1
