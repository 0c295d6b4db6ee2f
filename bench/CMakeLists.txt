add_library(clmove_bench STATIC
  baselines.c bench.c cases.c halo_rig.c limits.c measure.c measure_host.c race.c repeats.c report.c rig.c
  suite_calls.c suite_halo.c suite_header.c suite_host.c suite_indexed.c suite_layout.c suite_rows.c
  suite_staging.c suite_stencil.c suite_transpose.c stencil_cases.c
  large_plans.c mixer.c suite_planning.c suite_soak.c work.c)
target_link_libraries(clmove_bench PUBLIC clmove_support Threads::Threads)
clmove_embed_kernels(clmove_bench bench_kernels bench_ "${CMAKE_CURRENT_SOURCE_DIR}"
  halo.cl header_copies.cl header_records.cl header_tiles.cl indexed.cl plain.cl stencil.cl tools.cl)

if(TARGET clmove_mpi)
  add_executable(clmove_exchange exchange.c ../support/options.c)
  set_target_properties(clmove_exchange PROPERTIES OUTPUT_NAME clmove-exchange
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_link_libraries(clmove_exchange PRIVATE clmove_bench clmove::mpi)
endif()
