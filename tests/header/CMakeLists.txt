# The tests of the kernel header.
clmove_test_programs()
clmove_embed_kernels(test_header_cases test_kernels test_ "${CMAKE_CURRENT_SOURCE_DIR}" header_cases.cl)
clmove_plain_tests(header_cases struct_layout)
foreach(shape gpu cpu)
  clmove_test(header_${shape}_shape test_header_random ${shape} few)
  clmove_oclgrind_test(header_${shape}_shape $<TARGET_FILE:test_header_random> ${shape} every)
endforeach()

clmove_oclgrind_test(header_cases $<TARGET_FILE:test_header_cases>)
clmove_oclgrind_test(header_cases_unoptimised --build-options "-cl-opt-disable -DCLMV_NO_INLINE"
                     $<TARGET_FILE:test_header_cases>)
foreach(part copies records tiles)
  clmove_test(planted_race_in_${part} sh "${CMAKE_CURRENT_SOURCE_DIR}/planted_race.sh" "${OCLGRIND}"
              $<TARGET_FILE:test_header_random> gpu race "${part}*")
endforeach()

# The longest go first, so that no core idles at the end.
set_tests_properties(header_gpu_shape_on_oclgrind PROPERTIES COST 100)
