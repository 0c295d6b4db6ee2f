#!/bin/sh
# Runs a fuzzer, with libFuzzer's own arguments:
#     sh tests/fuzz/fuzz.sh build/tests/fuzz/fuzz_planner -max_total_time=600
# An input that fails is saved beside the fuzzer. Give that file as the argument to run it again.
fuzzer=$1
shift
words=$(dirname "$0")/$(basename "$fuzzer").dict
[ ! -f "$words" ] || set -- "-dict=$words" "$@"
set -- "$fuzzer" -max_len=512 -len_control=0 -timeout=60 -close_fd_mask=1 -print_funcs=0 \
  "-artifact_prefix=$fuzzer-" "$@"
export UBSAN_OPTIONS=print_stacktrace=1
# Addresses steer the fuzzer, so with fixed ones a seed repeats its run.
if setarch -R true 2>/dev/null; then
  exec setarch -R "$@"
fi
exec "$@"
