# The Fortran modules are installed as source, which takes no Fortran compiler. They are compiled
# here only if the project has enabled Fortran.
include(assemble.cmake)
include(targets.cmake)

set(sources "${CMAKE_CURRENT_BINARY_DIR}")
clmove_fortran_assemble("${CMAKE_CURRENT_SOURCE_DIR}/src" "${sources}/clmove.f90")
configure_file(src/clmove_mpi.f90 "${sources}/clmove_mpi.f90" COPYONLY)

if(CMAKE_Fortran_COMPILER_LOADED)
  # The options that this folder has inherited are for C.
  set(options "")
  if(standalone AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    set(options -std=f2008 -Wall -Wextra -pedantic)
  endif()
  set(CLMOVE_FORTRAN_OPTIONS ${options} PARENT_SCOPE)
  set_property(DIRECTORY PROPERTY COMPILE_OPTIONS ${options})
  # The linter reads that list, and knows only C.
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  clmove_fortran_libraries("${sources}")
endif()

if(CLMOVE_INSTALL AND NOT for_wheel)
  include(CMakePackageConfigHelpers)
  include(GNUInstallDirs)
  install(FILES "${sources}/clmove.f90" DESTINATION "${CMAKE_INSTALL_DATADIR}/clmove")
  if(TARGET clmove_mpi)
    install(FILES "${sources}/clmove_mpi.f90" DESTINATION "${CMAKE_INSTALL_DATADIR}/clmove")
  endif()

  file(RELATIVE_PATH library_to_sources "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/clmove")
  configure_file(clmove-fortran-config.cmake.in clmove-fortran-config.cmake @ONLY)
  write_basic_package_version_file(clmove-fortran-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(FILES targets.cmake "${CMAKE_CURRENT_BINARY_DIR}/clmove-fortran-config.cmake"
                "${CMAKE_CURRENT_BINARY_DIR}/clmove-fortran-config-version.cmake"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/clmove-fortran")
  configure_file(clmove-fortran.pc.in clmove-fortran.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/clmove-fortran.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
