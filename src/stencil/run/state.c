/* What every public call checks of a stencil first. */
#include "stencil/run/state.h"

cl_int clmvi_stencil_require(clmv_stencil stencil, bool built) {
  CLMVI_TRY(clmvi_require(stencil, "stencil"));
  return clmvi_sticky_error_require(&stencil->sticky_error, "stencil", stencil->built, built);
}

cl_int clmvi_stencil_remember(clmv_stencil stencil, cl_int status) {
  if (stencil && !stencil->built)
    clmvi_sticky_error_keep(&stencil->sticky_error, status);
  return status;
}

uint64_t clmvi_inner_arrays(clmv_stencil stencil) {
  uint64_t inner = clmvi_is_fused(stencil) ? clmvi_own_arrays(&stencil->problem) : 0;
  for (int i = 0; i < stencil->solos.count; i++)
    inner |= stencil->solos.items[i].inner;
  return inner;
}
