/* The parts of every build, and the build of a halo that is alone. */
#include "halo/build.h"

#include "halo/geometry/effects.h"
#include "halo/geometry/handshake.h"
#include "halo/run/exchanges.h"
#include "halo/run/ports.h"

#include <limits.h>

cl_int clmvi_halo_settle(clmv_halo halo, int rank, int ranks) {
  clmvi_neighbours *around = &halo->block.neighbours;
  if (around->axes == 0 && ranks > 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "there are %d ranks, and no Cartesian grid or named neighbours", ranks);
  if (around->on_grid && around->rank != rank)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the halo's grid gives it the rank %d", around->rank);
  around->rank = rank;
  return clmvi_block_settle(&halo->block, ranks);
}

cl_int clmvi_halo_refuse_unused(clmv_halo halo) {
  return clmvi_sticky_error_require(&halo->unused, "halo", false, false);
}

cl_int clmvi_halo_reserve(clmv_halo halo, clmvi_link link, int64_t longest[CLMVI_DIRECTIONS]) {
  halo->link = link;
  if (link != CLMVI_LINK_NONE)
    CLMVI_TRY(clmvi_handshakes_check(&halo->block));
  CLMVI_TRY(clmvi_block_check_supply(&halo->block));
  if (!halo->serves_stencil)
    CLMVI_TRY(clmvi_block_check_effects(&halo->block));
  CLMVI_TRY(clmv_plan_build(halo->anchor));
  return clmvi_ports_open(halo, longest);
}

cl_int clmvi_halo_prepare_update(clmv_halo halo) {
  clmvi_exchange *update = NULL;
  return clmvi_exchange_get(halo, NULL, CLMV_STAGE_UPDATE, &update);
}

cl_int clmvi_halo_equip(clmv_halo halo, clmvi_link link) {
  int64_t longest[CLMVI_DIRECTIONS] = {0};
  CLMVI_TRY(clmvi_halo_reserve(halo, link, longest));
  return clmvi_halo_prepare_update(halo);
}

cl_int clmv_halo_build(clmv_halo halo) {
  CLMVI_TRY(clmvi_halo_require(halo, false));
  CLMVI_TRY(clmvi_halo_remember(halo, clmvi_block_settle(&halo->block, INT_MAX)));
  CLMVI_TRY(clmvi_halo_remember(halo, clmvi_halo_refuse_unused(halo)));
  CLMVI_TRY(clmvi_halo_remember(halo, clmvi_halo_equip(halo, CLMVI_LINK_NONE)));
  halo->built = true;
  return CL_SUCCESS;
}
