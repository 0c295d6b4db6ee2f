# The tests of moves, plans and transfers.
clmove_test_programs(INTERNAL host_loops jobs planner random_jobs repeated_rows)
clmove_plain_tests(across bad_indices buffers cases errors host_loops job_errors jobs large ordering pinned
                   planner plans random_host rebind repeated_rows repeats svm transfers)
foreach(shape gpu cpu)
  clmove_test(random_${shape}_shape test_random ${shape})
  clmove_test(jobs_${shape}_shape test_random_jobs ${shape})
  clmove_oclgrind_test(random_${shape}_shape $<TARGET_FILE:test_random> ${shape} small)
  # Moves of a few hundred numbers would leave most of a larger group idle.
  clmove_oclgrind_test(jobs_${shape}_shape --max-wgsize 64 ${CLMOVE_QUICK_BUILDS}
                       $<TARGET_FILE:test_random_jobs> ${shape} small)
endforeach()

clmove_oclgrind_test(cases $<TARGET_FILE:test_cases>)
clmove_oclgrind_test(random_host $<TARGET_FILE:test_random_host> tiny)
clmove_oclgrind_test(repeated_rows $<TARGET_FILE:test_repeated_rows> small)
clmove_oclgrind_test(small_device ${CLMOVE_SMALL_DEVICE} ${CLMOVE_QUICK_BUILDS}
                     $<TARGET_FILE:test_random> gpu small)
clmove_oclgrind_test(small_device_jobs ${CLMOVE_SMALL_DEVICE} $<TARGET_FILE:test_jobs>)

clmove_sanitized_test(cases)
clmove_sanitized_test(jobs)
clmove_sanitized_test(rebind)
clmove_sanitized_test(random gpu small)
clmove_sanitized_test(random_host small)
clmove_sanitized_test(random_jobs cpu small "*_arrays_*")
foreach(name random_host transfers across)
  clmove_tsan_test(${name} small)
endforeach()

# The longest go first, so that no core idles at the end.
set_tests_properties(jobs_gpu_shape_on_oclgrind random_gpu_shape_on_oclgrind PROPERTIES COST 100)
