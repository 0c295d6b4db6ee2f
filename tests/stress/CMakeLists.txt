# The tests with many threads, many operations and many moves.
clmove_test_programs(INTERNAL soak soak_ranks)
# The soaks count the blocks of memory that the library's objects hold.
add_library(clmove_holdings OBJECT holdings.c)
target_link_libraries(clmove_holdings PUBLIC clmove_fixture)
target_link_options(clmove_holdings INTERFACE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
target_link_libraries(test_soak PRIVATE clmove_holdings)
clmove_add_mpi_objects(clmove_mpi_objects clmove_objects)
target_link_libraries(test_soak_ranks PRIVATE clmove_holdings clmove_mpi_objects)

clmove_plain_tests(large_plans threads soak)
clmove_tsan_test(threads 2)
# They then find their kernels in the driver's cache.
set_tests_properties(soak threads_under_tsan PROPERTIES DEPENDS threads)
clmove_mpi_test(soak_on_3_ranks 3 $<TARGET_FILE:test_soak_ranks>)
# Without its label, it is not built and run again for each MPI.
set_tests_properties(soak_on_3_ranks PROPERTIES LABELS "")
