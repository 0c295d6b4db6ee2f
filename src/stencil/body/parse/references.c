/* Tells the stencil's arrays and counters from the body's variables and the compiler's names. */
#include "stencil/body/parse/references.h"

#include "stencil/body/trace/trace.h"
#include "stencil/program/names.h"

static const char WORK_ITEM_FUNCTIONS[] =
    " barrier get_global_id get_global_offset get_global_size get_group_id get_local_id"
    " get_local_size get_num_groups ";

static clmvi_node *close_read(clmvi_parser *self, const clmvi_open_node *call, int array,
                              int count) {
  const clmvi_problem *problem = self->problem;
  const clmvi_token *name = call->token;
  const int indices = problem->arrays[array].components.dimensions;
  if (self->is_in_functions)
    CLMVI_SYNTAX_ERROR(self, name->line, "a function cannot read %s: pass it the value",
                       name->text);
  if (indices > 0 && count != problem->axes + indices)
    CLMVI_SYNTAX_ERROR(self, name->line,
                       "a read of %s has one offset for each of the grid's %d axes, and then %d "
                       "for its component",
                       name->text, problem->axes, indices);
  if (count != problem->axes + indices || !call->child)
    CLMVI_SYNTAX_ERROR(self, name->line, "a read has one offset for each of the grid's %d axes",
                       problem->axes);
  const bool varies = indices > 0 || !clmvi_is(name, problem->arrays[array].name);
  clmvi_node *node = clmvi_node_close(self, call, varies ? CLMVI_NODE_READ_AT : CLMVI_NODE_READ);
  node->index = array;
  node->type.number = clmvi_type_in_body(problem->arrays[array].type);
  for (const clmvi_node *offset = node->child; offset; offset = offset->next)
    if (clmvi_number_of(offset) >= CLMV_TYPE_HALF)
      CLMVI_SYNTAX_ERROR(self, name->line, "%s reads an array, and its offsets are integers",
                         name->text);
  return node;
}

static clmvi_node *close_step(clmvi_parser *self, const clmvi_open_node *open) {
  clmvi_node *node = clmvi_node_close(self, open, CLMVI_NODE_COUNTER);
  node->index = CLMVI_STEP;
  node->type.number = CLMV_TYPE_INT64;
  return node;
}

static clmvi_node *close_index(clmvi_parser *self, const clmvi_open_node *call) {
  clmvi_node *node = clmvi_node_close(self, call, CLMVI_NODE_COUNTER);
  node->type.number = CLMV_TYPE_INT32;
  /* The compiler refuses any other axis than one that is known here, or it takes the axis from a
   * macro of its own. */
  node->index = -1;
  if (node->child && node->child->is_constant) {
    const clmvi_range axis = clmvi_constant_value(node->child);
    if (clmvi_is_known(axis) && axis.low >= 0 && axis.low < self->problem->axes)
      node->index = (int)axis.low;
  }
  return node;
}

static clmvi_node *close_function_call(clmvi_parser *self, const clmvi_open_node *call,
                                       clmvi_variable *function) {
  if (!function->definition)
    CLMVI_SYNTAX_ERROR(self, call->token->line, "%s calls itself, which OpenCL C does not allow",
                       function->name);
  clmvi_node *node = clmvi_node_close(self, call, CLMVI_NODE_CALL);
  node->variable = function;
  node->type = function->type;
  return node;
}

void clmvi_refuse_hiding(clmvi_parser *self, size_t first, int line) {
  for (size_t i = first; i < self->tree->variable_count; i++) {
    const clmvi_variable *variable = &self->tree->variables[i];
    const clmvi_token name = {.text = variable->name};
    if (clmvi_look_up(self, &name) == variable && clmvi_name_clash(self->problem, variable->name))
      CLMVI_SYNTAX_ERROR(self, line, "the name %s clashes with the stencil's %s", variable->name,
                         clmvi_name_clash(self->problem, variable->name));
  }
}

clmvi_node *clmvi_close_call(clmvi_parser *self, const clmvi_open_node *call, int count) {
  const clmvi_token *name = call->token;
  for (int i = 0; i < self->problem->array_count; i++) {
    const char *array = self->problem->arrays[i].name;
    if (clmvi_is(name, array) || clmvi_spells(name, array, "_at"))
      return close_read(self, call, i, count);
    if (clmvi_spells(name, array, "_next") && self->problem->arrays[i].components.dimensions > 0)
      CLMVI_SYNTAX_ERROR(self, name->line,
                         "%s_next takes no offsets, and its components are written as %s_next[k]",
                         array, array);
    if (clmvi_spells(name, array, "_next") || clmvi_spells(name, array, "_next_at"))
      CLMVI_SYNTAX_ERROR(
          self, name->line,
          "%s_next is this cell's new value, and takes no offsets; the new values of "
          "other cells are read in a later stage, such as the next step",
          array);
  }
  if (clmvi_is_one_of(name, WORK_ITEM_FUNCTIONS))
    CLMVI_SYNTAX_ERROR(self, name->line,
                       "%s has no meaning for a cell, whose index is CLMV_INDEX(axis)", name->text);
  if (clmvi_is(name, "CLMV_INDEX"))
    return close_index(self, call);
  clmvi_variable *function = clmvi_look_up(self, name);
  if (function && function->role == CLMVI_ROLE_FUNCTION)
    return close_function_call(self, call, function);
  return clmvi_node_close(self, call, CLMVI_NODE_CALL);
}

clmvi_node *clmvi_close_name(clmvi_parser *self, const clmvi_open_node *open) {
  const clmvi_token *name = open->token;
  if (clmvi_is(name, "CLMV_STEP"))
    return close_step(self, open);
  clmvi_variable *variable = clmvi_look_up(self, name);
  for (int i = self->problem->field_count; !variable && i < self->problem->array_count; i++)
    if (clmvi_spells(name, self->problem->arrays[i].name, "_next"))
      CLMVI_SYNTAX_ERROR(self, name->line, "%s is an input, and only a field has a new value",
                         self->problem->arrays[i].name);
  if (variable && variable->role >= CLMVI_ROLE_NEXT && self->is_in_functions)
    CLMVI_SYNTAX_ERROR(self, name->line, "a function cannot name %s: pass it the value",
                       name->text);
  if (!variable || variable->role == CLMVI_ROLE_FUNCTION)
    return clmvi_node_close(self, open, CLMVI_NODE_LITERAL);
  clmvi_node *node = clmvi_node_close(self, open, CLMVI_NODE_NAME);
  node->variable = variable;
  node->type = variable->type;
  node->is_constant = variable->is_constant;
  return node;
}

/* The bytes of a scalar or of a private array of scalars, or 0 if they cannot be told. */
static int64_t bytes_of(clmvi_node *operand) {
  int subscripts = 0;
  const clmvi_variable *array = clmvi_variable_under(operand, &subscripts);
  const int64_t size = (int64_t)clmv_type_size(operand->type.number);
  if (array && array->dimensions > 0 && array->dimensions == array->type.levels)
    return size * clmvi_numbers_in(array, subscripts);
  return operand->type.levels == 0 ? size : 0;
}

clmvi_node *clmvi_close_size(clmvi_parser *self, const clmvi_open_node *open, clmvi_node *operand) {
  const int64_t bytes = bytes_of(operand);
  clmvi_node *node = clmvi_node_close(self, open, CLMVI_NODE_LITERAL);
  node->type.number = CLMV_TYPE_UINT64;
  if (bytes > 0 && clmvi_is(open->token, "sizeof"))
    node->low = node->high = bytes;
  return node;
}

/* A member is known by its name alone, unless two structs give that different types. */
clmvi_c_type clmvi_type_of_member(const clmvi_parser *self, clmvi_c_type whole,
                                  const clmvi_token *name) {
  if (whole.lane != CLMV_TYPE_OPAQUE) {
    /* One lane is .x or .s0, and several are .xy, .s01 or .lo. */
    const size_t lanes = strlen(name->text) - (strchr("sS", *name->text) != NULL);
    if (lanes == 1)
      return (clmvi_c_type){.number = whole.lane};
    return (clmvi_c_type){.lane = whole.lane};
  }
  const clmvi_c_type unknown = {0};
  const clmvi_c_type *found = NULL;
  for (const clmvi_variable *member = self->members[clmvi_bucket_of(name->text)]; member;
       member = member->older) {
    if (!clmvi_is(name, member->name))
      continue;
    if (found && memcmp(found, &member->type, sizeof *found) != 0)
      return unknown;
    found = &member->type;
  }
  return found ? *found : unknown;
}
