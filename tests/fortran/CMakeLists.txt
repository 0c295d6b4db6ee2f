# The tests of the Fortran modules.
if(NOT TARGET clmove_fortran_mpi)
  message(FATAL_ERROR "The tests need a Fortran compiler, and an MPI with the module mpi_f08")
endif()
set_property(DIRECTORY PROPERTY COMPILE_OPTIONS ${CLMOVE_FORTRAN_OPTIONS})
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_library(fortran_checks STATIC checks.f90)
target_link_libraries(fortran_checks PUBLIC clmove::fortran)
add_executable(test_fortran test_fortran.f90 views.f90 moves.f90 halos.f90 stencils.f90)
target_link_libraries(test_fortran PRIVATE fortran_checks)
clmove_plain_tests(fortran)

foreach(module mpi mpi_f08)
  set(communicator integer)
  if(module STREQUAL "mpi_f08")
    set(communicator "type(MPI_Comm)")
  endif()
  configure_file(test_fortran_ranks.f90.in test_fortran_${module}.f90 @ONLY)
  add_executable(test_fortran_${module} test_fortran_${module}.f90)
  target_link_libraries(test_fortran_${module} PRIVATE fortran_checks clmove::fortran_mpi)
  add_dependencies(mpi_tests test_fortran_${module})
  clmove_mpi_test(fortran_with_${module} 4 $<TARGET_FILE:test_fortran_${module}>)
endforeach()

clmove_test(fortran_header python3 "${CMAKE_CURRENT_SOURCE_DIR}/check_header.py" "${CMAKE_Fortran_COMPILER}")
clmove_test(fortran_temporaries sh "${CMAKE_CURRENT_SOURCE_DIR}/temporaries.sh" "${CMAKE_Fortran_COMPILER}"
            $<TARGET_PROPERTY:clmove_fortran,Fortran_MODULE_DIRECTORY> $<TARGET_FILE:clmove_fortran>
            $<TARGET_FILE:clmove> "${OpenCL_LIBRARY}" -Wl,-rpath,$<TARGET_FILE_DIR:clmove>)
