# The tests of halos within one process.
clmove_test_programs()
clmove_plain_tests(halos halo_errors halo_ordering)
foreach(shape gpu cpu)
  clmove_test(halos_${shape}_shape test_random_halos ${shape})
endforeach()
# These put groups of halos on two devices.
set_tests_properties(halo_ordering halos_gpu_shape halos_cpu_shape
                     PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread")

clmove_oclgrind_test(small_device_halos ${CLMOVE_SMALL_DEVICE} $<TARGET_FILE:test_random_halos> gpu small)

clmove_sanitized_test(halo_errors)
clmove_sanitized_test(random_halos cpu small)
