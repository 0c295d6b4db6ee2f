# The clmove program and the examples, which check their own results.

# A driver without fp64, which allows kernels smaller groups than the device's limit.
add_library(lesser_driver MODULE lesser_driver.c)
target_include_directories(lesser_driver PRIVATE "$<TARGET_PROPERTY:clmove,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_libraries(lesser_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
clmove_test(selftest_on_a_lesser_driver "${CMAKE_COMMAND}" -E env "LD_PRELOAD=$<TARGET_FILE:lesser_driver>"
            $<TARGET_FILE:clmove_program> selftest --device-shape gpu --trials 3)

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
set_tests_properties(examples_choose_a_device PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread basic")
