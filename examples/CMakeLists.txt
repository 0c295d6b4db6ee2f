# Each small example is one file that needs only the library, so that a user can copy it out.
set(small_examples halo_ring interleave many_steps particles shared_table tile_steps)
set(CLMOVE_SMALL_EXAMPLES ${small_examples} PARENT_SCOPE)
foreach(example IN LISTS small_examples)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE clmove::clmove)
endforeach()

add_executable(heat heat.c)
target_link_libraries(heat PRIVATE clmove_support)
if(TARGET clmove_mpi)
  foreach(example shallow_water wave)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE clmove_support clmove::mpi)
  endforeach()
  clmove_embed_kernels(shallow_water shallow_water_kernel "" "${CMAKE_CURRENT_SOURCE_DIR}" shallow_water.cl)
endif()

# The Fortran program NAME.f90, which uses the library given.
function(clmove_fortran_example name library)
  if(TARGET ${library})
    add_executable(${name} ${name}.f90)
    target_link_libraries(${name} PRIVATE ${library})
    # The options of this folder, and the linter's list of commands, are for C.
    set_target_properties(${name} PROPERTIES COMPILE_OPTIONS "${CLMOVE_FORTRAN_OPTIONS}"
                          EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()
clmove_fortran_example(hot_plate clmove::fortran)
clmove_fortran_example(staggered_halos clmove::fortran_mpi)
