/* Builds a program with each sweep, and races it against the best hand-written variant. */
#include "bench/programs/duel.h"

#include "bench/harness/race.h"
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
  hand_form plain;    /* of the program's own body */
  hand_form launches; /* of its `launch_bodies`, if it has them */
  hand_form *timed;   /* one of the two */
  clmv_stencil stencil;
} duel;

arena arena_open(rig *on) {
  clmv_context_info facts = {.struct_size = sizeof facts};
  MUST(clmv_context_get_info(on->on.context, &facts));
  return (arena){.on = on, .tools = cell_tools_open(on), .has_double = facts.has_double};
}

void arena_close(arena *self) { cell_tools_close(&self->tools); }

static clmv_view view_of(const program *what, int array, cl_mem buffer) {
  clmv_view view;
  MUST(clmv_view_buffer(&view, buffer, clmv_type_size(what->arrays[array].type), what->axes,
                        what->shape, CLMV_ORDER_C));
  view.type = what->arrays[array].type;
  return view;
}

/* BOUNDARY_VALUE as a number of the type. */
static const void *boundary_value(clmv_type type) {
  static const cl_uchar as_uchar = BOUNDARY_VALUE;
  static const cl_ushort as_ushort = BOUNDARY_VALUE;
  static const cl_int as_int = BOUNDARY_VALUE;
  static const cl_half as_half = 0x3c00;
  static const cl_float as_float = BOUNDARY_VALUE;
  static const cl_double as_double = BOUNDARY_VALUE;
  static const void *const values[] = {
      [CLMV_TYPE_UINT8] = &as_uchar, [CLMV_TYPE_UINT16] = &as_ushort,
      [CLMV_TYPE_INT32] = &as_int,   [CLMV_TYPE_HALF] = &as_half,
      [CLMV_TYPE_FLOAT] = &as_float, [CLMV_TYPE_DOUBLE] = &as_double};
  return values[type];
}

static void add_array(duel *self, int index) {
  const program *what = self->what;
  const program_array *array = &what->arrays[index];
  clmv_field_options boundary = {.struct_size = sizeof boundary};
  for (int axis = 0; axis < what->axes; axis++)
    for (int side = 0; side < 2; side++) {
      boundary.rule[axis][side] = what->rules[axis];
      if (what->rules[axis] == CLMV_RULE_CONSTANT)
        boundary.value[axis][side] = boundary_value(array->type);
    }
  const clmv_view view = view_of(what, index, self->ours.arrays[index]);
  if (array->role == INPUT)
    MUST(clmv_stencil_add_input(self->stencil, array->name, &view, &boundary));
  else
    MUST(clmv_stencil_add_field(self->stencil, array->name, &view, &boundary));
}

static cl_int build_stencil(duel *self, const clmv_stencil_options *pins) {
  const program *what = self->what;
  self->stencil = NULL;
  const cl_int status = clmv_stencil_create(self->in->on->on.context, what->body, what->axes,
                                            what->radius, pins, &self->stencil);
  if (status != CL_SUCCESS)
    return status;
  for (int i = 0; i < what->array_count; i++)
    add_array(self, i);
  return clmv_stencil_build(self->stencil);
}

static void run_stencil(const contest *state) {
  const duel *self = state->duel;
  const program *what = self->what;
  cl_command_queue queue = state->on->on.queue;
  if (!what->into_out) {
    MUST(clmv_enqueue_stencil(self->stencil, queue, what->steps, 0, NULL, NULL));
    return;
  }
  clmv_view views[MAX_PROGRAM_ARRAYS];
  const clmv_view *outs[MAX_PROGRAM_ARRAYS];
  size_t count = 0;
  for (int i = 0; i < what->array_count; i++)
    if (what->arrays[i].role != INPUT) {
      views[count] = view_of(what, i, self->ours.seconds[i]);
      outs[count] = &views[count];
      count++;
    }
  MUST(clmv_enqueue_stencil_into(self->stencil, queue, what->steps, count, outs, NULL, 0, NULL,
                                 NULL));
}

static void run_by_hand(const contest *state) {
  hand_run(state->duel->timed, &state->duel->theirs, state->duel->what->steps);
}

static bool agrees_with(duel *self, const hand_form *form, int64_t margin) {
  state_seed(&self->theirs, &self->in->tools);
  hand_run(form, &self->theirs, self->what->steps);
  return state_matches(&self->ours, &self->theirs, margin, &self->in->tools);
}

/* clmove must give the bits of the plain form of its body in every cell. A form in several launches
 * must then give them too, wherever it makes the same update. */
static bool check(const contest *state, const entrant *next, double *seconds) {
  duel *self = state->duel;
  if (next->role != PLAN)
    return self->timed == &self->plain || agrees_with(self, self->timed, self->what->steps + 1);
  *seconds = time_once(state, next);
  return agrees_with(self, &self->plain, 0);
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
  const hand_variant *variant = &self->timed->variant;
  snprintf(result->hand_variant, sizeof result->hand_variant, "%s %zux%zux%zu", variant->kernel,
           variant->group[2], variant->group[1], variant->group[0]);

  /* As for a copy, `bytes` counts a read and a write as one. */
  result->bytes = hand_bytes(what) * result->cells / 2;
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
  fprintf(stderr, "%s\n%s\n%s\n", self->what->name, self->what->body, text);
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
  const cl_int status = build_stencil(self, pins);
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
  self->ours = state_open(what, &on->on);
  self->plain = hand_build(what, on, false);
  self->timed = &self->plain;
  if (what->launch_bodies[0]) {
    self->launches = hand_build(what, on, true);
    self->timed = &self->launches;
  }
  if (on->given->build_only)
    return;
  self->theirs = state_open(what, &on->on);
  hand_add_buffers(&self->theirs, &on->on);
  if (on->given->quick || on->given->no_baselines)
    return;
  state_seed(&self->theirs, &self->in->tools);
  hand_tune(self->timed, &self->theirs);
}

static void end(duel *self) {
  MUST(clFinish(self->in->on->on.queue));
  hand_release(&self->plain);
  hand_release(&self->launches);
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
    if (!fight.timed)
      begin(&fight);
    measure_sweep(&fight, &pins, words);
  }
  if (fight.timed)
    end(&fight);
}
