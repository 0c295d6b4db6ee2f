#!/bin/sh
# Runs a test that is built with ThreadSanitizer:  tsan.sh PROGRAM [ARGUMENT...]
# Older sanitizers cannot place their shadow memory where a recent kernel randomises addresses.
export CLMOVE_DEVICE=cpu TSAN_OPTIONS=halt_on_error=1
if setarch -R true 2>/dev/null; then
  exec setarch -R "$@"
fi
exec "$@"
