/* A program that knows only the installed library. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <clmove/clmove.h>

int main(void) {
  clmv_view view;
  const cl_int status = clmv_view_buffer(&view, NULL, 4, 2, (int64_t[]){3, 5}, CLMV_ORDER_C);
  return status != CL_SUCCESS || view.strides[0] != 20;
}
