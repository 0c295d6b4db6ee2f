# The kernels that clmove would choose for GPUs of AMD and Intel; see tests/vendors/check.py.

check_gpus() {
  provide compiler fortran device mpi test_tools python
  build -DCLMOVE_TESTS=ON -DCLMOVE_MPI=ON
  python3 tests/vendors/check.py build "$@"
}

check_amd() {
  provide amd
  check_gpus gfx90a gfx1030
}

# ocloc comes with Intel's driver, which is unpacked so that the system gains no platform.
check_intel() {
  provide intel
  driver=$cross/intel
  if [ ! -x "$driver/usr/bin/ocloc" ]; then
    mkdir -p "$driver"
    (cd "$driver" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download intel-opencl-icd &&
      dpkg -x intel-opencl-icd_*.deb .)
  fi
  export PATH="$driver/usr/bin:$PATH" LD_LIBRARY_PATH="$driver/usr/lib/x86_64-linux-gnu"
  check_gpus dg2
}
