if(TARGET clmove_mpi)
  set_target_properties(clmove_mpi PROPERTIES INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
endif()

# A wheel holds only the libraries, inside the Python package.
if(SKBUILD)
  install(TARGETS clmove LIBRARY DESTINATION clmove)
  if(TARGET clmove_mpi)
    install(TARGETS clmove_mpi LIBRARY DESTINATION clmove)
  endif()
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/clmove")

set_target_properties(clmove PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS clmove EXPORT clmove INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/clmove TYPE INCLUDE PATTERN clmove_mpi.h EXCLUDE)
install(EXPORT clmove NAMESPACE clmove:: FILE clmove-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(clmove-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/clmove-config.cmake "${PROJECT_BINARY_DIR}/clmove-config-version.cmake"
        DESTINATION "${package_folder}")

file(RELATIVE_PATH library_to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/clmove.pc.in clmove.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/clmove.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(TARGET clmove_mpi)
  set_target_properties(clmove_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS clmove_mpi EXPORT clmove_mpi)
  install(FILES include/clmove/clmove_mpi.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/clmove")
  install(EXPORT clmove_mpi NAMESPACE clmove:: FILE clmove-mpi-targets.cmake DESTINATION "${package_folder}")
  configure_file(cmake/clmove-mpi.pc.in clmove-mpi.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/clmove-mpi.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(TARGET clmove_program)
  file(RELATIVE_PATH program_to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(clmove_program PROPERTIES INSTALL_RPATH "$ORIGIN/${program_to_library}")
  install(TARGETS clmove_program)
endif()
