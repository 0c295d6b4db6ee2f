# The tests that need no device, and no other tool than cmocka, so that they run on every system.
# With CLMOVE_TESTS=ON the folders' own lists have them too.
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)

foreach(test IN ITEMS system/integers system/system_threads layout/views layout/overlap copy/planner
                      copy/host_loops stencil/belts stencil/contests stencil/courses stencil/reading
                      stencil/stencil_planner stencil/writes)
  get_filename_component(folder ${test} DIRECTORY)
  get_filename_component(name ${test} NAME)
  add_executable(test_${name} "${CMAKE_CURRENT_LIST_DIR}/${folder}/test_${name}.c")
  target_include_directories(test_${name} PRIVATE "${CMOCKA_INCLUDE_DIR}")
  target_link_libraries(test_${name} PRIVATE clmove_objects clmove_check "${CMOCKA_LIBRARY}")
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()
