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

symbols=$(nm -D --defined-only "$library")
if printf '%s\n' "$symbols" | grep -v ' clmv_'; then
  echo "these symbols should not be exported"
  exit 1
fi
