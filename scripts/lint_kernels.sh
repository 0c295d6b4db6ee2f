#!/bin/sh
# Compiles every kernel as strict OpenCL C 1.2, with macros that reach all of its branches.
set -eu

check() {
  file=$1
  shift
  for target in spir64 x86_64-linux-gnu; do
    # shellcheck disable=SC2046
    clang -x cl -cl-std=CL1.2 -Xclang -finclude-default-header -target $target -fsyntax-only \
      -Wall -Wextra -Werror -Wno-psabi -Wno-unused-function -Wno-unused-parameter \
      $(for macro; do echo "-D$macro"; done) "$file"
  done
}

for word in 1 2 4 8 16; do
  check src/copy/rows_gpu.cl GROUP=256 DEPTH=4 WORD=$word CHUNK=$word
  check src/copy/tile_gpu.cl DEPTH=7 WORD=$word LOAD=16 STORE=16
  check src/copy/tile_gpu.cl DEPTH=7 WORD=$word LOAD=$word STORE=$word
  check src/copy/tile_cpu.cl WORD=$((word % 16))
done
check src/copy/rows_gpu.cl GROUP=1 DEPTH=4 WORD=1 CHUNK=16
check src/copy/rows_cpu.cl
for buffers in 4 32; do
  check src/copy/boxes_gpu.cl GROUP=256 DEPTH=1 WORD=0 BUFFERS=$buffers
  check src/copy/boxes_cpu.cl BUFFERS=$buffers
  for pack in 0 1; do
    check src/copy/records_gpu.cl GROUP=128 PACK=$pack BUFFERS=$buffers
    check src/copy/records_cpu.cl PACK=$pack BUFFERS=$buffers
  done
done
check bench/tools.cl
check bench/plain.cl TYPE=uint WORDS=1
