/* Plans moves for a made-up device, interprets the script, and compares every byte with the naive
 * moves in order. Then it does so again after rebinding, whether that was accepted or not. */
#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/copy/reference_numbers.h"
#include "copy/plan.h"
#include "copy/planner/planner.h"
#include "interpreter.h"
#include "moves.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PAIRS = 3, MAX_REBINDS = 2 };

static move moves[MAX_MOVES];
static int move_count; /* that the plan has accepted */
static const char *explanation;
static unsigned char expected[BLOCKS][BLOCK_BYTES];

void fuzz_fail(const char *condition, const char *file, int line) {
  static const char *const names[OPERANDS] = {"dst", "src", "dst_indices", "src_indices"};
  fprintf(stderr, "%s:%d: %s is false; the last error is: %s\n", file, line, condition,
          clmv_last_error());
  for (int i = 0; i < move_count * OPERANDS; i++) {
    const operand *next = &moves[i / OPERANDS].operands[i % OPERANDS];
    if (i % OPERANDS == 0)
      fprintf(stderr, "%s:\n", clmv_operation_name(moves[i / OPERANDS].operation));
    if (!next->in)
      continue;
    fprintf(stderr,
            "  %s: region %d (block %d from %" PRId64 ", flags %#x), offset %" PRId64
            ", element %zu, %s, (length, stride)",
            names[i % OPERANDS], (int)(next->in - regions), next->in->block, next->in->origin,
            (unsigned)next->in->flags, next->view.offset, next->view.element_size,
            clmv_type_name(next->view.type));
    for (int axis = 0; axis < next->view.rank; axis++)
      fprintf(stderr, " (%" PRId64 ", %" PRId64 ")", next->view.shape[axis],
              next->view.strides[axis]);
    fputc('\n', stderr);
  }
  fputs(explanation ? explanation : "", stderr);
  abort();
}

static bool is_on_host(const operand *self) { return self->in && self->in->block >= PAGEABLE; }

/* Adds a move. A refusal needs a reason. */
static bool add(clmv_plan plan, move *self) {
  const clmv_view *views[OPERANDS] = {NULL};
  bool inside = true, flagged = false;
  for (int i = 0; i < OPERANDS; i++) {
    operand *next = &self->operands[i];
    if (!next->in)
      continue;
    imitation_bind(&next->view, next->in);
    views[i] = &next->view;
    inside &= is_inside(next);
    flagged |= next->in->flags != 0;
  }
  const clmv_move_options options = {sizeof options,        self->operation, views[FIRST_LIST],
                                     views[FIRST_LIST + 1], self->wraps,     self->unique};
  const cl_int status = views[CLMVI_SRC]
                            ? clmv_plan_add_move(plan, views[CLMVI_DST], views[CLMVI_SRC], &options)
                            : clmv_plan_add_fill(plan, views[CLMVI_DST], self->value);
  const bool listed = options.dst_indices || options.src_indices;
  CHECK(status == CL_SUCCESS                 ? inside
        : status == CLMV_ERROR_OUT_OF_BOUNDS ? !inside
        : status == CLMV_ERROR_SELF_OVERLAP  ? self->irregular || options.unique
        : status == CLMV_ERROR_ACCESS        ? flagged
        : status == CLMV_ERROR_TYPE          ? self->operation != CLMV_OPERATION_COPY
                                             : listed);
  /* The refusal is final for users. Here the plan goes on without the move. */
  CHECK(plan->sticky_error.status == status);
  free(plan->sticky_error.sentence);
  plan->sticky_error = (clmvi_sticky_error){0};
  return status == CL_SUCCESS;
}

static unsigned char *expected_of(const operand *self) {
  return expected[self->in->block] + self->in->origin;
}

/* The rows that a list names now, with -1 for a bad index. */
static void read_rows(const move *self, clmvi_side side, int64_t *rows) {
  const operand *list = &self->operands[FIRST_LIST + side];
  const int64_t length = self->operands[side].view.shape[0];
  const bool wraps = self->wraps && list->view.type != CLMV_TYPE_UINT64;
  for (int64_t i = 0; i < reference_count(&list->view); i++) {
    reference_element(&rows[i], &(clmv_view){.element_size = 8, .type = CLMV_TYPE_INT64},
                      expected_of(list) + reference_offset(&list->view, i), &list->view,
                      CLMV_OPERATION_COPY);
    rows[i] += rows[i] < 0 && wraps ? length : 0;
    rows[i] = rows[i] >= 0 && rows[i] < length ? rows[i] : -1;
  }
}

static bool repeats(const int64_t *rows, int64_t count) {
  bool seen[2 * MAX_ENTRIES + 3] = {false}, repeated = false;
  for (int64_t i = 0; i < count; i++) {
    repeated |= rows[i] >= 0 && seen[rows[i] + 1];
    seen[rows[i] + 1] = true;
  }
  return repeated;
}

/* Host lists count as they are in the first run. Returns false if the result is undefined. */
static bool run_naively(int index, bool first_run, uint32_t bad_indices[2]) {
  static int64_t all_rows[MAX_MOVES][2][MAX_ENTRIES];
  const move *self = &moves[index];
  const operand *sides = self->operands, *lists = sides + FIRST_LIST;
  if (!sides[CLMVI_SRC].in) {
    reference_fill(expected_of(sides), &sides->view, self->value);
    return true;
  }
  if (reference_count(&sides->view) == 0)
    return true;
  int64_t(*rows)[MAX_ENTRIES] = all_rows[index];
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    if (lists[side].in && (first_run || !is_on_host(&lists[side])))
      read_rows(self, side, rows[side]);
    for (int64_t i = lists[side].in ? reference_count(&lists[side].view) - 1 : -1; i >= 0; i--)
      bad_indices[side] = rows[side][i] < 0 ? (uint32_t)i : bad_indices[side];
  }
  if (self->unique && repeats(rows[CLMVI_DST], reference_count(&lists->view)))
    return false;
  reference_run(&(reference_move){
      expected_of(sides), expected_of(&sides[CLMVI_SRC]), sides->view, sides[CLMVI_SRC].view,
      self->operation, lists[CLMVI_DST].in ? rows[CLMVI_DST] : NULL,
      lists[CLMVI_SRC].in ? rows[CLMVI_SRC] : NULL, reference_count(&lists->view)});
  return true;
}

static bool check_run(const clmvi_script *script, bool first_run) {
  uint32_t bad_indices[2 * MAX_MOVES], expected_bad_indices[2 * MAX_MOVES];
  for (int i = 0; i < 2 * MAX_MOVES; i++)
    bad_indices[i] = expected_bad_indices[i] = CLMVI_NO_BAD_INDEX;
  for (int i = 0; i < BLOCKS; i++)
    memcpy(expected[i], blocks[i].bytes, BLOCK_BYTES);
  for (int i = 0; i < move_count; i++)
    if (!run_naively(i, first_run, &expected_bad_indices[2 * i]))
      return false;
  interpret(script, bad_indices);
  for (int i = 0; i < BLOCKS; i++)
    CHECK(memcmp(blocks[i].bytes, expected[i], BLOCK_BYTES) == 0);
  /* Only the first is reported, and moves that share a sort have one pair of reports. */
  for (int i = 0; i < 2 * MAX_MOVES; i++) {
    CHECK(bad_indices[i] == expected_bad_indices[i]);
    if (bad_indices[i] != CLMVI_NO_BAD_INDEX)
      break;
  }
  return true;
}

/* Host arrays at one address are one memory. */
static bool is_same(const region *a, const region *b) {
  return a == b || (a->block >= PAGEABLE && a->block == b->block && a->origin == b->origin);
}

/* Mostly a region in the same kind of memory, since others are refused at once. */
static const region *take_like(input *from, const region *old) {
  const region *chosen = &regions[take_below(from, BLOCKS + 6)];
  const bool any = take_one_in(from, 8);
  while (!any && clmvi_max(chosen->block, PAGEABLE - 1) != clmvi_max(old->block, PAGEABLE - 1))
    chosen = &regions[(chosen - regions + 1) % (BLOCKS + 6)];
  return chosen;
}

static void rebind(input *from, clmv_plan plan) {
  const size_t count = 1 + (size_t)take_below(from, MAX_PAIRS);
  const region *olds[MAX_PAIRS], *news[MAX_PAIRS];
  clmv_view views[2][MAX_PAIRS];
  const clmv_view *pointers[2][MAX_PAIRS];
  for (size_t i = 0; i < count; i++) {
    const operand *sides = moves[take_below(from, move_count)].operands;
    olds[i] = sides[sides[CLMVI_SRC].in && take_one_in(from, 2)].in;
    news[i] = i > 0 && take_one_in(from, 2) ? olds[i - 1] : take_like(from, olds[i]);
    for (int side = 0; side < 2; side++) {
      views[side][i] = (clmv_view){.struct_size = sizeof(clmv_view), .element_size = 1};
      imitation_bind(&views[side][i], side ? olds[i] : news[i]);
      pointers[side][i] = &views[side][i];
    }
  }
  const cl_int status = clmv_plan_rebind(plan, count, pointers[0], pointers[1]);
  CHECK(status == CL_SUCCESS || status == CLMV_ERROR_REBIND);
  for (int i = 0; i < move_count * OPERANDS && status == CL_SUCCESS; i++) {
    operand *next = &moves[i / OPERANDS].operands[i % OPERANDS];
    size_t pair = 0;
    while (next->in && pair < count && !is_same(next->in, olds[pair]))
      pair++;
    if (next->in && pair < count)
      next->in = news[pair];
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input from = {data, size};
  clmv_plan plan = NULL;
  explanation = NULL;
  move_count = 0;
  CHECK(clmv_plan_create(imitation_start(&from), NULL, &plan) == CL_SUCCESS);
  const int count = take_moves(&from, moves);
  plan->script.one_shot = count == 1 && take_one_in(&from, 2);
  for (int i = 0; i < count; i++) {
    moves[move_count++] = moves[i];
    move_count -= !add(plan, &moves[move_count - 1]);
  }
  /* All of clmv_plan_build that needs no device. */
  CHECK(clmvi_script_plan(&plan->script) == CL_SUCCESS);
  plan->built = true;
  CHECK(clmv_plan_explain(plan, &explanation) == CL_SUCCESS);
  bool defined = check_run(&plan->script, true);
  for (int i = 0; i < MAX_REBINDS && defined && move_count > 0 && take_one_in(&from, 2); i++) {
    rebind(&from, plan);
    defined = check_run(&plan->script, false);
  }
  explanation = NULL;
  clmv_plan_release(plan);
  for (int i = 0; i < MAX_REGIONS; i++)
    CHECK(regions[i].references == 0);
  return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Fresh inputs spread a short run over all devices and routes. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  uint64_t random = seed;
  if (!random_one_in(&random, 3))
    return LLVMFuzzerMutate(data, size, most);
  random_bytes(&random, data, most);
  return most;
}
