#!/bin/sh
# The shared libraries and the program, from a prefix that has been moved.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

install_and_move "$build"
"$prefix/bin/clmove" explain --shape 8,8 --axes 1,0
ldd "$prefix/bin/clmove" >loaded
grep -F "libclmove.so.$major => $prefix/" loaded || fail "the program does not load the library beside it"
absent libmpi loaded "the core or the program needs MPI"
diff -r "$source/include" "$prefix/include"

with_find_package shared C
with_find_package shared CXX
with_find_package shared CXX -DOTHER_LANGUAGE=C
with_pkg_config shared

# The small examples, away from the checkout, by the command in their first comment.
for example in halo_ring interleave many_steps particles shared_table tile_steps; do
  cp "$source/examples/$example.c" .
  command=$(sed -n 's|.*This file builds alone: *\(.*\) \*/$|\1|p' $example.c)
  sh -c "$command -Wall -Wextra -Werror -o $example"
done
LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./halo_ring

refused "built with BUILD_SHARED_LIBS=OFF" configure_user C -DCOMPONENTS=static
refused "neither mpi nor static" configure_user C -DCOMPONENTS=other
refused "The component mpi needs MPI" configure_user C -DCOMPONENTS= -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON

# A release serves whoever asks for it, or for an earlier one of its major version.
serves() {
  # shellcheck disable=SC2016
  printf 'include("%s")\nmessage(STATUS "${PACKAGE_VERSION_COMPATIBLE}")\n' \
    "$libraries/cmake/clmove/clmove-config-version.cmake" >ask.cmake
  [ "$(cmake -DPACKAGE_FIND_VERSION="$1" -DPACKAGE_FIND_VERSION_MAJOR="$2" -P ask.cmake)" = "-- TRUE" ]
}
serves "$major.0" "$major" || fail "the package refuses a user of its major version"
! serves "$major.999" "$major" || fail "the package accepts a user of a later version"
! serves "$((major - 1)).0" $((major - 1)) || fail "the package accepts a user of another major version"
