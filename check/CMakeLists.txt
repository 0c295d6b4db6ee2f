# The naive references and the random trials, for `clmove selftest`, the benchmarks and the tests.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(clmove_check STATIC ${sources})
target_link_libraries(clmove_check PUBLIC clmove_support)
clmove_find_programs(programs "${CMAKE_CURRENT_SOURCE_DIR}/header")
clmove_embed_kernels(clmove_check header_kernels header_ "${CMAKE_CURRENT_SOURCE_DIR}/header" ${programs})
