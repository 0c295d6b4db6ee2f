#!/bin/sh
# The Fortran examples, away from the checkout, with the modules of a prefix that has been moved.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

install_and_move "$build"
cp -R "$here/fortran_user" project
cp "$source"/examples/*.f90 project

# The run-time checks watch the modules too.
cmake -S project -B found -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_Fortran_FLAGS="-std=f2008 -Wall -Werror -fcheck=all"
cmake --build found
on_two_ranks found/user_mpi
refused 'CL_DEVICE_NOT_FOUND: no OpenCL device matches "none such"' env CLMOVE_DEVICE="none such" found/user

# By the command in its first comment.
cd project
command=$(sed -n '/This file builds alone/,/^program/s/^!  //p' hot_plate.f90)
PKG_CONFIG_PATH=$libraries/pkgconfig sh -c "$command -o hot_plate"
LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./hot_plate | grep -F "$device"
