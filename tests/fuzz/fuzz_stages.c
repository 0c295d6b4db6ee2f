/* The walk over the stages of a step: its phases, its followers, and the margins that a pass loads.
 * Each is checked against steps on a line of cells that carry a hash and the span that they depend
 * on. */
#include "input.h"
#include "stencil/program/values.h"
#include "stencil/step/phases.h"
#include "tests/support/reading.h"

#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 24, RADIUS = 3, MOST_STAGES = 8, MOST_READS = 3, MOST_STEPS = 3 };
enum { FIELDS = 3, OUTPUT = FIELDS, TEMPORARY, WRITTEN, INPUT = WRITTEN, ARRAYS };
static const char NAMES[] = "abcoti";

/* One read is a copy, and several are a sum. */
typedef struct assignment {
  int count; /* 0 if the stage leaves the array alone */
  int arrays[MOST_READS];
  int offsets[MOST_READS];
} assignment;

typedef struct stage {
  assignment to[WRITTEN];
  int64_t low, high;
} stage;

typedef struct step {
  clmvi_problem problem;
  clmvi_recipe recipe;
  stage stages[MOST_STAGES + 1];
  int count;
} step;

static const step *shown;

void fuzz_fail(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: %s is false, for\n", file, line, condition);
  for (int i = 0; i < shown->recipe.count; i++)
    fprintf(stderr, "%d:%d %s\n", (int)shown->stages[i].low, (int)shown->stages[i].high,
            shown->recipe.stages[i].body);
  abort();
}

/* ---- Drawing ---- */

static void take_arrays(clmvi_problem *problem, input *from) {
  static const clmv_rule RULES[] = {CLMV_RULE_EDGE, CLMV_RULE_CONSTANT, CLMV_RULE_REFLECT,
                                    CLMV_RULE_SYMMETRIC};
  static const clmvi_array_role ROLES[ARRAYS] = {
      [OUTPUT] = CLMVI_OUTPUT, [TEMPORARY] = CLMVI_TEMPORARY, [INPUT] = CLMVI_INPUT};
  *problem = (clmvi_problem){.axes = 1, .field_count = WRITTEN, .array_count = ARRAYS};
  for (int i = 0; i < ARRAYS; i++) {
    clmvi_array *array = &problem->arrays[i];
    *array =
        (clmvi_array){{NAMES[i]}, ROLES[i], CLMV_TYPE_FLOAT, .components.count = 1, .number = i};
    for (int side = 0; side < 2; side++)
      array->rule[0][side] = TAKE_FROM(from, RULES);
  }
}

/* `made` has a bit for each array that may be read. */
static assignment take_assignment(input *from, unsigned made) {
  assignment taken = {.count = 1 + (int)take_below(from, MOST_READS)};
  for (int i = 0; i < taken.count; i++) {
    const int array = (int)take_below(from, ARRAYS);
    taken.arrays[i] = made >> array & 1 ? array : 0;
    if (take_one_in(from, 2))
      taken.offsets[i] = (int)take_below(from, 2 * RADIUS + 1) - RADIUS;
  }
  return taken;
}

/* The last stage writes what no other has. */
static void take_stages(step *self, input *from) {
  const unsigned lasting = ((1U << FIELDS) - 1) | 1U << INPUT;
  const unsigned all = (1U << WRITTEN) - 1;
  const int64_t wanted = take_below(from, MOST_STAGES + 1);
  unsigned written = 0;
  for (; self->count < wanted || written != all; self->count++) {
    stage *next = &self->stages[self->count];
    const unsigned targets =
        self->count < wanted ? 1 + (unsigned)take_below(from, all) : all & ~written;
    for (int array = 0; array < WRITTEN; array++)
      if (targets >> array & 1)
        next->to[array] = take_assignment(from, lasting | written);
    written |= targets;
    next->high = CELLS;
    if (take_one_in(from, 4)) {
      next->low = take_below(from, CELLS);
      next->high = next->low + 1 + take_below(from, CELLS - next->low);
    }
  }
}

static void add_text(clmvi_recipe *recipe, const stage *given) {
  clmvi_bytes text = {0};
  for (int array = 0; array < WRITTEN; array++) {
    const assignment *to = &given->to[array];
    if (to->count > 0)
      CHECK(clmvi_bytes_print(&text, "%c_next = ", NAMES[array]) == CL_SUCCESS);
    for (int i = 0; i < to->count; i++)
      CHECK(clmvi_bytes_print(&text, "%c(%d)%s", NAMES[to->arrays[i]], to->offsets[i],
                              i + 1 < to->count ? " + " : "; ") == CL_SUCCESS);
  }
  const int64_t high = given->high == CELLS ? CLMV_TO_END : given->high;
  CHECK(clmvi_recipe_add_stage(recipe, text.items, 1, &given->low, &high) == CL_SUCCESS);
  free(text.items);
}

/* ---- Steps ---- */

/* It depends on the cells from `low` to `high` - 1 that each array began with. */
typedef struct cell {
  uint64_t hash;
  int low[ARRAYS], high[ARRAYS];
} cell;

typedef struct line {
  cell of[ARRAYS][CELLS];
} line;

static cell read_cell(const clmvi_problem *problem, const line *from, int array, int index) {
  const int side = index >= 0;
  const int end = side ? CELLS - 1 : 0;
  const clmv_rule rule = problem->arrays[array].rule[0][side];
  if (index >= 0 && index < CELLS)
    return from->of[array][index];
  if (rule == CLMV_RULE_CONSTANT)
    return (cell){0};
  if (rule == CLMV_RULE_EDGE)
    return from->of[array][end];
  const int repeated = rule == CLMV_RULE_SYMMETRIC ? 2 * side - 1 : 0;
  return from->of[array][2 * end - index + repeated];
}

static void add_cell(cell *sum, const cell *term) {
  sum->hash = sum->hash * UINT64_C(0x9e3779b97f4a7c15) + term->hash;
  for (int i = 0; i < ARRAYS; i++) {
    if (term->high[i] == 0)
      continue;
    sum->low[i] = sum->high[i] ? (int)clmvi_min(sum->low[i], term->low[i]) : term->low[i];
    sum->high[i] = (int)clmvi_max(sum->high[i], term->high[i]);
  }
}

/* A cell finds other cells than its own in `around`. */
static void make_stage(const step *self, const stage *given, line *now, const line *around) {
  const line found = *now;
  for (int array = 0; array < WRITTEN; array++) {
    const assignment *to = &given->to[array];
    for (int x = (int)given->low; x < given->high && to->count > 0; x++) {
      cell sum = {0};
      for (int i = 0; i < to->count; i++) {
        const cell term = read_cell(&self->problem, to->offsets[i] == 0 ? &found : around,
                                    to->arrays[i], x + to->offsets[i]);
        add_cell(&sum, &term);
      }
      now->of[array][x] = sum;
    }
  }
}

/* By phases, other cells stay as they were when the phase began, as in a kernel. */
static void make_step(const step *self, line *now, bool by_phases) {
  memset(now->of[OUTPUT], 0, sizeof now->of[OUTPUT]);
  memset(now->of[TEMPORARY], 0, sizeof now->of[TEMPORARY]);
  line around = *now;
  for (int i = 0; i < self->count; i++) {
    const clmvi_stage *read = &self->recipe.stages[i];
    if (!by_phases || (i > 0 && read->phase != read[-1].phase))
      around = *now;
    make_stage(self, &self->stages[i], now, &around);
  }
}

/* ---- Checks ---- */

static void check_followers(const clmvi_problem *problem, const line *before, const line *after) {
  for (int field = 0; field < FIELDS; field++) {
    const int leader = clmvi_renamed_from(problem, field);
    for (int x = 0; x < CELLS && leader >= 0; x++)
      CHECK(after->of[field][x].hash == before->of[leader][x].hash);
  }
}

static void check_margins(const clmvi_problem *problem, const line *after, int steps) {
  clmvi_needs needs;
  clmvi_needs_find(&needs, problem, steps);
  for (int array = 0; array < WRITTEN; array++)
    for (int x = 0; x < CELLS; x++)
      for (int loaded = 0; loaded < ARRAYS; loaded++) {
        const cell *made = &after->of[array][x];
        const int *margin = needs.loaded[loaded].cells[0];
        CHECK(made->high[loaded] == 0 ||
              (made->low[loaded] >= x - margin[0] && made->high[loaded] - 1 <= x + margin[1]));
      }
}

static void check_steps(const step *self) {
  line naive = {0};
  for (int array = 0; array < ARRAYS; array++)
    for (int x = 0; x < CELLS; x++) {
      cell *start = &naive.of[array][x];
      start->hash = 1 + (uint64_t)array * CELLS + x;
      start->low[array] = x;
      start->high[array] = x + 1;
    }
  for (int steps = 1; steps <= MOST_STEPS; steps++) {
    const line before = naive;
    line fused = naive;
    make_step(self, &naive, false);
    make_step(self, &fused, true);
    CHECK(memcmp(&naive, &fused, sizeof naive) == 0);
    check_followers(&self->problem, &before, &naive);
    check_margins(&self->problem, &naive, steps);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input from = {data, size};
  step *self = calloc(1, sizeof *self);
  shown = self;
  take_arrays(&self->problem, &from);
  take_stages(self, &from);
  for (int i = 0; i < self->count; i++)
    add_text(&self->recipe, &self->stages[i]);
  bool fits = false;
  CHECK(clmvi_recipe_read(&self->recipe, &self->problem, take_every_branch, NULL) == CL_SUCCESS);
  CHECK(clmvi_phases_compose(&self->problem, &self->recipe, &fits) == CL_SUCCESS && fits);
  check_steps(self);
  clmvi_recipe_release(&self->recipe);
  free(self);
  return 0;
}
