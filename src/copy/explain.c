/* A schedule in words. Axes are listed as NumPy would list them, the fastest of dst last. */
#include "copy/schedule.h"

#include <inttypes.h>

static const char *const KIND_NAMES[] = {[CLMVI_STEP_UPLOAD] = "upload",
                                         [CLMVI_STEP_DOWNLOAD] = "download",
                                         [CLMVI_STEP_HOST_COPY] = "host copy"};

static cl_int print_tuple(clmvi_bytes *text, const char *label, const int64_t *values, int rank) {
  CLMVI_TRY(clmvi_bytes_print(text, "%s (", label));
  for (int i = rank - 1; i >= 0; i--)
    CLMVI_TRY(clmvi_bytes_print(text, "%" PRId64 "%s", values[i], i > 0 ? ", " : ""));
  return clmvi_bytes_print(text, ")");
}

static cl_int print_box(clmvi_bytes *text, const clmvi_box *box) {
  if (box->rank == 0)
    return clmvi_bytes_print(text, "%" PRId64 " contiguous bytes", box->run);
  int64_t lengths[CLMVI_BOX_AXES] = {0}, dst[CLMVI_BOX_AXES] = {0}, src[CLMVI_BOX_AXES] = {0};
  for (int i = 0; i < box->rank; i++) {
    lengths[i] = box->axes[i].length;
    dst[i] = box->axes[i].stride[CLMVI_DST];
    src[i] = box->axes[i].stride[CLMVI_SRC];
  }
  CLMVI_TRY(print_tuple(text, "shape", lengths, box->rank));
  CLMVI_TRY(clmvi_bytes_print(text, " of %" PRId64 "-byte runs", box->run));
  CLMVI_TRY(print_tuple(text, ", dst strides", dst, box->rank));
  return print_tuple(text, ", src strides", src, box->rank);
}

static cl_int print_launch(clmvi_bytes *text, const clmvi_step *step) {
  CLMVI_TRY(clmvi_bytes_print(text, "   %zu x %zu work-items", step->groups, step->group_size));
  if (step->route == CLMV_ROUTE_TILE)
    CLMVI_TRY(print_tuple(text, ", tile", step->tile, step->box.rank));
  if (step->local_bytes > 0)
    CLMVI_TRY(clmvi_bytes_print(text, ", %zu local bytes", step->local_bytes));
  const clmvi_source *source = step->variant.source;
  CLMVI_TRY(clmvi_bytes_print(text, ", kernel %s", source->kernel));
  for (int i = 0; i < CLMVI_MAX_MACROS && source->macros[i]; i++)
    CLMVI_TRY(clmvi_bytes_print(text, " %s=%" PRId64, source->macros[i], step->variant.values[i]));
  return clmvi_bytes_print(text, "\n");
}

static cl_int print_step(clmvi_bytes *text, const clmvi_step *step, size_t number) {
  const char *name =
      step->route == CLMV_ROUTE_AUTO ? KIND_NAMES[step->kind] : clmv_route_name(step->route);
  CLMVI_TRY(clmvi_bytes_print(text, "%zu. %s: ", number, name));
  if (step->box_count > 1)
    CLMVI_TRY(clmvi_bytes_print(text, "%zu moves, the first with ", step->box_count));
  CLMVI_TRY(print_box(text, &step->box));
  const int *memory = step->box.memory;
  CLMVI_TRY(clmvi_bytes_print(text, "%s%s\n",
                              memory[CLMVI_SRC] == CLMVI_CONSTANTS     ? ", from the fill value"
                              : memory[CLMVI_SRC] < CLMVI_OWN_MEMORIES ? ", from a temporary"
                                                                       : "",
                              memory[CLMVI_DST] < CLMVI_OWN_MEMORIES ? ", to a temporary" : ""));
  return step->kind == CLMVI_STEP_KERNEL ? print_launch(text, step) : CL_SUCCESS;
}

cl_int clmvi_schedule_explain(const clmvi_schedule *schedule, clmvi_bytes *text) {
  size_t launches = 0;
  for (size_t i = 0; i < schedule->steps.count; i++)
    launches += schedule->steps.items[i].route != CLMV_ROUTE_AUTO;
  CLMVI_TRY(clmvi_bytes_print(text, "%zu %s of the %s shape, %" PRId64 " temporary bytes", launches,
                              launches == 1 ? "launch" : "launches",
                              clmvi_is_cpu(&schedule->facts) ? "CPU" : "GPU",
                              schedule->scratch_bytes));
  if (schedule->host_scratch_bytes > 0)
    CLMVI_TRY(
        clmvi_bytes_print(text, " and %" PRId64 " on the host", schedule->host_scratch_bytes));
  CLMVI_TRY(clmvi_bytes_print(text, "\n"));
  for (size_t i = 0; i < schedule->steps.count; i++)
    CLMVI_TRY(print_step(text, &schedule->steps.items[i], i + 1));
  return CL_SUCCESS;
}
