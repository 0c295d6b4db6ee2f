/* Builds a program with each sweep, and races it against the best hand-written variant. */
#include "bench/programs/duel.h"

#include "bench/harness/race.h"
#include "bench/programs/by_clmove.h"
#include "bench/programs/by_hand.h"
#include "bench/programs/sweeps.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The repeats end once clmove has run for this long, so that a slow sweep holds nobody up. */
static const double GPU_PATIENCE_SECONDS = 0.3, CPU_PATIENCE_SECONDS = 2;

/* Of the copy that sets the limit. */
static const case_sizes COPY_BYTES = {4 << 20, 256 << 20, 1 << 30};

typedef struct duel {
  arena *in;
  const program *what;
  program_state ours, theirs;
  hand_form timed; /* of the stages */
  hand_form fused; /* of the `fused_body`, if there is one */
  clmv_stencil stencil;
} duel;

arena arena_open(rig *on) {
  clmv_context_info facts = {.struct_size = sizeof facts};
  MUST(clmv_context_get_info(on->on.context, &facts));
  return (arena){.on = on, .tools = cell_tools_open(on), .has_double = facts.has_double};
}

void arena_close(arena *self) { cell_tools_close(&self->tools); }

static void run_stencil(const contest *state) {
  clmove_run(state->duel->stencil, &state->duel->ours, &state->on->on);
}

static void run_by_hand(const contest *state) {
  hand_run(&state->duel->timed, &state->duel->theirs);
}

static bool agrees_with(duel *self, const hand_form *form, int64_t margin) {
  state_seed(&self->theirs, &self->in->tools);
  hand_run(form, &self->theirs);
  return state_matches(&self->ours, &self->theirs, margin, &self->in->tools);
}

/* clmove must give the bits of the hand-written form of what it gets, in every cell. If that is a
 * fused body, the stages must then give them too, wherever they make the same update. */
static bool check(const contest *state, const entrant *next, double *seconds) {
  duel *self = state->duel;
  const bool is_fused = self->what->fused_body;
  if (next->role != PLAN)
    return !is_fused || agrees_with(self, &self->timed, self->what->steps + 1);
  *seconds = time_once(state, next);
  return agrees_with(self, is_fused ? &self->fused : &self->timed, 0);
}

static void compete(duel *self, row *result) {
  rig *on = self->in->on;
  const program *what = self->what;
  const entrant entrants[] = {{true, PLAN, .run = run_stencil},
                              {!on->given->no_baselines, BASELINE, "by hand", .run = run_by_hand}};
  const double patience = on->on.is_cpu ? CPU_PATIENCE_SECONDS : GPU_PATIENCE_SECONDS;
  race(&(contest){.on = on, .duel = self, .patience_seconds = patience}, entrants, 2, check,
       result);
  /* The repeats went on from the result, and must have met only normal numbers too. */
  result->verified &= state_matches(&self->ours, &self->ours, 0, &self->in->tools);
  result->seconds /= (double)what->steps;
  result->baseline_seconds[0] /= (double)what->steps;
  const hand_variant *variant = &self->timed.launches->variant;
  snprintf(result->hand_variant, sizeof result->hand_variant, "%s %zux%zux%zu", variant->kernel,
           variant->group[2], variant->group[1], variant->group[0]);

  /* As for a copy, `bytes` counts a read and a write as one. */
  result->bytes = (int64_t)(hand_bytes(&self->timed) * (double)result->cells / 2);
  const int64_t copied = rig_size(on, COPY_BYTES);
  rig_reserve(on, (size_t)copied);
  result->limit_seconds = time_copy(on, copied) * (double)result->bytes / (double)copied;
}

static row *add_row(const duel *self, double build_seconds) {
  clmv_stencil_info info = {.struct_size = sizeof info};
  MUST(clmv_stencil_get_info(self->stencil, &info));
  row *result = rig_add_row(self->in->on, self->what->name);
  result->plan_seconds = build_seconds;
  result->cells = program_cells(self->what);
  result->steps = self->what->steps;
  result->schedule = clmv_schedule_name(info.schedule);
  result->depth = info.depth;
  result->temporary_bytes = info.temporary_bytes;
  result->verified = true;
  sweep_print(&info, self->what->axes, result->sweep);
  return result;
}

static void explain(const duel *self) {
  const char *text = NULL;
  MUST(clmv_stencil_explain(self->stencil, &text));
  fprintf(stderr, "%s\n", self->what->name);
  for (int i = 0; i < self->what->stage_count; i++)
    fprintf(stderr, "%s\n", self->what->stages[i].body);
  fprintf(stderr, "%s\n", text);
}

/* A pin that the library refuses is reported and skipped, since a list may try many. Without pins
 * that is a failure, which ends the program after the other cases. */
static void measure_sweep(duel *self, const clmv_stencil_options *pins, const char *words) {
  rig *on = self->in->on;
  /* A build may time kernels on the arrays. */
  if (!on->given->build_only)
    state_seed(&self->ours, &self->in->tools);
  MUST(clFinish(on->on.queue));
  const double start = now();
  const cl_int status = clmove_build(&self->stencil, &self->ours, &on->on, pins);
  const double seconds = now() - start;
  if (status != CL_SUCCESS) {
    on->unbuilt += strcmp(words, "auto") == 0;
    fprintf(stderr, "%s, %s: refused: %s\n", self->what->name, words, clmv_last_error());
  } else {
    row *result = add_row(self, seconds);
    snprintf(result->pins, sizeof result->pins, "%s", words);
    if (on->given->explain)
      explain(self);
    if (!on->given->build_only)
      compete(self, result);
  }
  MUST(clmv_stencil_release(self->stencil));
}

static void begin(duel *self) {
  const rig *on = self->in->on;
  const program *what = self->what;
  self->ours = state_open(what, &on->on, true);
  hand_build(&self->timed, what, &self->in->tools, false);
  if (what->fused_body)
    hand_build(&self->fused, what, &self->in->tools, true);
  if (on->given->build_only)
    return;
  self->theirs = state_open(what, &on->on, false);
  hand_add_buffers(&self->theirs, &on->on);
  if (on->given->quick || on->given->no_baselines)
    return;
  state_seed(&self->theirs, &self->in->tools);
  hand_tune(&self->timed, &self->theirs);
}

static void end(duel *self) {
  MUST(clFinish(self->in->on->on.queue));
  hand_release(&self->timed);
  hand_release(&self->fused);
  state_close(&self->ours);
  if (self->theirs.what)
    state_close(&self->theirs);
}

static void apply_shape(program *what, const char *text) {
  int64_t shape[CLMV_MAX_AXES];
  if (options_list("shape", text, shape) != what->axes)
    die("--shape needs %d entries for \"%s\"", what->axes, what->name);
  double cells = 1;
  for (int axis = 0; axis < what->axes; axis++) {
    if (shape[axis] <= 2 * what->radius[axis])
      die("--shape needs more than %d cells along axis %d for \"%s\"", 2 * what->radius[axis], axis,
          what->name);
    what->shape[axis] = shape[axis];
    cells *= (double)shape[axis];
  }
  if (cells > CLMV_MAX_STENCIL_LENGTH)
    die("--shape has more than %d cells", CLMV_MAX_STENCIL_LENGTH);
}

static void complete_name(program *what) {
  char *name = NULL;
  append(&name, "%s", what->name);
  for (int axis = 0; axis < what->axes; axis++)
    append(&name, "%s%" PRId64, axis ? "x" : ", ", what->shape[axis]);
  append(&name, ", %" PRId64 " step%s", what->steps, what->steps > 1 ? "s" : "");
  snprintf(what->name, sizeof what->name, "%s", name);
  free(name);
}

static bool can_run(const arena *self, const program *what) {
  for (int i = 0; i < what->array_count; i++)
    if (what->arrays[i].type == CLMV_TYPE_DOUBLE && !self->has_double)
      return false;
  return true;
}

void duel_program(arena *self, program *what) {
  const options *given = self->on->given;
  if (!can_run(self, what) || !rig_wants(self->on, what->name))
    return;
  if (given->shape)
    apply_shape(what, given->shape);
  if (given->steps > 0 && !what->into_out)
    what->steps = given->steps;
  complete_name(what);

  duel fight = {.in = self, .what = what};
  const char *sweeps = given->sweeps ? given->sweeps : "auto";
  clmv_stencil_options pins;
  char words[MAX_SWEEP_WORDS];
  while (sweep_parse(&sweeps, &pins, words)) {
    const int64_t turn = self->selected++;
    self->on->has_selected = true;
    if (given->shards > 0 && turn % given->shards != given->shard)
      continue;
    if (!fight.timed.what)
      begin(&fight);
    measure_sweep(&fight, &pins, words);
  }
  if (fight.timed.what)
    end(&fight);
}
