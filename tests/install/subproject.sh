#!/bin/sh
# FetchContent from a git URL, in a C++ project that must get the targets and nothing else.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

make_clone
parent="$scratch/a parent"
# SKBUILD is set as in a parent that is a Python package.
cmake -S user -B "$parent" -DLANGUAGE=CXX -DURL="file://$scratch/clone" -DSKBUILD=2 \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
cmake --build "$parent"
run_users "$parent" static

absent '^(BUILD_SHARED_LIBS|BUILD_TESTING|CMAKE_INSTALL_LIBDIR|CMAKE_PROJECT_VERSION|CMAKE_C_STANDARD):|-Wshadow|^CMAKE_BUILD_TYPE:STRING=.' \
  "$parent/CMakeCache.txt" "clmove has changed its parent's settings"
grep '"command".*/user/user' "$parent/compile_commands.json" >commands
absent ' -w |-Wshadow|-std=|_POSIX_C_SOURCE|OPENCL_VERSION=120|visibility|clmove-src/src' commands \
  "clmove's flags have reached its parent"
find "$parent/_deps/clmove-build" -name '*.dir' -exec basename {} .dir \; | sort >targets
printf '%s\n' clmove clmove_mpi clmove_objects | sort | diff - targets || fail "clmove has added other targets"
(cd "$parent" && ctest --show-only) | grep -x 'Total Tests: 0' || fail "clmove has added tests"
cmake --install "$parent" --prefix "$scratch/bare"
[ "$(cd bare && find . ! -type d)" = ./bin/user ] || fail "clmove has installed files: $(find bare)"
bare/bin/user "$device"

# A parent that has enabled Fortran gets the modules too.
cp "$source/examples/staggered_halos.f90" user
cmake "$parent" -DOTHER_LANGUAGE=Fortran -DFETCHCONTENT_FULLY_DISCONNECTED=ON
cmake --build "$parent" --target user_fortran
on_two_ranks "$parent/user_fortran"

# The parent may ask for shared libraries, and for their installation.
cmake "$parent" -DBUILD_SHARED_LIBS=ON -DCLMOVE_INSTALL=ON -DFETCHCONTENT_FULLY_DISCONNECTED=ON
cmake --build "$parent"
run_users "$parent" shared
install_and_move "$parent"
rm -r "$parent"
LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$prefix/bin/user" "$device"
