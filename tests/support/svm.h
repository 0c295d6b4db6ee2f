/* The calls of OpenCL 2.0 with which tests reach SVM. The build's headers are those of 1.2. */
#ifndef CLMOVE_TESTS_SUPPORT_SVM_H
#define CLMOVE_TESTS_SUPPORT_SVM_H

#include "tests/support/fixture.h"

void *clSVMAlloc(cl_context context, cl_bitfield flags, size_t size, cl_uint alignment);
void clSVMFree(cl_context context, void *pointer);
cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer);
cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event);
cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count,
                         const cl_event *wait_list, cl_event *event);

enum { SVM_FINE_GRAIN_FLAG = 1 << 10 };

/* The bits of CL_DEVICE_SVM_CAPABILITIES. */
typedef enum svm_grain { COARSE_GRAIN = 1, FINE_GRAIN = 2, WHOLE_SYSTEM = 4 } svm_grain;

static inline bool has_svm(svm_grain grain) {
  const cl_device_info capabilities = 0x1053;
  cl_bitfield bits = 0;
  clGetDeviceInfo(on.id, capabilities, sizeof bits, &bits, NULL);
  return bits & grain;
}

#endif
