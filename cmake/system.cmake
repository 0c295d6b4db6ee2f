# What differs between systems and compilers. src/system has the same for the source.

# A parent project may have set other values for all its folders.
add_compile_options(-UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=120)

if(MSVC)
  set(warnings /W3)
  set(math_library "")
  # Otherwise functions of standard C, such as fopen, count as deprecated.
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
  add_compile_options($<$<C_COMPILER_ID:MSVC>:/experimental:c11atomics>)
else()
  set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes)
  set(math_library m)
  # For MinGW this also chooses a printf that knows C99.
  add_compile_options(-U_POSIX_C_SOURCE -D_POSIX_C_SOURCE=200809L)
endif()

if(MINGW)
  # Thread-local variables would otherwise need GCC's own DLL.
  add_link_options(-static-libgcc)
  # Its isinf has a branch for floats, in which a double would be narrowed.
  list(APPEND warnings -Wno-float-conversion)
endif()

# In a search path, the folder of the library or program that has the path.
set(own_folder "$ORIGIN")
if(APPLE)
  set(own_folder "@loader_path")
  add_compile_definitions(CL_SILENCE_DEPRECATION)
endif()

# Windows has no such paths, and finds a DLL beside its program.
if(WIN32 AND (standalone OR for_wheel))
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
