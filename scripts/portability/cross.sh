# What the builds for other systems share. Each has a folder with the target's headers and libraries
# in root/, and a file NAME.cmake here that names its compiler.

# Prints the name of each function of OpenCL 1.2.
opencl_functions() {
  cc -E -P -DCL_TARGET_OPENCL_VERSION=120 -include CL/cl.h -x c /dev/null |
    grep -oE '\<cl[A-Z][A-Za-z0-9]*\(' | tr -d '(' | sort -u
}

# Prints the source of a stand-in for the OpenCL loader, where the target's own cannot be had.
opencl_stand_in() {
  echo '#include <stdlib.h>'
  opencl_functions | sed 's/.*/void &(void) { abort(); }/'
}

# Prints the exports of Windows's OpenCL loader. Wine has one, which passes calls to this machine's.
opencl_exports() {
  printf 'LIBRARY OpenCL.dll\nEXPORTS\n'
  opencl_functions
}

# begin_target NAME: sets `target` and `root`. OpenCL's headers are the same for every system.
begin_target() {
  provide compiler python
  install_python portability
  target=$cross/$1
  root=$target/root
  mkdir -p "$root/include" "$root/lib"
  ln -sfn /usr/include/CL "$root/include/CL"
}

# Debian has some of LLVM's programs only in a folder of their own.
use_llvm() {
  provide llvm
  PATH=$(llvm-config --bindir):$PATH
}

# No registry has cmocka for Windows, so this takes Debian's source. It uses lists of its own, and
# leaves apt's settings alone.
fetch_cmocka() (
  mkdir -p "$cross/apt/lists/partial"
  cd "$cross/apt"
  apt-cache madison libcmocka-dev | awk '/Packages$/ { sub("/", " ", $6); print "deb-src", $5, $6; exit }' >sources.list
  set -- -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)"
  apt-get "$@" update
  apt-get "$@" source --download-only cmocka
  mkdir -p ../cmocka
  tar -xf cmocka_*.orig.tar.xz -C ../cmocka --strip-components=1
)

# compile_cmocka COMPILER...: makes $target/cmocka.o.
compile_cmocka() (
  provide cmocka_source
  [ -f "$cross/cmocka/src/cmocka.c" ] || fetch_cmocka >&2
  # clang-cl would take an absolute path such as /Users/name for an option.
  cd "$cross/cmocka"
  cp -p include/cmocka.h "$root/include"
  "$@" -w -DHAVE_INTTYPES_H -DHAVE_MALLOC_H -DHAVE_SIGNAL_H -DHAVE_SNPRINTF -DHAVE_VSNPRINTF \
    -Iinclude -c src/cmocka.c -o "$target/cmocka.o"
)

# fetch_python PLATFORM: sets `python` to a folder with the oldest Python that a wheel serves.
fetch_python() {
  python=$target/python
  conda_install "$python" --platform "$1" --no-deps python=3.10
}

# What scikit-build-core tells CMake for a wheel, and the programs as well.
as_for_wheel='-DSKBUILD=2 -DSKBUILD_SABI_COMPONENT=Development.SABIModule -DCLMOVE_PROGRAMS=ON'

# Builds everything without optimisation, for speed. The arguments go to CMake.
build_target() {
  PATH=$venv/bin:$PATH
  cmake -S . -B "$target/build" -G Ninja --log-level=WARNING \
    --toolchain "$PWD/scripts/portability/${target##*/}.cmake" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_FIND_ROOT_PATH="$root" -DCMAKE_SYSTEM_PREFIX_PATH=/ \
    -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DCLMOVE_MPI=OFF "$@"
  cmake --build "$target/build" --parallel "$jobs" -- --quiet -k 0
}

test_target() {
  ctest --test-dir "$target/build" --parallel "$jobs" --output-on-failure --no-tests=error
}

# Reads names, which must be those that libclmove is to export.
expect_exports() {
  sort >"$target/exported"
  grep '^clmv_' cmake/clmove.exports | sort | diff - "$target/exported"
}
