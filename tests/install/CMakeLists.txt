# The tests of each way to install.
if(NOT BUILD_SHARED_LIBS OR NOT CLMOVE_INSTALL)
  message(FATAL_ERROR "The tests need BUILD_SHARED_LIBS and CLMOVE_INSTALL; they build their own static libraries")
endif()

foreach(name interface shared static subproject pip fortran)
  clmove_test(install_${name} sh "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh" "${PROJECT_BINARY_DIR}")
endforeach()

# The tests build these. Here they tell the linter where the headers are.
add_library(clmove_users OBJECT EXCLUDE_FROM_ALL user/user.c user/user_mpi.c)
target_link_libraries(clmove_users PRIVATE clmove::mpi)
