cmake_minimum_required(VERSION 3.18)

file(STRINGS include/clmove/clmove.h version REGEX "^#define CLMV_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
string(REPLACE ";" "." version "${version}")
project(clmove VERSION ${version} LANGUAGES C
        DESCRIPTION "Strided copies, halo exchange and stencils for OpenCL programs")

set(standalone OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT SKBUILD)
  set(standalone ON)
endif()
option(CLMOVE_PROGRAMS "Build the clmove program and the examples" ${standalone})
option(CLMOVE_TESTS "Build the tests, which need cmocka and Oclgrind" OFF)
set(CLMOVE_MPI AUTO CACHE STRING "Build libclmove_mpi: ON, OFF, or AUTO if MPI is found")
if(standalone AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120 _POSIX_C_SOURCE=200809L)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

# Adds NAME.c to a target, with a string PREFIX<file>_cl for each kernel file, declared in NAME.h.
function(clmove_embed_kernels target name prefix folder)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}")
  set(script "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake")
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE files)
  set(includable ${files})
  foreach(file IN LISTS files)
    get_filename_component(beside "${file}" DIRECTORY)
    file(GLOB found CONFIGURE_DEPENDS "${beside}/*.cl" "${beside}/parameters.h")
    list(APPEND includable ${found})
  endforeach()
  string(REPLACE ";" "," files "${files}")
  add_custom_command(
    OUTPUT "${output}.c" "${output}.h"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DPREFIX=${prefix}" "-DFILES=${files}" -P "${script}"
    DEPENDS ${includable} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}.c" "${output}.h")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

# The library's code as objects. Tests link them directly, to reach internal functions.
function(clmove_add_objects target)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*/*.c")
  list(FILTER sources EXCLUDE REGEX "/src/mpi/[^/]+$")
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PUBLIC OpenCL::OpenCL Threads::Threads m)
  clmove_embed_kernels(${target} kernels clmvi_ "${PROJECT_SOURCE_DIR}/src/copy"
    boxes_cpu.cl boxes_gpu.cl compute_cpu.cl compute_gpu.cl records_cpu.cl records_gpu.cl
    rows_cpu.cl rows_gpu.cl tile_cpu.cl tile_gpu.cl
    ../stencil/local.cl ../stencil/plain.cl ../stencil/tiles_cpu.cl ../stencil/tiles_gpu.cl
    ../authors/probe.cl ../../include/clmove/kernel.h)
endfunction()

clmove_add_objects(clmove_objects)
add_library(clmove SHARED $<TARGET_OBJECTS:clmove_objects>)
add_library(clmove::clmove ALIAS clmove)
target_include_directories(clmove PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(clmove PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads m)

if(CLMOVE_MPI STREQUAL "AUTO")
  find_package(MPI 3.0 COMPONENTS C)
elseif(CLMOVE_MPI)
  find_package(MPI 3.0 REQUIRED COMPONENTS C)
endif()
if(CLMOVE_MPI AND MPI_C_FOUND)
  file(GLOB mpi_sources CONFIGURE_DEPENDS src/mpi/*.c)
  # The checks on views have no state, so it takes a copy of them.
  add_library(clmove_mpi SHARED ${mpi_sources} src/base/sized.c src/layout/view.c)
  add_library(clmove::mpi ALIAS clmove_mpi)
  set_target_properties(clmove_mpi PROPERTIES C_VISIBILITY_PRESET hidden EXPORT_NAME mpi)
  target_include_directories(clmove_mpi PRIVATE src)
  target_link_libraries(clmove_mpi PUBLIC clmove MPI::MPI_C)
endif()

if(CLMOVE_PROGRAMS OR CLMOVE_TESTS)
  add_subdirectory(cli)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
if(CLMOVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)
