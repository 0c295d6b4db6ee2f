# macOS on Apple's processors. Nothing here can run its programs, so they are only linked.

# Zig's package has the headers of Apple's C library, and the list of its symbols.
make_macos_sdk() {
  libc=$("$venv/bin/python" -c 'import ziglang; print(ziglang.__path__[0])')/lib/libc
  framework=$root/System/Library/Frameworks/OpenCL.framework
  mkdir -p "$root/usr/lib" "$framework/Headers"
  ln -sfn "$libc/include/any-macos-any" "$root/usr/include"
  ln -sf "$libc/darwin/libSystem.tbd" "$root/usr/lib/libSystem.tbd"
  ln -sf "$libc/darwin/libSystem.tbd" "$root/usr/lib/libm.tbd"
  cp -p /usr/include/CL/*.h "$framework/Headers"
  opencl_stand_in | clang --target=arm64-apple-macos11 -isysroot "$root" -fuse-ld=lld \
    -mlinker-version=700 -shared -x c - -o "$framework/OpenCL"
}

check_macos() {
  use_llvm
  begin_target macos
  make_macos_sdk
  fetch_python osx-arm64
  # shellcheck disable=SC2086
  build_target $as_for_wheel -DCMAKE_OSX_SYSROOT="$root" -DCMAKE_C_FLAGS="-isystem $root/include -Wall -Wextra" \
    -DPython_INCLUDE_DIR="$python/include/python3.10"
  llvm-nm --extern-only --defined-only --just-symbol-name "$target/build/libclmove.dylib" | cut -c 2- | expect_exports
}
