# The fixture, the sanitized builds of the library, and the functions that declare tests.
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_program(OCLGRIND oclgrind REQUIRED)

add_library(clmove_fixture STATIC fixture.c)
target_include_directories(clmove_fixture PUBLIC "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(clmove_fixture PUBLIC clmove_check "${CMOCKA_LIBRARY}")

# The linter sees these sources in the ordinary build.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)

# The library's code as the objects TARGET, and the fixture with the given folders of check/ as
# TARGET_fixture, all built with the sanitizers.
function(clmove_sanitized_build target sanitizers)
  clmove_add_objects(${target})
  target_compile_options(${target} PUBLIC -fsanitize=${sanitizers} -fno-sanitize-recover=all -O1 -g1)
  target_link_options(${target} PUBLIC -fsanitize=${sanitizers})
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/check/\\0/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/support/*.c" ${patterns})
  add_library(${target}_fixture STATIC fixture.c ${sources})
  target_include_directories(${target}_fixture PUBLIC "${PROJECT_SOURCE_DIR}" "${CMOCKA_INCLUDE_DIR}")
  target_link_libraries(${target}_fixture PUBLIC "${CMOCKA_LIBRARY}")
  foreach(kind COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET ${target}_fixture APPEND PROPERTY ${kind} "$<TARGET_PROPERTY:${target},INTERFACE_${kind}>")
  endforeach()
endfunction()

# The code of libclmove_mpi as the objects TARGET, built as the library's objects CORE are.
function(clmove_add_mpi_objects target core)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/mpi/*.c")
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PUBLIC ${core} MPI::MPI_C)
endfunction()

clmove_sanitized_build(clmove_sanitized address,undefined copy halo reduce stencil)
clmove_sanitized_build(clmove_threads thread copy workloads)
# ThreadSanitizer does not see streaming stores, so this build tests the host's loops in plain C.
target_compile_options(clmove_threads PRIVATE -U__SSE2__)

# Drivers leak, and NVIDIA's needs the shadow gap.
set(CLMOVE_ASAN_ENVIRONMENT ASAN_OPTIONS=detect_leaks=0:protect_shadow_gap=0 PARENT_SCOPE)
# Oclgrind's options for about the least that OpenCL allows a device.
set(CLMOVE_SMALL_DEVICE --max-wgsize 16 --local-mem-size 32768 PARENT_SCOPE)

# Those for many kernels with few trials each, where much of the time goes to the builds.
set(CLMOVE_QUICK_BUILDS --build-options -O1 PARENT_SCOPE)

# Builds each test_NAME.c of the calling folder as build/tests/test_NAME. They link the shared
# library, except that the NAMEs after INTERNAL link its objects, to reach its internal functions.
function(clmove_test_programs)
  cmake_parse_arguments(PARSE_ARGV 0 named "" "" INTERNAL)
  file(GLOB sources CONFIGURE_DEPENDS test_*.c)
  foreach(source IN LISTS sources)
    get_filename_component(program "${source}" NAME_WE)
    add_executable(${program} "${source}")
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(${program} PRIVATE clmove_fixture)
  endforeach()
  foreach(name IN LISTS named_INTERNAL)
    target_link_libraries(test_${name} PRIVATE clmove_objects)
  endforeach()
endfunction()

# Builds test_NAME.c again as TARGET, with one of the sanitized builds.
function(clmove_sanitized_program target name build)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  add_executable(${target} test_${name}.c)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(${target} PRIVATE ${build}_fixture ${build})
endfunction()

# The test NAME, which runs the command that follows.
function(clmove_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# For each NAME, the test NAME, which runs test_NAME without arguments.
function(clmove_plain_tests)
  foreach(name IN LISTS ARGN)
    clmove_test(${name} test_${name})
  endforeach()
endfunction()

# The test NAME_on_oclgrind. Oclgrind's options, a program and its arguments follow.
function(clmove_oclgrind_test name)
  clmove_test(${name}_on_oclgrind sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/oclgrind.sh" "${OCLGRIND}" ${ARGN})
endfunction()

# The test NAME_sanitized: test_NAME.c under AddressSanitizer and UBSan. Its arguments follow.
function(clmove_sanitized_test name)
  clmove_sanitized_program(sanitized_${name} ${name} clmove_sanitized)
  clmove_test(${name}_sanitized sanitized_${name} ${ARGN})
  set_tests_properties(${name}_sanitized PROPERTIES ENVIRONMENT ${CLMOVE_ASAN_ENVIRONMENT})
endfunction()

# The test NAME_under_tsan: likewise under ThreadSanitizer, on the CPU, whose driver it can follow.
function(clmove_tsan_test name)
  clmove_sanitized_program(threads_${name} ${name} clmove_threads)
  clmove_test(${name}_under_tsan sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tsan.sh"
              $<TARGET_FILE:threads_${name}> ${ARGN})
endfunction()

# The test NAME, which runs the command that follows on some MPI ranks.
function(clmove_mpi_test name ranks)
  clmove_test(${name} "${CMAKE_COMMAND}" -E env "MPIEXEC=${MPIEXEC_EXECUTABLE}"
              sh "${PROJECT_SOURCE_DIR}/scripts/mpirun.sh" ${ranks} ${ARGN})
  # Waiting ranks spin, so they are slow beside other tests. A hang is the usual way to fail.
  set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks} LABELS mpi TIMEOUT 400)
endfunction()
