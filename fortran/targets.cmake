# Compiles the modules, in clmove's own build and in a project that has found the installed package.
# A .mod file serves only the compiler that wrote it, so no compiled module is installed.

# Defines clmove::NAME, from `source`. The libraries that it needs follow.
function(clmove_fortran_library name source)
  set(target clmove_${name})
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/${target}_modules")
  add_library(${target} STATIC EXCLUDE_FROM_ALL "${source}")
  add_library(clmove::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY "${modules}"
                        Fortran_FORMAT FREE POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC "${modules}")
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# Defines clmove::fortran, and clmove::fortran_mpi if there is clmove::mpi and MPI has mpi_f08.
function(clmove_fortran_libraries folder)
  clmove_fortran_library(fortran "${folder}/clmove.f90" clmove::clmove)
  if(NOT TARGET clmove::mpi)
    return()
  endif()
  find_package(MPI QUIET COMPONENTS Fortran)
  if(MPI_Fortran_HAVE_F08_MODULE)
    clmove_fortran_library(fortran_mpi "${folder}/clmove_mpi.f90" clmove::fortran MPI::MPI_Fortran
                           clmove::mpi)
  endif()
endfunction()
