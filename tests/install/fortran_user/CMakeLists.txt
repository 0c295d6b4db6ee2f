# A user's project in Fortran alone, which builds copies of the two examples.
cmake_minimum_required(VERSION 3.18)
project(user Fortran)

find_package(clmove-fortran 2.0 REQUIRED COMPONENTS mpi)
# As a second part of the project would.
find_package(clmove-fortran REQUIRED)

add_executable(user hot_plate.f90)
target_link_libraries(user PRIVATE clmove::fortran)
add_executable(user_mpi staggered_halos.f90)
target_link_libraries(user_mpi PRIVATE clmove::fortran_mpi)
