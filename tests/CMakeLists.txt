find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_program(OCLGRIND oclgrind REQUIRED)

add_library(clmove_fixture STATIC fixture.c)
target_include_directories(clmove_fixture PUBLIC . "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(clmove_fixture PUBLIC clmove_support "${CMOCKA_LIBRARY}" Threads::Threads)

function(clmove_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

function(clmove_oclgrind_test name)
  clmove_test(${name}_on_oclgrind sh "${CMAKE_CURRENT_SOURCE_DIR}/oclgrind.sh" "${OCLGRIND}" ${ARGN})
endfunction()

foreach(name views overlap planner)
  add_executable(test_${name} test_${name}.c ../cli/layouts.c ../cli/reference.c ../cli/device.c)
  target_include_directories(test_${name} PRIVATE ../cli "${CMOCKA_INCLUDE_DIR}")
  target_link_libraries(test_${name} PRIVATE clmove_objects "${CMOCKA_LIBRARY}")
  clmove_test(${name} test_${name})
endforeach()

foreach(name cases errors plans rebind ordering buffers random random_host large)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE clmove_fixture)
endforeach()
foreach(name cases errors plans rebind ordering buffers large)
  clmove_test(${name} test_${name})
endforeach()
foreach(shape gpu cpu)
  clmove_test(random_${shape}_shape test_random ${shape})
  clmove_oclgrind_test(random_${shape}_shape $<TARGET_FILE:test_random> ${shape} small)
endforeach()
clmove_oclgrind_test(cases $<TARGET_FILE:test_cases>)
clmove_oclgrind_test(small_device --max-wgsize 16 --local-mem-size 32768 $<TARGET_FILE:test_random> gpu small)

# The linter needs to see these sources only once.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)

# The host code under AddressSanitizer and UBSan. Drivers leak, and NVIDIA's needs the shadow gap.
clmove_add_objects(clmove_sanitized)
target_compile_options(clmove_sanitized PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all -O1)
target_link_options(clmove_sanitized PUBLIC -fsanitize=address,undefined)
foreach(name cases random)
  add_executable(sanitized_${name} test_${name}.c fixture.c
                 ../cli/device.c ../cli/layouts.c ../cli/reference.c ../cli/trial.c)
  target_include_directories(sanitized_${name} PRIVATE ../cli "${CMOCKA_INCLUDE_DIR}")
  target_link_libraries(sanitized_${name} PRIVATE clmove_sanitized "${CMOCKA_LIBRARY}")
endforeach()
clmove_test(cases_sanitized sanitized_cases)
clmove_test(random_sanitized sanitized_random gpu small)
set_tests_properties(cases_sanitized random_sanitized PROPERTIES
                     ENVIRONMENT "ASAN_OPTIONS=detect_leaks=0:protect_shadow_gap=0")

clmove_test(example_halo_ring halo_ring)
clmove_test(example_interleave interleave)
clmove_test(install sh "${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh" "${PROJECT_BINARY_DIR}")
