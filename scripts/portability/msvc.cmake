# clang in the place of MSVC, for 64-bit Windows, with Wine's headers and import libraries.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER clang-cl)
set(CMAKE_LINKER lld-link)
set(CMAKE_AR llvm-lib)
set(CMAKE_RC_COMPILER llvm-rc)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)

# These warnings name what clang accepts and MSVC does not.
set(CMAKE_C_FLAGS_INIT "/Zl /GS- -D_UCRT -Wgnu -Wvla -Wpointer-arith -Wzero-length-array")
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "/manifest:no /nodefaultlib start.lib libucrtbase.a libntdll.a libkernel32.a")
endforeach()
set(CMAKE_C_STANDARD_LIBRARIES "" CACHE STRING "")
