# Sourced by ./run. `provide GROUP...` installs what those groups lack on Debian and Ubuntu, and
# elsewhere lists it and fails.

debian_keys=/usr/share/keyrings/debian-archive-keyring.gpg

has() { command -v "$1" >/dev/null 2>&1; }

compiles() {
  # shellcheck disable=SC2086
  printf '#define CL_TARGET_OPENCL_VERSION 120\n#include <%s>\nint main(void) { return 0; }\n' "$1" |
    "${CC:-cc}" ${CFLAGS:-} -x c - ${LDFLAGS:-} "$2" -o /dev/null 2>/dev/null
}

has_cmocka() { compiles stddef.h -lcmocka; }

has_cxx() {
  printf '#include <vector>\nint main() {}\n' | "${CXX:-c++}" -x c++ - -o /dev/null 2>/dev/null
}

has_libfuzzer() {
  echo 'int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }' |
    clang -fsanitize=fuzzer,address,undefined -x c - -o /dev/null 2>/dev/null
}

has_binutils() { has nm && has readelf; }

has_driver() {
  [ -n "${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-}" ] || ls /etc/OpenCL/vendors/*.icd >/dev/null 2>&1
}

# Debian's mpirun can be there without the headers.
links_mpi() {
  printf '#include <mpi.h>\nint main(void) { return MPI_Finalize(); }\n' |
    "$1" -x c - -o /dev/null 2>/dev/null
}

has_mpi() { has mpirun && links_mpi mpicc; }
has_mpich() { has mpiexec.mpich && links_mpi mpicc.mpich; }

has_python() { python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; }

has_python_headers() {
  [ -f "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null)/Python.h" ]
}

has_llvm() { has clang && has lld-link && has llvm-readobj; }

has_amd_compiler() { has clang-15 && ls /usr/lib/*/amdgcn/bitcode/ocml.bc >/dev/null 2>&1; }

has_intel_compiler() { ls /usr/lib/*/libigc.so.1 /usr/lib/*/libigdfcl.so.1 >/dev/null 2>&1; }

has_arm_compiler() {
  echo 'int main(void) { return 0; }' | aarch64-linux-gnu-gcc -x c - -o /dev/null 2>/dev/null
}

knows_cmocka() { has xz && apt-cache madison libcmocka-dev 2>/dev/null | grep -q 'Packages$'; }

# need DESCRIPTION PACKAGES CHECK...
need() {
  description=$1 packages=$2
  shift 2
  "$@" && return
  missing="$missing  $description
"
  to_install="$to_install $packages"
}

find_missing() {
  missing='' to_install=''
  for group; do
    case $group in
    compiler)
      need "a C compiler" "gcc libc6-dev" compiles stdio.h -lm
      need "make" make has make
      need "CMake 3.18 or later" cmake has cmake
      need "the OpenCL headers and loader" ocl-icd-opencl-dev compiles CL/cl.h -lOpenCL
      ;;
    fortran) need "gfortran" gfortran has gfortran ;;
    device) need "an OpenCL driver, such as PoCL for the CPU" pocl-opencl-icd has_driver ;;
    mpi) need "MPI, such as Open MPI" "openmpi-bin libopenmpi-dev" has_mpi ;;
    mpich) need "MPICH, as mpicc.mpich and mpiexec.mpich" "mpich libmpich-dev" has_mpich ;;
    test_tools)
      need "cmocka" libcmocka-dev has_cmocka
      need "Oclgrind" oclgrind has oclgrind
      need "pkg-config" pkg-config has pkg-config
      need "a C++ compiler" g++ has_cxx
      need "nm and readelf" binutils has_binutils
      need "git" git has git
      need "ccache" ccache has ccache
      need "clang, with libFuzzer and the sanitizers" "clang libclang-rt-dev" has_libfuzzer
      ;;
    python)
      need "Python 3.10 or later, with venv" "python3 python3-venv" has_python
      need "Python's headers" python3-dev has_python_headers
      ;;
    overlay)
      need "unshare" util-linux has unshare
      need "mount" mount has mount
      need "Debian's keys" debian-archive-keyring test -f "$debian_keys"
      ;;
    doxygen) need "Doxygen" doxygen has doxygen ;;
    clang) need "clang" clang has clang ;;
    cmocka_source) need "apt's lists of packages, and xz" xz-utils knows_cmocka ;;
    amd) need "clang 15, and ROCm's libraries for devices" "clang-15 rocm-device-libs" has_amd_compiler ;;
    intel) need "Intel's graphics compiler" "libigc1 libigdfcl1 libigdgmm12" has_intel_compiler ;;
    llvm) need "clang, lld and LLVM's tools" "clang lld llvm" has_llvm ;;
    mingw) need "MinGW's GCC" gcc-mingw-w64-x86-64-win32 has x86_64-w64-mingw32-gcc ;;
    wine) need "Wine" "wine wine64" has wine ;;
    wine_headers) need "Wine's headers" libwine-dev test -d /usr/include/wine/wine/msvcrt ;;
    arm)
      need "GCC for 64-bit Arm" "gcc-aarch64-linux-gnu libc6-dev-arm64-cross" has_arm_compiler
      need "QEMU for 64-bit Arm" qemu-user has qemu-aarch64
      ;;
    esac
  done
}

provide() {
  find_missing "$@"
  [ -n "$missing" ] || return 0
  sudo=''
  [ "$(id -u)" -eq 0 ] || sudo=sudo
  if has apt-get && { [ -z "$sudo" ] || has sudo; }; then
    printf 'This is missing:\n%sInstalling with %sapt-get:%s\n' "$missing" "${sudo:+sudo }" "$to_install" >&2
    $sudo apt-get update -qq >&2
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $to_install >&2
    find_missing "$@"
    [ -n "$missing" ] || return 0
  fi
  printf 'Please install:\n%sOn Debian and Ubuntu the packages are:%s\n' "$missing" "$to_install" >&2
  exit 1
}

# conda_install PREFIX ARGUMENT...: installs packages from conda-forge, unless PREFIX has them.
conda_install() {
  [ ! -f "$1/installed" ] || return 0
  if ! has micromamba; then
    echo "Please install micromamba, which fetches packages from conda-forge" >&2
    exit 1
  fi
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >&2
  touch "$1/installed"
}

# debian_unpack TREE SUITE PACKAGE: unpacks a package of another release of Debian, and all that it
# depends on, unless TREE has them. It uses this system's mirror, and leaves its packages alone.
debian_unpack() {
  [ ! -f "$1/installed" ] || return 0
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  if [ -z "$mirror" ]; then
    echo "$3 comes from Debian $2, and apt knows no mirror of Debian; try apt-get update" >&2
    exit 1
  fi
  apt=$1/apt
  mkdir -p "$apt/lists/partial" "$apt/archives/partial" "$apt/none"
  : >"$apt/status"
  echo "deb [signed-by=$debian_keys] $mirror $2 main" >"$apt/sources.list"
  for action in update "install --download-only --no-install-recommends $3"; do
    # shellcheck disable=SC2086
    apt-get -qq -o Dir::State="$apt" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt" \
      -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts="$apt/none" $action >&2
  done
  for package in "$apt"/archives/*.deb; do
    dpkg-deb --extract "$package" "$1"
  done
  rm -r "$apt"
  touch "$1/installed"
}
