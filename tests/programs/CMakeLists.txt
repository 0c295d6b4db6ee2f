# The clmove program and the examples, which check their own results, and drivers that offer less.
foreach(driver lesser_driver odd_driver)
  add_library(${driver} MODULE ${driver}.c)
  target_include_directories(${driver} PRIVATE "${PROJECT_SOURCE_DIR}"
                             "$<TARGET_PROPERTY:clmove,INTERFACE_INCLUDE_DIRECTORIES>")
  target_link_libraries(${driver} PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
endforeach()

clmove_test_programs()
set(lesser "${CMAKE_COMMAND}" -E env "LD_PRELOAD=$<TARGET_FILE:lesser_driver>")
clmove_test(transposes_on_a_lesser_driver ${lesser} $<TARGET_FILE:test_other_devices> "*transpose*")
clmove_test(selftest_on_a_lesser_driver ${lesser} $<TARGET_FILE:clmove_program> selftest --device-shape gpu --trials 3)

clmove_test(shuffles_that_miss "${CMAKE_COMMAND}" -E env "LD_PRELOAD=$<TARGET_FILE:odd_driver>"
            ODD_DRIVER=claims-shuffles $<TARGET_FILE:test_shuffles> rejected)

foreach(script device_needs bug_report)
  clmove_test(${script} sh "${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh" $<TARGET_FILE:clmove_program>
              $<TARGET_FILE:odd_driver>)
endforeach()

foreach(example IN LISTS CLMOVE_SMALL_EXAMPLES)
  clmove_test(example_${example} ${example})
endforeach()
foreach(example particles shared_table tile_steps)
  clmove_oclgrind_test(example_${example} $<TARGET_FILE:${example}>)
endforeach()

list(TRANSFORM CLMOVE_SMALL_EXAMPLES REPLACE ".+" "${PROJECT_SOURCE_DIR}/examples/\\0.c" OUTPUT_VARIABLE sources)
clmove_test(examples_choose_a_device sh "${CMAKE_CURRENT_SOURCE_DIR}/device_choice.sh"
            $<TARGET_FILE:clmove_program> $<TARGET_FILE:halo_ring> ${sources})
# PoCL then has two devices with different names.
set_tests_properties(examples_choose_a_device device_needs PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread basic")
