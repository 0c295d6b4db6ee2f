cmake_minimum_required(VERSION 3.18)

file(STRINGS include/clmove/clmove.h version REGEX "^#define CLMV_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
string(REPLACE ";" "." version "${version}")
project(clmove VERSION ${version} LANGUAGES C
        DESCRIPTION "Strided and permuted copies for OpenCL programs")

set(standalone OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT SKBUILD)
  set(standalone ON)
endif()
option(CLMOVE_PROGRAMS "Build the clmove program and the examples" ${standalone})
option(CLMOVE_TESTS "Build the tests, which need cmocka and Oclgrind" OFF)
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
function(clmove_embed_kernels target name prefix)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}")
  set(script "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake")
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE files)
  list(GET files 0 folder)
  get_filename_component(folder "${folder}" DIRECTORY)
  file(GLOB includable CONFIGURE_DEPENDS "${folder}/*.cl" "${folder}/parameters.h")
  string(REPLACE ";" "," files "${files}")
  add_custom_command(
    OUTPUT "${output}.c" "${output}.h"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DPREFIX=${prefix}" "-DFILES=${files}" -P "${script}"
    DEPENDS ${includable} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}.c" "${output}.h")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

# The tests of internal functions link these objects directly.
file(GLOB sources CONFIGURE_DEPENDS src/base/*.c src/layout/*.c src/runtime/*.c src/copy/*.c)
add_library(clmove_objects OBJECT ${sources})
set_target_properties(clmove_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(clmove_objects PUBLIC include src)
target_link_libraries(clmove_objects PUBLIC OpenCL::OpenCL Threads::Threads)
clmove_embed_kernels(clmove_objects kernels clmvi_
  src/copy/boxes_cpu.cl src/copy/boxes_gpu.cl
  src/copy/records_cpu.cl src/copy/records_gpu.cl
  src/copy/rows_cpu.cl src/copy/rows_gpu.cl
  src/copy/tile_cpu.cl src/copy/tile_gpu.cl)

add_library(clmove SHARED $<TARGET_OBJECTS:clmove_objects>)
add_library(clmove::clmove ALIAS clmove)
target_include_directories(clmove PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(clmove PUBLIC OpenCL::OpenCL PRIVATE Threads::Threads)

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
