# Builds the libraries, and with the options below the programs, the tests and the Python modules.
cmake_minimum_required(VERSION 3.18)

file(STRINGS include/clmove/clmove.h version REGEX "^#define CLMV_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(GET version 0 major)
string(REPLACE ";" "." version "${version}")
project(clmove LANGUAGES C DESCRIPTION "Strided copies, halo exchange and stencils for OpenCL programs")
# Not in project(), from where it would become the version of a parent that has none.
set(PROJECT_VERSION ${version})
set(PROJECT_VERSION_MAJOR ${major})

# There are three kinds of build: standalone, for a Python wheel, and inside another project.
set(standalone OFF)
set(for_wheel OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND SKBUILD)
  set(for_wheel ON)
  set(BUILD_SHARED_LIBS ON)
elseif(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(standalone ON)
  option(BUILD_SHARED_LIBS "Build shared libraries, and not static ones" ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
  endif()
  add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes)
else()
  # The parent's warnings and its -Werror are meant for its own code.
  add_compile_options(-w)
endif()
option(CLMOVE_PROGRAMS "Build the clmove program and the examples" ${standalone})
option(CLMOVE_INSTALL "Install the libraries, their headers and the program" ${standalone})
option(CLMOVE_TESTS "Build the tests, which need cmocka and Oclgrind" OFF)
set(CLMOVE_MPI AUTO CACHE STRING "Build libclmove_mpi: ON, OFF, or AUTO if MPI is found")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
# A parent project may have set other values for all its folders.
add_compile_options(-UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=120
                    -U_POSIX_C_SOURCE -D_POSIX_C_SOURCE=200809L)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

include(cmake/kernels.cmake)

# The library's code as objects. Tests link them directly, to reach internal functions.
function(clmove_add_objects target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.c")
  list(FILTER sources EXCLUDE REGEX "/src/mpi/[^/]+$")
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PUBLIC OpenCL::OpenCL Threads::Threads m)
  clmove_find_programs(programs "${PROJECT_SOURCE_DIR}/src")
  clmove_embed_kernels(${target} kernels clmvi_ "${PROJECT_SOURCE_DIR}/src"
    ${programs} ../include/clmove/kernel.h)
endfunction()

clmove_add_objects(clmove_objects)
include(cmake/library.cmake)
clmove_add_library(clmove clmove $<TARGET_OBJECTS:clmove_objects>)
target_include_directories(clmove PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(clmove PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads m)

if(CLMOVE_MPI STREQUAL "AUTO")
  find_package(MPI 3.0 COMPONENTS C)
elseif(CLMOVE_MPI)
  find_package(MPI 3.0 REQUIRED COMPONENTS C)
endif()
if(CLMOVE_MPI AND MPI_C_FOUND)
  file(GLOB mpi_sources CONFIGURE_DEPENDS src/mpi/*.c)
  if(BUILD_SHARED_LIBS)
    # The checks on views are hidden in libclmove. They have no state, so it takes a copy of them.
    list(APPEND mpi_sources src/base/sized.c src/layout/view.c)
  endif()
  clmove_add_library(clmove_mpi mpi ${mpi_sources})
  target_include_directories(clmove_mpi PRIVATE src)
  # An installed package finds MPI in the language of its user.
  target_link_libraries(clmove_mpi PUBLIC clmove $<BUILD_INTERFACE:MPI::MPI_C>)
  # Otherwise mpi.h gives C++ the bindings that MPI 3 removed, which need another library.
  target_compile_definitions(clmove_mpi INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:OMPI_SKIP_MPICXX> $<$<COMPILE_LANGUAGE:CXX>:MPICH_SKIP_MPICXX>)
endif()

if(for_wheel OR CLMOVE_TESTS)
  add_subdirectory(python/binding)
endif()
if(CLMOVE_PROGRAMS OR CLMOVE_TESTS)
  add_subdirectory(support)
  add_subdirectory(check)
  add_subdirectory(bench)
  add_subdirectory(cli)
  add_subdirectory(examples)
endif()
if(CLMOVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(for_wheel OR CLMOVE_INSTALL)
  include(cmake/install.cmake)
endif()
