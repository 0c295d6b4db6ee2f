# shellcheck shell=sh
# Sourced by each test here, whose argument is a finished build. It leaves the test in an empty
# folder outside the checkout, with a copy of the user's project.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
source=$(cd "$here/../.." && pwd)
build=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"
cp -R "$here/user" user
cp user/user.c user/user.cpp
cp user/user_mpi.c user/user_mpi.cpp
unset PYTHONPATH

fail() {
  printf 'FAILED: %s\n' "$*" >&2
  exit 1
}

device=$("$build/clmove" info | sed -n 's/^[0-9]*: \(.*\) (chosen)$/\1/p')
[ -n "$device" ] || fail "clmove info has chosen no device"

major=$(sed -n 's/^#define CLMV_VERSION_MAJOR //p' "$source/include/clmove/clmove.h")

# build_type TYPE: that one if ccache has its objects from `./run test`, and else the quickest.
build_type() {
  if [ "${CMAKE_C_COMPILER_LAUNCHER:-}" = ccache ]; then echo "$1"; else echo None; fi
}

on_two_ranks() { timeout 250 sh "$source/scripts/mpirun.sh" 2 "$@"; }

# refused WORDS COMMAND...: the command fails, and says those words.
refused() {
  words=$1
  shift
  if "$@" >refusal 2>&1; then
    fail "this should not succeed: $*"
  fi
  tr -s ' \n' ' ' <refusal | grep -qF "$words" || fail "no \"$words\" in: $(cat refusal)"
}

# absent PATTERN FILE COMPLAINT
absent() {
  [ -s "$2" ] || fail "$2 is empty"
  if grep -E -e "$1" "$2"; then
    fail "$3"
  fi
}

# install_and_move BUILD: installs it, then moves all of it to $prefix.
install_and_move() {
  prefix=$scratch/moved/prefix
  cmake --install "$1" --prefix "$scratch/first"
  mkdir moved
  mv first "$prefix"
  libraries=$(dirname "$(dirname "$(find "$prefix" -name clmove.pc)")")
  find "$libraries" \( -name '*.pc' -o -name '*.cmake' \) -exec cat {} + >paths
  find "$prefix" -type f \( -name '*.so*' -o -name clmove \) -exec readelf -d {} \; |
    grep -E 'R(UN)?PATH' >>paths || true
  if grep -F -e "$scratch" -e "$source/" -e "$build" paths; then
    fail "the installation names the checkout, the build or the first prefix"
  fi
}

# run_users FOLDER shared|static: its two programs are linked that way, and copy rightly.
run_users() {
  readelf -d "$1/user" "$1/user_mpi" | sed -n 's/.*NEEDED.*\[\(libclmove.*\)\]/\1/p' | sort -u >needed
  case $2 in
  shared) printf '%s\n' "libclmove.so.$major" "libclmove_mpi.so.$major" | sort | diff - needed ;;
  static) diff /dev/null needed ;;
  esac || fail "the programs in $1 are not $2"
  "$1/user" "$device"
  on_two_ranks "$1/user_mpi" "$device"
}

# configure_user C|CXX [OPTION...]
configure_user() {
  language=$1
  shift
  cmake -S user -B "found_$language" -DLANGUAGE="$language" -DCMAKE_PREFIX_PATH="$prefix" "$@"
}

# with_find_package shared|static C|CXX [OPTION...]
with_find_package() {
  kind=$1
  shift
  configure_user "$@"
  cmake --build "found_$1"
  run_users "found_$1" "$kind"
}

# with_pkg_config shared|static [OPTION]
with_pkg_config() {
  export PKG_CONFIG_PATH="$libraries/pkgconfig"
  [ "clmove $(pkg-config --modversion clmove)" = "$("$build/clmove" --version)" ] ||
    fail "pkg-config has another version"
  kind=$1
  shift
  core="$(pkg-config "$@" --cflags --libs clmove) -Wl,-rpath,$libraries"
  mpi="$(pkg-config "$@" --cflags --libs clmove-mpi) -Wl,-rpath,$libraries"
  mkdir plain_c plain_cxx
  # shellcheck disable=SC2086
  {
    cc user/user.c $core -o plain_c/user
    mpicc user/user_mpi.c $mpi -o plain_c/user_mpi
    c++ user/user.cpp $core -o plain_cxx/user
    mpicxx user/user_mpi.cpp $mpi -o plain_cxx/user_mpi
  }
  run_users plain_c "$kind"
  run_users plain_cxx "$kind"
}

# Commits the checkout as it is now to a repository of its own, and clones that to $scratch/clone.
make_clone() (
  unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  git init --quiet --bare --initial-branch=main origin
  echo "/${build#"$source"/}/" >>origin/info/exclude
  cd "$source"
  git --git-dir="$scratch/origin" --work-tree=. add --all
  git --git-dir="$scratch/origin" --work-tree=. -c user.name=test -c user.email= commit --quiet -m Test
  git clone --quiet "$scratch/origin" "$scratch/clone"
)
