#!/bin/sh
# Runs a test that is built with ThreadSanitizer:  tsan.sh PROGRAM [ARGUMENT...]
# Older sanitizers misread the size of a driver's thread-local block that starts 16 bytes into a page.
export CLMOVE_DEVICE=cpu TSAN_OPTIONS=halt_on_error=1:intercept_tls_get_addr=0
# Nor can they place their shadow memory where a recent kernel randomises addresses.
if setarch -R true 2>/dev/null; then
  exec setarch -R "$@"
fi
exec "$@"
