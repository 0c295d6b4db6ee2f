# Compiles the text of OpenCL C files into a target.

# Adds NAME.c to a target, with a string PREFIX<file>_cl for each kernel file, declared in NAME.h.
# The files are relative to the folder, which also holds all that they include, at any depth.
function(clmove_embed_kernels target name prefix folder)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/generated/${name}")
  set(script "${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake")
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE files)
  file(GLOB_RECURSE includable CONFIGURE_DEPENDS "${folder}/*.cl" "${folder}/*parameters.h")
  list(APPEND includable ${files})
  string(REPLACE ";" "," files "${files}")
  add_custom_command(
    OUTPUT "${output}.c" "${output}.h"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DPREFIX=${prefix}" "-DFILES=${files}" -P "${script}"
    DEPENDS ${includable} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}.c" "${output}.h")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

# Lists the kernel files under a folder that no other includes, relative to that folder.
function(clmove_find_programs result folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.cl")
  set(programs ${files})
  foreach(file IN LISTS files)
    file(STRINGS "${folder}/${file}" included REGEX "^#include \".*\\.cl\"")
    list(TRANSFORM included REPLACE ".*[\"/]([^\"/]+)\".*" "\\1")
    foreach(name IN LISTS included)
      list(FILTER programs EXCLUDE REGEX "(^|/)${name}$")
    endforeach()
  endforeach()
  set(${result} ${programs} PARENT_SCOPE)
endfunction()
