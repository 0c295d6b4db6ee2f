# The clmove program.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(clmove_program ${sources})
set_target_properties(clmove_program PROPERTIES OUTPUT_NAME clmove
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(clmove_program PRIVATE clmove_bench)
