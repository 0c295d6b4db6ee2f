if(NOT TARGET clmove_mpi)
  message(FATAL_ERROR "The tests need MPI")
endif()

function(clmove_mpi_test name ranks)
  clmove_test(${name} "${CMAKE_COMMAND}" -E env "MPIEXEC=${MPIEXEC_EXECUTABLE}"
              sh "${PROJECT_SOURCE_DIR}/scripts/mpirun.sh" ${ranks} ${ARGN})
  # Waiting ranks spin, so they are slow beside other tests.
  set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks} LABELS mpi)
endfunction()

add_custom_target(mpi_tests)
foreach(name random_ranks ranks large_message stencil_ranks)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE clmove_fixture clmove::mpi)
  add_dependencies(mpi_tests test_${name})
endforeach()

set(CLMOVE_MPI_TRIALS 45 CACHE STRING "Random halos for each number of ranks; a ninth as many stencils")
foreach(ranks 1 2 3 4 8)
  clmove_mpi_test(halos_on_${ranks}_ranks ${ranks} $<TARGET_FILE:test_random_ranks> ${CLMOVE_MPI_TRIALS})
endforeach()
math(EXPR stencil_trials "(${CLMOVE_MPI_TRIALS} + 8) / 9")
foreach(ranks 1 2 3 4)
  clmove_mpi_test(stencils_on_${ranks}_ranks ${ranks} $<TARGET_FILE:test_stencil_ranks> ${stencil_trials})
endforeach()
clmove_mpi_test(halos_over_tcp 4 $<TARGET_FILE:test_random_ranks> 15)
set_tests_properties(halos_over_tcp PROPERTIES ENVIRONMENT "OMPI_MCA_btl=self,tcp")
clmove_mpi_test(ranks 4 $<TARGET_FILE:test_ranks>)
clmove_mpi_test(large_message 2 $<TARGET_FILE:test_large_message>)
set_tests_properties(large_message PROPERTIES RUN_SERIAL ON)
clmove_mpi_test(example_shallow_water 4 $<TARGET_FILE:shallow_water>)
clmove_mpi_test(example_wave 4 $<TARGET_FILE:wave>)
add_dependencies(mpi_tests shallow_water wave)

# The test of the installation builds this. Here it tells the linter where mpi.h is.
add_executable(user_mpi EXCLUDE_FROM_ALL ../install/user_mpi.c)
target_link_libraries(user_mpi PRIVATE clmove::mpi)
