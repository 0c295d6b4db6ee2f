/* The statements of a walk. */
#include "stencil/body/walk/walk.h"

#include <stdlib.h>

/* The walk takes a loop turn by turn up to these bounds, which keep it quick. Beyond them it lets
 * what the loop assigns have any value. A turn is unsure if its condition may be false. */
static const int64_t MAX_TURNS = 5000;
static const int64_t MAX_UNSURE_TURNS = 130;
static const int64_t MAX_LOOP_WORK = 500000;
static const int64_t MAX_WORK = 10000000;

/* Of the turns that may not happen, so many count in the cost of an update. */
static const int64_t LIKELY_TURNS = 8;

/* A loop that walks through a window or a private array is unrolled, or they could not stay in
 * registers. More reads or nodes than these would take a compiler minutes. */
static const int64_t MAX_UNROLLED_READS = 1000;
static const int64_t MAX_UNROLLED_WORK = 50000;
/* A CPU's compiler does not put cells in vectors while a loop remains, so there any loop of so many
 * nodes is unrolled. With early exits, the time to compile grows much faster than the length. */
static const int64_t SHORT_LOOP_WORK = 8000;
static const int64_t SHORT_BREAKING_LOOP_WORK = 2000;

/* ---- Loops ---- */

/* One execution of a loop. */
typedef struct loop_run {
  clmvi_node *node;
  clmvi_loop parts;
  int64_t first_work, first_reads;
  int64_t turns, unsure_turns, optional_turns;
  uint64_t first_signature;
  bool moves; /* the turns differ in their offsets or private subscripts */
} loop_run;

/* Returns whether a turn may follow. */
static bool test(clmvi_walk *self, loop_run *loop) {
  clmvi_node *condition = loop->parts.condition;
  if (!condition || (loop->turns == 0 && clmvi_is(loop->node->token, "do")))
    return true;
  const clmvi_truth truth = clmvi_truth_of(clmvi_integer_of(self, condition));
  if (truth == CLMVI_MAYBE) {
    self->may_break = true;
    loop->unsure_turns++;
    clmvi_assume(self, condition, true);
  }
  return truth != CLMVI_NEVER;
}

/* Returns whether the loop may go on. */
static bool take_turn(clmvi_walk *self, loop_run *loop) {
  const size_t mark = self->undo_log.count;
  const uint64_t outer_signature = self->signature;
  self->signature = 0;
  clmvi_evaluate(self, loop->parts.body);
  loop->first_signature = loop->turns++ == 0 ? self->signature : loop->first_signature;
  loop->moves = loop->moves || self->signature != loop->first_signature;
  self->signature += 31 * outer_signature;

  const bool breaks = self->flow == CLMVI_BREAK;
  self->flow = CLMVI_ONWARD;
  if (breaks && !self->may_continue)
    return false;
  if (self->may_continue)
    clmvi_merge(self, mark);
  self->may_break = self->may_break || breaks;
  self->may_continue = false;
  if (loop->parts.increment)
    clmvi_evaluate(self, loop->parts.increment);
  return true;
}

/* One turn that stands for all that remain. */
static void take_any_turn(clmvi_walk *self, loop_run *loop) {
  loop->node->length = CLMVI_ENDLESS;
  self->may_break = true;
  clmvi_forget(self, loop->parts.body);
  if (loop->parts.increment)
    clmvi_forget(self, loop->parts.increment);
  if (loop->parts.condition)
    clmvi_forget(self, loop->parts.condition);
  if (test(self, loop) || self->tree->is_unstructured)
    take_turn(self, loop);
  /* A do has not met its condition yet. */
  if (loop->turns == 1)
    test(self, loop);
}

static bool is_too_long(const clmvi_walk *self, const loop_run *loop) {
  return self->tree->is_unstructured || loop->turns >= MAX_TURNS ||
         loop->unsure_turns >= MAX_UNSURE_TURNS || self->work - loop->first_work > MAX_LOOP_WORK ||
         self->work > MAX_WORK;
}

static void take_turns(clmvi_walk *self, loop_run *loop) {
  const bool counts = self->counts;
  while (!is_too_long(self, loop)) {
    if (!test(self, loop))
      return;
    loop->optional_turns += self->may_break;
    self->counts = counts && loop->optional_turns <= LIKELY_TURNS;
    if (!take_turn(self, loop))
      return;
  }
  take_any_turn(self, loop);
}

static void note_length(const clmvi_walk *self, const loop_run *loop) {
  clmvi_node *node = loop->node;
  const int64_t work = self->work - loop->first_work;
  clmvi_length length = CLMVI_SHORT;
  if (work > (self->may_break ? SHORT_BREAKING_LOOP_WORK : SHORT_LOOP_WORK))
    length = CLMVI_LONG;
  if (work > MAX_UNROLLED_WORK || self->reads - loop->first_reads > MAX_UNROLLED_READS)
    length = CLMVI_TOO_LONG;
  node->length = (clmvi_length)clmvi_max(node->length, length);
  node->moves = node->moves || loop->moves;
}

static void run_loop(clmvi_walk *self, clmvi_node *node) {
  loop_run loop = {.node = node, .parts = clmvi_loop_parts(node)};
  if (loop.parts.start)
    clmvi_evaluate(self, loop.parts.start);
  self->problem->has_loops = true;
  loop.first_work = self->work;
  loop.first_reads = self->reads;
  const clmvi_walk outer = *self;
  self->undecided += outer.may_break || outer.may_continue;
  self->may_break = self->may_continue = false;

  take_turns(self, &loop);
  note_length(self, &loop);
  if (self->may_break)
    clmvi_merge(self, outer.undo_log.count);

  self->undecided = outer.undecided;
  self->may_break = outer.may_break;
  self->may_continue = outer.may_continue;
  self->counts = outer.counts;
}

/* ---- Branches ---- */

static void run_if(clmvi_walk *self, const clmvi_node *node) {
  clmvi_node *condition = node->child;
  clmvi_node *branches[] = {condition->next->next, condition->next};
  const clmvi_truth truth = clmvi_truth_of(clmvi_integer_of(self, condition));
  if (truth != CLMVI_MAYBE && !self->tree->is_unstructured) {
    if (branches[truth == CLMVI_ALWAYS])
      clmvi_evaluate(self, branches[truth == CLMVI_ALWAYS]);
    return;
  }
  self->operations += self->counts;
  clmvi_take_both(self, condition, branches[1], branches[0], CLMV_TYPE_OPAQUE);
}

/* The run may start at any label, and end at any break. */
static void run_switch(clmvi_walk *self, const clmvi_node *node) {
  clmvi_evaluate(self, node->child);
  clmvi_node *body = node->child->next;
  const bool may_break = self->may_break;
  size_t mark = clmvi_enter_undecided(self);
  for (clmvi_node *next = body->kind == CLMVI_NODE_BLOCK ? body->child : body; next;
       next = next->next) {
    if (next->kind == CLMVI_NODE_LABEL) {
      clmvi_leave_undecided(self, mark);
      mark = clmvi_enter_undecided(self);
    }
    if (self->flow == CLMVI_ONWARD)
      clmvi_evaluate(self, next);
  }
  clmvi_leave_undecided(self, mark);
  self->may_break = may_break;
}

/* ---- Any statement ---- */

/* Sets the numbers of a variable from `first` on, below so many subscripts. */
static void initialise(clmvi_walk *self, const clmvi_variable *variable, clmvi_node *initialiser,
                       int subscripts, int64_t first) {
  if (initialiser->kind != CLMVI_NODE_LIST || variable->slot == 0) {
    const clmvi_integer value = clmvi_integer_of(self, initialiser);
    if (first < clmvi_numbers_in(variable, 0))
      clmvi_store_at(self, (clmvi_lvalue){variable, first, first},
                     clmvi_convert(value, variable->type.number));
    return;
  }
  for (clmvi_node *item = initialiser->child; item; item = item->next) {
    initialise(self, variable, item, subscripts + 1, first);
    first += item->kind == CLMVI_NODE_LIST ? clmvi_numbers_in(variable, subscripts + 1) : 1;
  }
}

static void declare(clmvi_walk *self, const clmvi_node *declarator) {
  const clmvi_variable *variable = declarator->variable;
  clmvi_node *initialiser = declarator->child;
  const bool zeroes = initialiser && initialiser->kind == CLMVI_NODE_LIST;
  const int64_t count = variable->slot > 0 ? clmvi_numbers_in(variable, 0) : 0;
  for (int64_t i = 0; i < count && (zeroes || !initialiser); i++, self->work++)
    clmvi_store_at(self, (clmvi_lvalue){variable, i, i}, zeroes ? clmvi_exactly(0) : clmvi_unset());
  if (initialiser)
    initialise(self, variable, initialiser, 0, 0);
}

void clmvi_execute(clmvi_walk *self, clmvi_node *statement) {
  switch (statement->kind) {
  case CLMVI_NODE_DECLARATOR:
    declare(self, statement);
    break;
  case CLMVI_NODE_IF:
    run_if(self, statement);
    break;
  case CLMVI_NODE_LOOP:
    run_loop(self, statement);
    break;
  case CLMVI_NODE_SWITCH:
    run_switch(self, statement);
    break;
  case CLMVI_NODE_JUMP:
    if (!self->tree->is_unstructured)
      self->flow = clmvi_is(statement->token, "break") ? CLMVI_BREAK : CLMVI_CONTINUE;
    break;
  default:
    for (clmvi_node *next = statement->child; next && self->flow == CLMVI_ONWARD; next = next->next)
      clmvi_evaluate(self, next);
  }
}

cl_int clmvi_walk_through(clmvi_tree *tree, clmvi_problem *problem, clmvi_demands *demands) {
  clmvi_walk self = {.tree = tree,
                     .problem = problem,
                     .demands = demands,
                     .undecided = tree->is_unstructured,
                     .counts = true};
  problem->has_loops = tree->is_unstructured;
  self.status = clmvi_values_reserve(&self);
  if (self.status == CL_SUCCESS)
    clmvi_evaluate(&self, tree->root);
  free(self.values.items);
  free(self.undo_log.items);
  free(self.places.items);

  bool may_hang = tree->is_unstructured;
  for (size_t i = 0; i < tree->node_count; i++)
    may_hang = may_hang || tree->nodes[i].length == CLMVI_ENDLESS;
  problem->guarded = self.strays || may_hang;
  problem->divides = self.divides;
  problem->operations = clmvi_max(self.operations, 1);
  problem->reads = self.reads;
  return self.status;
}
