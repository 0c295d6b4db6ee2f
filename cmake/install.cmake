# What is installed: to a prefix, with its CMake and pkg-config files, or into a wheel.
if(TARGET clmove_mpi)
  set_target_properties(clmove_mpi PROPERTIES INSTALL_RPATH "${own_folder}" INSTALL_RPATH_USE_LINK_PATH ON)
endif()

# A wheel holds only the libraries, beside the compiled modules of the Python package.
if(for_wheel)
  set(places LIBRARY DESTINATION clmove RUNTIME DESTINATION clmove ARCHIVE EXCLUDE_FROM_ALL)
  install(TARGETS clmove ${places})
  if(TARGET clmove_mpi)
    install(TARGETS clmove_mpi ${places})
  endif()
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/clmove")
# Both kinds can be installed to one prefix.
set(kind static)
if(BUILD_SHARED_LIBS)
  set(kind shared)
endif()

install(TARGETS clmove EXPORT clmove INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/clmove TYPE INCLUDE PATTERN clmove_mpi.h EXCLUDE)
install(EXPORT clmove NAMESPACE clmove:: FILE clmove-${kind}.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(clmove-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/clmove-config.cmake "${PROJECT_BINARY_DIR}/clmove-config-version.cmake"
        DESTINATION "${package_folder}")

# Not every OpenCL has a pkg-config file, so ours names the folders that a compiler does not search.
get_filename_component(opencl_folder "${OpenCL_LIBRARY}" DIRECTORY)
set(opencl_libs "-lOpenCL")
set(opencl_cflags "")
if(OpenCL_LIBRARY MATCHES "\\.framework$")
  set(opencl_libs "-framework OpenCL")
elseif(NOT opencl_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  set(opencl_libs "-L\"${opencl_folder}\" -lOpenCL")
endif()
if(NOT OpenCL_INCLUDE_DIR IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES AND
   NOT OpenCL_INCLUDE_DIR MATCHES "\\.framework$")
  set(opencl_cflags " -I\"${OpenCL_INCLUDE_DIR}\"")
endif()
file(RELATIVE_PATH library_to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/clmove.pc.in clmove.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/clmove.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(TARGET clmove_mpi)
  install(TARGETS clmove_mpi EXPORT clmove_mpi)
  install(FILES include/clmove/clmove_mpi.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/clmove")
  install(EXPORT clmove_mpi NAMESPACE clmove:: FILE clmove-mpi-${kind}.cmake DESTINATION "${package_folder}")
  configure_file(cmake/clmove-mpi.pc.in clmove-mpi.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/clmove-mpi.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(TARGET clmove_program)
  file(RELATIVE_PATH program_to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(clmove_program PROPERTIES INSTALL_RPATH "${own_folder}/${program_to_library}")
  install(TARGETS clmove_program)
endif()
