# Sourced by ./run. `use_runtime NAME` installs another CPU runtime from conda-forge into
# build/runtimes, and makes it the only OpenCL platform.

use_runtime() {
  case $1 in
  pocl-7) package='pocl-cpu=7.1' ;;
  intel) package=intel-opencl-rt ;;
  *)
    echo "the runtime is pocl-7, intel or rusticl, not \"$1\"" >&2
    exit 2
    ;;
  esac
  prefix=$PWD/build/runtimes/$1
  conda_install "$prefix" "$package"
  export OCL_ICD_VENDORS="$prefix/etc/OpenCL/vendors/"
  unset CLMOVE_DEVICE OCL_ICD_FILENAMES
  # Intel's runtime opens its other libraries by name.
  [ "$1" != intel ] || export LD_LIBRARY_PATH="$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  build/clmove info >&2
}
