# The library's sanitized objects, with the calls that the shim has a __wrap_ function for going there.
set(shim shim.c shim_commands.c shim_libc.c shim_objects.c shim_programs.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shim} shim_mpi.c)
set(text "")
foreach(file IN LISTS shim ITEMS shim_mpi.c)
  file(READ ${file} part)
  string(APPEND text "${part}")
endforeach()
string(REGEX MATCHALL "\nWRAP[A-Z_]*\\([^,]+,[ \n]+[A-Za-z_]+" wrapped "${text}")
list(TRANSFORM wrapped REPLACE ".*[ \n]" "LINKER:--wrap=")

# An archive, so that the shim is compiled once for both programs.
add_library(clmove_faults STATIC ${shim} memories.c sweep.c)
target_include_directories(clmove_faults PUBLIC "${PROJECT_SOURCE_DIR}" "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(clmove_faults PUBLIC clmove_sanitized "${CMOCKA_LIBRARY}")
target_link_options(clmove_faults INTERFACE ${wrapped})

clmove_add_mpi_objects(clmove_faults_mpi clmove_sanitized)

add_executable(test_faults test_faults.c contexts.c halos.c moves.c plans.c reductions.c scale.c stencils.c)
add_executable(test_rank_faults test_rank_faults.c shim_mpi.c)
foreach(program test_faults test_rank_faults)
  target_link_libraries(${program} PRIVATE clmove_faults clmove_sanitized_fixture clmove_sanitized)
endforeach()
target_link_libraries(test_rank_faults PRIVATE clmove_faults_mpi)

clmove_test(faults test_faults)
clmove_mpi_test(faults_on_2_ranks 2 $<TARGET_FILE:test_rank_faults>)
# The shim counts the library's leaks.
# Without its label, the second is not built and run again for each MPI.
set_tests_properties(faults faults_on_2_ranks PROPERTIES LABELS "" FIXTURES_SETUP faults
                     ENVIRONMENT ${CLMOVE_ASAN_ENVIRONMENT})
# A rank that spins takes the core from the drivers' threads.
set_property(TEST faults_on_2_ranks APPEND PROPERTY ENVIRONMENT OMPI_MCA_mpi_yield_when_idle=1)
clmove_test(faults_are_complete sh "${CMAKE_CURRENT_SOURCE_DIR}/complete.sh" $<TARGET_FILE:clmove>
            $<TARGET_FILE:clmove_mpi>)
set_tests_properties(faults_are_complete PROPERTIES FIXTURES_REQUIRED faults)
