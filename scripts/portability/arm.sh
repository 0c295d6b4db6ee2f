# Linux on 64-bit Arm. The tests run under QEMU.

check_arm() {
  provide arm
  begin_target arm
  opencl_stand_in | aarch64-linux-gnu-gcc -shared -fPIC -Wl,-soname,libOpenCL.so -x c - -o "$root/lib/libOpenCL.so"
  compile_cmocka aarch64-linux-gnu-gcc
  aarch64-linux-gnu-ar rcs "$root/lib/libcmocka.a" "$target/cmocka.o"
  build_target -DCLMOVE_TESTS=NO_DEVICE
  test_target
}
