# What the program shares with the benchmarks, the examples and the tests.
add_library(clmove_support STATIC device.c layouts.c reference.c reference_numbers.c trial.c trial_moves.c
  halo/grids.c halo/padded.c halo/trial.c header/copies.c header/harness.c header/records.c header/tiles.c
  stencil/steps.c stencil/trial.c stencil/updates.c)
clmove_embed_kernels(clmove_support header_kernels header_ "${CMAKE_CURRENT_SOURCE_DIR}/header"
  copies.cl records.cl tiles.cl)
target_include_directories(clmove_support PUBLIC .)
target_link_libraries(clmove_support PUBLIC clmove::clmove m)

add_executable(clmove_program main.c options.c info.c explain.c selftest.c)
set_target_properties(clmove_program PROPERTIES OUTPUT_NAME clmove
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(clmove_program PRIVATE clmove_bench)
