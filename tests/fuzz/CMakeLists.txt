# libFuzzer comes with clang, which need not be the project's compiler. So the code under test is
# compiled by commands of its own, and whatever else it calls comes from the ordinary build.
find_program(CLMOVE_CLANG clang REQUIRED)
set(root "${PROJECT_SOURCE_DIR}")
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
set(folders "${root}/include" "${root}/src" "${root}" "${PROJECT_BINARY_DIR}/generated")
set(definitions -DCL_TARGET_OPENCL_VERSION=120 -D_POSIX_C_SOURCE=200809L)
list(TRANSFORM folders PREPEND -I OUTPUT_VARIABLE includes)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${root}/include/clmove/clmove.h" "${root}/src/*.h"
     "${root}/cli/*.h" "${root}/check/*.h" "${root}/support/*.h" "${root}/tests/support/*.h" *.h)

# Compiles the sources with `flags`, and lists the objects in `objects`.
function(clmove_fuzz_objects objects flags)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH name "${root}" "${source}")
    string(MAKE_C_IDENTIFIER "${name}" name)
    add_custom_command(
      OUTPUT ${name}.o
      COMMAND "${CLMOVE_CLANG}" -std=c11 -O1 -gline-tables-only ${sanitizers} ${flags} ${definitions}
              ${includes} -idirafter "${OpenCL_INCLUDE_DIR}" -c "${source}" -o ${name}.o
      DEPENDS "${source}" ${headers}
      VERBATIM)
    list(APPEND made ${name}.o)
  endforeach()
  set(${objects} ${made} PARENT_SCOPE)
endfunction()

file(GLOB layout CONFIGURE_DEPENDS "${root}/src/layout/*.c" "${root}/src/base/sized.c")
file(GLOB_RECURSE planning CONFIGURE_DEPENDS "${root}/src/copy/*.c")
list(FILTER planning EXCLUDE REGEX "/(across|bad_indices|check_indices|enqueue|execute|host_loops|one_shot|pipeline|reserve)\\.c$")
file(GLOB_RECURSE reading CONFIGURE_DEPENDS "${root}/src/stencil/body/*.c")
clmove_fuzz_objects(reading -fsanitize=fuzzer-no-link ${reading})
clmove_fuzz_objects(walking -fsanitize=fuzzer-no-link "${root}/src/stencil/step/phases.c"
                    "${root}/src/stencil/step/recipe.c" "${root}/src/stencil/program/values.c")
clmove_fuzz_objects(layout -fsanitize=fuzzer-no-link ${layout})
clmove_fuzz_objects(planning -fsanitize=fuzzer-no-link ${planning})
clmove_fuzz_objects(program "-fsanitize=fuzzer-no-link;-Dmain=program_main"
                    "${root}/cli/main.c" "${root}/support/options.c")
add_library(clmove_unfuzzed STATIC $<TARGET_OBJECTS:clmove_objects>)

# The checks do not count towards coverage. `sources` are those of the fuzzer, and the objects follow.
function(clmove_fuzzer name runs sources)
  list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  clmove_fuzz_objects(checks "" ${sources})
  add_custom_command(
    OUTPUT fuzz_${name}
    COMMAND "${CLMOVE_CLANG}" -fsanitize=fuzzer ${sanitizers} ${checks} ${ARGN}
            $<TARGET_FILE:clmove_check> $<TARGET_FILE:clmove_support> $<TARGET_FILE:clmove_unfuzzed>
            "${OpenCL_LIBRARY}" -o fuzz_${name}
    DEPENDS ${checks} ${ARGN} clmove_unfuzzed clmove_check clmove_support
    VERBATIM)
  set(fuzzers ${fuzzers} fuzz_${name} PARENT_SCOPE)
  clmove_test(fuzz_${name} sh "${CMAKE_CURRENT_SOURCE_DIR}/fuzz.sh" "${CMAKE_CURRENT_BINARY_DIR}/fuzz_${name}"
              -seed=1 -runs=${runs} -verbosity=0)
endfunction()

clmove_fuzzer(views 50000 fuzz_views.c ${layout})
clmove_fuzzer(overlap 20000 fuzz_overlap.c ${layout})
clmove_fuzzer(planner 5000 "fuzz_planner.c;imitation.c;interpreter.c;moves.c;repeats.c" ${layout} ${planning})
clmove_fuzzer(body 10000 fuzz_body.c ${reading})
clmove_fuzzer(stages 2000 fuzz_stages.c ${walking})
clmove_fuzzer(options 100000 fuzz_options.c ${program})
add_custom_target(fuzzers ALL DEPENDS ${fuzzers})
add_dependencies(fuzzers clmove_objects)

# Never built: it tells the linter how to read these sources.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(clmove_fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(clmove_fuzz_sources PRIVATE ${folders} "${OpenCL_INCLUDE_DIR}")
