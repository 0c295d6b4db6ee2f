/* Chooses for each upload and download: one call of the driver, a mapping, or the pipeline. */
#include "copy/host/transfer.h"

#include "copy/host/chunks.h"
#include "copy/host/mapped.h"
#include "copy/host/wire.h"
#include "copy/routes/dispatch.h"

#include <stdlib.h>

/* Beyond this the ring is faster than the driver's own staging, given threads to fill it. */
static const int64_t MAX_PAGEABLE_BYTES = 256 << 10;
/* Mapping takes two commands. From here on, threads make up for the second. */
static const int64_t MIN_MAPPED_BYTES = 4 << 20;
/* The host reorders this much in the time of a launch. */
static const int64_t MAX_IMAGE_BYTES = 96 << 10;
/* A device that shares memory has no faster way, so there it only has to beat mapping. */
static const int64_t MAX_SHARED_IMAGE_BYTES = 512 << 10;

const char *clmv_transfer_name(clmv_transfer transfer) {
  static const char *const names[] = {"auto", "plain", "rect", "pipeline", "mapped"};
  return (unsigned)transfer <= CLMV_TRANSFER_MAPPED ? names[transfer] : NULL;
}

/* Whether one command of the driver, on the caller's own memory, is the way for a box. */
static bool goes_direct(const clmvi_script *script, const clmvi_box *box, clmvi_side device,
                        bool alone) {
  const clmvi_facts *facts = &script->facts;
  if (!clmvi_open_to_host(script, box, device) || !clmvi_wire_fits(box) ||
      facts->transfer == CLMV_TRANSFER_PIPELINE ||
      (facts->transfer == CLMV_TRANSFER_MAPPED && clmvi_mapped_fits(script, box, 1, device)))
    return false;
  const bool pinned = clmvi_memory_of(script, box, clmvi_other(device))->pinned;
  if (facts->transfer == clmvi_wire_kind(box) || (pinned && box->rank == 0))
    return true;
  const int64_t bytes = clmvi_box_bytes(box);
  if ((!alone && bytes < CLMVI_WORTH_A_WIRE) ||
      !clmvi_wire_suits(box, clmvi_wire_few_rows(facts, device, pinned)))
    return false;
  if (facts->shares_host_memory)
    return bytes < MIN_MAPPED_BYTES || !clmvi_mapped_fits(script, box, 1, device);
  if (pinned || (box->rank == 0 && facts->threads == 1))
    return true;
  /* NVIDIA's driver reads into pageable rows one at a time. */
  return bytes <= MAX_PAGEABLE_BYTES &&
         (device == CLMVI_DST || clmvi_box_leg(box, CLMVI_DST).rank == 0);
}

/* Whether the host should put the boxes together as they lie in their buffer. */
static bool goes_as_image(const clmvi_script *script, const clmvi_box_list *boxes,
                          clmvi_side device) {
  const clmvi_facts *facts = &script->facts;
  const int64_t most = facts->shares_host_memory ? MAX_SHARED_IMAGE_BYTES : MAX_IMAGE_BYTES;
  return facts->transfer == CLMV_TRANSFER_AUTO &&
         boxes->items[0].memory[device] == boxes->items[boxes->count - 1].memory[device] &&
         clmvi_open_to_host(script, boxes->items, device) &&
         clmvi_boxes_bytes(boxes->items, boxes->count) <=
             clmvi_min(most, clmvi_slot_limit(facts)) &&
         clmvi_boxes_are_gapless(boxes->items, boxes->count, device);
}

static bool may_map(const clmvi_facts *facts) {
  return facts->transfer == CLMV_TRANSFER_MAPPED ||
         (facts->shares_host_memory && facts->transfer != CLMV_TRANSFER_PIPELINE);
}

bool clmvi_download_spares_kernels(const clmvi_script *script, const clmvi_box *box) {
  const clmvi_facts *facts = &script->facts;
  const clmvi_box leg = clmvi_box_leg(box, CLMVI_SRC);
  return leg.rank == 0 || (clmvi_open_to_host(script, box, CLMVI_SRC) &&
                           ((may_map(facts) && facts->maps_in_place) ||
                            clmvi_wire_suits(&leg, clmvi_wire_few_rows(facts, CLMVI_SRC, true))));
}

/* Each buffer is mapped by itself, so small boxes in several are better off in one transfer. */
static cl_int emit_mapped(clmvi_script *script, clmvi_box_list *boxes, clmvi_side device) {
  for (size_t first = 0, end = 0; first < boxes->count; first = end) {
    clmvi_box *group = &boxes->items[first];
    while (end < boxes->count && boxes->items[end].memory[device] == group->memory[device])
      end++;
    const size_t count = end - first;
    const bool forced = script->facts.transfer == CLMV_TRANSFER_MAPPED ||
                        !clmvi_open_to_kernels(script, group, device);
    if (!clmvi_mapped_fits(script, group, count, device) ||
        (!forced && count < boxes->count &&
         clmvi_boxes_bytes(group, count) <= MAX_SHARED_IMAGE_BYTES))
      continue;
    CLMVI_TRY(clmvi_mapped_emit(script, group, count, device));
    for (size_t i = 0; i < count; i++)
      clmvi_mark_emitted(&group[i]);
  }
  clmvi_drop_emitted(boxes);
  return CL_SUCCESS;
}

static int by_place(const clmvi_box *a, const clmvi_box *b, clmvi_side side) {
  if (a->memory[side] != b->memory[side])
    return a->memory[side] - b->memory[side];
  return (a->offset[side] > b->offset[side]) - (a->offset[side] < b->offset[side]);
}

static int by_dst(const void *a, const void *b) { return by_place(a, b, CLMVI_DST); }
static int by_src(const void *a, const void *b) { return by_place(a, b, CLMVI_SRC); }

cl_int clmvi_transfers_emit(clmvi_script *script, clmvi_box_list *boxes, clmvi_side device) {
  for (size_t i = 0; i < boxes->count; i++) {
    clmvi_box *box = &boxes->items[i];
    if (goes_direct(script, box, device, boxes->count == 1)) {
      CLMVI_TRY(clmvi_wire_emit(script, clmvi_wire_kind(box), box, device));
      clmvi_mark_emitted(box);
    }
  }
  clmvi_drop_emitted(boxes);
  if (boxes->count == 0)
    return CL_SUCCESS;
  qsort(boxes->items, boxes->count, sizeof *boxes->items, device == CLMVI_DST ? by_dst : by_src);
  const bool image = goes_as_image(script, boxes, device);
  if (!image && may_map(&script->facts))
    CLMVI_TRY(emit_mapped(script, boxes, device));
  if (boxes->count == 0)
    return CL_SUCCESS;
  return clmvi_chunks_emit(script, boxes, device, image);
}
