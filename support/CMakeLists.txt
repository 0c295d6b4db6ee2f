# What the program, the benchmarks, the larger examples and the tests share.
file(GLOB sources CONFIGURE_DEPENDS *.c)
# The library hides its calls of the system. They have no state, so programs take a copy of them.
file(GLOB system CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/system/*.c")
add_library(clmove_support STATIC ${sources} ${system})
# Outside src/, a header is included by its path from the root.
target_include_directories(clmove_support PUBLIC "${PROJECT_SOURCE_DIR}" PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(clmove_support PUBLIC clmove::clmove Threads::Threads ${math_library})
