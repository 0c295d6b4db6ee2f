/* Sorts all taps by their cells, numbers them, and finds those cells among this rank's. */
#include "stencil/points/marks.h"

#include "stencil/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>

/* A batch ends like a run, so fewer steps cost time. More take memory. */
static const int64_t BATCH_STEPS = 2048;

/* A tap of any set. */
typedef struct entry {
  int64_t cell;   /* in C order of the whole grid */
  int32_t serial; /* among all taps, in the order of their sets */
  int16_t probe;
  bool is_source;
  int32_t number; /* of its addend or its sample */
} entry;

/* A cell of this rank's arrays, with the entries from `first` on that have its cell of the grid. */
typedef struct mark {
  int64_t place; /* in the order of memory */
  int32_t first;
  bool is_owned;
} mark;

typedef struct maker {
  const clmvi_marking *marking;
  const clmvi_problem *problem;
  clmvi_marks *made;
  clmvi_bytes *contents;
  CLMVI_LIST(entry) entries;
  CLMVI_LIST(mark) marks;
} maker;

int clmvi_probes_before(const clmvi_problem *problem, int array) {
  int count = 0;
  for (int i = 0; i < array; i++)
    count += clmvi_is_probed(&problem->arrays[i]);
  return count;
}

/* ---- Entries ---- */

static int order_of(int64_t a, int64_t b) { return (a > b) - (a < b); }

static int compare_entries(const void *first, const void *second) {
  const entry *a = first;
  const entry *b = second;
  if (a->cell != b->cell)
    return order_of(a->cell, b->cell);
  return a->probe != b->probe ? order_of(a->probe, b->probe) : order_of(a->serial, b->serial);
}

static cl_int list_entries(maker *self, const clmvi_point_set *set) {
  const clmvi_problem *problem = self->problem;
  const int probe = clmvi_probes_before(problem, clmvi_array_of_set(set, problem));
  CLMVI_TRY(CLMVI_RESERVE(&self->entries, set->taps.count));
  for (size_t i = 0; i < set->taps.count; i++) {
    entry next = {.serial = (int32_t)self->entries.count,
                  .probe = (int16_t)probe,
                  .is_source = set->are_sources};
    for (int axis = 0; axis < problem->axes; axis++)
      next.cell = next.cell * problem->whole[axis] + set->taps.items[i].cell[axis];
    self->entries.items[self->entries.count++] = next;
  }
  return CL_SUCCESS;
}

/* The receivers of one cell of an array share a sample. */
static void number_entries(maker *self) {
  clmvi_points_info *info = &self->made->info;
  const entry *sampled = NULL;
  for (size_t i = 0; i < self->entries.count; i++) {
    entry *next = &self->entries.items[i];
    if (next->is_source) {
      next->number = info->addend_count++;
      continue;
    }
    if (!sampled || sampled->cell != next->cell || sampled->probe != next->probe)
      info->sample_count++;
    next->number = info->sample_count - 1;
    sampled = next;
  }
}

/* ---- Marks ---- */

static int compare_marks(const void *first, const void *second) {
  return order_of(((const mark *)first)->place, ((const mark *)second)->place);
}

/* Adds a mark wherever the arrays hold a cell of the grid. `partial` has the axes before `depth` in
 * the order of memory. */
static cl_int mark_images(maker *self, const int64_t *cell, int depth, mark partial) {
  const clmvi_problem *problem = self->problem;
  if (depth == problem->axes)
    return CLMVI_APPEND(&self->marks, partial);
  const int axis = problem->order[depth];
  const int64_t length = problem->length[axis];
  const int64_t period = self->marking->is_ring[axis] ? problem->whole[axis] : length;
  int64_t index = cell[axis] - problem->origin[axis];
  if (self->marking->is_ring[axis])
    index = (index % period + period) % period;
  for (; index >= 0 && index < length; index += period) {
    mark next = partial;
    next.place = partial.place * length + index;
    next.is_owned &= index >= problem->owned.low[axis] && index < problem->owned.high[axis];
    CLMVI_TRY(mark_images(self, cell, depth + 1, next));
  }
  return CL_SUCCESS;
}

static cl_int list_marks(maker *self) {
  const entry *entries = self->entries.items;
  for (size_t i = 0; i < self->entries.count; i++) {
    if (i > 0 && entries[i].cell == entries[i - 1].cell)
      continue;
    int64_t cell[CLMV_MAX_STENCIL_AXES] = {0};
    int64_t rest = entries[i].cell;
    for (int axis = self->problem->axes - 1; axis >= 0; axis--) {
      cell[axis] = rest % self->problem->whole[axis];
      rest /= self->problem->whole[axis];
    }
    CLMVI_TRY(mark_images(self, cell, 0, (mark){.first = (int32_t)i, .is_owned = true}));
  }
  if (self->marks.count > 0)
    qsort(self->marks.items, self->marks.count, sizeof(mark), compare_marks);
  self->made->count = (int64_t)self->marks.count;
  return CL_SUCCESS;
}

/* ---- Tables ---- */

static cl_int reserve(const maker *self, int64_t count, size_t size, int64_t *offset) {
  return clmvi_bytes_extend(self->contents, (size_t)count * size, offset);
}

static void *table_at(const maker *self, int64_t offset) { return self->contents->items + offset; }

static cl_int write_places(const maker *self) {
  CLMVI_TRY(reserve(self, self->made->count + 1, sizeof(clmvi_long), &self->made->places));
  clmvi_long *places = table_at(self, self->made->places);
  for (size_t i = 0; i < self->marks.count; i++)
    places[i] = self->marks.items[i].place;
  return CL_SUCCESS;
}

static void write_visits_of(const maker *self, const mark *own, clmvi_visit *visits) {
  const entry *first = &self->entries.items[own->first];
  const entry *end = self->entries.items + self->entries.count;
  for (const entry *next = first; next < end && next->cell == first->cell; next++) {
    clmvi_visit *visit = &visits[next->probe];
    if (next->is_source && visit->end_addend == 0)
      visit->first_addend = next->number;
    if (next->is_source)
      visit->end_addend = next->number + 1;
    else if (own->is_owned)
      visit->sample = next->number;
  }
}

static cl_int write_visits(const maker *self) {
  const int probes = clmvi_probes_before(self->problem, self->problem->array_count);
  const int64_t count = self->made->count * probes;
  CLMVI_TRY(reserve(self, count, sizeof(clmvi_visit), &self->made->info.visits));
  clmvi_visit *visits = table_at(self, self->made->info.visits);
  for (int64_t i = 0; i < count; i++)
    visits[i].sample = -1;
  for (size_t i = 0; i < self->marks.count; i++)
    write_visits_of(self, &self->marks.items[i], visits + i * probes);
  return CL_SUCCESS;
}

/* The bytes of the reals in which a set is computed. */
static size_t real_size(const maker *self, const clmvi_point_set *set) {
  const clmvi_array *array = &self->problem->arrays[clmvi_array_of_set(set, self->problem)];
  return clmv_type_size(clmvi_type_in_body(array->type));
}

static cl_int write_set(const maker *self, const clmvi_point_set *set, clmvi_set_places *places) {
  const size_t size = real_size(self, set);
  CLMVI_TRY(reserve(self, set->count + 1, sizeof *set->starts, &places->starts));
  memcpy(table_at(self, places->starts), set->starts,
         (size_t)(set->count + 1) * sizeof *set->starts);
  CLMVI_TRY(reserve(self, (int64_t)set->taps.count, size, &places->weights));
  void *weights = table_at(self, places->weights);
  for (size_t i = 0; i < set->taps.count; i++)
    if (size == sizeof(double))
      ((double *)weights)[i] = set->taps.items[i].weight;
    else
      ((float *)weights)[i] = (float)set->taps.items[i].weight;
  return reserve(self, self->made->batch * set->count, size, &places->rows);
}

static cl_int write_sets(const maker *self) {
  int64_t offset = 0;
  CLMVI_TRY(reserve(self, (int64_t)self->entries.count, sizeof(clmvi_int), &offset));
  clmvi_int *numbers = table_at(self, offset);
  for (size_t i = 0; i < self->entries.count; i++)
    numbers[self->entries.items[i].serial] = self->entries.items[i].number;
  for (size_t i = 0; i < self->marking->set_count; i++) {
    const clmvi_point_set *set = &self->marking->sets[i];
    self->made->sets[i].numbers = offset;
    offset += (int64_t)(set->taps.count * sizeof *numbers);
    CLMVI_TRY(write_set(self, set, &self->made->sets[i]));
  }
  return CL_SUCCESS;
}

/* An even number of full passes, unless a series is shorter or memory scarce. All ranks find the
 * same. */
static int64_t find_batch(const maker *self) {
  const clmvi_points_info *info = &self->made->info;
  int64_t step_bytes =
      ((int64_t)info->addend_count + info->sample_count + 1) * clmvi_word(self->problem);
  int64_t rows = BATCH_STEPS;
  for (size_t i = 0; i < self->marking->set_count; i++) {
    const clmvi_point_set *set = &self->marking->sets[i];
    step_bytes += set->count * (int64_t)real_size(self, set);
    rows = clmvi_min(rows, set->series.view.shape[0]);
  }
  const int64_t unit = 2 * (int64_t)self->marking->depth;
  int64_t steps = clmvi_min(self->marking->batch_bytes / step_bytes, BATCH_STEPS);
  if (steps > unit)
    steps -= steps % unit;
  return clmvi_max(clmvi_min(steps, rows), 1);
}

static cl_int write_tables(const maker *self) {
  clmvi_marks *made = self->made;
  made->batch = find_batch(self);
  CLMVI_TRY(write_places(self));
  CLMVI_TRY(write_visits(self));
  CLMVI_TRY(write_sets(self));
  const int64_t row_bytes = made->batch * clmvi_word(self->problem);
  made->bytes = (int64_t)self->contents->count;
  made->info.addends = clmvi_marks_append(made, row_bytes * made->info.addend_count);
  made->info.samples = clmvi_marks_append(made, row_bytes * made->info.sample_count);
  return CL_SUCCESS;
}

int64_t clmvi_marks_append(clmvi_marks *marks, int64_t bytes) {
  const int64_t offset = clmvi_round_up(marks->bytes, CLMVI_VECTOR);
  marks->bytes = offset + bytes;
  return offset;
}

static cl_int make(maker *self) {
  for (size_t i = 0; i < self->marking->set_count; i++)
    CLMVI_TRY(list_entries(self, &self->marking->sets[i]));
  if (self->entries.count > 0)
    qsort(self->entries.items, self->entries.count, sizeof(entry), compare_entries);
  number_entries(self);
  CLMVI_TRY(list_marks(self));
  return write_tables(self);
}

cl_int clmvi_marks_make(clmvi_marks *marks, clmvi_bytes *contents, const clmvi_marking *marking) {
  *marks = (clmvi_marks){0};
  maker self = {
      .marking = marking, .problem = marking->problem, .made = marks, .contents = contents};
  const cl_int status = make(&self);
  free(self.entries.items);
  free(self.marks.items);
  return status;
}
