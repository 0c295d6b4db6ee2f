# The compiled modules of the Python package. They keep to the stable ABI of Python 3.10, so one
# wheel serves every later version. A build with tests has them too, for the warnings and the linter.
set(components Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND components Interpreter)
endif()
find_package(Python 3.10 REQUIRED COMPONENTS ${components})

function(clmove_add_python_module name library)
  if(SKBUILD_SABI_COMPONENT)
    # On Windows this links python3.dll, and not the DLL of one version.
    Python_add_library(${name} MODULE USE_SABI 3.10 ${ARGN})
    if(NOT WIN32)
      set_target_properties(${name} PROPERTIES SUFFIX .abi3.so)
    endif()
  elseif(for_wheel)
    # A free-threaded Python lacks that ABI. It gets a wheel of its own, which turns the GIL on.
    Python_add_library(${name} MODULE WITH_SOABI ${ARGN})
  else()
    Python_add_library(${name} MODULE ${ARGN})
    target_compile_definitions(${name} PRIVATE Py_LIMITED_API=0x030A0000)
  endif()
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden
                        INSTALL_RPATH "${own_folder}" INSTALL_RPATH_USE_LINK_PATH ON)
  if(for_wheel)
    install(TARGETS ${name} LIBRARY DESTINATION clmove)
  endif()
endfunction()

set(shared arguments.c classes.c errors.c)
clmove_add_python_module(_native clmove ${shared} arrays.c context.c foreign.c group.c halo.c
                         module.c options.c order.c plain.c plan.c points.c redistribution.c stencil.c
                         view.c)
if(TARGET clmove_mpi)
  clmove_add_python_module(_native_mpi clmove_mpi ${shared} module_mpi.c)
endif()
