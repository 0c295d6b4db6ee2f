/* The launches of a reduction, found by arithmetic on its views and on the device's facts. */
#ifndef CLMVI_REDUCE_PLAN_H
#define CLMVI_REDUCE_PLAN_H

#include "reduce/request.h"
#include "runtime/facts/facts.h"

typedef struct clmvi_reduce_plan {
  /* Of the launch that reads the terms, but for its outputs and where it writes. */
  clmvi_reduce_parameters terms;
  int64_t words; /* of a total */
  int32_t block; /* the terms that a GPU's work-item adds at once */
  int64_t batch; /* the most outputs of a launch */

  /* The workspace has the results, then a total for each output of a batch if ranks merge them, and
   * then one for each part of those. */
  clmv_view results; /* with the shape of dst, and without a memory */
  int64_t totals_offset;
  int64_t parts_offset;
  int64_t workspace_bytes;
} clmvi_reduce_plan;

/* For a request with outputs, whose sources the kernel can read as they are. If `is_shared`, the
 * order of the outputs and the batches depend on nothing in which ranks may differ. */
void clmvi_reduce_plan_find(clmvi_reduce_plan *plan, const clmvi_reduce_request *request,
                            const clmvi_facts *facts, bool is_shared);

/* The work-items of a team that merges so many totals, or adds so many blocks. */
int32_t clmvi_reduce_team(int64_t count, const clmvi_facts *facts);

#endif
