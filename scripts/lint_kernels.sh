#!/bin/sh
# Compiles every kernel as strict OpenCL C 1.2, with macros that reach all of its branches. Also as
# 2.0: users may build the header so, and NVIDIA's compiler has 2.0's generic pointers by default.
set -eu

extensions=+cl_khr_fp64

check() {
  file=$1
  shift
  for target in CL1.2:spir64 CL1.2:x86_64-linux-gnu CL2.0:spir64; do
    # shellcheck disable=SC2046
    clang -x cl -cl-std=${target%:*} -target ${target#*:} -Xclang -finclude-default-header \
      -fsyntax-only -Xclang -cl-ext=$extensions -Wall -Wextra -Werror \
      -Wno-psabi -Wno-unused-function -Wno-unused-parameter \
      -include include/clmove/kernel.h $(for macro; do echo "-D$macro"; done) "$file"
  done
}

for word in 1 2 4 8 16; do
  check src/copy/rows_gpu.cl GROUP=256 DEPTH=4 WORD=$word CHUNK=$word
  check src/copy/tile_gpu.cl DEPTH=7 WORD=$word LOAD=16 STORE=16 FORM=0
  check src/copy/tile_gpu.cl DEPTH=7 WORD=$word LOAD=$word STORE=$word FORM=0
  check src/copy/tile_cpu.cl WORD=$((word % 16)) FORM=0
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
# The forms of float to double, of double to float, and of a misaligned float add.
widen=$((0x444448)) narrow=$((0x484844)) add=$((0x86444444))
for form in $widen $narrow; do
  check src/copy/tile_gpu.cl DEPTH=7 WORD=8 LOAD=16 STORE=16 FORM="$form"
  check src/copy/tile_cpu.cl WORD=4 FORM="$form"
done
for doubles in + -; do
  extensions=${doubles}cl_khr_fp64
  for alone in 0 1; do
    for shape in gpu cpu; do
      check src/copy/compute_$shape.cl GROUP=256 DEPTH=4 ALONE=$alone UNLISTED=$alone BUFFERS=4 \
        FORM0=$((widen + 0x8000000)) FORM1=$add FORM2=1 FORM3=0 FORM4=0 FORM5=0
    done
  done
done
extensions=+cl_khr_fp64
check bench/tools.cl
check bench/halo.cl
check bench/indexed.cl DST=half SRC=float DST_IS_HALF ROWS=9 COLUMNS=3 GATHER=1 SCATTER=0 TRANSPOSE=0 \
  NEGATE=0 ADD=0
check bench/plain.cl TYPE=uint WORDS=1
check src/authors/probe.cl CLMV_PROBE_TYPE=clmv_window 'CLMV_PROBE_MEMBERS=CLMV_PROBE(shape.y)'

for shape in CLMV_CPU_SHAPE=0 CLMV_CPU_SHAPE=1; do
  for file in examples/*.cl tests/*.cl; do
    check "$file" $shape
  done
  check bench/header_copies.cl $shape TYPE=float COUNT=256 SHIFT=0
  check bench/header_records.cl $shape BYTES=125 ITEMS=128
  check cli/header/copies.cl $shape UNIT=float PARTS=0
  check cli/header/records.cl $shape UNIT=uint PARTS=7
  for rank in 1 2 3; do
    check cli/header/tiles.cl $shape UNIT=float PARTS=0 RANK=$rank X=8 Y=1 Z=1 RX=1 RY=0 RZ=0
  done
  for rank in 2 3; do
    check bench/header_tiles.cl $shape RANK=$rank RADIUS=1 STAR=1 TILE_X=8 TILE_Y=8 TILE_Z=8
  done
done
