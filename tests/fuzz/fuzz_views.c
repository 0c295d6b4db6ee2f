/* The checks on views and the helpers that edit them: verdicts against arithmetic in 128 bits, and
 * results element by element. */
#include "check/copy/reference.h"
#include "input.h"
#include "layout/view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef __int128 wide;

enum { MAX_EDITS = 8, MAX_VISITED = 64 };

void fuzz_fail(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: %s is false; the last error is: %s\n", file, line, condition,
          clmv_last_error());
  abort();
}

static bool fits(wide bytes) { return bytes >= -CLMVI_MAX_BYTES && bytes <= CLMVI_MAX_BYTES; }

static bool is_shape(int rank, const int64_t *shape) {
  bool sound = rank >= 0 && rank <= CLMV_MAX_AXES;
  for (int axis = 0; sound && axis < rank; axis++)
    sound = shape[axis] >= 0;
  return sound;
}

static bool is_empty(const clmv_view *view) {
  bool empty = false;
  for (int axis = 0; axis < view->rank; axis++)
    empty |= view->shape[axis] == 0;
  return empty;
}

/* The lowest or the highest element. */
static wide corner(const clmv_view *view, bool highest) {
  wide offset = view->offset;
  for (int axis = 0; axis < view->rank; axis++)
    if ((view->strides[axis] > 0) == highest)
      offset += (wide)(view->shape[axis] - 1) * view->strides[axis];
  return offset;
}

static bool is_sound(const clmv_view *view) {
  const size_t number = clmv_type_size(view->type);
  if (!is_shape(view->rank, view->shape) || view->element_size == 0 || !fits(view->element_size) ||
      (view->type ? number == 0 || view->element_size % number != 0 : view->swapped))
    return false;
  if (is_empty(view))
    return true;
  wide bytes = view->element_size;
  for (int axis = 0; axis < view->rank; axis++) {
    bytes *= view->shape[axis];
    if (!fits(bytes) || !fits((wide)(view->shape[axis] - 1) * view->strides[axis]))
      return false;
  }
  return fits(corner(view, false)) && fits(corner(view, true) + view->element_size);
}

static wide offset_at(const clmv_view *view, const int64_t *index) {
  wide offset = view->offset;
  for (int axis = 0; axis < view->rank; axis++)
    offset += (wide)index[axis] * view->strides[axis];
  return offset;
}

/* What an edit should give. A step along axis i is steps[i] along the old axis axes[i]. */
typedef struct edit {
  bool allowed;
  clmv_view outline; /* with zero strides, and no offset */
  int64_t start[CLMV_MAX_AXES], steps[CLMV_MAX_AXES];
  int axes[CLMV_MAX_AXES];
  size_t member;
} edit;

static edit unchanged(const clmv_view *view) {
  edit self = {.allowed = is_sound(view), .outline = *view};
  self.outline.offset = 0;
  for (int axis = 0; axis < CLMV_MAX_AXES; axis++) {
    self.outline.strides[axis] = 0;
    self.steps[axis] = 1;
    self.axes[axis] = axis;
  }
  return self;
}

static void take_axis(edit *self, int axis, const clmv_view *old, int from) {
  self->axes[axis] = from;
  self->outline.shape[axis] = old->shape[from];
}

static bool has_index(const clmv_view *view, int axis, wide index) {
  return index >= 0 && index < view->shape[axis];
}

static cl_int slice(input *from, clmv_view *view, const clmv_view *old, edit *self) {
  const int axis = (int)take_wild(from, 4);
  const int64_t start = take_wild(from, 4), count = take_wild(from, 4), step = take_wild(from, 4);
  self->allowed = self->allowed && axis >= 0 && axis < old->rank && count >= 0 && step != 0 &&
                  (count == 0 || (has_index(old, axis, start) &&
                                  has_index(old, axis, start + (wide)(count - 1) * step)));
  if (self->allowed) {
    self->start[axis] = start;
    self->outline.shape[axis] = count;
    self->steps[axis] = step;
  }
  return clmv_view_slice(view, axis, start, count, step);
}

static cl_int select_index(input *from, clmv_view *view, const clmv_view *old, edit *self) {
  const int axis = (int)take_wild(from, 4);
  const int64_t index = take_wild(from, 4);
  self->allowed = self->allowed && axis >= 0 && axis < old->rank && has_index(old, axis, index);
  if (self->allowed) {
    self->start[axis] = index;
    self->outline.rank--;
    for (int i = axis; i < self->outline.rank; i++)
      take_axis(self, i, old, i + 1);
  }
  return clmv_view_select(view, axis, index);
}

static cl_int permute(input *from, clmv_view *view, const clmv_view *old, edit *self) {
  const int rank = self->allowed ? old->rank : 0;
  int axes[CLMV_MAX_AXES] = {0};
  take_permutation(from, rank, axes);
  for (int i = 0; i < rank; i++)
    take_axis(self, i, old, axes[i]);
  if (rank > 0 && take_one_in(from, 4)) {
    const int64_t at = take_below(from, rank);
    axes[at] = (int)take_wild(from, rank + 1);
    self->allowed = axes[at] == self->axes[at];
  }
  return clmv_view_permute(view, axes);
}

static cl_int member(input *from, clmv_view *view, const clmv_view *old, edit *self) {
  self->member = (size_t)take_wild(from, 8);
  self->outline.element_size = (size_t)take_wild(from, 8);
  self->allowed &= (wide)self->member + self->outline.element_size <= old->element_size;
  return clmv_view_member(view, self->member, self->outline.element_size);
}

static cl_int broadcast(input *from, clmv_view *view, const clmv_view *old, edit *self) {
  const int more = (int)take_below(from, 5) - 1, rank = self->allowed ? old->rank + more : 0;
  int64_t *shape = self->outline.shape;
  self->outline.rank = rank;
  self->allowed &= more >= 0;
  for (int axis = 0; axis < rank && axis < CLMV_MAX_AXES; axis++) {
    const int64_t length = axis < more ? 1 : old->shape[axis - more];
    shape[axis] = length == 1 || take_one_in(from, 16) ? take_wild(from, 5) : length;
    self->allowed &= length == 1 || shape[axis] == length;
    self->axes[axis] = axis < more ? 0 : axis - more;
    self->steps[axis] = length != 1;
  }
  return clmv_view_broadcast(view, rank, shape);
}

/* All elements of a small view; of a large one, some from the first to the last. */
static void check_elements(const clmv_view *view, const clmv_view *old, const edit *self) {
  const int64_t count = reference_count(view), visited = clmvi_min(count, MAX_VISITED);
  for (int64_t i = 0; i < visited; i++) {
    int64_t rest = (int64_t)((wide)i * (count - 1) / clmvi_max(visited - 1, 1));
    int64_t index[CLMV_MAX_AXES] = {0}, source[CLMV_MAX_AXES];
    memcpy(source, self->start, sizeof source);
    for (int axis = 0; axis < view->rank; axis++) {
      index[axis] = rest % view->shape[axis];
      rest /= view->shape[axis];
      source[self->axes[axis]] += index[axis] * self->steps[axis];
    }
    CHECK(offset_at(view, index) == offset_at(old, source) + self->member);
  }
}

static void check_edit(input *from, clmv_view *theirs) {
  static cl_int (*const edits[])(input *, clmv_view *, const clmv_view *,
                                 edit *) = {slice, select_index, permute, member, broadcast};
  const clmv_view old = *theirs;
  edit expected = unchanged(&old);
  const cl_int status = edits[take_below(from, 5)](from, theirs, &old, &expected);
  const clmv_view view = *theirs;
  CHECK((status == CL_SUCCESS) == (expected.allowed && is_sound(&expected.outline)));
  if (status != CL_SUCCESS) {
    CHECK(first_difference(&view, &old, sizeof view) < 0);
    return;
  }
  CHECK(view.struct_size == sizeof view && view.host == old.host &&
        view.host_size == old.host_size);
  CHECK(view.type == old.type && view.element_size == expected.outline.element_size);
  CHECK(is_sound(&view) && view.rank == expected.outline.rank);
  CHECK(memcmp(view.shape, expected.outline.shape, view.rank * sizeof *view.shape) == 0);
  if (!is_empty(&view))
    check_elements(&view, &old, &expected);
}

static void check_validation(const clmv_view *theirs) {
  const clmv_view view = *theirs;
  clmv_view read;
  const cl_int status = clmvi_view_read(&read, theirs, "view");
  CHECK((status == CL_SUCCESS) == is_sound(&view));
  if (status != CL_SUCCESS || is_empty(&view))
    return;
  const wide low = corner(&view, false), high = corner(&view, true) + view.element_size;
  CHECK(clmvi_view_span(&read).low == low && clmvi_view_span(&read).high == high);
  const wide address = (uintptr_t)view.host;
  const bool inside = view.host_size > 0 && fits(view.host_size)
                          ? low >= 0 && high <= view.host_size
                          : address + low > 0 && address + high <= UINTPTR_MAX;
  CHECK((clmvi_view_check_memory(&read, "view") == CL_SUCCESS) == (view.host && inside));
}

static void check_dense(clmv_view *theirs, const clmv_view *wanted, clmv_order order) {
  const cl_int status = clmv_view_init(theirs, sizeof *theirs, NULL, wanted->host,
                                       wanted->element_size, wanted->rank, wanted->shape, order);
  wide bytes = wanted->element_size;
  bool allowed = is_shape(wanted->rank, wanted->shape) && order <= CLMV_ORDER_F && bytes > 0;
  for (int i = 0; allowed && i < wanted->rank && fits(bytes); i++) {
    const int axis = order == CLMV_ORDER_F ? i : wanted->rank - 1 - i;
    CHECK(status != CL_SUCCESS ||
          (theirs->strides[axis] == bytes && theirs->shape[axis] == wanted->shape[axis]));
    bytes *= wanted->shape[axis];
  }
  CHECK((status == CL_SUCCESS) == (allowed && fits(bytes)));
  CHECK(status != CL_SUCCESS ||
        (theirs->offset == 0 && theirs->host_size == (wanted->host ? bytes : 0)));
}

static clmv_view take_view(input *from) {
  clmv_view view = {.rank = (int)take_wild(from, take_one_in(from, 8) ? CLMV_MAX_AXES + 2 : 5)};
  view.element_size = (size_t)take_wild(from, 16) + 1;
  view.offset = take_wild(from, 256);
  view.host = (void *)(uintptr_t)take_wild(from, 256); /* NOLINT(*-int-to-ptr) */
  view.host_size = (size_t)take_wild(from, 2) * 4096;
  view.type = (clmv_type)(take_one_in(from, 4) ? take_wild(from, CLMV_TYPE_DOUBLE + 2) : 0);
  view.swapped = take_one_in(from, 16);
  for (int axis = 0; axis < view.rank && axis < CLMV_MAX_AXES; axis++) {
    view.shape[axis] = (int64_t)((uint64_t)take_wild(from, 6) + 1);
    view.strides[axis] = take_wild(from, 256);
  }
  return view;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input from = {data, size};
  clmv_view view = take_view(&from);
  view.struct_size = sizeof view;
  clmv_view theirs = view;
  if (take_one_in(&from, 2))
    check_dense(&theirs, &view, (clmv_order)take_wild(&from, 2));
  check_validation(&theirs);
  for (int i = 0; i < MAX_EDITS && from.size > 0; i++)
    check_edit(&from, &theirs);
  return 0;
}
