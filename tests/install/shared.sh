#!/bin/sh
# The shared libraries and the program, from a prefix that has been moved.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

install_and_move "$build"
"$prefix/bin/clmove" explain --shape 8,8 --axes 1,0
ldd "$prefix/bin/clmove" >loaded
grep -F "libclmove.so.1 => $prefix/" loaded || fail "the program does not load the library beside it"
absent libmpi loaded "the core or the program needs MPI"
diff -r "$source/include" "$prefix/include"

with_find_package shared C
with_find_package shared CXX
with_find_package shared CXX -DOTHER_LANGUAGE=C
with_pkg_config shared

refused "built with BUILD_SHARED_LIBS=OFF" configure_user C -DCOMPONENTS=static
refused "neither mpi nor static" configure_user C -DCOMPONENTS=other
refused "The component mpi needs MPI" configure_user C -DCOMPONENTS= -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON

# A release serves whoever asks for an earlier one, of any major version, and nobody else.
serves() {
  # shellcheck disable=SC2016
  printf 'include("%s")\nmessage(STATUS "${PACKAGE_VERSION_COMPATIBLE}")\n' \
    "$libraries/cmake/clmove/clmove-config-version.cmake" >ask.cmake
  [ "$(cmake -DPACKAGE_FIND_VERSION="$1" -DPACKAGE_FIND_VERSION_MAJOR="$2" -P ask.cmake)" = "-- TRUE" ]
}
serves 0.0.1 another || fail "the package refuses a user of an earlier version"
! serves 999.0 999 || fail "the package accepts a user of a later version"
