# The tests of reductions within one process.
clmove_test_programs(INTERNAL reductions)
clmove_plain_tests(reductions)
foreach(shape gpu cpu)
  clmove_test(reductions_${shape}_shape test_random_reductions ${shape} 25)
  clmove_oclgrind_test(reductions_${shape}_shape $<TARGET_FILE:test_random_reductions> ${shape} 10 small)
endforeach()

clmove_sanitized_test(random_reductions cpu 25)
# It then finds its kernels in the driver's cache.
set_tests_properties(random_reductions_sanitized PROPERTIES DEPENDS reductions_cpu_shape)
