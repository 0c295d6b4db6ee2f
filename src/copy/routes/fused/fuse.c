/* The route for jobs. A launch has one job as its parameters, or many in a table. */
#include "copy/routes/fused/fuse.h"

#include "copy/routes/fused/pieces.h"
#include "copy/routes/repeats/repeats.h"
#include "copy/routes/tile/tiling.h"
#include "copy/routes/walk/rows.h"

#include "kernels.h"

#include <stdlib.h>
#include <string.h>

enum { FORMS = 6, JOB_MEMORIES = 6 };

#define FORM_MACROS "FORM0", "FORM1", "FORM2", "FORM3", "FORM4", "FORM5"

static const clmvi_source GPU = {clmvi_compute_gpu_cl,
                                 "clmv_compute",
                                 {FORM_MACROS, "ALONE", "BUFFERS", "GROUP", "DEPTH", "GATED"}};
static const clmvi_source CPU = {
    clmvi_compute_cpu_cl, "clmv_compute", {FORM_MACROS, "ALONE", "BUFFERS", "UNLISTED"}};

/* A kernel for any form takes longer for each number, and spares small moves a compile for each
 * form. From this many numbers for a CPU, or for each unit of a GPU, the forms are compiled in. */
static const int64_t MIN_COMPILED_NUMBERS = 2048;
/* A plan runs often enough for the time of this many to matter, even if they do not fill a GPU. */
static const int64_t MIN_COMPILED_PLAN_NUMBERS = 16384;
/* One-shot calls may never come back to a pair of types. */
static const int64_t MIN_COMPILED_ONE_SHOT_NUMBERS = 32768;

/* Rows all over memory go faster with few grains for each work-item, in small groups. */
static const int64_t LISTED_DEPTH = 2;

typedef struct launch {
  clmvi_command *command;
  const clmvi_job *jobs;
  size_t count;
  int64_t bytes, depth;
  int64_t forms[FORMS]; /* as in jobs.cl */
} launch;

static int64_t bytes_of(const clmvi_job *job) {
  return clmvi_box_bytes(&job->box) * job->positions;
}

static bool has_numbers(const clmvi_script *script, const clmvi_job *jobs, size_t count,
                        int64_t least) {
  for (size_t i = 0; i < count && least > 0; i++)
    least -= clmvi_job_numbers(script, &jobs[i]);
  return least <= 0;
}

static bool is_large(const clmvi_script *script, const clmvi_job *jobs, size_t count) {
  const clmvi_facts *facts = &script->facts;
  int64_t least = MIN_COMPILED_NUMBERS * (clmvi_is_cpu(facts) ? 1 : facts->compute_units);
  if (script->one_shot && jobs->form)
    least = clmvi_max(least, MIN_COMPILED_ONE_SHOT_NUMBERS);
  return has_numbers(script, jobs, count, least);
}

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

static void choose_kernel(const clmvi_script *script, launch *self) {
  clmvi_command *command = self->command;
  const bool large = is_large(script, self->jobs, self->count);
  const bool compiled = large || (!script->one_shot && has_numbers(script, self->jobs, self->count,
                                                                   MIN_COMPILED_PLAN_NUMBERS));
  choose_forms(script, self);
  /* There are only a few forms of plain copies, and their kernels are quick to build. */
  if (!compiled && (self->forms[1] != 0 || self->jobs->form != 0)) {
    memset(self->forms, 0, sizeof self->forms);
    self->forms[0] = CLMVI_ANY_FORM;
  }
  command->variant =
      (clmvi_variant){&CPU, {[FORMS] = self->count == 1, clmvi_command_close_buffers(command)}};
  memcpy(command->variant.values, self->forms, sizeof self->forms);
  if (clmvi_is_cpu(&script->facts)) {
    command->variant.values[FORMS + 2] = self->forms[0] != CLMVI_ANY_FORM && !has_lists(self);
    return;
  }
  const bool listed = self->jobs->listed;
  self->depth = !large ? 1 : listed ? LISTED_DEPTH : CLMVI_WALK_DEPTH;
  if (!large || listed)
    command->group_size = (size_t)clmvi_min((int64_t)command->group_size, CLMVI_SHALLOW_GROUP);
  command->variant.source = &GPU;
  command->variant.values[FORMS + 2] = (int64_t)command->group_size;
  command->variant.values[FORMS + 3] = self->depth;
  command->variant.values[FORMS + 4] = self->jobs->gated;
}

static void list_memories(const clmvi_job *job, int memories[JOB_MEMORIES]) {
  for (int side = 0; side < 2; side++) {
    memories[side] = job->box.memory[side];
    memories[2 + side] = job->list_memory[side];
  }
  memories[4] = job->checked ? CLMVI_MARKS : CLMVI_CONSTANTS;
  memories[5] = job->gated ? CLMVI_WORKSPACE : CLMVI_CONSTANTS;
}

static void describe(const clmvi_script *script, const launch *self, const clmvi_job *job,
                     clmvi_job_walk *walk) {
  uint32_t form = clmvi_job_form(script, job, true);
  const int at = find_form(self, form);
  if (at == FORMS || self->forms[at] != form)
    form = clmvi_job_form(script, job, false);
  clmvi_job_describe(script, job, form, self->bytes, walk);
  int memories[JOB_MEMORIES];
  list_memories(job, memories);
  uint32_t *const buffers[JOB_MEMORIES] = {
      &walk->walk.dst_buffer,         &walk->walk.src_buffer, &walk->lists[CLMVI_DST].buffer,
      &walk->lists[CLMVI_SRC].buffer, &walk->marks_buffer,    &walk->gate_buffer};
  for (int i = 0; i < JOB_MEMORIES; i++)
    *buffers[i] = (uint32_t)clmvi_command_buffer(self->command, memories[i]);
}

static void set_alone(const clmvi_script *script, const launch *self) {
  clmvi_command *command = self->command;
  clmvi_walk *walk = &command->parameters.job.walk;
  describe(script, self, self->jobs, &command->parameters.job);
  if (!clmvi_is_cpu(&script->facts))
    walk->grains_per_group = (uint32_t)(command->group_size * self->depth);
  command->parameter_bytes = sizeof command->parameters.job;
  command->groups = (size_t)clmvi_divide_up(walk->grains, walk->grains_per_group);
}

static cl_int set_table(clmvi_script *script, const launch *self) {
  clmvi_pieces pieces = {0};
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < self->count && status == CL_SUCCESS; i++) {
    clmvi_job_walk walk;
    describe(script, self, &self->jobs[i], &walk);
    status = clmvi_pieces_add(script, &pieces, self->command, self->depth, &walk, &walk.walk);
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
static cl_int emit_launch(clmvi_script *script, const clmvi_job *jobs, size_t count,
                          size_t *taken) {
  launch self = {.jobs = jobs};
  const clmvi_box first = clmvi_job_box(jobs, NULL);
  CLMVI_TRY(clmvi_command_append(script, CLMV_ROUTE_COMPUTE, &first, &self.command));
  clmvi_command *command = self.command;
  clmvi_command_buffer(command, CLMVI_CONSTANTS);
  for (; self.count < count; self.count++) {
    int memories[JOB_MEMORIES];
    list_memories(&jobs[self.count], memories);
    if (!clmvi_command_add_buffers(command, memories, JOB_MEMORIES))
      break;
    self.bytes = clmvi_min(self.bytes + bytes_of(&jobs[self.count]), CLMVI_MAX_BYTES);
  }
  *taken = command->box_count = self.count;
  command->form = jobs->form;
  for (int side = 0; side < 2; side++)
    command->listed[side] = jobs->lists[side].number != 0;
  choose_kernel(script, &self);
  if (self.count > 1)
    return set_table(script, &self);
  set_alone(script, &self);
  return CL_SUCCESS;
}

static cl_int emit_launches(clmvi_script *script, const clmvi_job *jobs, size_t count) {
  for (size_t next = 0, taken = 0; next < count; next += taken)
    CLMVI_TRY(emit_launch(script, jobs + next, count - next, &taken));
  return CL_SUCCESS;
}

static cl_int split_large(const clmvi_script *script, clmvi_job_list *jobs) {
  for (size_t i = 0; i < jobs->count; i++)
    while (clmvi_job_numbers(script, &jobs->items[i]) > script->facts.max_launch_words) {
      clmvi_job halves[2];
      clmvi_job_halve(&jobs->items[i], halves);
      jobs->items[i] = halves[0];
      CLMVI_TRY(CLMVI_APPEND(jobs, halves[1]));
    }
  return CL_SUCCESS;
}

/* Gives jobs a launch of their own where that is faster, and keeps the rest in the list. */
static cl_int emit_loners(clmvi_script *script, clmvi_job_list *jobs, bool has_company) {
  const clmv_route forced = script->facts.route;
  size_t kept = 0;
  for (size_t i = 0; i < jobs->count; i++) {
    const clmvi_job *job = &jobs->items[i];
    const clmvi_fit fit =
        forced == CLMV_ROUTE_COMPUTE ? CLMVI_UNFIT : clmvi_tile_fit_job(script, job);
    if (forced == CLMV_ROUTE_TILE ? fit != CLMVI_UNFIT
                                  : fit == CLMVI_BEST && is_large(script, job, 1) &&
                                        (!has_company || bytes_of(job) >= CLMVI_WORTH_A_LAUNCH))
      CLMVI_TRY(clmvi_tile_emit_job(script, job));
    else if (!job->listed && bytes_of(job) >= CLMVI_MAX_FUSED_BYTES)
      CLMVI_TRY(emit_launches(script, job, 1));
    else
      jobs->items[kept++] = *job;
  }
  jobs->count = kept;
  return CL_SUCCESS;
}

/* Makes jobs of the boxes below `most` bytes, and marks those by a run of 0. */
static cl_int adopt(const clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes,
                    int64_t most) {
  for (size_t i = 0; i < boxes->count; i++) {
    clmvi_box *box = &boxes->items[i];
    if (clmvi_box_bytes(box) >= most || clmvi_forbids_kernels(script, box))
      continue;
    CLMVI_TRY(CLMVI_APPEND(jobs, ((clmvi_job){*box, .positions = 1})));
    box->run = 0;
  }
  return CL_SUCCESS;
}

cl_int clmvi_jobs_emit(clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes) {
  const clmv_route forced = script->facts.route;
  CLMVI_TRY(clmvi_repeats_emit(script, jobs));
  CLMVI_TRY(split_large(script, jobs));
  CLMVI_TRY(emit_loners(script, jobs, jobs->count + boxes->count > 1));
  if (jobs->count > 0 && (forced == CLMV_ROUTE_AUTO || forced == CLMV_ROUTE_COMPUTE)) {
    CLMVI_TRY(adopt(script, jobs, boxes, CLMVI_WORTH_A_LAUNCH));
    clmvi_drop_emitted(boxes);
  }
  const size_t count = jobs->count;
  jobs->count = 0;
  return emit_launches(script, jobs->items, count);
}

cl_int clmvi_jobs_emit_gated(clmvi_script *script, const clmvi_job *jobs, size_t count) {
  clmvi_job_list gated = {0};
  CLMVI_TRY(CLMVI_RESERVE(&gated, count));
  for (; gated.count < count; gated.count++) {
    gated.items[gated.count] = jobs[gated.count];
    gated.items[gated.count].gated = true;
  }
  cl_int status = split_large(script, &gated);
  if (status == CL_SUCCESS)
    status = emit_launches(script, gated.items, gated.count);
  free(gated.items);
  return status;
}

/* Without jobs to join, boxes come here only by force. */
static cl_int fuse(clmvi_script *script, clmvi_box_list *boxes, bool forced) {
  clmvi_job_list jobs = {0};
  cl_int status = forced ? adopt(script, &jobs, boxes, INT64_MAX) : CL_SUCCESS;
  if (status == CL_SUCCESS)
    status = emit_launches(script, jobs.items, jobs.count);
  free(jobs.items);
  return status;
}

const clmvi_route clmvi_route_compute = {CLMV_ROUTE_COMPUTE, "compute", NULL, NULL, fuse};
