/* Hands out the text of kernel.h, which the build has embedded. */
#include "kernels.h"

#include <clmove/clmove.h>

const char *clmv_kernel_header(void) { return clmvi_kernel_h; }
