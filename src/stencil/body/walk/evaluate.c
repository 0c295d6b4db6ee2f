/* The expressions of a walk. */
#include "layout/types.h"
#include "stencil/body/walk/walk.h"

/* Instructions, roughly. */
enum { DIVISION_COST = 10, CALL_COST = 20 };
static const char CHEAP_CALLS[] = " abs clamp fabs fma fmax fmin mad max min mix select ";

static const clmvi_integer ZERO = {.type = CLMV_TYPE_INT32};

static void spend(clmvi_walk *self, int64_t operations) {
  self->operations += self->counts ? operations : 0;
}

static void sign(clmvi_walk *self, clmvi_range flat) {
  self->signature = (self->signature + (uint64_t)flat.low) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

static clmvi_range any_of(const clmvi_node *node) { return clmvi_any(clmvi_number_of(node)); }

static void evaluate_children(clmvi_walk *self, const clmvi_node *node) {
  for (clmvi_node *child = node->child; child; child = child->next)
    clmvi_evaluate(self, child);
}

/* ---- Reads ---- */

static void read_at(clmvi_walk *self, const clmvi_node *read) {
  clmvi_range offsets[CLMV_MAX_STENCIL_AXES];
  int axis = 0;
  for (clmvi_node *child = read->child; child; child = child->next, axis++) {
    const clmvi_integer offset = clmvi_integer_of(self, child);
    /* As the kernel does, so that an unsigned 0 less 1 is -1. */
    const clmv_type type = offset.type == CLMV_TYPE_UINT32 ? CLMV_TYPE_INT32 : CLMV_TYPE_INT64;
    offsets[axis] = clmvi_flatten((clmvi_integer){clmvi_convert(offset, type), type});
    sign(self, offsets[axis]);
  }
  self->reads += self->counts;
  if (self->status == CL_SUCCESS)
    self->status =
        clmvi_note_read(self->problem, self->tree->body, read, offsets, clmvi_is_certain(self));
}

static void read_table(clmvi_walk *self, const clmvi_node *read) {
  const clmvi_integer entry = clmvi_integer_of(self, read->child->next);
  if (self->status == CL_SUCCESS)
    self->status = clmvi_note_entry(self->problem, self->tree->body, read, entry,
                                    clmvi_is_certain(self), self->demands);
}

static clmvi_range read_counter(const clmvi_node *counter) {
  if (counter->index < 0)
    return any_of(counter);
  clmvi_range value = clmvi_exactly(0);
  value.slope[counter->index] = 1;
  return value;
}

/* ---- Variables ---- */

static bool is_private_element(clmvi_node *node) {
  int subscripts = 0;
  const clmvi_variable *variable = clmvi_variable_under(node, &subscripts);
  return variable && subscripts <= variable->dimensions;
}

/* Evaluates all of a node but the load. `last` is the start of a row until its last subscript. */
static clmvi_lvalue locate(clmvi_walk *self, clmvi_node *target) {
  clmvi_node *node = clmvi_bare(target);
  if (!is_private_element(node)) {
    clmvi_evaluate(self, node);
    return (clmvi_lvalue){0};
  }
  int subscripts = 0;
  const clmvi_variable *array = clmvi_variable_under(node, &subscripts);
  if (subscripts == 0)
    return (clmvi_lvalue){array, 0, 0};
  clmvi_lvalue lvalue = locate(self, node->child);
  clmvi_range index = clmvi_flatten(clmvi_integer_of(self, node->child->next));
  const int64_t length = array->lengths[subscripts - 1];
  if (index.low < 0 || index.high >= length) {
    node->may_stray = true;
    index = clmvi_between(0, length - 1);
  }
  sign(self, index);
  lvalue.first += index.low * clmvi_numbers_in(array, subscripts);
  lvalue.last += index.high * clmvi_numbers_in(array, subscripts);
  return lvalue;
}

/* ---- Operators ---- */

static clmvi_integer operate(clmvi_walk *self, clmvi_integer a, const char *operation,
                             clmvi_integer b) {
  const clmvi_integer result = clmvi_compute(a, operation, b);
  const bool divides = strchr("/%", *operation) != NULL;
  if (divides && !clmvi_type_is_real(result.type)) {
    const clmvi_range divisor = clmvi_flatten(b);
    /* The least integer over -1 traps too. */
    self->divides = self->divides || (divisor.low <= 0 && divisor.high >= -1);
  }
  /* A test for equality is part of the selection that follows it. */
  if (!clmvi_is_known(result.range) && !strchr("=!", *operation))
    spend(self, divides ? DIVISION_COST : 1);
  return result;
}

static clmvi_range assign(clmvi_walk *self, const clmvi_node *node) {
  const clmvi_token *symbol = node->token;
  const clmv_type type = clmvi_number_of(node);
  const clmvi_lvalue lvalue = locate(self, node->child);
  clmvi_integer value = {clmvi_exactly(1), CLMV_TYPE_INT32};
  if (node->kind == CLMVI_NODE_ASSIGNMENT)
    value = clmvi_integer_of(self, node->child->next);
  const clmvi_integer old = {clmvi_load(self, lvalue, type), type};
  if (!clmvi_is(symbol, "=")) {
    /* Of ++ and of +=, the + remains. */
    char operation[3] = {*symbol->text};
    if (strchr("<>", *symbol->text))
      operation[1] = *symbol->text;
    value = operate(self, old, operation, value);
  }
  const clmvi_range stored = clmvi_convert(value, type);
  clmvi_store_at(self, lvalue, stored);
  const bool is_postfix = node->kind == CLMVI_NODE_INCREMENT && symbol != node->first;
  return is_postfix ? old.range : stored;
}

static clmvi_range apply_unary(clmvi_walk *self, const clmvi_node *node) {
  const clmvi_integer operand = clmvi_integer_of(self, node->child);
  if (clmvi_is(node->token, "!"))
    return operate(self, operand, "==", ZERO).range;
  const clmvi_integer from = {clmvi_exactly(-clmvi_is(node->token, "~")), CLMV_TYPE_INT32};
  return operate(self, from, clmvi_is(node->token, "+") ? "+" : "-", operand).range;
}

/* A chain of && or of ||. A term is only reached if those before it have not settled the matter. */
static clmvi_range apply_logic(clmvi_walk *self, const clmvi_node *chain) {
  const bool goes_on = clmvi_is(chain->token, "&&");
  const clmvi_truth settled = goes_on ? CLMVI_NEVER : CLMVI_ALWAYS;
  clmvi_truth all = goes_on ? CLMVI_ALWAYS : CLMVI_NEVER;
  bool is_undecided = false;
  size_t mark = 0;
  for (clmvi_node *term = chain->child; term && all != settled; term = term->next) {
    const clmvi_truth truth = clmvi_truth_of(clmvi_integer_of(self, term));
    if (truth == settled || truth == CLMVI_MAYBE)
      all = truth;
    if (truth != CLMVI_MAYBE || !term->next)
      continue;
    mark = is_undecided ? mark : clmvi_enter_undecided(self);
    is_undecided = true;
    clmvi_assume(self, term, goes_on);
    spend(self, 2);
  }
  if (is_undecided)
    clmvi_leave_undecided(self, mark);
  return clmvi_range_of_truth(all);
}

static clmvi_range apply_chain(clmvi_walk *self, const clmvi_node *chain) {
  if (clmvi_is_one_of(chain->token, " && || "))
    return apply_logic(self, chain);
  clmvi_integer value = clmvi_integer_of(self, chain->child);
  for (clmvi_node *term = chain->child->next; term; term = term->next) {
    const clmvi_token *operation = term->first - 1;
    const clmvi_integer next = clmvi_integer_of(self, term);
    value = clmvi_is(operation, ",") ? next : operate(self, value, operation->text, next);
  }
  return value.range;
}

static clmvi_range choose(clmvi_walk *self, const clmvi_node *choice) {
  clmvi_node *condition = choice->child;
  const clmv_type type = clmvi_number_of(choice);
  const clmvi_truth truth = clmvi_truth_of(clmvi_integer_of(self, condition));
  clmvi_node *arms[] = {condition->next->next, condition->next};
  if (truth != CLMVI_MAYBE)
    return clmvi_convert(clmvi_integer_of(self, arms[truth == CLMVI_ALWAYS]), type);
  spend(self, 1);
  return clmvi_take_both(self, condition, arms[1], arms[0], type);
}

/* ---- Calls ---- */

static clmvi_range integer_function(const clmvi_node *call, const clmvi_integer *given, int count) {
  const clmvi_token *name = call->token;
  const clmv_type type = clmvi_number_of(call);
  clmvi_integer result = {clmvi_any(type), type};
  if (count == 1 && clmvi_is(name, "abs")) {
    const clmvi_integer wide = {clmvi_convert(given[0], CLMV_TYPE_INT64), CLMV_TYPE_INT64};
    result = clmvi_compute(clmvi_compute(wide, "max", clmvi_compute(ZERO, "-", wide)), "max", ZERO);
  } else if (count == 2 && clmvi_is_one_of(name, " min max ")) {
    result = clmvi_compute(given[0], name->text, given[1]);
  } else if (count == 3 && clmvi_is(name, "clamp")) {
    result = clmvi_compute(clmvi_compute(given[0], "max", given[1]), "min", given[2]);
  } else if (count == 3 && clmvi_is(name, "select")) {
    result.range = clmvi_union(given[0].range, clmvi_convert(given[1], type), type);
  }
  return clmvi_convert(result, type);
}

static clmvi_range call_function(clmvi_walk *self, const clmvi_node *call) {
  clmvi_integer given[3];
  int count = 0;
  for (clmvi_node *argument = call->child; argument; argument = argument->next, count++) {
    given[count % 3] = clmvi_integer_of(self, argument);
    /* Such as that of sincos, and unlike that of vload. */
    const bool is_result = argument->kind == CLMVI_NODE_ADDRESS && *call->token->text != 'v';
    self->strays = self->strays || (argument->type.levels > 0 && !is_result);
  }
  const clmvi_range result = integer_function(call, given, count);
  if (!clmvi_is_known(result) && strncmp(call->token->text, "as_", 3) != 0)
    spend(self, clmvi_is_one_of(call->token, CHEAP_CALLS) ? 1 : CALL_COST);
  return result;
}

/* ---- Any node ---- */

static clmvi_range access_memory(clmvi_walk *self, clmvi_node *node) {
  if (clmvi_table_subscripted(node)) {
    read_table(self, node);
    return any_of(node);
  }
  if (is_private_element(node)) {
    const clmvi_lvalue lvalue = locate(self, node);
    return node->type.levels == 0 ? clmvi_load(self, lvalue, node->type.number) : any_of(node);
  }
  evaluate_children(self, node);
  node->may_stray = true;
  self->strays = self->strays || !clmvi_is(node->token, ".");
  return any_of(node);
}

static clmvi_range value_of(clmvi_walk *self, clmvi_node *node) {
  switch (node->kind) {
  case CLMVI_NODE_LITERAL:
    return clmvi_between(node->low, node->high);
  case CLMVI_NODE_COUNTER:
    return read_counter(node);
  case CLMVI_NODE_READ: /* in a loop too, it is read once */
    self->reads += !node->is_visited;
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
    return clmvi_evaluate(self, node->child);
  case CLMVI_NODE_CAST:
    return clmvi_convert(clmvi_integer_of(self, node->child), clmvi_number_of(node));
  case CLMVI_NODE_UNARY:
    return apply_unary(self, node);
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
    clmvi_execute(self, node);
  }
  return any_of(node);
}

clmvi_range clmvi_evaluate(clmvi_walk *self, clmvi_node *node) {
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
  clmvi_walk self = {.tree = &none};
  return clmvi_evaluate(&self, node);
}
