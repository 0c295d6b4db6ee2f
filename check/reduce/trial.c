/* Draws the views and the values of a reduction, and compares its result. */
#include "check/reduce/trial.h"

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/copy/reference_numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Larger conversions would each build a kernel. */
static const int64_t MOST_CONVERTED = 150;
/* The reference takes long for each. */
static const int64_t MOST_OUTPUTS = 1500;

static bool is_real(clmv_type type) { return type >= CLMV_TYPE_HALF; }

/* ---- Views ---- */

static void set_type(clmv_view *view, clmv_type type, size_t numbers) {
  view->type = type;
  view->element_size = numbers * clmv_type_size(type);
}

static clmv_view draw_source(uint64_t *state, const reduction_trial *how) {
  const size_t numbers = random_one_in(state, 5) ? 2 + random_below(state, 3) : 1;
  const int64_t elements = how->bytes / (int64_t)(numbers * clmv_type_size(how->form.type));
  clmv_view view;
  do
    view = random_shape(state, elements);
  while (view.element_size != 1 || (view.rank > 3) != how->form.has_many_axes ||
         (how->ranks > 0 && view.rank == 0));
  /* Many short rows, which a GPU takes in another way. */
  const int64_t row = random_between(state, 32, 200);
  if (view.rank == 2 && elements / row >= 64 && random_one_in(state, 2)) {
    view.shape[0] = elements / row;
    view.shape[1] = row;
  }
  set_type(&view, how->form.type, numbers);
  return view;
}

/* `split` is an axis that must be reduced, or -1. */
static clmv_view draw_dst(uint64_t *state, const clmv_view *src, int split) {
  clmv_view dst = *src;
  const bool is_whole = random_one_in(state, 3);
  for (int axis = 0; axis < dst.rank; axis++)
    if (is_whole || axis == split || random_one_in(state, 2))
      dst.shape[axis] = 1;
  while (reference_count(&dst) > MOST_OUTPUTS)
    dst.shape[random_below(state, dst.rank)] = 1;
  while (dst.rank > 0 && dst.shape[0] == 1 && !random_one_in(state, 3))
    MUST(clmv_view_select(&dst, 0, 0));
  return dst;
}

/* Another type for a view, with which a device needs no doubles that it would not need anyway. */
static void draw_type(uint64_t *state, clmv_view *view, bool is_dst) {
  const size_t numbers = view->element_size / clmv_type_size(view->type);
  const bool is_small = reference_count(view) * (int64_t)numbers <= MOST_CONVERTED;
  if (!is_small || random_one_in(state, 2))
    return;
  const clmv_type other = (clmv_type)random_between(state, CLMV_TYPE_BOOL, CLMV_TYPE_FLOAT);
  const bool suits = is_dst ? is_real(other) || !is_real(view->type)
                            : reference_common_type(other, view->type) == view->type;
  if (suits)
    set_type(view, other, numbers);
  view->swapped = random_one_in(state, 4);
}

/* ---- Values ---- */

/* The exponents of the reals of a source. */
typedef struct spread {
  int lowest;
  int highest;
  bool cancels; /* every other number is nearly the negative of the one before */
  bool has_specials;
} spread;

static spread draw_spread(uint64_t *state, clmv_type type, bool is_dot) {
  static const int LIMITS[] = {
      [CLMV_TYPE_HALF] = 24, [CLMV_TYPE_FLOAT] = 149, [CLMV_TYPE_DOUBLE] = 1074};
  static const int WIDTHS[] = {0, 3, 12, 20, 50, 120, 400, 2200};
  const int limit = is_real(type) ? LIMITS[type] / (1 + is_dot) : 0;
  const int middle = random_one_in(state, 2) ? 0 : (int)random_between(state, -limit, limit);
  const int width = RANDOM_PICK(state, WIDTHS);
  return (spread){(int)fmax(middle - width, -limit), middle, random_one_in(state, 3),
                  random_one_in(state, 8)};
}

static double draw_real(uint64_t *state, const spread *how, double before, int64_t count) {
  const double specials[] = {NAN, INFINITY, -INFINITY};
  if (how->has_specials && random_one_in(state, count / 2 + 1))
    return RANDOM_PICK(state, specials);
  if (random_one_in(state, 10))
    return random_one_in(state, 2) ? 0.0 : -0.0;
  if (how->cancels && random_one_in(state, 2))
    return -before;
  /* Few digits make ties in the rounding. */
  const int digits = random_one_in(state, 3) ? 2 : 53;
  const double fraction = ldexp((double)(random_next(state) >> (64 - digits)), -digits);
  const double size = ldexp(fraction, (int)random_between(state, how->lowest, how->highest));
  return random_one_in(state, 2) ? size : -size;
}

/* Integers, and the gaps, keep their random bytes. */
static void fill_reals(uint64_t *state, char *memory, const clmv_view *view, bool is_dot) {
  const clmv_view real = {.element_size = sizeof(double), .type = CLMV_TYPE_DOUBLE};
  clmv_view number = *view;
  set_type(&number, view->type, 1);
  const spread how = draw_spread(state, view->type, is_dot);
  const int64_t count = is_real(view->type) ? reference_count(view) : 0;
  double value = 0;
  for (int64_t index = 0; index < count; index++)
    for (size_t at = 0; at < view->element_size; at += number.element_size) {
      value = draw_real(state, &how, value, count);
      reference_element(memory + reference_offset(view, index) + at, &number, &value, &real,
                        CLMV_OPERATION_COPY);
    }
}

/* ---- The trial ---- */

/* Lays a view out in new memory with random bytes, which a buffer may hold too. */
static char *give_memory(uint64_t *state, const reduction_trial *how, clmv_view *view,
                         bool is_source, size_t *size) {
  *size = (size_t)random_layout(state, view, is_source) + 8;
  char *memory = allocate(*size);
  random_bytes(state, memory, *size);
  if (is_source)
    fill_reals(state, memory, view, how->form.is_dot);
  if (random_one_in(state, 5))
    view->host = memory;
  else
    view->buffer = device_buffer(how->on, *size, memory);
  return memory;
}

/* Cuts an axis at random places, and keeps this rank's part. */
static void take_part(uint64_t *state, const reduction_trial *how, reference_reduction *what,
                      int axis) {
  const int64_t length = what->sources[0].shape[axis];
  int64_t start = 0;
  int64_t end = 0;
  for (int rank = 0; rank <= how->rank; rank++) {
    start = end;
    end = rank == how->ranks - 1 ? length : random_between(state, start, length);
  }
  for (int source = 0; source <= what->is_dot; source++)
    MUST(clmv_view_slice(&what->sources[source], axis, start < end ? start : 0, end - start, 1));
}

static cl_int call_alone(const device *on, const reference_reduction *views) {
  if (views->is_dot)
    return clmv_enqueue_dot(on->context, on->queue, &views->dst, &views->sources[0],
                            &views->sources[1], 0, NULL, NULL);
  return clmv_enqueue_reduce(on->context, on->queue, &views->dst, &views->sources[0],
                             views->reduction, 0, NULL, NULL);
}

static void print_view(const char *name, const clmv_view *view) {
  printf("  %s: %zu-byte %s%s on the %s, offset %" PRId64 ", lengths and strides", name,
         view->element_size, view->swapped ? "swapped " : "", clmv_type_name(view->type),
         view->host ? "host" : "device", view->offset);
  for (int axis = 0; axis < view->rank; axis++)
    printf(" %" PRId64 "*%" PRId64, view->shape[axis], view->strides[axis]);
  printf("\n");
}

static void report(const reference_reduction *what, uint64_t seed, cl_int status, int64_t place) {
  printf("seed %" PRIu64 ": %s gave %s, and the first wrong byte is %" PRId64 "\n", seed,
         what->is_dot ? "dot" : clmv_reduction_name(what->reduction),
         status == CL_SUCCESS ? "success" : clmv_last_error(), place);
  print_view("dst", &what->dst);
  for (int source = 0; source <= what->is_dot; source++)
    print_view("source", &what->sources[source]);
}

/* The least or greatest of nothing must be refused. */
static bool has_no_result(const reference_reduction *what) {
  return (what->reduction == CLMV_REDUCTION_MIN || what->reduction == CLMV_REDUCTION_MAX) &&
         reference_count(&what->sources[0]) == 0 && reference_count(&what->dst) > 0;
}

static void release(const clmv_view *view, const void *memory) {
  if (view->buffer)
    MUST(clReleaseMemObject(view->buffer));
  free((void *)memory);
}

bool reduction_trial_run(const reduction_trial *how, uint64_t seed) {
  uint64_t state = seed;
  reference_reduction what = {.reduction = how->form.reduction, .is_dot = how->form.is_dot};
  what.sources[0] = what.sources[1] = draw_source(&state, how);
  const int split = how->ranks > 0 ? (int)random_below(&state, what.sources[0].rank) : -1;
  what.dst = draw_dst(&state, &what.sources[0], split);
  draw_type(&state, &what.dst, true);
  draw_type(&state, &what.sources[1], false);
  size_t size = 0;
  for (int source = 0; source <= what.is_dot; source++)
    what.memories[source] = give_memory(&state, how, &what.sources[source], true, &size);
  char *found = give_memory(&state, how, &what.dst, false, &size);
  what.dst_memory = memcpy(allocate(size), found, size);
  const cl_int expected = has_no_result(&what) ? CLMV_ERROR_ARGUMENT : CL_SUCCESS;
  if (expected == CL_SUCCESS)
    reference_reduce(&what);

  if (split >= 0)
    take_part(&state, how, &what, split);
  const cl_int status = (how->call ? how->call : call_alone)(how->on, &what);
  if (what.dst.buffer)
    device_read(how->on, what.dst.buffer, size, found);
  const int64_t place = first_difference(found, what.dst_memory, (int64_t)size);
  if (status != expected || place >= 0)
    report(&what, seed, status, place);
  for (int source = 0; source <= what.is_dot; source++)
    release(&what.sources[source], what.memories[source]);
  release(&what.dst, found);
  free(what.dst_memory);
  return status == expected && place < 0;
}
