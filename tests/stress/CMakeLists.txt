# The tests with many threads, many operations and many moves.
clmove_test_programs(INTERNAL soak)
# It counts the blocks of memory that the library's objects hold.
target_link_options(test_soak PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
clmove_plain_tests(large_plans threads soak)
clmove_tsan_test(threads 2)
# They then find their kernels in the driver's cache.
set_tests_properties(soak threads_under_tsan PROPERTIES DEPENDS threads)
