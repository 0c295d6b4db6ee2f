/* Interprets the kernels for a list that may repeat a row. */
#include "machine.h"
#include "support/device.h"

#include <stdlib.h>
#include <string.h>

/* The arguments of all their kernels. */
enum { DST_LIST = 2, MARKS_ARGUMENT = 4, WORKSPACE_ARGUMENT };

typedef struct entry {
  uint32_t key, position;
} entry;

static entry *entry_at(machine *self, int64_t array, int64_t i, clmvi_side access) {
  CHECK(array % (int64_t)sizeof(entry) == 0);
  return (entry *)touch(self, &self->own[CLMVI_WORKSPACE], array + i * (int64_t)sizeof(entry),
                        sizeof(entry), access);
}

static uint32_t entry_count(machine *self, const clmvi_entries *entries) {
  const bool idle = entries->gated && !*repeat_flag(self, &self->own[CLMVI_WORKSPACE], CLMVI_SRC);
  return idle ? 0 : entries->count;
}

/* Finds the rows of a position, by clmvi_side, and says whether both are good. */
static bool find_rows(machine *self, const clmvi_command *command, const clmvi_entries *entries,
                      uint32_t position, int64_t rows[2]) {
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    rows[side] = row_at(self, command, &entries->lists[side], DST_LIST + side, position);
    if (rows[side] < 0)
      mark(self, command, MARKS_ARGUMENT, entries->first_report, side, position);
  }
  return rows[CLMVI_DST] >= 0 && rows[CLMVI_SRC] >= 0;
}

static void make_entries(machine *self, const clmvi_command *command) {
  const clmvi_entries *entries = PARAMETERS(clmvi_entries, command);
  for (uint32_t i = 0, count = entry_count(self, entries); i < count; i++) {
    int64_t rows[2];
    const bool good = find_rows(self, command, entries, entries->first_position + i, rows);
    const int64_t key = rows[CLMVI_DST] - entries->first_row;
    *entry_at(self, entries->from, i, CLMVI_DST) =
        (entry){good && key >= 0 && key < entries->rows ? (uint32_t)key : entries->rows,
                entries->first_position + i};
  }
}

/* Orders the entries by the bits of their keys in `mask`, and otherwise as they were. */
static void place_entries(machine *self, const clmvi_entries *entries, uint32_t mask) {
  const uint32_t count = entry_count(self, entries);
  entry *all = allocate(count * sizeof *all);
  for (uint32_t i = 0; i < count; i++)
    all[i] = *entry_at(self, entries->from, i, CLMVI_SRC);
  for (uint32_t i = 0; i < count; i++) {
    int64_t rank = 0;
    for (uint32_t other = 0; other < count; other++)
      rank += (all[other].key & mask) < (all[i].key & mask) + (other < i);
    *entry_at(self, entries->to, rank, CLMVI_DST) = all[i];
  }
  free(all);
}

void prepare_list(machine *self, const clmvi_command *command) {
  const clmvi_entries *entries = PARAMETERS(clmvi_entries, command);
  const char *kernel = command->variant.source->kernel;
  const place workspace = argument(self, command, WORKSPACE_ARGUMENT);
  const int64_t bitmap_bytes = clmvi_divide_up(entries->lists[CLMVI_DST].rows, 128) * 16;
  if (strcmp(kernel, "clmv_clear_rows") == 0) {
    memset(touch(self, &workspace, entries->to, bitmap_bytes, CLMVI_DST), 0, (size_t)bitmap_bytes);
    *repeat_flag(self, &workspace, CLMVI_DST) = entries->count;
  } else if (strcmp(kernel, "clmv_claim_rows") == 0) {
    unsigned char *bitmap = touch(self, &workspace, entries->to, bitmap_bytes, CLMVI_DST);
    for (uint32_t i = 0; i < entries->count; i++) {
      const int64_t row = row_at(self, command, &entries->lists[CLMVI_DST], DST_LIST, i);
      if (row >= 0)
        bitmap[row / 8] |= (unsigned char)(1 << row % 8);
    }
  } else if (strcmp(kernel, "clmv_count_rows") == 0) {
    const unsigned char *bitmap = touch(self, &workspace, entries->to, bitmap_bytes, CLMVI_SRC);
    for (int64_t i = 0; i < bitmap_bytes; i++)
      *repeat_flag(self, &workspace, CLMVI_DST) -= (uint32_t)__builtin_popcount(bitmap[i]);
  } else if (strcmp(kernel, "clmv_rank_entries") == 0) {
    CHECK(entries->count <= CLMVI_RANKED_TILES * command->group_size &&
          entries->from == entries->to);
    CHECK(command->groups * clmvi_divide_up((int64_t)command->group_size, CLMVI_RANKERS) >=
          entries->count);
    make_entries(self, command);
    place_entries(self, entries, UINT32_MAX);
  } else if (strcmp(kernel, "clmv_count_digits") == 0) {
    CHECK(command->groups * entries->per_group >= entries->count);
    const int64_t table = (int64_t)(command->groups * sizeof(uint32_t)) << CLMVI_DIGIT_BITS;
    CHECK(entries->counts + table <= clmvi_min(entries->from, entries->to));
    if (entries->shift == 0)
      make_entries(self, command);
  } else {
    CHECK(strcmp(kernel, "clmv_place_digits") == 0 &&
          clmvi_abs(entries->from - entries->to) >= entries->count * (int64_t)sizeof(entry));
    place_entries(self, entries, ((1U << CLMVI_DIGIT_BITS) - 1) << entries->shift);
  }
}

/* Moves a row as a part of the task that has its row of dst. */
static void fold_row(machine *self, const clmvi_command *command, const int64_t rows[2]) {
  const clmvi_fold *fold = PARAMETERS(clmvi_fold, command);
  const clmvi_walk *walk = &fold->row;
  const place sides[2] = {argument(self, command, CLMVI_DST), argument(self, command, CLMVI_SRC)};
  const int64_t sizes[2] = {CLMVI_DST_SIZE(fold->form), CLMVI_SRC_SIZE(fold->form)};
  for (uint32_t grain = 0; grain < walk->grains; grain++) {
    int64_t offsets[2];
    locate(walk, grain, offsets);
    const int64_t start = (int64_t)(grain % walk->grains_per_run.value) * walk->grain_bytes;
    const int64_t bytes = clmvi_min(walk->grain_bytes, walk->run - start);
    for (int side = 0; side < 2; side++) {
      offsets[side] += start / sizes[CLMVI_DST] * sizes[side] +
                       rows[side] * fold->entries.lists[side].row_stride;
      CHECK(clmvi_is_cpu(&self->script->facts) || fold->form & CLMVI_MISALIGNED ||
            misalignment(&sides[side], offsets[side], sizes[side]) == 0);
    }
    const unsigned char *from = touch(self, &sides[CLMVI_SRC], offsets[CLMVI_SRC],
                                      bytes / sizes[CLMVI_DST] * sizes[CLMVI_SRC], CLMVI_SRC);
    /* Another task may be at work on the source meanwhile, so it must not be written. */
    task++;
    if (CLMVI_IS_PLAIN(fold->form))
      memcpy(touch(self, &sides[CLMVI_DST], offsets[CLMVI_DST], bytes, CLMVI_DST), from,
             (size_t)bytes);
    else
      move_run(self, sides, offsets, bytes, fold->form);
    task--;
  }
}

/* All of a fold counts as two tasks: one that reads, and one that writes. */
void fold_entries(machine *self, const clmvi_command *command) {
  const clmvi_entries *entries = &PARAMETERS(clmvi_fold, command)->entries;
  const bool is_sorted = !clmvi_is_cpu(&self->script->facts);
  entry before = {0, 0};
  for (uint32_t i = 0, count = entry_count(self, entries); i < count; i++) {
    const entry next = is_sorted ? *entry_at(self, entries->from, i, CLMVI_SRC) : (entry){0, i};
    CHECK(next.key >= before.key);
    before = next;
    int64_t rows[2];
    if ((is_sorted && next.key == entries->rows) ||
        !find_rows(self, command, entries, next.position, rows))
      continue;
    CHECK(!is_sorted || rows[CLMVI_DST] == entries->first_row + next.key);
    fold_row(self, command, rows);
  }
  task++;
}
