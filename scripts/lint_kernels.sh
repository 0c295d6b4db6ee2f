#!/bin/sh
# Compiles every kernel as strict OpenCL C 1.2, with macros that reach all of its branches. Also as
# 2.0: users may build the header so, and NVIDIA's compiler has 2.0's generic pointers by default.
set -eu

extensions=+cl_khr_fp64
header='-include include/clmove/kernel.h'

check() {
  file=$1
  shift
  for target in CL1.2:spir64 CL1.2:x86_64-linux-gnu CL2.0:spir64; do
    # shellcheck disable=SC2046,SC2086
    clang -x cl -cl-std=${target%:*} -target ${target#*:} -Xclang -finclude-default-header \
      -fsyntax-only -Xclang -cl-ext=$extensions -Wall -Wextra -Werror \
      -Wno-psabi -Wno-unused-function -Wno-unused-parameter \
      $header $(for macro; do echo "-D$macro"; done) "$file"
  done
  case $file in src/* | check/*) check_portable "$@" ;; esac
}

# As Mesa's llvmpipe gets a kernel. It may lack fp64, and it rounds down the address of a word in
# local or private memory that is declared to have any alignment.
misaligned='(load|store) (i16|i32|i64|half|float|<)[^;]*(addrspace\(3\)\*?|[^)]\*|ptr) [%@][^ ,]*, align 1(,|$)'
check_portable() {
  # shellcheck disable=SC2046,SC2086
  code=$(clang -x cl -cl-std=CL1.2 -target spir64 -Xclang -finclude-default-header \
    -Xclang -cl-ext=-cl_khr_fp64 -U__SPIR__ -O0 -S -emit-llvm -o - -Werror -Wno-psabi \
    $header $(for macro; do echo "-D$macro"; done) "$file")
  if printf '%s\n' "$code" | grep -E -m 3 "$misaligned"; then
    echo "$file with $*: a misaligned access to local or private memory" >&2
    exit 1
  fi
}

for word in 1 2 4 8 16; do
  check src/copy/routes/walk/rows_gpu.cl GROUP=256 DEPTH=4 WORD=$word GRAIN=$word
  check src/copy/routes/tile/tile_gpu.cl DEPTH=7 WORD=$word LOAD=16 STORE=16 FORM=0
  check src/copy/routes/tile/tile_gpu.cl DEPTH=7 WORD=$word LOAD=$word STORE=$word FORM=0
  check src/copy/routes/tile/tile_cpu.cl WORD=$((word % 16)) FORM=0
done
check src/copy/routes/walk/rows_gpu.cl GROUP=1 DEPTH=4 WORD=1 GRAIN=16
check src/copy/routes/tile/tile_gpu.cl DEPTH=7 WORD=1 LOAD=16 STORE=8 FORM=0
for word in 1 2; do
  check src/copy/routes/walk/packing_gpu.cl GROUP=128 DEPTH=2 WORD=$word GRAIN=8
done
check src/copy/routes/walk/rows_cpu.cl
# An operation, a size and a kind of number.
for form in 0,2,2 4,4,2 0,1,3 4,8,1 1,8,2 3,2,1; do
  size=${form#*,}
  for shape in gpu cpu; do
    check src/reduce/kernels/reduce_$shape.cl OPERATION=${form%%,*} SIZE=${size%,*} KIND=${form##*,} AXES=4 BLOCK=16
  done
done
for buffers in 4 32; do
  for shape in gpu cpu; do
    check src/copy/routes/fused/compute_$shape.cl GROUP=256 DEPTH=1 ALONE=0 UNLISTED=1 GATED=0 WORD=0 \
      BUFFERS=$buffers FORM0=2 FORM1=0 FORM2=0 FORM3=0 FORM4=0 FORM5=0
  done
  for pack in 0 1; do
    check src/copy/routes/records/records_gpu.cl GROUP=128 PACK=$pack BUFFERS=$buffers
    check src/copy/routes/records/records_cpu.cl PACK=$pack BUFFERS=$buffers
  done
done
# The forms of float to double, of double to float, and of a misaligned float add.
widen=$((0x444448)) narrow=$((0x484844)) add=$((0x86444444))
for form in $widen $narrow; do
  check src/copy/routes/tile/tile_gpu.cl DEPTH=7 WORD=8 LOAD=16 STORE=16 FORM="$form"
  check src/copy/routes/tile/tile_cpu.cl WORD=4 FORM="$form"
done
for doubles in + -; do
  extensions=${doubles}cl_khr_fp64
  for alone in 0 1; do
    for shape in gpu cpu; do
      check src/copy/routes/fused/compute_$shape.cl GROUP=256 DEPTH=4 ALONE=$alone UNLISTED=$alone BUFFERS=4 GATED=1 \
        FORM0=$((widen + 0x8000000)) FORM1=$add WORD=4 FORM2=2 FORM3=1 FORM4=0 FORM5=0
    done
  done
  for form in 1 $add; do
    check src/copy/routes/repeats/fold_cpu.cl FORM0="$form"
    for sums in 0 1; do
      check src/copy/routes/repeats/fold_gpu.cl FORM0="$form" GROUP=256 SUMS=$sums
    done
  done
  for group in 1 256; do
    check src/copy/routes/repeats/sort_gpu.cl GROUP=$group
  done
done
extensions=+cl_khr_fp64
check bench/harness/tools.cl
for rows in 0 1; do
  check bench/stencil/stencil.cl TYPE=float SIDE=64 AXES=$((2 + rows)) RADIUS=1 RULE=4 FIELDS=2 BY_ROWS=$rows \
    LANES=16 'BODY=u_next=v_next=src[here]'
done
check bench/programs/cells.cl
for on in 0 1; do
  check bench/programs/by_hand.cl NZ=8 NY=8 NX=8 RZ=1 RY=1 RX=1 RULE_Z=0 RULE_Y=4 RULE_X=5 CHANNELS=3 ALL_KEEP=0 \
    LOW_Z=0 LOW_Y=1 LOW_X=2 HIGH_Z=8 HIGH_Y=8 HIGH_X=8 COLOUR=$on \
    INTO_OUT=$on ON_CPU=$on BOUNDARY_VALUE=1 SEGMENT=64 LANES=8 'EACH_POINTER(E)=E(half,u_cells)E(half,u_second)' \
    'EACH_FIELD(E)=E(float,u)' 'EACH_STORE(E)=E(u,u_second)' 'BODY=u_next=READ(u_cells,1,-1,1)'
done
check bench/halo/halo.cl
check bench/copy/indexed.cl DST=half SRC=float DST_IS_HALF ROWS=9 COLUMNS=3 GATHER=1 SCATTER=0 TRANSPOSE=0 \
  NEGATE=0 ADD=0
check bench/reduce/reductions.cl TYPE=double
check bench/harness/plain.cl TYPE=uint WORDS=1
for form in 0,2,4 1,4,8 2,4,4 3,4,4 4,4,4; do
  size=${form#*,}
  check src/stencil/points/series.cl JOB=${form%%,*} SIZE=${size%,*} WORD=${form##*,}
done
check src/stencil/run/digest.cl ITEM_NUMBERS=64
check src/authors/probe.cl CLMV_PROBE_TYPE=clmv_window 'CLMV_PROBE_MEMBERS=CLMV_PROBE(shape.y)'

# A small example has its kernels inside OPENCL_C( ).
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
for example in $(grep -l 'OPENCL_C($' examples/*.c); do
  sed '1,/OPENCL_C($/s/.*//; /^);$/,$d' "$example" >"$scratch/${example#*/}l"
done

for shape in CLMV_CPU_SHAPE=0 CLMV_CPU_SHAPE=1; do
  for file in examples/*.cl "$scratch"/*.cl tests/header/*.cl; do
    check "$file" $shape
  done
  check bench/header/header_copies.cl $shape TYPE=float COUNT=256 SHIFT=0
  check bench/header/header_records.cl $shape BYTES=125 ITEMS=128
  check check/header/copies.cl $shape UNIT=float PARTS=0
  check check/header/records.cl $shape UNIT=uint PARTS=7
  for rank in 1 2 3; do
    check check/header/tiles.cl $shape UNIT=float PARTS=0 RANK=$rank X=8 Y=1 Z=1 RX=1 RY=0 RZ=0
  done
  for rank in 2 3; do
    check bench/header/header_tiles.cl $shape RANK=$rank RADIUS=1 STAR=1 TILE_X=8 TILE_Y=8 TILE_Z=8
  done
done

# A stencil's kernels, with the macros of a field and an input. They have no body here, and join
# conditions with & so as not to branch. These targets cannot check the lines for NVIDIA's GPUs.
header='-Wno-undefined-internal -Wno-bitwise-instead-of-logical -Wno-constant-logical-operand'
header="$header -Wno-unknown-warning-option"
sides='{1,2,3,4,5,0,1,2,3,4,5,0}'
extensions=+cl_khr_fp64,+cl_khr_int64_extended_atomics
check_stencil() {
  kernel=$1
  shift
  # shellcheck disable=SC2046
  check "src/stencil/schedules/$kernel.cl" $(printf 'CLMV_%s ' CONTRACT=0 CHANNEL_RULES=$sides CHANNEL_NEGATES=$sides \
    CHANNEL_CONSTANTS=$sides CHANNEL_FOLDS=1 CHANNELS_THAT_LEAVE=1 CHANNEL_RADIUS=1 \
    LOW_FROZEN_CHANNELS=1 HIGH_FROZEN_CHANNELS=1 ARRAYS=2 FIELDS=1 PARAMS=1 TABLES=1 WORD=uint \
    'EACH_TABLE(E)=E(0,0,4)' 'SIZES={4,4}' 'REALS={1,1}' 'STARS={1,0}' 'LEADERS={0,0}' 'ARE_LEADERS={0,0}' \
    'ARE_READ={1}' 'CERTAIN={1,0}' 'KEPT_SIDES={1,0}' KEEPS_ALIKE=1 SIDE_BITS=$sides SPREADS=$sides OFFSETS=$sides \
    'WINDOW_STARTS={0,54}' WINDOW_CELLS=108 'EACH_ROW(E)=E(0,0,0)E(1,0,1)' \
    'REPEAT(s,e)=CLMV_WITH(0,s,e)CLMV_WITH(1,s,e)' REACHES=$sides \
    RULES=$sides NEGATES=$sides CONSTANTS=$sides FROZEN=$sides END_PLACES=$sides STRIDES=$sides \
    OVERLAPS=$sides KERNEL_AXES=$sides RING_STARTS=$sides AXES=3 RY=1 RX=1 RADIUS_Z=1 RADIUS_Y=1 \
    RADIUS_X=1 DEPTH=2 TZ=2 TY=8 TX=32 CZ=1 CX=1 IZ=1 IY=2 IX=32 BRICKS_IN_REACH=2 \
    WIDE_TYPE=float PTX=0 BUFFERS=2 BUFFER_WORDS=64 PERIOD=3 ROW_PLANES=1 PACK=1 \
    PACK_TYPE=uint BATCH=1 LANES=16 PLANE_CELLS=256 RING_PLANES=$sides DROPS=$sides SHIFTS=$sides WHOLE=$sides \
    PARTNERS=$sides BEFORE=$sides LEAST=$sides ARE_SHIFTED=$sides PITCH=32 SHIFT=16 LEAD=32 RING_BYTES=4096 \
    FRESH=$sides ONE_COLUMN=$sides VECTOR_AHEAD=100 LINE_AHEAD=9 LOCAL_BYTES=4096 \
    'EACH_PHASE(E)=E(0)' ROLES=$sides TOTAL_WORDS=$sides OPERATIONS=$sides KINDS=$sides FIRST_TERMS=0 REDUCTIONS=1 TALLIES=8 ARE_FLAT=$sides ARE_WRITTEN=$sides CULPRITS=$sides \
    PROBE_NUMBERS=$sides ADDS=$sides SAMPLES=$sides VISITS_ANY=$sides LAGS=$sides LEAD_PLANES=1 \
    TRAIL_TYPE=uint "$@")
}
for on in 0 1; do
  bad_reads=$([ $on = 0 ] || echo 'E(4)E(5)')
  pieces=$([ $on = 0 ] || echo 'EACH_PIECE(E)=E(0,1,0,0UL,1UL)')
  both="FOLDS_LATE=0 SHUFFLES=$((4 * on)) TALLIES_LONGS=$on DROPS_TERMS=$on PROBES=$on VISITS=$on EACH_BOX(E)=E(1UL,0,1,2,3,4,5) PHASES=$((1 + on)) ALL_ALONE=$on CHANNELS=$((1 + 2 * on)) IN_PLACE=$on OVERWRITES=$on SKIPS_FOLLOWERS=$on CALLS_READS=$on NARROW_MOVES=$on TWO_WAYS=$on COMPACT=$on GATHERS=$on PREFETCHED=$on IN_VECTORS=$on CHECKS=$on SHELVED=$on SHARES_POINTERS=$on EACH_POINTER(E)=E(0)E(1)E(2)E(3)$bad_reads GUARDED=$on SHORT=$on SIMULATED=$on ON_GPU=$on UNROLLS=$on RZ=$on STRIP=$on"
  # shellcheck disable=SC2086
  {
    check_stencil plain $both VECTOR_CELLS=1 CY=$((1 + on)) WIDE=0
    check_stencil local $both VECTOR_CELLS=1 CY=4 WIDE=$on
    check_stencil tiles_gpu $both VECTOR_CELLS=1 CY=4 WIDE=0
    check_stencil plain_cpu $both CY=1 ALTERS_ROWS=$on BYPASSES=$on AHEAD=512 AHEAD_ROWS=$on
    check_stencil tiles_cpu $both KEEPS=$on IN_SCRATCH=$on $pieces
  }
done
