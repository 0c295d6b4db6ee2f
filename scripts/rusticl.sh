# Sourced by ./run. `test_on_rusticl [GUISE...]` tests on Mesa's rusticl with the driver llvmpipe,
# which can claim to be a GPU or a CPU, with fp64 or without. It takes seconds for each kernel, so
# it gets a few trials of everything, and the guises share out the other tests.

rusticl_guises='gpu-fp64 gpu cpu-fp64 cpu'
rusticl_tree=$PWD/build/runtimes/rusticl
rusticl_targets='clmove_program test_other_devices test_shuffles test_random test_repeated_rows test_cases test_jobs
  test_bad_indices test_ordering test_reductions test_struct_layout test_random_reductions'

# Goes on after a failure, which it adds to the list. A hang is one too.
on_rusticl() {
  echo "==== $guise: $*"
  sh scripts/overlay.sh "$rusticl_tree" timeout 900 "$@" || rusticl_failures="$rusticl_failures
  $guise: $*"
}

# The arguments are seeds of tests/python/loops.py that pin a schedule of the GPU shape. For a GPU
# the kernels are unrolled, and most seeds then take minutes.
loops_on_rusticl() {
  for seed; do
    on_rusticl "$venv/bin/python" tests/python/loops.py llvmpipe "$seed" $((seed + 1)) small
  done
}

test_one_guise() {
  # Guises with the same features share most kernels, and find them in Mesa's cache.
  case $guise in
  *-fp64) features=fp64 has_fp64=yes first_seed=0 ;;
  *) features='' has_fp64=no first_seed=100 ;;
  esac
  export RUSTICL_DEVICE_TYPE="${guise%-fp64}" RUSTICL_FEATURES="$features"
  # An unknown setting would be ignored, and the guise would only repeat another.
  on_rusticl sh -c "build/clmove info --device $RUSTICL_DEVICE_TYPE | grep 'fp64  *$has_fp64'"
  on_rusticl build/clmove selftest --seed $first_seed --trials 6
  on_rusticl build/clmove selftest --seed $first_seed --trials 60 --case header
  on_rusticl build/tests/test_other_devices
  on_rusticl build/tests/test_shuffles used
  case $guise in
  gpu-fp64)
    on_rusticl build/tests/test_random gpu small
    on_rusticl build/tests/test_repeated_rows small
    loops_on_rusticl 18
    ;;
  gpu) loops_on_rusticl 18 ;;
  cpu-fp64)
    for name in cases jobs bad_indices ordering reductions struct_layout; do
      on_rusticl "build/tests/test_$name"
    done
    on_rusticl build/tests/test_random_reductions gpu 10 small
    loops_on_rusticl 3 5 18
    ;;
  cpu) loops_on_rusticl 16 21 25 35 ;;
  esac
}

prepare_rusticl() {
  provide compiler fortran mpi test_tools python overlay
  debian_unpack "$rusticl_tree" trixie mesa-opencl-icd
  cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCLMOVE_TESTS=ON -DCLMOVE_MPI=ON >&2
  # shellcheck disable=SC2086
  cmake --build build --parallel "$jobs" --target $rusticl_targets >&2
  SKBUILD_BUILD_DIR=build/wheel install_python test .
  export OCL_ICD_VENDORS="$rusticl_tree/etc/OpenCL/vendors/rusticl.icd" RUSTICL_ENABLE=llvmpipe
  export MESA_SHADER_CACHE_DIR="$rusticl_tree/cache"
  unset CLMOVE_DEVICE OCL_ICD_FILENAMES
}

test_on_rusticl() {
  # shellcheck disable=SC2086
  [ $# -gt 0 ] || set -- $rusticl_guises
  for guise; do
    case " $rusticl_guises " in
    *" $guise "*) ;;
    *)
      echo "a guise is one of $rusticl_guises, not \"$guise\"" >&2
      exit 2
      ;;
    esac
  done
  prepare_rusticl
  rusticl_failures=''
  for guise; do
    test_one_guise
  done
  if [ -n "$rusticl_failures" ]; then
    echo "These failed on rusticl:$rusticl_failures" >&2
    exit 1
  fi
  echo "passed on rusticl: $*"
}
