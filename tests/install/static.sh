#!/bin/sh
# The static libraries, from a prefix that has been moved: alone, and beside the shared ones.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

# Everything else must build where there is no MPI, and no Fortran compiler.
FC=false cmake -S "$source" -B static -DBUILD_SHARED_LIBS=OFF -DCMAKE_BUILD_TYPE="$(build_type RelWithDebInfo)" \
  -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
cmake --build static
[ ! -e static/libclmove_mpi.a ] || fail "libclmove_mpi is built without MPI"
cmake static -DCMAKE_DISABLE_FIND_PACKAGE_MPI=OFF -DCLMOVE_PROGRAMS=OFF
cmake --build static
install_and_move static
rm -r static
cmp "$build/fortran/clmove.f90" "$prefix/share/clmove/clmove.f90"

# Names that begin with two underscores or a dot are the compiler's.
nm --extern-only --defined-only --format=just-symbols "$libraries/libclmove.a" "$libraries/libclmove_mpi.a" |
  grep -Ev '^(__|\.|$)|:$' | sort >names
grep -qx clmv_mpi_halo_build names || fail "nm has not listed the names"
! grep -Ev '^clmvi?_' names || fail "a user's names could collide with these"
! uniq -d names | grep . || fail "these are defined twice"

with_find_package static C
with_pkg_config static --static

cmake --install "$build" --prefix "$prefix"
with_find_package static CXX -DCOMPONENTS=static
with_find_package shared C
refused "comes too late" configure_user C -DLATER_COMPONENTS=static
