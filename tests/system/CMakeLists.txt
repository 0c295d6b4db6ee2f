# The tests of what src/system gives, which need no device.
clmove_test_programs(INTERNAL integers system_threads)
clmove_plain_tests(integers system_threads)
