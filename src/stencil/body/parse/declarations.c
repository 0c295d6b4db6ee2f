/* Parsing types and declarations. */
#include "layout/types.h"
#include "stencil/body/parse/parser.h"
#include "stencil/program/names.h"

static const char QUALIFIERS[] =
    " __const __constant __generic __global __local __private __restrict __restrict__ auto const"
    " constant extern generic global inline local private register restrict static typedef"
    " volatile ";
static const char OTHER_SPECIFIERS[] = " __auto_type __typeof __typeof__ enum signed struct typeof"
                                       " union unsigned void ";

/* No private memory has more numbers in one array. */
static const int64_t MAX_NUMBERS = 1 << 24;

static bool is_vector(const clmvi_token *token) {
  const size_t stem = strcspn(token->text, "0123456789");
  return token->text[stem] && clmvi_is_reserved(token->text, strlen(token->text));
}

static clmv_type scalar_of(const clmvi_token *token) {
  return clmvi_scalar_named(token->text, strlen(token->text));
}

static const clmvi_variable *typedef_of(const clmvi_parser *self, const clmvi_token *token) {
  const clmvi_variable *variable = clmvi_look_up(self, token);
  return variable && variable->role == CLMVI_ROLE_TYPEDEF ? variable : NULL;
}

bool clmvi_starts_type(const clmvi_parser *self, const clmvi_token *token) {
  return token->kind == CLMVI_TOKEN_WORD &&
         (scalar_of(token) != CLMV_TYPE_OPAQUE || is_vector(token) || typedef_of(self, token) ||
          clmvi_is_one_of(token, QUALIFIERS) || clmvi_is_one_of(token, OTHER_SPECIFIERS));
}

/* ---- Specifiers ---- */

typedef struct specifiers {
  clmvi_c_type type;
  bool has_type;
  bool is_unsigned;
  bool is_const;
  bool is_typedef;
} specifiers;

static clmvi_range parse_constant(clmvi_parser *self) {
  clmvi_node *node = clmvi_parse_operand(self);
  return node->is_constant
             ? clmvi_flatten((clmvi_integer){clmvi_constant_value(node), clmvi_number_of(node)})
             : clmvi_any(CLMV_TYPE_INT64);
}

static void parse_enumerators(clmvi_parser *self) {
  clmvi_integer value = {clmvi_exactly(0), CLMV_TYPE_INT32};
  for (clmvi_take(self); clmvi_goes_on(self, "}"); clmvi_accept(self, ",")) {
    const clmvi_token *name = clmvi_take(self);
    if (clmvi_accept(self, "="))
      value.range = clmvi_flatten((clmvi_integer){parse_constant(self), value.type});
    clmvi_variable *constant = clmvi_declare(self, name, CLMVI_ROLE_LOCAL);
    constant->type.number = value.type;
    constant->is_constant = true;
    constant->value = value.range;
    value = clmvi_compute(value, "+", (clmvi_integer){clmvi_exactly(1), value.type});
  }
}

static void parse_members(clmvi_parser *self) {
  const size_t scope = self->tree->variable_count;
  for (clmvi_take(self); clmvi_goes_on(self, "}"); clmvi_expect(self, ";")) {
    clmvi_open_node declarators = clmvi_node_open(self);
    clmvi_parse_declaration(self, &declarators);
  }
  clmvi_close_scope(self, scope);
  for (size_t i = scope; i < self->tree->variable_count; i++) {
    clmvi_variable *member = &self->tree->variables[i];
    if (member->role == CLMVI_ROLE_MEMBER)
      continue;
    clmvi_variable **newest = &self->members[clmvi_bucket_of(member->name)];
    member->role = CLMVI_ROLE_MEMBER;
    member->older = *newest;
    *newest = member;
  }
}

/* Goes on from struct, union or enum. */
static void parse_tagged(clmvi_parser *self, specifiers *found, bool is_enum) {
  clmvi_skip_hints(self);
  if (self->next->kind == CLMVI_TOKEN_WORD)
    clmvi_take(self);
  if (is_enum)
    found->type.number = CLMV_TYPE_INT32;
  if (is_enum && clmvi_is(self->next, "{"))
    parse_enumerators(self);
  else if (clmvi_is(self->next, "{"))
    parse_members(self);
}

static void parse_typeof(clmvi_parser *self, specifiers *found) {
  clmvi_expect(self, "(");
  found->type = clmvi_starts_type(self, self->next) ? clmvi_parse_type(self)
                                                    : clmvi_parse_expression(self)->type;
  clmvi_expect(self, ")");
}

static void parse_type_word(clmvi_parser *self, specifiers *found) {
  const clmvi_token *word = clmvi_take(self);
  const clmvi_variable *named = typedef_of(self, word);
  if (clmvi_is_one_of(word, " struct union enum ")) {
    parse_tagged(self, found, clmvi_is(word, "enum"));
  } else if (clmvi_is_one_of(word, " typeof __typeof __typeof__ ")) {
    parse_typeof(self, found);
  } else if (clmvi_is_one_of(word, " signed unsigned int ")) {
    found->is_unsigned = found->is_unsigned || clmvi_is(word, "unsigned");
    if (!found->has_type)
      found->type.number = CLMV_TYPE_INT32;
  } else if (is_vector(word)) {
    found->type.lane = clmvi_scalar_named(word->text, strcspn(word->text, "0123456789"));
  } else {
    found->type = named ? named->type : (clmvi_c_type){.number = scalar_of(word)};
  }
  found->has_type = true;
}

/* A word that another follows is taken for a type, so that the compiler can say that it is none. */
static bool has_specifier(const clmvi_parser *self, const specifiers *found) {
  const clmvi_token *word = self->next;
  if (word->kind != CLMVI_TOKEN_WORD)
    return false;
  if (!found->has_type)
    return clmvi_starts_type(self, word) || word[1].kind == CLMVI_TOKEN_WORD;
  return clmvi_starts_type(self, word) && !typedef_of(self, word);
}

static specifiers parse_specifiers(clmvi_parser *self) {
  specifiers found = {0};
  clmvi_descend(self);
  for (clmvi_skip_hints(self); has_specifier(self, &found); clmvi_skip_hints(self)) {
    found.is_const = found.is_const || clmvi_is(self->next, "const");
    found.is_typedef = found.is_typedef || clmvi_is(self->next, "typedef");
    if (clmvi_is_one_of(self->next, QUALIFIERS))
      clmvi_take(self);
    else
      parse_type_word(self, &found);
  }
  self->depth--;
  if (found.is_unsigned && clmvi_type_is_signed(found.type.number))
    found.type.number++;
  return found;
}

/* ---- Declarators ---- */

typedef struct declarator {
  const clmvi_token *name; /* NULL in a cast */
  int levels;
  int dimensions;                        /* that follow the name at once */
  int64_t lengths[CLMVI_MAX_DIMENSIONS]; /* -1 if it is left out, and 0 if it is not known */
} declarator;

static void parse_dimension(clmvi_parser *self, declarator *found, bool of_the_name) {
  const bool is_open = clmvi_is(self->next, "]");
  const clmvi_range length = is_open ? clmvi_exactly(-1) : parse_constant(self);
  clmvi_expect(self, "]");
  found->levels++;
  if (of_the_name && found->dimensions < CLMVI_MAX_DIMENSIONS)
    found->lengths[found->dimensions] = clmvi_is_known(length) ? length.low : 0;
  found->dimensions += of_the_name;
}

static void parse_declarator(clmvi_parser *self, declarator *found) {
  clmvi_descend(self);
  while (clmvi_is(self->next, "*") || clmvi_is_one_of(self->next, QUALIFIERS))
    found->levels += clmvi_is(clmvi_take(self), "*");
  const bool is_nested = clmvi_accept(self, "(");
  if (is_nested) {
    parse_declarator(self, found);
    clmvi_expect(self, ")");
  } else if (self->next->kind == CLMVI_TOKEN_WORD) {
    found->name = clmvi_take(self);
  }
  while (clmvi_accept(self, "["))
    parse_dimension(self, found, !is_nested);
  if (clmvi_is(self->next, "("))
    CLMVI_SYNTAX_ERROR(self, self->next->line,
                       "a body has no functions: use macros in their place");
  clmvi_skip_hints(self);
  self->depth--;
}

clmvi_c_type clmvi_parse_type(clmvi_parser *self) {
  clmvi_c_type type = parse_specifiers(self).type;
  declarator found = {0};
  parse_declarator(self, &found);
  type.levels += found.levels;
  return type;
}

/* Whether an initialiser is not just a list of rows, or of numbers, in order. */
static bool is_irregular(const clmvi_node *list, int dimensions) {
  if (list->kind != CLMVI_NODE_LIST || dimensions == 0)
    return (list->kind == CLMVI_NODE_LIST) != (dimensions > 0);
  const bool has_rows = list->child && list->child->kind == CLMVI_NODE_LIST;
  for (const clmvi_node *item = list->child; item; item = item->next)
    if (!clmvi_is_one_of(item->first - 1, " { , ") ||
        is_irregular(item, has_rows ? dimensions - 1 : 0))
      return true;
  return false;
}

static void give_lengths(clmvi_variable *array, declarator *found, const clmvi_node *initialiser) {
  const bool lists_the_first_axis =
      initialiser && initialiser->child &&
      (found->dimensions == 1 || initialiser->child->kind == CLMVI_NODE_LIST);
  if (initialiser && is_irregular(initialiser, found->dimensions))
    array->escapes = true;
  else if (lists_the_first_axis && found->lengths[0] < 0)
    for (const clmvi_node *item = initialiser->child; item; item = item->next)
      found->lengths[0] = clmvi_max(found->lengths[0], 0) + 1;
  int64_t count = 1;
  for (int i = 0; i < found->dimensions; i++)
    if (i == CLMVI_MAX_DIMENSIONS || found->lengths[i] < 1 ||
        !clmvi_multiply(count, found->lengths[i], &count) || count > MAX_NUMBERS)
      return;
  array->dimensions = found->dimensions;
  memcpy(array->lengths, found->lengths, sizeof array->lengths);
}

static clmvi_node *parse_variable(clmvi_parser *self, const specifiers *shared) {
  clmvi_open_node open = clmvi_node_open(self);
  declarator found = {0};
  parse_declarator(self, &found);
  if (!found.name) {
    CLMVI_SYNTAX_ERROR(self, self->next->line, "expected the name of a variable before '%s'",
                       self->next->text);
    return clmvi_node_close(self, &open, CLMVI_NODE_DECLARATOR);
  }
  clmvi_variable *variable =
      clmvi_declare(self, found.name, shared->is_typedef ? CLMVI_ROLE_TYPEDEF : CLMVI_ROLE_LOCAL);
  variable->type = shared->type;
  variable->type.levels += found.levels;
  if (clmvi_accept(self, "="))
    clmvi_node_add(&open, clmvi_parse_initialiser(self));
  clmvi_node *node = clmvi_node_close(self, &open, CLMVI_NODE_DECLARATOR);
  node->variable = variable;
  node->type = variable->type;
  give_lengths(variable, &found, node->child);
  if (shared->is_const && variable->type.levels == 0 && node->child && node->child->is_constant) {
    const clmvi_integer value = {clmvi_constant_value(node->child), clmvi_number_of(node->child)};
    variable->value = clmvi_convert(value, variable->type.number);
    variable->is_constant = true;
  }
  return node;
}

void clmvi_parse_declaration(clmvi_parser *self, clmvi_open_node *statement) {
  const specifiers shared = parse_specifiers(self);
  if (clmvi_is(self->next, ";"))
    return;
  do
    clmvi_node_add(statement, parse_variable(self, &shared));
  while (clmvi_accept(self, ","));
}
