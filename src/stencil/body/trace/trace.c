/* Visits the nodes in the order of a run. Statements and expressions hold each other, so both are
 * here. What a node does with its operands is in operations.c, loops.c and conditions.c. */
#include "stencil/body/trace/trace.h"

#include "stencil/body/trace/loops.h"
#include "stencil/body/trace/operations.h"

#include <stdlib.h>

/* Takes an expression or a statement, and returns the value in the node's type. */
static clmvi_range evaluate(clmvi_trace *self, clmvi_node *node);

static clmvi_integer integer_of(clmvi_trace *self, clmvi_node *node) {
  return (clmvi_integer){evaluate(self, node), clmvi_number_of(node)};
}

static clmvi_range any_of(const clmvi_node *node) { return clmvi_any(clmvi_number_of(node)); }

static void evaluate_children(clmvi_trace *self, const clmvi_node *node) {
  for (clmvi_node *child = node->child; child; child = child->next)
    evaluate(self, child);
}

/* Evaluates both arms of an undecided condition, which has just been evaluated. The second may be
 * NULL. Returns the union of their values, in `type`. */
static clmvi_range take_both(clmvi_trace *self, clmvi_node *condition, clmvi_node *if_true,
                             clmvi_node *if_false, clmv_type type) {
  clmvi_fork arms = clmvi_fork_begin(self, condition);
  clmvi_range value = clmvi_convert(integer_of(self, if_true), type);
  clmvi_fork_switch(self, &arms, condition);
  if (if_false)
    value = clmvi_union(value, clmvi_convert(integer_of(self, if_false), type), type);
  clmvi_fork_join(self, &arms);
  return value;
}

/* ---- Memory ---- */

static void read_at(clmvi_trace *self, const clmvi_node *read) {
  clmvi_range offsets[CLMV_MAX_STENCIL_AXES + CLMV_MAX_COMPONENT_AXES];
  int axis = 0;
  for (clmvi_node *child = read->child; child; child = child->next)
    offsets[axis++] = clmvi_offset_of(self, integer_of(self, child));
  clmvi_read_at(self, read, offsets);
}

static bool is_private_element(clmvi_node *node) {
  int subscripts = 0;
  const clmvi_variable *variable = clmvi_variable_under(node, &subscripts);
  return variable && subscripts <= variable->dimensions;
}

/* Evaluates all of a node but the load. */
static clmvi_lvalue locate(clmvi_trace *self, clmvi_node *target) {
  clmvi_node *node = clmvi_bare(target);
  if (!is_private_element(node)) {
    evaluate(self, node);
    return (clmvi_lvalue){0};
  }
  int subscripts = 0;
  const clmvi_variable *variable = clmvi_variable_under(node, &subscripts);
  if (subscripts == 0)
    return (clmvi_lvalue){variable, 0, 0};
  const clmvi_lvalue row = locate(self, node->child);
  return clmvi_subscript(self, row, node, subscripts, integer_of(self, node->child->next));
}

static clmvi_range access_memory(clmvi_trace *self, clmvi_node *node) {
  if (clmvi_table_subscripted(node)) {
    clmvi_read_table(self, node, integer_of(self, node->child->next));
    return any_of(node);
  }
  if (is_private_element(node)) {
    const clmvi_lvalue lvalue = locate(self, node);
    if (node->type.levels > 0)
      return any_of(node);
    clmvi_use_component(self, lvalue);
    return clmvi_load(self, lvalue, node->type.number);
  }
  evaluate_children(self, node);
  node->may_stray = true;
  self->strays = self->strays || !clmvi_is(node->token, ".");
  return any_of(node);
}

static clmvi_range assign(clmvi_trace *self, const clmvi_node *node) {
  const clmvi_lvalue target = locate(self, node->child);
  clmvi_integer value = {clmvi_exactly(1), CLMV_TYPE_INT32};
  if (node->kind == CLMVI_NODE_ASSIGNMENT)
    value = integer_of(self, node->child->next);
  return clmvi_assign(self, node, target, value);
}

/* ---- Operators and calls ---- */

/* A test and a branch. */
enum { SHORT_CIRCUIT_COST = 2 };

/* A chain of && or of ||. A term is only reached if those before it have not settled the matter. */
static clmvi_range apply_logic(clmvi_trace *self, const clmvi_node *chain) {
  const bool is_and = clmvi_is(chain->token, "&&");
  const clmvi_truth settled = is_and ? CLMVI_NEVER : CLMVI_ALWAYS;
  clmvi_truth all = clmvi_negation(settled);
  bool is_undecided = false;
  size_t mark = 0;
  for (clmvi_node *term = chain->child; term && all != settled; term = term->next) {
    const clmvi_truth truth = clmvi_truth_of(integer_of(self, term));
    if (truth == settled || truth == CLMVI_MAYBE)
      all = truth;
    if (truth != CLMVI_MAYBE || !term->next)
      continue;
    if (!is_undecided)
      mark = clmvi_enter_undecided(self);
    is_undecided = true;
    clmvi_assume(self, term, is_and);
    clmvi_spend(self, SHORT_CIRCUIT_COST);
  }
  if (is_undecided)
    clmvi_leave_undecided(self, mark);
  return clmvi_range_of_truth(all);
}

static clmvi_range apply_chain(clmvi_trace *self, const clmvi_node *chain) {
  if (clmvi_is_one_of(chain->token, " && || "))
    return apply_logic(self, chain);
  clmvi_integer value = integer_of(self, chain->child);
  for (clmvi_node *term = chain->child->next; term; term = term->next) {
    const clmvi_token *operation = term->first - 1;
    const clmvi_integer next = integer_of(self, term);
    if (clmvi_is(operation, ","))
      value = next;
    else
      value = clmvi_operate(self, value, operation->text, next);
  }
  return value.range;
}

static clmvi_range choose(clmvi_trace *self, const clmvi_node *choice) {
  clmvi_node *condition = choice->child;
  clmvi_node *if_true = condition->next;
  clmvi_node *if_false = if_true->next;
  const clmv_type type = clmvi_number_of(choice);
  const clmvi_truth truth = clmvi_truth_of(integer_of(self, condition));
  if (truth != CLMVI_MAYBE)
    return clmvi_convert(integer_of(self, truth == CLMVI_ALWAYS ? if_true : if_false), type);
  clmvi_spend(self, 1);
  return take_both(self, condition, if_true, if_false, type);
}

/* Its parameters may have any values, and a return may leave it anywhere. */
static void run_function(clmvi_trace *self, const clmvi_node *definition) {
  const size_t mark = clmvi_enter_undecided(self);
  self->calls++;
  evaluate_children(self, definition);
  self->calls--;
  clmvi_leave_undecided(self, mark);
}

/* Functions that each call the one before twice would otherwise take for ever. */
enum { MAX_CALLS = 16, MAX_WORK_FOR_CALLS = 1 << 22 };

static clmvi_range call_function(clmvi_trace *self, const clmvi_node *call) {
  clmvi_integer given[CLMVI_MAX_ARGUMENTS];
  int count = 0;
  for (clmvi_node *argument = call->child; argument; argument = argument->next, count++) {
    const clmvi_integer value = integer_of(self, argument);
    if (count < CLMVI_MAX_ARGUMENTS)
      given[count] = value;
  }
  if (call->variable && self->calls < MAX_CALLS && self->work < MAX_WORK_FOR_CALLS)
    run_function(self, call->variable->definition);
  else if (call->variable)
    self->strays = true;
  return clmvi_apply_function(self, call, given, count);
}

/* ---- Loops ---- */

/* Returns whether a turn may follow. */
static bool test(clmvi_trace *self, clmvi_loop_run *loop) {
  clmvi_node *condition = loop->parts.condition;
  if (!condition || (loop->turns == 0 && clmvi_is(loop->node->token, "do")))
    return true;
  const clmvi_truth truth = clmvi_truth_of(integer_of(self, condition));
  if (truth == CLMVI_MAYBE) {
    self->may_break = true;
    loop->unsure_turns++;
    clmvi_assume(self, condition, true);
  }
  return truth != CLMVI_NEVER;
}

/* Returns whether the loop may go on. */
static bool take_turn(clmvi_trace *self, clmvi_loop_run *loop) {
  clmvi_turn_begin(self, loop);
  evaluate(self, loop->parts.body);
  if (!clmvi_turn_end(self, loop))
    return false;
  if (loop->parts.increment)
    evaluate(self, loop->parts.increment);
  return true;
}

static void take_turns(clmvi_trace *self, clmvi_loop_run *loop) {
  while (!clmvi_loop_is_too_long(self, loop)) {
    if (!test(self, loop))
      return;
    clmvi_turn_weigh(self, loop);
    if (!take_turn(self, loop))
      return;
  }
  clmvi_loop_widen(self, loop);
  if (test(self, loop) || self->tree->is_unstructured)
    take_turn(self, loop);
  /* A do has not met its condition yet. */
  if (loop->turns == 1)
    test(self, loop);
}

static void run_loop(clmvi_trace *self, clmvi_node *node) {
  clmvi_node *start = clmvi_loop_parts(node).start;
  if (start)
    evaluate(self, start);
  clmvi_loop_run loop = clmvi_loop_enter(self, node);
  take_turns(self, &loop);
  clmvi_loop_leave(self, &loop);
}

/* ---- Other statements ---- */

static void run_if(clmvi_trace *self, const clmvi_node *node) {
  clmvi_node *condition = node->child;
  clmvi_node *if_true = condition->next;
  clmvi_node *if_false = if_true->next;
  const clmvi_truth truth = clmvi_truth_of(integer_of(self, condition));
  if (truth == CLMVI_MAYBE || self->tree->is_unstructured) {
    clmvi_spend(self, 1);
    take_both(self, condition, if_true, if_false, CLMV_TYPE_OPAQUE);
  } else if (truth == CLMVI_ALWAYS) {
    evaluate(self, if_true);
  } else if (if_false) {
    evaluate(self, if_false);
  }
}

/* The run may start at any label, and end at any break. */
static void run_switch(clmvi_trace *self, const clmvi_node *node) {
  evaluate(self, node->child);
  clmvi_node *body = node->child->next;
  const bool may_break = self->may_break;
  size_t mark = clmvi_enter_undecided(self);
  clmvi_node *first = body->kind == CLMVI_NODE_BLOCK ? body->child : body;
  for (clmvi_node *next = first; next; next = next->next) {
    if (next->kind == CLMVI_NODE_LABEL) {
      clmvi_leave_undecided(self, mark);
      mark = clmvi_enter_undecided(self);
    }
    if (self->flow == CLMVI_ONWARD)
      evaluate(self, next);
  }
  clmvi_leave_undecided(self, mark);
  self->may_break = may_break;
}

/* Sets the numbers of a variable from `first` on, below so many subscripts. */
static void initialise(clmvi_trace *self, const clmvi_variable *variable, clmvi_node *initialiser,
                       int subscripts, int64_t first) {
  if (initialiser->kind != CLMVI_NODE_LIST || variable->slot == 0) {
    const clmvi_integer value = integer_of(self, initialiser);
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

static void declare(clmvi_trace *self, const clmvi_node *declarator) {
  const clmvi_variable *variable = declarator->variable;
  clmvi_node *initialiser = declarator->child;
  if (!initialiser) {
    clmvi_store_in_all(self, variable, clmvi_unset());
    return;
  }
  /* What a list leaves out is 0. */
  if (initialiser->kind == CLMVI_NODE_LIST)
    clmvi_store_in_all(self, variable, clmvi_exactly(0));
  initialise(self, variable, initialiser, 0, 0);
}

/* ---- Any node ---- */

static void execute(clmvi_trace *self, clmvi_node *statement) {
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
  case CLMVI_NODE_FUNCTION: /* before a body, it counts where it is called */
    if (!self->tree->functions)
      run_function(self, statement);
    break;
  case CLMVI_NODE_JUMP:
    if (!self->tree->is_unstructured)
      self->flow = clmvi_is(statement->token, "break") ? CLMVI_BREAK : CLMVI_CONTINUE;
    break;
  default:
    for (clmvi_node *next = statement->child; next && self->flow == CLMVI_ONWARD; next = next->next)
      evaluate(self, next);
  }
}

static clmvi_range value_of(clmvi_trace *self, clmvi_node *node) {
  switch (node->kind) {
  case CLMVI_NODE_LITERAL:
    return clmvi_between(node->low, node->high);
  case CLMVI_NODE_COUNTER:
    return clmvi_read_counter(node);
  case CLMVI_NODE_READ: /* in a loop too, it is read once */
    self->reads += !node->is_visited;
    self->compiled_reads += !node->is_visited;
    break;
  case CLMVI_NODE_READ_AT:
    read_at(self, node);
    break;
  case CLMVI_NODE_NAME:
  case CLMVI_NODE_SUBSCRIPT:
  case CLMVI_NODE_POINTEE:
  case CLMVI_NODE_MEMBER:
    return access_memory(self, node);
  case CLMVI_NODE_CALL:
    return call_function(self, node);
  case CLMVI_NODE_GROUP:
    return evaluate(self, node->child);
  case CLMVI_NODE_CAST:
    return clmvi_convert(integer_of(self, node->child), clmvi_number_of(node));
  case CLMVI_NODE_UNARY:
    return clmvi_apply_unary(self, node->token, integer_of(self, node->child));
  case CLMVI_NODE_INCREMENT:
  case CLMVI_NODE_ASSIGNMENT:
    return assign(self, node);
  case CLMVI_NODE_CHAIN:
    return apply_chain(self, node);
  case CLMVI_NODE_CHOICE:
    return choose(self, node);
  case CLMVI_NODE_ADDRESS:
  case CLMVI_NODE_LIST:
    evaluate_children(self, node);
    break;
  default:
    execute(self, node);
  }
  return any_of(node);
}

static clmvi_range evaluate(clmvi_trace *self, clmvi_node *node) {
  self->work++;
  const clmvi_range value = value_of(self, node);
  const clmvi_range flat = clmvi_flatten((clmvi_integer){value, clmvi_number_of(node)});
  node->is_visited = true;
  node->low = flat.low;
  node->high = flat.high;
  return clmvi_is_integer(clmvi_number_of(node)) ? value : flat;
}

clmvi_range clmvi_constant_value(clmvi_node *node) {
  const clmvi_tree none = {0};
  clmvi_trace self = {.tree = &none};
  return evaluate(&self, node);
}

cl_int clmvi_trace_through(clmvi_tree *tree, clmvi_problem *problem, clmvi_demands *demands) {
  clmvi_trace self = {.tree = tree,
                      .problem = problem,
                      .demands = demands,
                      .undecided = tree->is_unstructured,
                      .counts = true};
  problem->has_loops = tree->is_unstructured;
  self.status = clmvi_values_reserve(&self);
  if (self.status == CL_SUCCESS) {
    clmvi_store_in_all(&self, tree->marks, clmvi_exactly(0));
    if (tree->functions)
      evaluate(&self, tree->functions);
    evaluate(&self, tree->root);
    clmvi_find_certain_components(&self);
  }
  free(self.values.items);
  free(self.undo_log.items);
  free(self.places.items);

  bool may_hang = tree->is_unstructured;
  for (size_t i = 0; i < tree->node_count; i++)
    may_hang = may_hang || tree->nodes[i].length == CLMVI_ENDLESS;
  problem->guarded = self.strays || self.prints || may_hang;
  problem->divides = self.divides;
  problem->operations = clmvi_max(self.operations, 1);
  problem->reads = self.reads;
  problem->compiled_reads = self.compiled_reads;
  return self.status;
}
