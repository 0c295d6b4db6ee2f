/* What a user would write without clmove. */
#include "bench/harness/contenders.h"
#include "bench_kernels.h"
#include "check/copy/reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* As in plain.cl. */
typedef struct layout {
  int64_t count, rank, dst, src;
  int64_t axes[3][CLMV_MAX_AXES];
} layout;

static void print_initialiser(FILE *text, const layout *move) {
  fprintf(text, " -DLAYOUT={%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64, move->count, move->rank,
          move->dst, move->src);
  for (int list = 0; list < 3; list++)
    for (int axis = 0; axis < CLMV_MAX_AXES; axis++)
      fprintf(text, "%s%" PRId64 "%s", axis == 0 ? ",{" : ",", move->axes[list][axis],
              axis == CLMV_MAX_AXES - 1 ? "}" : "");
  fputc('}', text);
}

static cl_program build_plain(const rig *on, int width, int64_t words, const layout *move) {
  static const char *const types[WORD_SIZES] = {"uchar", "ushort", "uint", "uint2", "uint4"};
  char flags[2048] = "";
  FILE *text = fmemopen(flags, sizeof flags, "w");
  if (!text)
    die("no host memory for build options");
  fprintf(text, "-w -DTYPE=%s -DWORDS=%" PRId64, types[width], words);
  if (move)
    print_initialiser(text, move);
  fclose(text);
  return device_build(&on->on, bench_plain_cl, false, flags);
}

cl_kernel plain_kernel(rig *on, const clmv_view *dst_view, const clmv_view *src_view, cl_mem dst,
                       bool specialised) {
  layout move = {
      reference_count(dst_view), dst_view->rank, dst_view->offset, src_view->offset, {{0}}};
  memcpy(move.axes[0], dst_view->shape, sizeof move.axes[0]);
  memcpy(move.axes[1], dst_view->strides, sizeof move.axes[1]);
  memcpy(move.axes[2], src_view->strides, sizeof move.axes[2]);
  int64_t bits = (int64_t)dst_view->element_size | move.dst | move.src | 16;
  for (int axis = 0; axis < dst_view->rank; axis++)
    bits |= dst_view->strides[axis] | src_view->strides[axis];
  const int width = __builtin_ctzll(bits);
  const int64_t words = (int64_t)dst_view->element_size >> width;

  cl_program own = NULL;
  cl_program *program = specialised || words > MAX_WORDS ? &own : &on->reference[width][words - 1];
  if (!*program)
    *program = build_plain(on, width, words, specialised ? &move : NULL);
  cl_kernel kernel = device_kernel(*program, "plain");
  if (own)
    MUST(clReleaseProgram(own));
  SET_ARGUMENTS(kernel, ARGUMENT(dst), ARGUMENT(on->src), ARGUMENT(move));
  return kernel;
}

void run_plain(const contest *state) {
  for (int i = 0; i < state->what->count; i++)
    rig_launch(state->on, state->plain[i], reference_count(&state->what->dst[i]), state->on->group);
}

typedef struct rect {
  size_t region[3];
  size_t origin[2][3], pitch[2][2]; /* dst, then src */
} rect;

static bool as_rect(const clmv_view *dst, const clmv_view *src, rect *call) {
  const clmv_view *views[2] = {dst, src};
  int64_t width = (int64_t)dst->element_size;
  int rank = dst->rank;
  while (rank > 0 && dst->strides[rank - 1] == width && src->strides[rank - 1] == width)
    width *= dst->shape[--rank];
  if (rank > 2)
    return false;
  const int64_t rows = rank > 0 ? dst->shape[rank - 1] : 1, slices = rank > 1 ? dst->shape[0] : 1;
  *call = (rect){.region = {width, rows, slices}};
  for (int side = 0; side < 2; side++) {
    const int64_t row_pitch = rank > 0 ? views[side]->strides[rank - 1] : width;
    const int64_t slice_pitch = rank > 1 ? views[side]->strides[0] : rows * row_pitch;
    if (row_pitch < width || slice_pitch < rows * row_pitch || slice_pitch % row_pitch != 0)
      return false;
    call->origin[side][0] = views[side]->offset;
    call->pitch[side][0] = row_pitch;
    call->pitch[side][1] = slice_pitch;
  }
  return true;
}

bool rect_is_legal(const bench_case *what) {
  rect call;
  for (int i = 0; i < what->count; i++)
    if (!as_rect(&what->dst[i], &what->src[i], &call))
      return false;
  return true;
}

void run_rect(const contest *state) {
  cl_command_queue queue = state->on->on.queue;
  rect call;
  for (int i = 0; i < state->what->count; i++) {
    const clmv_view *dst = &state->what->dst[i], *src = &state->what->src[i];
    if (!as_rect(dst, src, &call))
      continue;
    const size_t *to = call.pitch[0], *from = call.pitch[1];
    if (src->host)
      MUST(clEnqueueWriteBufferRect(queue, dst->buffer, state->blocking, call.origin[0],
                                    call.origin[1], call.region, to[0], to[1], from[0], from[1],
                                    src->host, 0, NULL, NULL));
    else if (dst->host)
      MUST(clEnqueueReadBufferRect(queue, src->buffer, state->blocking, call.origin[1],
                                   call.origin[0], call.region, from[0], from[1], to[0], to[1],
                                   dst->host, 0, NULL, NULL));
    else
      MUST(clEnqueueCopyBufferRect(queue, src->buffer, dst->buffer, call.origin[1], call.origin[0],
                                   call.region, from[0], from[1], to[0], to[1], 0, NULL, NULL));
  }
}

void run_host_loop(const contest *state) {
  state->what->host_loop(state->what, state->on->host_dst, state->on->host_src);
  run_empty_launch(state);
}
