# What `./run portability amd intel` needs; see check.py.
add_library(pretender MODULE pretender.c)
target_include_directories(pretender PRIVATE "${PROJECT_SOURCE_DIR}"
                           "$<TARGET_PROPERTY:clmove,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_libraries(pretender PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

add_executable(make_kernels make_kernels.c)
target_link_libraries(make_kernels PRIVATE clmove_support)
