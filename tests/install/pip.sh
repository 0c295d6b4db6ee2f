#!/bin/sh
# pip install of a wheel, of an sdist and of a git URL.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

make_clone
SKBUILD_CMAKE_BUILD_TYPE=$(build_type Release)
export SKBUILD_CMAKE_BUILD_TYPE PIP_DISABLE_PIP_VERSION_CHECK=1
# ccache then sees the same relative paths in every copy of the source.
mkdir unpacked
export TMPDIR="$scratch/unpacked" CCACHE_BASEDIR="$scratch" SKBUILD_BUILD_DIR=build/wheel
python3 -m venv venv
python=$scratch/venv/bin/python
install() { "$python" -m pip install --no-compile "$@"; }

# What a build leaves in a checkout must stay out of the packages.
mkdir clone/build clone/python/clmove/__pycache__
touch clone/build/CMakeCache.txt clone/python/clmove/__pycache__/left.pyc
install --quiet build
"$python" -m build --sdist --wheel --outdir dist clone
"$python" "$here/check_packages.py" clone dist "$("$build/clmove" --version)"

# Only this one brings the dependencies, so they must be all that the package needs.
install "$(echo dist/*.whl)[mpi]"
"$python" user/user.py "$scratch/venv" "$device"
on_two_ranks "$python" user/user.py "$scratch/venv" "$device" mpi
"$python" -m pip uninstall --yes clmove

# The cache would keep a wheel of each.
install --no-cache-dir --no-deps --target from_sdist dist/*.tar.gz
PYTHONPATH=$scratch/from_sdist "$python" user/user.py "$scratch/from_sdist" "$device"

install --no-cache-dir --no-deps --target from_git --config-settings cmake.define.CLMOVE_MPI=OFF \
  "git+file://$scratch/clone"
PYTHONPATH=$scratch/from_git "$python" user/user.py "$scratch/from_git" "$device"
[ ! -e from_git/clmove/libclmove_mpi.so ] || fail "pip has built libclmove_mpi with CLMOVE_MPI=OFF"
