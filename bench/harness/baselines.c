/* What a user would write without clmove: a plain kernel, or a loop on the host. */
#include "bench/harness/contenders.h"
#include "bench_kernels.h"
#include "check/copy/reference.h"
#include "src/system/integers.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* As in plain.cl. */
typedef struct layout {
  int64_t count, rank, dst, src;
  int64_t axes[3][CLMV_MAX_AXES]; /* the shape, and the strides of dst and of src */
} layout;

static void print_initialiser(char **text, const layout *move) {
  append(text, " -DLAYOUT={%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64, move->count, move->rank,
         move->dst, move->src);
  for (int list = 0; list < 3; list++)
    for (int axis = 0; axis < CLMV_MAX_AXES; axis++)
      append(text, "%s%" PRId64 "%s", axis == 0 ? ",{" : ",", move->axes[list][axis],
             axis == CLMV_MAX_AXES - 1 ? "}" : "");
  append(text, "}");
}

static cl_program build_plain(const rig *on, int width, int64_t words, const layout *move) {
  static const char *const types[WORD_SIZES] = {"uchar", "ushort", "uint", "uint2", "uint4"};
  char *flags = NULL;
  append(&flags, "-w -DTYPE=%s -DWORDS=%" PRId64, types[width], words);
  if (move)
    print_initialiser(&flags, move);
  cl_program program = device_build(&on->on, bench_plain_cl, false, flags);
  free(flags);
  return program;
}

cl_kernel plain_kernel(rig *on, const clmv_view *dst_view, const clmv_view *src_view, cl_mem dst,
                       bool specialised) {
  layout move = {
      reference_count(dst_view), dst_view->rank, dst_view->offset, src_view->offset, {{0}}};
  memcpy(move.axes[0], dst_view->shape, sizeof move.axes[0]);
  memcpy(move.axes[1], dst_view->strides, sizeof move.axes[1]);
  memcpy(move.axes[2], src_view->strides, sizeof move.axes[2]);
  /* The widest word, of up to 16 bytes, at which every element is aligned. */
  int64_t bits = (int64_t)dst_view->element_size | move.dst | move.src | 16;
  for (int axis = 0; axis < dst_view->rank; axis++)
    bits |= dst_view->strides[axis] | src_view->strides[axis];
  const int width = clmvi_lowest_bit(bits);
  const int64_t words = (int64_t)dst_view->element_size >> width;

  cl_program own = NULL;
  cl_program *program = specialised || words > MAX_WORDS ? &own : &on->reference[width][words - 1];
  if (!*program)
    *program = build_plain(on, width, words, specialised ? &move : NULL);
  cl_kernel kernel = device_kernel(*program, "plain");
  rig_fit_group(on, kernel);
  if (own)
    MUST(clReleaseProgram(own));
  SET_ARGUMENTS(kernel, ARGUMENT(dst), ARGUMENT(on->src), ARGUMENT(move));
  return kernel;
}

void run_plain(const contest *state) {
  for (int i = 0; i < state->what->count; i++)
    rig_launch(state->on, state->plain[i], reference_count(&state->what->dst[i]), state->on->group);
}

void run_host_loop(const contest *state) {
  state->what->host_loop(state->what, state->on->host_dst, state->on->host_src);
  run_empty_launch(state);
}
