/* Parsing expressions. */
#include "stencil/body/parse/parser.h"

/* The loosest first. */
static const char *const PRECEDENCES[] = {" || ",    " && ",        " | ",     " ^ ",   " & ",
                                          " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
enum { LEVELS = sizeof PRECEDENCES / sizeof *PRECEDENCES };

static const char ASSIGNMENTS[] = " = += -= *= /= %= &= |= ^= <<= >>= ";

static const char WORK_ITEM_FUNCTIONS[] =
    " barrier get_global_id get_global_offset get_global_size get_group_id get_local_id"
    " get_local_size get_num_groups ";

static clmvi_node *parse_unary(clmvi_parser *self);

/* ---- Names and calls ---- */

/* Goes on from the "(". Returns how many there are. */
static int parse_arguments(clmvi_parser *self, clmvi_open_node *call) {
  int count = 0;
  for (clmvi_take(self); clmvi_goes_on(self, ")"); count++) {
    /* Some built-in functions take a type. */
    if (clmvi_starts_type(self, self->next))
      clmvi_parse_type(self);
    else
      clmvi_node_add(call, clmvi_parse_operand(self));
    if (!clmvi_is(self->next, ")") && !clmvi_accept(self, ","))
      clmvi_expect(self, ")");
  }
  return count;
}

static clmvi_node *finish_read(clmvi_parser *self, const clmvi_open_node *call, int array,
                               int count) {
  const clmvi_problem *problem = self->problem;
  const clmvi_token *name = call->token;
  if (count != problem->axes || !call->child)
    CLMVI_SYNTAX_ERROR(self, name->line, "a read has one offset for each of the grid's %d axes",
                       problem->axes);
  const bool varies = !clmvi_is(name, problem->arrays[array].name);
  clmvi_node *node = clmvi_node_close(self, call, varies ? CLMVI_NODE_READ_AT : CLMVI_NODE_READ);
  node->index = array;
  node->type.number = clmvi_type_in_body(problem->arrays[array].type);
  for (const clmvi_node *offset = node->child; offset; offset = offset->next)
    if (clmvi_number_of(offset) >= CLMV_TYPE_HALF)
      CLMVI_SYNTAX_ERROR(self, name->line, "%s reads an array, and its offsets are integers",
                         name->text);
  return node;
}

static clmvi_node *finish_counter(clmvi_parser *self, const clmvi_open_node *open) {
  clmvi_node *node = clmvi_node_close(self, open, CLMVI_NODE_COUNTER);
  node->index = CLMVI_STEP;
  node->type.number = CLMV_TYPE_INT64;
  if (!clmvi_is(node->token, "CLMV_INDEX"))
    return node;
  /* The compiler refuses any other axis than one that is known here, or it takes the axis from a
   * macro of its own. */
  const bool folds = node->child && node->child->is_constant;
  const clmvi_range axis = folds ? clmvi_constant_value(node->child) : clmvi_unset();
  const bool known = clmvi_is_known(axis) && axis.low >= 0 && axis.low < self->problem->axes;
  node->index = known ? (int)axis.low : -1;
  node->type.number = CLMV_TYPE_INT32;
  return node;
}

static clmvi_node *parse_call(clmvi_parser *self, clmvi_open_node *call) {
  const clmvi_token *name = call->token;
  const int count = parse_arguments(self, call);
  for (int i = 0; i < self->problem->array_count; i++) {
    const char *array = self->problem->arrays[i].name;
    if (clmvi_is(name, array) || clmvi_spells(name, array, "_at"))
      return finish_read(self, call, i, count);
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
  return clmvi_is(name, "CLMV_INDEX") ? finish_counter(self, call)
                                      : clmvi_node_close(self, call, CLMVI_NODE_CALL);
}

static clmvi_node *parse_word(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  const clmvi_token *name = clmvi_take(self);
  if (strncmp(name->text, "clmv_", 5) == 0)
    CLMVI_SYNTAX_ERROR(self, name->line, "names that begin with clmv_ are the library's");
  if (clmvi_is(self->next, "("))
    return parse_call(self, &open);
  if (clmvi_is(name, "CLMV_STEP"))
    return finish_counter(self, &open);
  clmvi_variable *variable = clmvi_look_up(self, name);
  for (int i = self->problem->field_count; !variable && i < self->problem->array_count; i++)
    if (clmvi_spells(name, self->problem->arrays[i].name, "_next"))
      CLMVI_SYNTAX_ERROR(self, name->line, "%s is an input, and only a field has a new value",
                         self->problem->arrays[i].name);
  if (!variable)
    return clmvi_node_close(self, &open, CLMVI_NODE_LITERAL);
  clmvi_node *node = clmvi_node_close(self, &open, CLMVI_NODE_NAME);
  node->variable = variable;
  node->type = variable->type;
  node->is_constant = variable->is_constant;
  return node;
}

/* ---- Operands ---- */

static clmvi_node *parse_primary(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  if (self->next->kind == CLMVI_TOKEN_WORD)
    return parse_word(self);
  if (clmvi_accept(self, "(")) {
    clmvi_node_add(&open, clmvi_is(self->next, "{") ? clmvi_parse_block(self)
                                                    : clmvi_parse_expression(self));
    clmvi_expect(self, ")");
    return clmvi_node_close(self, &open, CLMVI_NODE_GROUP);
  }
  if (self->next == self->end)
    CLMVI_SYNTAX_ERROR(self, self->next->line, "expected an expression at the end");
  if (self->next->kind == CLMVI_TOKEN_SYMBOL)
    CLMVI_SYNTAX_ERROR(self, self->next->line, "expected an expression before '%s'",
                       self->next->text);
  do
    clmvi_take(self);
  while (self->next->kind == CLMVI_TOKEN_QUOTED);
  return clmvi_node_close(self, &open, CLMVI_NODE_LITERAL);
}

/* A member is known by its name alone, unless two structs give that different types. */
static clmvi_c_type type_of_member(const clmvi_parser *self, clmvi_c_type whole,
                                   const clmvi_token *name) {
  if (whole.lane != CLMV_TYPE_OPAQUE) {
    const bool is_scalar = strlen(name->text) == (strchr("sS", *name->text) ? 2 : 1);
    return is_scalar ? (clmvi_c_type){.number = whole.lane} : (clmvi_c_type){.lane = whole.lane};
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

static clmvi_node *parse_postfix(clmvi_parser *self, clmvi_node *node) {
  const int depth = self->depth;
  while (clmvi_is_one_of(self->next, " [ . -> ++ -- ")) {
    clmvi_descend(self);
    clmvi_open_node open = clmvi_node_open_with(self, node);
    clmvi_node_kind kind = CLMVI_NODE_INCREMENT;
    clmvi_take(self);
    if (clmvi_is(open.token, "[")) {
      kind = CLMVI_NODE_SUBSCRIPT;
      clmvi_node_add(&open, clmvi_parse_expression(self));
      clmvi_expect(self, "]");
    } else if (clmvi_is_one_of(open.token, " . -> ")) {
      kind = CLMVI_NODE_MEMBER;
      clmvi_take(self);
    }
    const clmvi_c_type whole = node->type;
    node = clmvi_node_close(self, &open, kind);
    if (node->kind == CLMVI_NODE_MEMBER)
      node->type = type_of_member(self, whole, node->end - 1);
  }
  self->depth = depth;
  return node;
}

static bool starts_cast(const clmvi_parser *self) {
  return clmvi_is(self->next, "(") && clmvi_starts_type(self, self->next + 1);
}

static clmvi_c_type parse_type_in_parentheses(clmvi_parser *self) {
  clmvi_take(self);
  const clmvi_c_type type = clmvi_parse_type(self);
  clmvi_expect(self, ")");
  return type;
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

/* The operand is not evaluated, so it does not become a child. */
static clmvi_node *parse_size(clmvi_parser *self) {
  const clmvi_open_node open = clmvi_node_open(self);
  clmvi_take(self);
  clmvi_node typed = {0};
  clmvi_node *operand = &typed;
  if (starts_cast(self))
    typed.type = parse_type_in_parentheses(self);
  else
    operand = parse_unary(self);
  const int64_t bytes = bytes_of(operand);
  clmvi_node *node = clmvi_node_close(self, &open, CLMVI_NODE_LITERAL);
  node->type.number = CLMV_TYPE_UINT64;
  if (bytes > 0 && clmvi_is(open.token, "sizeof"))
    node->low = node->high = bytes;
  return node;
}

static clmvi_node *parse_cast(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  const clmvi_c_type type = parse_type_in_parentheses(self);
  const bool is_literal = clmvi_is(self->next, "{");
  clmvi_node_add(&open, is_literal ? clmvi_parse_initialiser(self) : parse_unary(self));
  clmvi_node *node = clmvi_node_close(self, &open, CLMVI_NODE_CAST);
  node->type = type;
  return parse_postfix(self, node);
}

static clmvi_node_kind kind_of_prefix(const clmvi_token *prefix) {
  if (clmvi_is_one_of(prefix, " ++ -- "))
    return CLMVI_NODE_INCREMENT;
  if (clmvi_is(prefix, "&"))
    return CLMVI_NODE_ADDRESS;
  return clmvi_is(prefix, "*") ? CLMVI_NODE_POINTEE : CLMVI_NODE_UNARY;
}

static clmvi_node *parse_unary(clmvi_parser *self) {
  clmvi_descend(self);
  clmvi_open_node open = clmvi_node_open(self);
  clmvi_node *node = NULL;
  if (starts_cast(self)) {
    node = parse_cast(self);
  } else if (clmvi_is_one_of(self->next, " sizeof vec_step __alignof__ _Alignof ")) {
    node = parse_size(self);
  } else if (clmvi_is_one_of(self->next, " + - ! ~ & * ++ -- __extension__ ")) {
    clmvi_take(self);
    clmvi_node_add(&open, parse_unary(self));
    const bool is_operator = open.token->kind == CLMVI_TOKEN_SYMBOL;
    node =
        clmvi_node_close(self, &open, is_operator ? kind_of_prefix(open.token) : CLMVI_NODE_GROUP);
  } else {
    node = parse_postfix(self, parse_primary(self));
  }
  self->depth--;
  return node;
}

/* ---- Operators ---- */

/* Returns -1 for what is no binary operator. */
static int precedence_of(const clmvi_token *token) {
  int level = token->kind == CLMVI_TOKEN_SYMBOL ? LEVELS - 1 : -1;
  while (level >= 0 && !clmvi_is_one_of(token, PRECEDENCES[level]))
    level--;
  return level;
}

/* A sum of any length is one node, so that the tree stays shallow. */
static clmvi_node *parse_binary(clmvi_parser *self, int loosest) {
  clmvi_node *node = parse_unary(self);
  for (int level = precedence_of(self->next); level >= loosest; level = precedence_of(self->next)) {
    clmvi_open_node chain = clmvi_node_open_with(self, node);
    while (precedence_of(self->next) == level) {
      clmvi_take(self);
      clmvi_node_add(&chain, parse_binary(self, level + 1));
    }
    node = clmvi_node_close(self, &chain, CLMVI_NODE_CHAIN);
  }
  return node;
}

clmvi_node *clmvi_parse_operand(clmvi_parser *self) {
  clmvi_node *node = parse_binary(self, 0);
  clmvi_open_node open = clmvi_node_open_with(self, node);
  const bool chooses = clmvi_is(self->next, "?");
  if (!chooses && !clmvi_is_one_of(self->next, ASSIGNMENTS))
    return node;
  clmvi_take(self);
  clmvi_descend(self);
  if (chooses) {
    clmvi_node_add(&open, clmvi_parse_expression(self));
    clmvi_expect(self, ":");
  }
  clmvi_node_add(&open, clmvi_parse_operand(self));
  self->depth--;
  return clmvi_node_close(self, &open, chooses ? CLMVI_NODE_CHOICE : CLMVI_NODE_ASSIGNMENT);
}

clmvi_node *clmvi_parse_expression(clmvi_parser *self) {
  clmvi_node *node = clmvi_parse_operand(self);
  clmvi_open_node chain = clmvi_node_open_with(self, node);
  if (!clmvi_is(self->next, ","))
    return node;
  while (clmvi_accept(self, ","))
    clmvi_node_add(&chain, clmvi_parse_operand(self));
  return clmvi_node_close(self, &chain, CLMVI_NODE_CHAIN);
}

clmvi_node *clmvi_parse_initialiser(clmvi_parser *self) {
  clmvi_open_node list = clmvi_node_open(self);
  if (!clmvi_accept(self, "{"))
    return clmvi_parse_operand(self);
  clmvi_descend(self);
  while (clmvi_goes_on(self, "}")) {
    /* Designators. */
    while (clmvi_is_one_of(self->next, " [ . ")) {
      clmvi_accept(self, ".");
      clmvi_skip_brackets(self);
      clmvi_accept(self, "=");
    }
    clmvi_node_add(&list, clmvi_parse_initialiser(self));
    if (!clmvi_is(self->next, "}") && !clmvi_accept(self, ","))
      clmvi_expect(self, "}");
  }
  self->depth--;
  return clmvi_node_close(self, &list, CLMVI_NODE_LIST);
}
