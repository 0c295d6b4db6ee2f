# What the public libraries have in common: their names, their SONAME and their exports.
include(CheckLinkerFlag)

# Only the names in TARGET.exports leave a shared library. Each kind of linker has its form of list.
function(clmove_limit_exports target)
  set(list "${PROJECT_SOURCE_DIR}/cmake/${target}.exports")
  set(script "${PROJECT_BINARY_DIR}/generated/${target}.map")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${list}")
  file(STRINGS "${list}" names REGEX "^clmv_")
  if(WIN32)
    set(script "${PROJECT_BINARY_DIR}/generated/${target}.def")
    list(JOIN names "\n" names)
    file(CONFIGURE OUTPUT "${script}" CONTENT "EXPORTS\n@names@\n" @ONLY)
    target_sources(${target} PRIVATE "${script}")
  elseif(APPLE)
    list(JOIN names "\n_" names)
    file(CONFIGURE OUTPUT "${script}" CONTENT "_@names@\n" @ONLY)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbols_list,${script}")
  else()
    file(CONFIGURE OUTPUT "${script}" CONTENT "{ global: @names@; local: *; };\n" @ONLY)
    file(WRITE "${script}.probe" "{ global: main; };\n")
    check_linker_flag(C "LINKER:--version-script=${script}.probe" CLMOVE_HAS_VERSION_SCRIPT)
    if(CLMOVE_HAS_VERSION_SCRIPT)
      target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
    endif()
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
endfunction()

# One of the public libraries, which users know as clmove::NAME.
function(clmove_add_library target name)
  add_library(${target} ${ARGN})
  add_library(clmove::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                        C_VISIBILITY_PRESET hidden)
  # With MSVC too. The DLL's debug files then differ in name from the program's, and the static
  # library from the DLL's import library.
  set_target_properties(${target} PROPERTIES PREFIX lib)
  if(BUILD_SHARED_LIBS)
    clmove_limit_exports(${target})
  endif()
  # A wheel cannot hold links.
  if(NOT for_wheel)
    set_target_properties(${target} PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
  endif()
endfunction()
