# A wheel holds only the library, inside the Python package.
if(SKBUILD)
  install(TARGETS clmove LIBRARY DESTINATION clmove)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/clmove")

set_target_properties(clmove PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS clmove EXPORT clmove INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/clmove TYPE INCLUDE)
install(EXPORT clmove NAMESPACE clmove:: FILE clmove-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(clmove-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/clmove-config.cmake "${PROJECT_BINARY_DIR}/clmove-config-version.cmake"
        DESTINATION "${package_folder}")

file(RELATIVE_PATH library_to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/clmove.pc.in clmove.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/clmove.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(TARGET clmove_program)
  file(RELATIVE_PATH program_to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(clmove_program PROPERTIES INSTALL_RPATH "$ORIGIN/${program_to_library}")
  install(TARGETS clmove_program)
endif()
