# The clmove program and the examples, which check their own results.

# A driver without fp64, which allows kernels smaller groups than the device's limit.
add_library(lesser_driver MODULE lesser_driver.c)
target_include_directories(lesser_driver PRIVATE "$<TARGET_PROPERTY:clmove,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_libraries(lesser_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
clmove_test(selftest_on_a_lesser_driver "${CMAKE_COMMAND}" -E env "LD_PRELOAD=$<TARGET_FILE:lesser_driver>"
            $<TARGET_FILE:clmove_program> selftest --device-shape gpu --trials 3)

foreach(example halo_ring interleave many_steps particles shared_table tile_steps)
  clmove_test(example_${example} ${example})
endforeach()
foreach(example particles shared_table tile_steps)
  clmove_oclgrind_test(example_${example} $<TARGET_FILE:${example}>)
endforeach()
