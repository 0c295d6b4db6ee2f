# A user's programs in LANGUAGE. They use an installed clmove, or one from a git URL.
cmake_minimum_required(VERSION 3.18)
project(user ${LANGUAGE} ${OTHER_LANGUAGE})
add_compile_options(-Wall -Wextra -pedantic -Werror)

if(URL)
  # What OpenCL projects often do. It must not reach clmove's own code.
  add_compile_definitions(CL_TARGET_OPENCL_VERSION=220)
  enable_testing()
  include(FetchContent)
  FetchContent_Declare(clmove GIT_REPOSITORY "${URL}" GIT_TAG main)
  FetchContent_MakeAvailable(clmove)
else()
  find_package(clmove 2.0 REQUIRED COMPONENTS mpi ${COMPONENTS})
  # As a second part of the project would.
  find_package(clmove REQUIRED COMPONENTS ${LATER_COMPONENTS})
endif()

set(suffix c)
if(LANGUAGE STREQUAL "CXX")
  set(suffix cpp)
endif()
add_executable(user user.${suffix})
target_link_libraries(user PRIVATE clmove::clmove)
add_executable(user_mpi user_mpi.${suffix})
target_link_libraries(user_mpi PRIVATE clmove::mpi)
install(TARGETS user)

# Static libraries must also be fit to go into a shared one.
add_library(plugin MODULE user_mpi.${suffix})
target_link_libraries(plugin PRIVATE clmove::mpi)

if(OTHER_LANGUAGE STREQUAL "Fortran")
  add_executable(user_fortran EXCLUDE_FROM_ALL staggered_halos.f90)
  target_link_libraries(user_fortran PRIVATE clmove::fortran_mpi)
endif()
