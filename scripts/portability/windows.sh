# Windows, with MinGW and with clang in the place of MSVC. The programs run under Wine.

# Runs the tests, and two examples on this machine's device.
test_under_wine() {
  provide wine device
  llvm-readobj --coff-exports "$target"/build/libclmove.dll | sed -n 's/^ *Name: \(..*\)/\1/p' | expect_exports
  export WINEPREFIX="$cross/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
  # Wine's services would otherwise start with the first test, and hold its output open.
  mkdir -p "$WINEPREFIX"
  trap 'wineserver --kill' EXIT
  wineserver --persistent
  wine wineboot >"$target/wine.log" 2>&1
  test_target
  wine "$target/build/clmove.exe" info
  for example in interleave many_steps; do
    wine "$target/build/$example.exe"
  done
}

check_mingw() {
  provide mingw
  use_llvm
  begin_target mingw
  opencl_exports >"$target/OpenCL.def"
  llvm-dlltool -m i386:x86-64 -d "$target/OpenCL.def" -l "$root/lib/libOpenCL.a"
  compile_cmocka x86_64-w64-mingw32-gcc
  llvm-ar rcs "$root/lib/libcmocka.a" "$target/cmocka.o"
  build_target -DCLMOVE_TESTS=NO_DEVICE
  test_under_wine
}

# Microsoft's compiler and headers are not free to fetch. clang takes its options, its macros and its
# ABI, and Wine has headers and import libraries for its C library.
check_msvc() {
  provide wine_headers
  use_llvm
  begin_target msvc
  fetch_python win-64
  opencl_exports >"$target/OpenCL.def"
  llvm-dlltool -m i386:x86-64 -d "$target/OpenCL.def" -l "$root/lib/OpenCL.lib"
  export INCLUDE='/usr/include/wine/wine/msvcrt;/usr/include/wine/wine/windows'
  export LIB="$root/lib;/usr/lib/x86_64-linux-gnu/wine/x86_64-windows"
  clang-cl /Zl /GS- -D_UCRT -c scripts/portability/msvc_*.c -o "$target/"
  llvm-lib "/out:$root/lib/start.lib" "$target"/msvc_*.obj
  compile_cmocka clang-cl /Zl /GS- -D_UCRT
  llvm-lib "/out:$root/lib/cmocka.lib" "$target/cmocka.o"
  # shellcheck disable=SC2086
  build_target $as_for_wheel -DCLMOVE_TESTS=NO_DEVICE -DPython_INCLUDE_DIR="$python/include" \
    -DPython_LIBRARY="$python/libs/python310.lib" -DPython_SABI_LIBRARY="$python/libs/python3.lib"
  test_under_wine
}
