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

set(support device.c halo/grids.c halo/padded.c halo/trial.c layouts.c reference.c reference_numbers.c
            stencil/steps.c stencil/trial.c stencil/updates.c trial.c trial_moves.c)
list(TRANSFORM support PREPEND "${PROJECT_SOURCE_DIR}/cli/")

# A test that links the library's code as `objects`, and not the shared library.
function(clmove_whole_test target name objects)
  if(NOT TARGET ${objects}_fixture)
    add_library(${objects}_fixture STATIC "${PROJECT_SOURCE_DIR}/tests/support/fixture.c" ${support})
    target_include_directories(${objects}_fixture PUBLIC "${PROJECT_SOURCE_DIR}/tests"
                               "${PROJECT_SOURCE_DIR}/cli" "${CMOCKA_INCLUDE_DIR}")
    target_link_libraries(${objects}_fixture PUBLIC "${CMOCKA_LIBRARY}" m)
    foreach(kind COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
      set_property(TARGET ${objects}_fixture APPEND PROPERTY ${kind} "$<TARGET_PROPERTY:${objects},INTERFACE_${kind}>")
    endforeach()
    # The linter sees these sources elsewhere.
    set_target_properties(${objects}_fixture PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  add_executable(${target} test_${name}.c)
  target_link_libraries(${target} PRIVATE ${objects}_fixture ${objects})
endfunction()

foreach(name views overlap planner reading stencil_planner)
  clmove_whole_test(test_${name} ${name} clmove_objects)
  clmove_test(${name} test_${name})
endforeach()

foreach(name bad_indices cases errors job_errors plans rebind repeats ordering buffers transfers pinned across random random_host large
        header_cases header_random struct_layout halos halo_errors halo_ordering random_halos
        stencils stencil_errors stencil_ordering random_stencils)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE clmove_fixture)
endforeach()
foreach(name bad_indices cases errors job_errors plans rebind repeats ordering buffers transfers pinned across random_host large
        header_cases struct_layout halos halo_errors halo_ordering stencils stencil_errors stencil_ordering)
  clmove_test(${name} test_${name})
endforeach()
foreach(shape gpu cpu)
  clmove_test(random_${shape}_shape test_random ${shape})
  clmove_oclgrind_test(random_${shape}_shape $<TARGET_FILE:test_random> ${shape} small)
  clmove_test(header_${shape}_shape test_header_random ${shape} few)
  clmove_oclgrind_test(header_${shape}_shape $<TARGET_FILE:test_header_random> ${shape} every)
  clmove_test(halos_${shape}_shape test_random_halos ${shape})
  clmove_test(stencils_${shape}_shape test_random_stencils ${shape} 12)
  clmove_oclgrind_test(stencils_${shape}_shape $<TARGET_FILE:test_random_stencils> ${shape} 6 small)
endforeach()
clmove_oclgrind_test(stencils $<TARGET_FILE:test_stencils>)
# Oclgrind counts a source's lines in another way than PoCL. It reports each failed build itself.
clmove_test(stencil_errors_on_oclgrind "${OCLGRIND}" $<TARGET_FILE:test_stencil_errors>)
set_tests_properties(stencil_errors_on_oclgrind PROPERTIES ENVIRONMENT CLMOVE_DEVICE=)
set_tests_properties(halo_ordering halos_gpu_shape halos_cpu_shape
                     PROPERTIES ENVIRONMENT "POCL_DEVICES=pthread pthread")
clmove_embed_kernels(test_header_cases test_kernels test_ "${CMAKE_CURRENT_SOURCE_DIR}" header_cases.cl)
clmove_oclgrind_test(header_cases $<TARGET_FILE:test_header_cases>)
clmove_oclgrind_test(header_cases_unoptimised --build-options "-cl-opt-disable -DCLMV_NO_INLINE"
                     $<TARGET_FILE:test_header_cases>)
foreach(part copies records tiles)
  clmove_test(planted_race_in_${part} sh "${CMAKE_CURRENT_SOURCE_DIR}/planted_race.sh" "${OCLGRIND}"
              $<TARGET_FILE:test_header_random> gpu race "${part}*")
endforeach()
clmove_oclgrind_test(cases $<TARGET_FILE:test_cases>)
clmove_oclgrind_test(random_host $<TARGET_FILE:test_random_host> tiny)

# About the least that OpenCL allows a device.
set(small_device --max-wgsize 16 --local-mem-size 32768)
clmove_oclgrind_test(small_device ${small_device} $<TARGET_FILE:test_random> gpu small)
clmove_oclgrind_test(small_device_halos ${small_device} $<TARGET_FILE:test_random_halos> gpu small)
clmove_oclgrind_test(small_device_stencils ${small_device} $<TARGET_FILE:test_random_stencils> gpu 2 small)

# A driver without fp64, which allows kernels smaller groups than the device's limit.
add_library(lesser_driver MODULE lesser_driver.c)
target_include_directories(lesser_driver PRIVATE "$<TARGET_PROPERTY:clmove,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_libraries(lesser_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
clmove_test(selftest_on_a_lesser_driver "${CMAKE_COMMAND}" -E env "LD_PRELOAD=$<TARGET_FILE:lesser_driver>"
            $<TARGET_FILE:clmove_program> selftest --device-shape gpu --trials 3)

clmove_whole_test(test_jobs jobs clmove_objects)
clmove_test(jobs test_jobs)
clmove_oclgrind_test(small_device_jobs ${small_device} $<TARGET_FILE:test_jobs>)
clmove_whole_test(test_repeated_rows repeated_rows clmove_objects)
clmove_test(repeated_rows test_repeated_rows)
clmove_oclgrind_test(repeated_rows $<TARGET_FILE:test_repeated_rows> small)
clmove_whole_test(test_random_jobs random_jobs clmove_objects)
foreach(shape gpu cpu)
  clmove_test(jobs_${shape}_shape test_random_jobs ${shape})
  clmove_oclgrind_test(jobs_${shape}_shape $<TARGET_FILE:test_random_jobs> ${shape} small)
endforeach()

add_subdirectory(mpi)
add_subdirectory(install)
add_subdirectory(fuzz)
add_subdirectory(stress)

# The linter needs to see these sources only once.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)

function(clmove_sanitized_objects target sanitizers)
  clmove_add_objects(${target})
  target_compile_options(${target} PUBLIC -fsanitize=${sanitizers} -fno-sanitize-recover=all -O1)
  target_link_options(${target} PUBLIC -fsanitize=${sanitizers})
endfunction()

# The host code under AddressSanitizer and UBSan. Drivers leak, and NVIDIA's needs the shadow gap.
clmove_sanitized_objects(clmove_sanitized address,undefined)
foreach(name cases jobs random random_host random_jobs halo_errors random_halos stencil_errors random_stencils)
  clmove_whole_test(sanitized_${name} ${name} clmove_sanitized)
endforeach()
clmove_test(cases_sanitized sanitized_cases)
clmove_test(random_sanitized sanitized_random gpu small)
clmove_test(random_host_sanitized sanitized_random_host small)
clmove_test(jobs_sanitized sanitized_jobs)
clmove_test(random_jobs_sanitized sanitized_random_jobs cpu small "*_arrays_*")
clmove_test(halo_errors_sanitized sanitized_halo_errors)
clmove_test(random_halos_sanitized sanitized_random_halos cpu small)
clmove_test(stencil_errors_sanitized sanitized_stencil_errors)
clmove_test(random_stencils_sanitized sanitized_random_stencils cpu 12)
# It then finds its kernels in the driver's cache.
set_tests_properties(random_stencils_sanitized PROPERTIES DEPENDS stencils_cpu_shape)
set_tests_properties(cases_sanitized random_sanitized random_host_sanitized
                     jobs_sanitized random_jobs_sanitized halo_errors_sanitized random_halos_sanitized
                     stencil_errors_sanitized random_stencils_sanitized
                     PROPERTIES ENVIRONMENT "ASAN_OPTIONS=detect_leaks=0:protect_shadow_gap=0")
add_subdirectory(faults)

# The threads and the pipeline under ThreadSanitizer, on the CPU, whose driver it can follow.
# It does not see streaming stores, so this build also tests the host's loops in plain C.
clmove_sanitized_objects(clmove_threads thread)
target_compile_options(clmove_threads PRIVATE -U__SSE2__)
foreach(name random_host transfers across)
  clmove_whole_test(threads_${name} ${name} clmove_threads)
  clmove_test(${name}_under_tsan sh "${CMAKE_CURRENT_SOURCE_DIR}/tsan.sh" $<TARGET_FILE:threads_${name}> small)
endforeach()

foreach(example halo_ring interleave many_steps particles shared_table tile_steps)
  clmove_test(example_${example} ${example})
endforeach()
foreach(example particles shared_table tile_steps)
  clmove_oclgrind_test(example_${example} $<TARGET_FILE:${example}>)
endforeach()

# The longest go first, so that no core idles at the end.
set_tests_properties(header_gpu_shape_on_oclgrind jobs_gpu_shape_on_oclgrind random_gpu_shape_on_oclgrind
                     PROPERTIES COST 100)
