/* Keeps an object's first failure, and checks whether it is built. */
#include "base/sticky_error.h"

#include <stdlib.h>
#include <string.h>

void clmvi_sticky_error_keep(clmvi_sticky_error *self, cl_int status) {
  if (status == CL_SUCCESS || self->status != CL_SUCCESS)
    return;
  const size_t bytes = strlen(clmv_last_error()) + 1;
  *self = (clmvi_sticky_error){status, malloc(bytes)};
  if (self->sentence)
    memcpy(self->sentence, clmv_last_error(), bytes);
}

cl_int clmvi_sticky_error_require(const clmvi_sticky_error *self, const char *noun, bool is_built,
                                  bool built) {
  if (self->status != CL_SUCCESS)
    return clmvi_fail(self->status, "%s",
                      self->sentence ? self->sentence : "an earlier call has failed");
  if (built && !is_built)
    return clmvi_fail(CLMV_ERROR_STATE, "the %s is not built yet: see clmv_%s_build", noun, noun);
  if (!built && is_built)
    return clmvi_fail(CLMV_ERROR_STATE, "the %s is built already", noun);
  return CL_SUCCESS;
}
