/* A GPU sorts the entries by row, which keeps each row's in the order of the list, and then folds
 * each row's entries into it. For a long list it first looks for a repeat, with a bitmap of the
 * rows. The host cannot know the answer, so both ways are enqueued and a flag gates them: the usual
 * kernel runs if there is no repeat, and otherwise the sort.
 *
 * The workspace holds that flag, the table of digit counts, and two arrays of entries. The bitmap
 * is done with before they are written, and lies in their place. */
#include "copy/routes/fused/fuse.h"
#include "copy/routes/fused/job_walk.h"
#include "copy/routes/repeats/fold.h"
#include "copy/routes/repeats/shapes.h"
#include "copy/routes/shared/sizes.h"
#include "copy/routes/walk/walk.h"

#include "kernels.h"

#include <stdlib.h>

static const clmvi_source CLEAR = {clmvi_sort_gpu_cl, "clmv_clear_rows", {"GROUP"}};
static const clmvi_source CLAIM = {clmvi_sort_gpu_cl, "clmv_claim_rows", {"GROUP"}};
static const clmvi_source TOTAL = {clmvi_sort_gpu_cl, "clmv_count_rows", {"GROUP"}};
static const clmvi_source RANK = {clmvi_sort_gpu_cl, "clmv_rank_entries", {"GROUP"}};
static const clmvi_source COUNT = {clmvi_sort_gpu_cl, "clmv_count_digits", {"GROUP"}};
static const clmvi_source PLACE = {clmvi_sort_gpu_cl, "clmv_place_digits", {"GROUP"}};

enum { ENTRY_BYTES = 8, DIGITS = 1 << CLMVI_DIGIT_BITS };

/* A longer list goes in batches, which trades launches for workspace. */
static const int64_t MAX_BATCH = 1 << 24;
/* For each work-item of a group. A shorter list is sorted in less time than the launches take. */
static const int64_t MIN_GATED_ENTRIES = 512;
/* More groups hide more latency, and each one of a sort reads the counts of all. */
static const int64_t SORT_GROUPS_PER_UNIT = 4;
static const int64_t MAX_SORT_GROUPS = 1024;
/* For kernels whose groups loop over their work. An idle launch takes longer with more of them. */
static const int64_t GROUPS_PER_UNIT = 16;
/* A wider tile reads whole lines of long rows, and has fewer terms of a row in flight. */
static const uint32_t MAX_COLUMN_BITS = 4;

/* The commands of one job. */
typedef struct emitter {
  clmvi_script *script;
  const clmvi_job *job;
  clmvi_entries entries; /* of the latest command */
  int64_t batch, window; /* the most entries, and the most rows, of one sort */
  int64_t arrays[2];     /* offsets in the workspace */
} emitter;

static cl_int append_pass(const emitter *self, const clmvi_source *source, int64_t groups,
                          const char *purpose) {
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_entries_append(self->script, self->job, groups, &command));
  command->purpose = purpose;
  command->variant = (clmvi_variant){source, {(int64_t)command->group_size}};
  CLMVI_SET_PARAMETERS(command, self->entries);
  return CL_SUCCESS;
}

/* The groups of a kernel that loops over its items. */
static int64_t groups_for(const clmvi_facts *facts, int64_t items, int64_t per_work_item) {
  return clmvi_min(clmvi_divide_up(items, per_work_item * facts->group_size),
                   GROUPS_PER_UNIT * facts->compute_units);
}

static cl_int find_repeat(emitter *self) {
  const clmvi_facts *facts = &self->script->facts;
  const int64_t vectors =
      clmvi_divide_up(self->job->lists[CLMVI_DST].rows, INT64_C(8) * CLMVI_VECTOR);
  self->entries.to = self->arrays[0];
  CLMVI_TRY(
      append_pass(self, &CLEAR, groups_for(facts, vectors, 1), "clears a bitmap of the rows"));
  CLMVI_TRY(append_pass(self, &CLAIM, groups_for(facts, self->job->positions, CLMVI_CLAIM_DEPTH),
                        "sets the bits of the listed rows"));
  return append_pass(self, &TOTAL, groups_for(facts, vectors, 1), "counts them, to find a repeat");
}

/* Leaves the sorted entries at `entries.from`. */
static cl_int sort(emitter *self) {
  const clmvi_facts *facts = &self->script->facts;
  clmvi_entries *entries = &self->entries;
  entries->from = entries->to = self->arrays[0];
  if (entries->count <= CLMVI_RANKED_TILES * facts->group_size && !entries->gated)
    return append_pass(
        self, &RANK,
        clmvi_divide_up(entries->count, clmvi_divide_up(facts->group_size, CLMVI_RANKERS)),
        "sorts the entries");
  const int64_t most = clmvi_min(SORT_GROUPS_PER_UNIT * facts->compute_units, MAX_SORT_GROUPS);
  entries->per_group = (uint32_t)clmvi_round_up(clmvi_divide_up(entries->count, most),
                                                CLMVI_SORT_DEPTH * facts->group_size);
  const int64_t groups = clmvi_divide_up(entries->count, entries->per_group);
  for (int digit = 0; (int64_t)entries->rows >> digit * CLMVI_DIGIT_BITS > 0; digit++) {
    entries->shift = (uint32_t)digit * CLMVI_DIGIT_BITS;
    entries->to = self->arrays[(digit + 1) % 2];
    CLMVI_TRY(append_pass(self, &COUNT, groups, "counts a digit of the rows"));
    CLMVI_TRY(append_pass(self, &PLACE, groups, "sorts the entries by that digit"));
    entries->from = entries->to;
  }
  return CL_SUCCESS;
}

/* `part` is the job, or some of the columns of its rows. */
static cl_int fold_on_gpu(const emitter *self, const clmvi_job *part) {
  clmvi_script *script = self->script;
  const clmvi_facts *facts = &script->facts;
  clmvi_fold fold = {self->entries, .form = clmvi_job_form(script, part, false)};
  const int64_t size = CLMVI_DST_SIZE(fold.form);
  const int64_t columns = clmvi_box_bytes(&part->box) / size;
  /* A kernel counts its tiles in 31 bits. */
  if (columns > 1 && columns * fold.entries.count > facts->max_launch_words) {
    clmvi_job halves[2];
    clmvi_job_halve_rows(part, halves);
    CLMVI_TRY(fold_on_gpu(self, &halves[0]));
    return fold_on_gpu(self, &halves[1]);
  }
  for (int side = 0; side < 2; side++)
    fold.entries.lists[side] = part->lists[side];
  clmvi_walk_describe(script, &part->box, false, 0, &fold.row);
  clmvi_walk_cut(&part->box, size, 0, &fold.row);
  while (fold.column_bits < MAX_COLUMN_BITS &&
         1 << fold.column_bits < clmvi_min(columns, facts->group_size))
    fold.column_bits++;
  const int64_t across = clmvi_divide_up(columns, 1 << fold.column_bits);
  const int64_t down =
      clmvi_divide_up(fold.entries.count, facts->group_size * CLMVI_FOLD_DEPTH >> fold.column_bits);
  fold.tiles_per_row = clmvi_divisor_of(across);
  return clmvi_fold_append(script, part, &fold,
                           clmvi_min(across * down, GROUPS_PER_UNIT * facts->compute_units));
}

static emitter start(clmvi_script *script, const clmvi_job *job) {
  const clmvi_facts *facts = &script->facts;
  emitter self = {script, job, .entries = clmvi_entries_of(job)};
  const int64_t room = clmvi_min(facts->max_buffer_bytes / (INT64_C(4) * ENTRY_BYTES), MAX_BATCH);
  self.batch = clmvi_even_piece(job->positions, clmvi_min(room, facts->max_launch_words));
  self.window = clmvi_min(16 * facts->max_launch_words, INT32_MAX);
  const bool ranked = self.batch <= CLMVI_RANKED_TILES * facts->group_size;
  self.entries.counts = CLMVI_REPEAT_FLAG + CLMVI_VECTOR;
  const int64_t table = ranked ? 0 : MAX_SORT_GROUPS * DIGITS * (int64_t)sizeof(uint32_t);
  const int64_t array = clmvi_round_up(self.batch * ENTRY_BYTES, CLMVI_VECTOR);
  self.arrays[0] = clmvi_round_up(self.entries.counts + table, 256);
  self.arrays[1] = self.arrays[0] + array;
  script->workspace_bytes = clmvi_max(script->workspace_bytes, self.arrays[1] + array);

  /* A host list, or one with more entries than rows, is sure to have repeats. */
  const int64_t rows = job->lists[CLMVI_DST].rows;
  self.entries.gated = !ranked && job->positions >= MIN_GATED_ENTRIES * facts->group_size &&
                       job->list_memory[CLMVI_DST] != CLMVI_CONSTANTS && job->positions <= rows &&
                       rows <= 8 * (2 * array);
  return self;
}

/* The usual launches, which move nothing if the flag says that the list has repeats. */
static cl_int emit_gated(clmvi_script *script, const clmvi_job *jobs, size_t count) {
  clmvi_job_list gated = {0};
  CLMVI_TRY(CLMVI_RESERVE(&gated, count));
  for (; gated.count < count; gated.count++) {
    clmvi_job *job = &gated.items[gated.count];
    *job = jobs[gated.count];
    job->gated = true;
    job->may_repeat = false;
  }
  cl_int status = clmvi_jobs_split_large(script, &gated);
  if (status == CL_SUCCESS)
    status = clmvi_fuse(script, CLMV_ROUTE_COMPUTE, gated.items, gated.count);
  free(gated.items);
  return status;
}

cl_int clmvi_repeats_emit_gpu(clmvi_script *script, const clmvi_job *jobs, size_t count) {
  emitter self = start(script, jobs);
  if (self.entries.gated) {
    CLMVI_TRY(find_repeat(&self));
    CLMVI_TRY(emit_gated(script, jobs, count));
  }
  const int64_t rows = jobs->lists[CLMVI_DST].rows;
  for (int64_t first = 0; first < jobs->positions; first += self.batch)
    for (int64_t row = 0; row < rows; row += self.window) {
      self.entries.first_position = (uint32_t)first;
      self.entries.count = (uint32_t)clmvi_min(self.batch, jobs->positions - first);
      self.entries.first_row = row;
      self.entries.rows = (uint32_t)clmvi_min(self.window, rows - row);
      CLMVI_TRY(sort(&self));
      for (size_t i = 0; i < count; i++)
        CLMVI_TRY(fold_on_gpu(&self, &jobs[i]));
    }
  return CL_SUCCESS;
}
