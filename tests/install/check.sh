#!/bin/sh
# Installs the build in $1, and uses it through CMake and through pkg-config.
set -eu
here=$(dirname "$0")
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
cmake --install "$1" --prefix "$prefix"
library=$(find "$prefix" -name libclmove.so)
"$prefix/bin/clmove" --version

cmake -S "$here" -B "$prefix/user" -DCMAKE_PREFIX_PATH="$prefix"
cmake --build "$prefix/user"
"$prefix/user/user"

flags=$(PKG_CONFIG_PATH="$(dirname "$library")/pkgconfig" pkg-config --cflags --libs clmove)
# shellcheck disable=SC2086
cc "$here/user.c" $flags -o "$prefix/plain"
LD_LIBRARY_PATH=$(dirname "$library") "$prefix/plain"

flags=$(PKG_CONFIG_PATH="$(dirname "$library")/pkgconfig" pkg-config --cflags --libs clmove-mpi)
# shellcheck disable=SC2086
mpicc "$here/user_mpi.c" $flags -o "$prefix/plain_mpi"
LD_LIBRARY_PATH=$(dirname "$library") "$prefix/plain_mpi"
"$prefix/user/user_mpi"

symbols=$(nm -D --defined-only "$library" && nm -D --defined-only "${library%.so}_mpi.so")
if printf '%s\n' "$symbols" | grep -v ' clmv_'; then
  echo "these symbols should not be exported"
  exit 1
fi

# The core needs no MPI, to run or to build.
if ldd "$library" "$prefix/bin/clmove" | grep 'libmpi'; then
  exit 1
fi
cmake -S "$here/../.." -B "$prefix/core" -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DCMAKE_BUILD_TYPE=Debug
cmake --build "$prefix/core"
test ! -e "$prefix/core/libclmove_mpi.so"
