# The suites of `clmove bench`, and the program clmove-exchange, which needs MPI.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(clmove_bench STATIC bench.c ${sources})
target_link_libraries(clmove_bench PUBLIC clmove_check)
clmove_find_programs(programs "${CMAKE_CURRENT_SOURCE_DIR}")
clmove_embed_kernels(clmove_bench bench_kernels bench_ "${CMAKE_CURRENT_SOURCE_DIR}" ${programs})

if(TARGET clmove_mpi)
  add_executable(clmove_exchange exchange.c)
  set_target_properties(clmove_exchange PROPERTIES OUTPUT_NAME clmove-exchange
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_link_libraries(clmove_exchange PRIVATE clmove_bench clmove::mpi)
endif()
