/* Reports what the Fortran module has refused. The calls for Python do the work, but may change in
 * any release. */
#include "base/error.h"
#include "base/for_fortran.h"
#include "base/for_python.h"

cl_int clmv_impl_fortran_refuse(cl_int status, const char *sentence) {
  return clmvi_fail(status, "%s", sentence);
}

cl_int clmv_impl_fortran_halo_refuse(clmv_halo halo, const char *call, cl_int status,
                                     const char *sentence) {
  return clmv_impl_halo_refuse(halo, call, status, sentence);
}

cl_int clmv_impl_fortran_stencil_refuse(clmv_stencil stencil, cl_int status, const char *sentence) {
  return clmv_impl_stencil_pause(stencil, status, sentence);
}

cl_int clmv_impl_fortran_redistribution_refuse(clmv_redistribution redistribution, cl_int status,
                                               const char *sentence) {
  return clmv_impl_redistribution_refuse(redistribution, status, sentence);
}
