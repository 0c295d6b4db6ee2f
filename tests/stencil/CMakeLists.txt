# The tests of stencils within one process.
clmove_test_programs(INTERNAL belts reading writes courses contests floor rings seating stencil_kernels stencil_planner)
clmove_plain_tests(belts devices reading writes courses contests floor rings seating stencil_kernels stencil_errors stencil_ordering stencil_planner stencils)
foreach(shape gpu cpu)
  clmove_test(stencils_${shape}_shape test_random_stencils ${shape} 9)
  clmove_oclgrind_test(stencils_${shape}_shape $<TARGET_FILE:test_random_stencils> ${shape} 6 small)
endforeach()

clmove_oclgrind_test(stencils $<TARGET_FILE:test_stencils>)
clmove_oclgrind_test(small_device_stencils ${CLMOVE_SMALL_DEVICE} $<TARGET_FILE:test_random_stencils> gpu 2 small)
# Oclgrind counts a source's lines in another way than PoCL. It reports each failed build itself.
clmove_test(stencil_errors_on_oclgrind "${OCLGRIND}" $<TARGET_FILE:test_stencil_errors>)
set_tests_properties(stencil_errors_on_oclgrind PROPERTIES ENVIRONMENT CLMOVE_DEVICE=)

clmove_sanitized_test(stencil_errors)
clmove_sanitized_test(random_stencils cpu 9)
# It then finds its kernels in the driver's cache.
set_tests_properties(random_stencils_sanitized PROPERTIES DEPENDS stencils_cpu_shape)
clmove_tsan_test(devices)
set_tests_properties(devices_under_tsan PROPERTIES DEPENDS devices)
