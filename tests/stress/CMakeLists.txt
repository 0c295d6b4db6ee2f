set(bench "${PROJECT_SOURCE_DIR}/bench")

add_executable(test_large_plans test_large_plans.c)
add_executable(test_threads test_threads.c)
foreach(name large_plans threads)
  target_include_directories(test_${name} PRIVATE "${bench}")
  target_link_libraries(test_${name} PRIVATE clmove_bench clmove_fixture)
  clmove_test(${name} test_${name})
endforeach()

# These two take the library's code as objects, which come before the shared library.
add_executable(test_soak test_soak.c)
target_include_directories(test_soak PRIVATE "${bench}")
target_link_libraries(test_soak PRIVATE clmove_objects clmove_bench clmove_fixture)
target_link_options(test_soak PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
clmove_test(soak test_soak)

# The linter needs to see these sources only once.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
add_executable(threads_threads test_threads.c "${bench}/mixer.c")
target_include_directories(threads_threads PRIVATE "${bench}")
target_link_libraries(threads_threads PRIVATE clmove_threads clmove_fixture)
clmove_test(threads_under_tsan sh "${CMAKE_CURRENT_SOURCE_DIR}/../tsan.sh" $<TARGET_FILE:threads_threads> 2)
# They then find their kernels in the driver's cache.
set_tests_properties(soak threads_under_tsan PROPERTIES DEPENDS threads)
