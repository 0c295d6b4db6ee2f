#!/bin/sh
# usage: device_needs.sh PROGRAM ODD_DRIVER
# A device that lacks something gets a sentence that names it, and one with just enough is taken.
# shellcheck source=tests/programs/odd_driver.sh
. "$(dirname "$0")/odd_driver.sh"

refused() {
  with "$1" explain --shape 8,8
  expect 1 "$2.*CL_INVALID_DEVICE"
}

refused old 'has OpenCL 1.1 Mesa, and clmove needs OpenCL 1.2'
refused no-compiler 'has no compiler'
refused no-long 'no 64-bit integers \(cles_khr_int64\)'
refused truncates 'does not round floats to nearest'
refused no-nan 'no infinities or NaNs'
refused big-endian 'is big-endian, and .* host, which is little-endian'
refused local-32767 '32767 bytes of local memory, and clmove needs 32768'
refused arguments-255 "255 bytes for a kernel's arguments, and clmove needs 256"

for enough in embedded local-32768 arguments-256; do
  with $enough info
  expect 0 'device shape'
done

# With few bytes of arguments, only the calls that need more are refused.
with arguments-256 explain --shape 64,64 --axes 1,0 --route tile
expect 1 "allows 256 bytes for a kernel's arguments, and this call needs [0-9]+ for its kernel clmv_tile"
with arguments-256 selftest --case reductions --trials 9
expect 1 'allows 256 bytes .* clmv_reduce'

# `info` goes on after a device that is refused.
with no-long info
expect 1 'unusable .* 64-bit integers'
[ "$(count '^   unusable ')" -eq "$(count '^[0-9]+: ')" ] || fail "expected a sentence for each device"
listed=$(count '^[0-9]+: ')
with none info
[ "$(count '^[0-9]+: ')" -eq "$listed" ] || fail "expected as many devices as with the trait"

with no-long selftest
expect 1 'unusable .* 64-bit integers' 'stopped in +the opening of the device' '^FAILED$'
