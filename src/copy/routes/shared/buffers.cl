/* The buffer arguments of kernels that work from a table: the table itself is buffer 0, and
 * BUFFERS (4, 8, 16 or 32) more follow. */

/* clang-format off */
#define FIRST_4(X) X(1) X(2) X(3) X(4)
#define FIRST_8(X) FIRST_4(X) X(5) X(6) X(7) X(8)
#define FIRST_16(X) FIRST_8(X) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
#define FIRST_32(X) FIRST_16(X) X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) \
  X(25) X(26) X(27) X(28) X(29) X(30) X(31) X(32)
/* clang-format on */
#define EACH_BUFFER(X) JOIN(FIRST_, BUFFERS)(X)

#define AS_PARAMETER(n) , __global uchar *buffer##n
#define AS_ARGUMENT(n) , buffer##n
#define AS_CASE(n)                                                                                 \
  case n:                                                                                          \
    return buffer##n;

#define BUFFER_PARAMETERS __global uchar *table EACH_BUFFER(AS_PARAMETER)
#define BUFFER_ARGUMENTS table EACH_BUFFER(AS_ARGUMENT)
#define BUFFER(index) select_buffer(index, BUFFER_ARGUMENTS)

INLINE __global uchar *select_buffer(uint index, BUFFER_PARAMETERS) {
  switch (index) {
    EACH_BUFFER(AS_CASE)
  default:
    return table;
  }
}
