/* Describes a redistribution's messages. */
#include "redistribute/lanes.h"

#include <inttypes.h>

static int64_t bytes_of(const clmvi_itinerary *all, const clmvi_piece *piece) {
  return clmvi_extent_cells(piece->cells.shape, all->axes) * all->element_size;
}

static cl_int print_lane(clmvi_bytes *text, clmv_redistribution self, int side) {
  const clmvi_pieces *pieces = &self->itinerary.foreign[side];
  const clmvi_lane *lane = &self->lanes[side];
  int64_t bytes = 0;
  int64_t chunks = 0;
  int ranks = 0;
  for (size_t i = 0; i < pieces->count; i++) {
    bytes += bytes_of(&self->itinerary, &pieces->items[i]);
    chunks += pieces->items[i].chunks;
    ranks += i == 0 || pieces->items[i].rank != pieces->items[i - 1].rank;
  }
  CLMVI_TRY(clmvi_bytes_print(text, "%s %" PRId64 " bytes %s %d rank%s in %" PRId64 " message%s\n",
                              side == CLMVI_ORIGIN ? "sends" : "receives", bytes,
                              side == CLMVI_ORIGIN ? "to" : "from", ranks, ranks == 1 ? "" : "s",
                              chunks, chunks == 1 ? "" : "s"));
  if (chunks == 0)
    return CL_SUCCESS;
  return clmvi_bytes_print(
      text, "  through %d slots of %" PRId64 " bytes, %s\n", lane->slots, lane->slot_bytes,
      clmvi_is_staged(self, &self->blocks, side) ? "with a kernel and a transfer for each message"
                                                 : "with a blocking copy for each message");
}

static cl_int print_all(clmvi_bytes *text, clmv_redistribution self) {
  int64_t kept = 0;
  for (size_t i = 0; i < self->itinerary.own.count; i++)
    kept += bytes_of(&self->itinerary, &self->itinerary.own.items[i]);
  CLMVI_TRY(clmvi_bytes_print(text, "rank %d of %d keeps %" PRId64 " bytes\n",
                              self->transport->rank, self->transport->ranks, kept));
  CLMVI_TRY(print_lane(text, self, CLMVI_ORIGIN));
  CLMVI_TRY(print_lane(text, self, CLMVI_TARGET));
  if (self->blocks.snapshot.element_size == 0)
    return CL_SUCCESS;
  return clmvi_bytes_print(text, "dst overlaps src, so each run first copies that\n");
}

cl_int clmv_redistribution_explain(clmv_redistribution self, const char **text) {
  CLMVI_TRY(clmvi_require(self, "redistribution"));
  CLMVI_TRY(clmvi_require(text, "text"));
  clmvi_mutex_lock(&self->lock);
  cl_int status = CL_SUCCESS;
  if (self->explanation.count == 0)
    status = print_all(&self->explanation, self);
  if (status != CL_SUCCESS)
    self->explanation.count = 0;
  *text = status == CL_SUCCESS ? self->explanation.items : NULL;
  clmvi_mutex_unlock(&self->lock);
  return status;
}
