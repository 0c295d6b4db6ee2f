/* Gathers jobs into launches, and chooses the forms that their kernel has compiled in. */
#include "copy/routes/fused/fuse.h"

#include "copy/routes/fused/job_walk.h"
#include "copy/routes/fused/pieces.h"
#include "copy/routes/walk/walk.h"

#include "kernels.h"

#include <stdlib.h>
#include <string.h>

enum { FORMS = 6, JOB_MEMORIES = 6 };

/* The macros after the forms. UNLISTED is the last of the CPU shape. */
enum { ALONE = FORMS, BUFFERS, UNLISTED, GROUP = UNLISTED, DEPTH, GATED, WORD };

#define SHARED_MACROS "FORM0", "FORM1", "FORM2", "FORM3", "FORM4", "FORM5", "ALONE", "BUFFERS"

static const clmvi_source GPU = {
    clmvi_compute_gpu_cl, "clmv_compute", {SHARED_MACROS, "GROUP", "DEPTH", "GATED", "WORD"}};
static const clmvi_source CPU = {clmvi_compute_cpu_cl, "clmv_compute", {SHARED_MACROS, "UNLISTED"}};

/* A plan runs often enough for the time of this many numbers to be worth compiling their forms in,
 * even if they do not fill a GPU. */
static const int64_t MIN_COMPILED_PLAN_NUMBERS = 16384;
/* With fewer bytes, plain copies are over before memory is busy, whatever their words. */
static const int64_t MIN_DEEP_WALK_BYTES = 1 << 20;
/* Rows all over memory go faster with few grains for each work-item, in small groups. */
static const int64_t LISTED_DEPTH = 2;

typedef struct launch {
  clmvi_command *command;
  const clmvi_job *jobs;
  size_t count;
  int64_t bytes;
  int64_t depth;
  int64_t word;         /* as WORD in compute_gpu.cl; -1 before the first walk */
  int64_t forms[FORMS]; /* as in jobs.cl */
} launch;

/* The place of a form among those of the launch, or else of the first that is none. */
static int find_form(const launch *self, uint32_t form) {
  int at = 0;
  while (at < FORMS && self->forms[at] > CLMVI_ANY_FORM && self->forms[at] != form)
    at++;
  return at;
}

static void choose_forms(const clmvi_script *script, launch *self) {
  for (size_t i = 0; i < self->count; i++) {
    const uint32_t form = clmvi_job_form(script, &self->jobs[i], true);
    const int at = find_form(self, form);
    if (at == FORMS) {
      self->forms[FORMS - 1] = CLMVI_ANY_FORM;
      return;
    }
    self->forms[at] = form;
  }
}

static bool has_lists(const launch *self) {
  for (size_t i = 0; i < self->count; i++)
    if (self->jobs[i].listed)
      return true;
  return false;
}

static bool is_worth_compiling(const clmvi_script *script, const launch *self, bool large) {
  /* There are only a few forms of plain copies, and their kernels are quick to build. */
  const bool has_one_plain_form = self->forms[1] == 0 && self->jobs->form == 0;
  if (large || has_one_plain_form)
    return true;
  return !script->one_shot &&
         clmvi_jobs_have_numbers(script, self->jobs, self->count, MIN_COMPILED_PLAN_NUMBERS);
}

/* A small launch is over before memory is busy, so it is spread over as many groups as can be. */
static void size_for_gpu(launch *self, bool large) {
  clmvi_command *command = self->command;
  const bool only_walks = self->forms[0] == CLMVI_WALK_FORM && self->forms[1] == 0;
  if (only_walks && self->bytes < MIN_DEEP_WALK_BYTES)
    large = false;
  if (large && !self->jobs->listed) {
    self->depth = CLMVI_WALK_DEPTH;
    return;
  }
  self->depth = large ? LISTED_DEPTH : 1;
  command->group_size = (size_t)clmvi_min((int64_t)command->group_size, CLMVI_SHALLOW_GROUP);
}

static void choose_forms_and_sizes(const clmvi_script *script, launch *self) {
  const bool large = clmvi_jobs_are_large(script, self->jobs, self->count);
  choose_forms(script, self);
  if (!is_worth_compiling(script, self, large)) {
    memset(self->forms, 0, sizeof self->forms);
    self->forms[0] = CLMVI_ANY_FORM;
  }
  if (!clmvi_is_cpu(&script->facts))
    size_for_gpu(self, large);
}

/* Call this when all jobs are described. */
static void choose_source(const clmvi_script *script, const launch *self) {
  clmvi_command *command = self->command;
  int64_t *macros = command->variant.values;
  memcpy(macros, self->forms, sizeof self->forms);
  macros[ALONE] = self->count == 1;
  macros[BUFFERS] = clmvi_command_close_buffers(command);
  if (clmvi_is_cpu(&script->facts)) {
    command->variant.source = &CPU;
    macros[UNLISTED] = !has_lists(self);
    return;
  }
  command->variant.source = &GPU;
  macros[GROUP] = (int64_t)command->group_size;
  macros[DEPTH] = self->depth;
  macros[GATED] = self->jobs->gated;
  macros[WORD] = clmvi_max(self->word, 0);
}

static void list_memories(const clmvi_job *job, int memories[JOB_MEMORIES]) {
  for (int side = 0; side < 2; side++) {
    memories[side] = job->box.memory[side];
    memories[2 + side] = job->list_memory[side];
  }
  memories[4] = job->checked ? CLMVI_BAD_INDICES : CLMVI_CONSTANTS;
  memories[5] = job->gated ? CLMVI_WORKSPACE : CLMVI_CONSTANTS;
}

static void note_word(launch *self, const clmvi_walk *walk) {
  const bool is_shifted = walk->grain_bytes != walk->word;
  if (is_shifted || (self->word >= 0 && self->word != walk->word))
    self->word = 0;
  else
    self->word = walk->word;
}

static void describe(const clmvi_script *script, launch *self, const clmvi_job *job,
                     clmvi_job_walk *walk) {
  uint32_t form = clmvi_job_form(script, job, true);
  const int at = find_form(self, form);
  if (at == FORMS || self->forms[at] != form)
    form = clmvi_job_form(script, job, false);
  clmvi_job_describe(script, job, form, self->bytes, walk);
  if (form == CLMVI_WALK_FORM)
    note_word(self, &walk->walk);
  int memories[JOB_MEMORIES];
  list_memories(job, memories);
  uint32_t *const buffers[JOB_MEMORIES] = {
      &walk->walk.dst_buffer,         &walk->walk.src_buffer,    &walk->lists[CLMVI_DST].buffer,
      &walk->lists[CLMVI_SRC].buffer, &walk->bad_indices_buffer, &walk->gate_buffer};
  for (int i = 0; i < JOB_MEMORIES; i++)
    *buffers[i] = (uint32_t)clmvi_command_buffer(self->command, memories[i]);
}

static void set_alone(const clmvi_script *script, launch *self) {
  clmvi_command *command = self->command;
  clmvi_job_walk job;
  describe(script, self, self->jobs, &job);
  if (!clmvi_is_cpu(&script->facts))
    job.walk.grains_per_group = (uint32_t)(command->group_size * self->depth);
  CLMVI_SET_PARAMETERS(command, job);
  command->groups = (size_t)clmvi_divide_up(job.walk.grains, job.walk.grains_per_group);
}

static cl_int set_table(clmvi_script *script, launch *self) {
  clmvi_pieces pieces = {0};
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < self->count && status == CL_SUCCESS; i++) {
    clmvi_job_walk walk;
    describe(script, self, &self->jobs[i], &walk);
    status = clmvi_pieces_add(script, &pieces, self->command, self->depth, &walk);
  }
  /* A GPU reads the last job with its unused axes. */
  int64_t padding = 0;
  if (status == CL_SUCCESS)
    status = clmvi_bytes_extend(&script->constants, sizeof(clmvi_job_walk), &padding);
  if (status == CL_SUCCESS)
    status = clmvi_pieces_finish(script, &pieces, self->command, self->bytes);
  free(pieces.items);
  return status;
}

/* Emits one launch for the first jobs, as far as their buffers fit, and says how many it took. */
static cl_int emit_launch(clmvi_script *script, clmv_route route, const clmvi_job *jobs,
                          size_t count, size_t *taken) {
  launch self = {.jobs = jobs, .word = -1};
  const clmvi_box first = clmvi_job_box(jobs, NULL);
  CLMVI_TRY(clmvi_command_append(script, route, &first, &self.command));
  clmvi_command *command = self.command;
  clmvi_command_buffer(command, CLMVI_CONSTANTS);
  for (; self.count < count; self.count++) {
    int memories[JOB_MEMORIES];
    list_memories(&jobs[self.count], memories);
    if (!clmvi_command_add_buffers(command, memories, JOB_MEMORIES))
      break;
    self.bytes = clmvi_min(self.bytes + clmvi_job_bytes(&jobs[self.count]), CLMVI_MAX_BYTES);
  }
  *taken = command->box_count = self.count;
  command->form = jobs->form;
  for (int side = 0; side < 2; side++)
    command->listed[side] = jobs->lists[side].number != 0;
  choose_forms_and_sizes(script, &self);
  if (self.count > 1)
    CLMVI_TRY(set_table(script, &self));
  else
    set_alone(script, &self);
  choose_source(script, &self);
  return CL_SUCCESS;
}

cl_int clmvi_fuse(clmvi_script *script, clmv_route route, const clmvi_job *jobs, size_t count) {
  size_t taken = 0;
  for (size_t next = 0; next < count; next += taken)
    CLMVI_TRY(emit_launch(script, route, jobs + next, count - next, &taken));
  return CL_SUCCESS;
}

cl_int clmvi_jobs_adopt(const clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes,
                        int64_t limit) {
  CLMVI_TRY(CLMVI_RESERVE(jobs, boxes->count));
  for (size_t i = 0; i < boxes->count; i++) {
    clmvi_box *box = &boxes->items[i];
    if (clmvi_box_bytes(box) >= limit || clmvi_forbids_kernels(script, box))
      continue;
    jobs->items[jobs->count++] = (clmvi_job){*box, .positions = 1};
    clmvi_mark_emitted(box);
  }
  return CL_SUCCESS;
}

cl_int clmvi_fuse_boxes(clmvi_script *script, clmv_route route, clmvi_box_list *boxes) {
  clmvi_job_list jobs = {0};
  cl_int status = clmvi_jobs_adopt(script, &jobs, boxes, INT64_MAX);
  if (status == CL_SUCCESS)
    status = clmvi_fuse(script, route, jobs.items, jobs.count);
  free(jobs.items);
  return status;
}
