# What the program, the benchmarks, the larger examples and the tests share.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(clmove_support STATIC ${sources})
# Outside src/, a header is included by its path from the root.
target_include_directories(clmove_support PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(clmove_support PUBLIC clmove::clmove m)
