/* What every call asks of a halo first. */
#include "halo/run/state.h"

#include "copy/plan.h"

cl_int clmvi_halo_require(clmv_halo halo, bool built) {
  CLMVI_TRY(clmvi_require(halo, "halo"));
  return clmvi_sticky_error_require(&halo->sticky_error, "halo", halo->built, built);
}

cl_int clmvi_halo_remember(clmv_halo halo, cl_int status) {
  if (halo && !halo->built)
    clmvi_sticky_error_keep(&halo->sticky_error, status);
  return status;
}

const clmvi_facts *clmvi_halo_facts(clmv_halo halo) { return &halo->anchor->script.facts; }

bool clmvi_halo_has_host_fields(clmv_halo halo) {
  return clmvi_script_uses_host(&halo->anchor->script);
}
