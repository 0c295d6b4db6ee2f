/* The overlap test and the tree of covers, against comparing the elements one by one. */
#include "check/copy/reference.h"
#include "input.h"
#include "layout/cover.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ELEMENTS = 256, MAX_VIEWS = 24, MAX_SMALL_ELEMENTS = 12, MAX_INDICES = 32 };

void fuzz_fail(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
  abort();
}

/* A view, and the offsets of its elements in rising order. */
typedef struct listed {
  clmv_view view;
  int64_t origin, count, offsets[MAX_ELEMENTS];
} listed;

/* Strides are near the multiples of a unit, which may be huge, so that views come close. */
static int64_t take_distance(input *from, int64_t unit) {
  const int64_t distance = take_below(from, 16) * unit;
  return take_one_in(from, 2) ? distance + take_below(from, 32) - 16 : distance;
}

static int by_size(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Returns false if the library would refuse the view. */
static bool take_listed(input *from, const int64_t units[2], int64_t most, listed *made) {
  clmv_view view = {.struct_size = sizeof view, .rank = (int)take_below(from, 9)};
  view.element_size = (size_t)(take_one_in(from, 8) ? units[0] : 1 + take_below(from, 8));
  view.offset = take_distance(from, units[0]);
  made->origin = take_distance(from, units[1]);
  for (int axis = 0; axis < view.rank; axis++) {
    view.shape[axis] = 1 + take_below(from, clmvi_min(most, take_one_in(from, 4) ? 64 : 4));
    most /= view.shape[axis];
    const int64_t stride = take_distance(from, units[take_below(from, 2)]);
    if (view.shape[axis] == 1)
      view.strides[axis] = take_wild(from, 2);
    else
      view.strides[axis] = take_one_in(from, 4) ? -stride : stride;
  }
  if (clmvi_view_read(&made->view, &view, "view") != CL_SUCCESS)
    return false;
  made->count = reference_count(&view);
  for (int64_t i = 0; i < made->count; i++)
    made->offsets[i] = made->origin + reference_offset(&view, i);
  qsort(made->offsets, (size_t)made->count, sizeof *made->offsets, by_size);
  return true;
}

static bool meet(const listed *a, const listed *b) {
  for (int64_t i = 0, j = 0; i < a->count && j < b->count;)
    if (a->offsets[i] + (int64_t)a->view.element_size <= b->offsets[j])
      i++;
    else if (b->offsets[j] + (int64_t)b->view.element_size <= a->offsets[i])
      j++;
    else
      return true;
  return false;
}

static void check_distinct(const listed *self) {
  bool repeats = false;
  for (int64_t i = 1; i < self->count; i++)
    repeats |= self->offsets[i] - self->offsets[i - 1] < (int64_t)self->view.element_size;
  if (clmvi_view_check_distinct(&self->view) == CL_SUCCESS)
    CHECK(!repeats);
  else
    CHECK(repeats || strstr(clmv_last_error(), "too irregular"));
}

static void check_pair(input *from, const int64_t units[2]) {
  listed a, b;
  if (!take_listed(from, units, MAX_ELEMENTS, &a) || !take_listed(from, units, MAX_ELEMENTS, &b))
    return;
  check_distinct(&a);
  const clmvi_overlap wrong = meet(&a, &b) ? CLMVI_DISJOINT : CLMVI_OVERLAPS;
  CHECK(clmvi_views_overlap(&a.view, &b.view, b.origin - a.origin) != wrong);
  CHECK(clmvi_views_overlap(&b.view, &a.view, a.origin - b.origin) != wrong);
}

typedef struct census {
  clmvi_search base;
  int *offered; /* by tag */
} census;

static bool count_offer(const clmvi_search *base, size_t tag) {
  ((const census *)base)->offered[tag]++;
  return false;
}

/* A search must offer every earlier view that meets the new one, and none twice. */
static void check_tree(input *from, const int64_t units[2]) {
  static listed all[MAX_VIEWS];
  clmvi_covers covers = {0};
  for (size_t count = 0; count == 0 || (count < MAX_VIEWS && from->size > 0); count++) {
    listed *next = &all[count];
    if (count > 0 && take_one_in(from, 2)) {
      const int64_t shift = take_distance(from, units[0]) / MAX_VIEWS;
      *next = all[take_below(from, (int64_t)count)];
      next->origin += shift;
      for (int64_t i = 0; i < next->count; i++)
        next->offsets[i] += shift;
    } else if (!take_listed(from, units, MAX_SMALL_ELEMENTS, next)) {
      break;
    }
    int offered[MAX_VIEWS] = {0};
    const clmvi_cover cover = clmvi_cover_of(&next->view, next->origin);
    census search = {{cover, count_offer, MAX_VIEWS, MAX_VIEWS}, offered};
    CHECK(clmvi_covers_search(&covers, &search.base) == CLMVI_DISJOINT);
    for (size_t i = 0; i < count; i++)
      CHECK(offered[i] == 1 || (offered[i] == 0 && !meet(&all[i], next)));
    CHECK(clmvi_covers_add(&covers, &cover, count) == CL_SUCCESS);
  }
  free(covers.nodes.items);
}

typedef struct range {
  int64_t start, count, step;
} range;

static range take_range(input *from, int64_t length, int64_t most) {
  range self = {take_below(from, take_one_in(from, 2) ? length : clmvi_min(length, 8)), 1, 1};
  self.step += take_below(from, take_one_in(from, 2) ? length : 8);
  const int64_t room = clmvi_min((length - 1 - self.start) / self.step + 1, most);
  self.count = room - take_below(from, room);
  return self;
}

static bool ranges_meet(range few, range many) {
  for (int64_t i = 0; i < few.count; i++) {
    const int64_t distance = few.start + i * few.step - many.start;
    if (distance >= 0 && distance % many.step == 0 && distance / many.step < many.count)
      return true;
  }
  return false;
}

/* Slices of one dense array, of any size, must be decided. They meet if they do on every axis. */
static void check_slices(input *from) {
  const int rank = 1 + (int)take_below(from, CLMV_MAX_AXES);
  int64_t shape[CLMV_MAX_AXES];
  for (int axis = 0; axis < rank; axis++)
    shape[axis] = 1 + take_below(from, INT64_C(2) << take_below(from, 56 / rank));
  clmv_view views[2];
  CHECK(clmv_view_buffer(views, NULL, 1 + (size_t)take_below(from, 16), rank, shape,
                         CLMV_ORDER_C) == CL_SUCCESS);
  views[1] = views[0];
  bool met = true;
  for (int axis = 0; axis < rank; axis++) {
    const range few = take_range(from, shape[axis], MAX_INDICES),
                many = take_range(from, shape[axis], INT64_MAX);
    const int64_t side = take_below(from, 2);
    met = met && ranges_meet(few, many);
    CHECK(clmv_view_slice(&views[side], axis, few.start + (few.count - 1) * few.step, few.count,
                          -few.step) == CL_SUCCESS);
    CHECK(clmv_view_slice(&views[!side], axis, many.start, many.count, many.step) == CL_SUCCESS);
  }
  CHECK(clmvi_view_check_distinct(views) == CL_SUCCESS);
  CHECK(clmvi_views_overlap(&views[0], &views[1], 0) == (met ? CLMVI_OVERLAPS : CLMVI_DISJOINT));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input from = {data, size};
  const int64_t kind = take_below(&from, 3);
  int64_t units[2];
  for (int i = 0; i < 2; i++)
    units[i] = 1 + take_below(&from, INT64_C(1) << take_below(&from, 56));
  if (kind == 0)
    check_pair(&from, units);
  else if (kind == 1)
    check_tree(&from, units);
  else
    check_slices(&from);
  return 0;
}
