/* C's types, expressions and statements, by recursive descent. Each of the three can hold the
 * others, as in a[sizeof(int)] or ({ int i = 1; i; }), so they share this file. What their names
 * and words mean is in references.c and declarations.c. */
#include "stencil/body/parse/grammar.h"

#include "layout/types.h"
#include "stencil/body/parse/declarations.h"
#include "stencil/body/parse/references.h"

static clmvi_c_type parse_type(clmvi_parser *self);
static void parse_declaration(clmvi_parser *self, clmvi_open_node *statement);
static clmvi_node *parse_unary(clmvi_parser *self);
static clmvi_node *parse_operand(clmvi_parser *self);
static clmvi_node *parse_expression(clmvi_parser *self);
static clmvi_node *parse_initialiser(clmvi_parser *self);
static clmvi_node *parse_block(clmvi_parser *self);

/* ---- Types and declarations ---- */

static void parse_enumerators(clmvi_parser *self) {
  clmvi_integer value = {clmvi_exactly(0), CLMV_TYPE_INT32};
  for (clmvi_take(self); clmvi_goes_on(self, "}"); clmvi_accept(self, ",")) {
    const clmvi_token *name = clmvi_take_name(self);
    if (clmvi_accept(self, "=")) {
      value.range = clmvi_value_if_constant(parse_operand(self));
      value.range = clmvi_flatten(value);
    }
    value = clmvi_declare_enumerator(self, name, value);
  }
}

static void parse_members(clmvi_parser *self) {
  const size_t scope = self->tree->variable_count;
  for (clmvi_take(self); clmvi_goes_on(self, "}"); clmvi_expect(self, ";")) {
    clmvi_open_node declarators = clmvi_node_open(self);
    parse_declaration(self, &declarators);
  }
  clmvi_close_members(self, scope);
}

/* Goes on from struct, union or enum. */
static void parse_tagged(clmvi_parser *self, clmvi_specifiers *found, bool is_enum) {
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

static void parse_typeof(clmvi_parser *self, clmvi_specifiers *found) {
  clmvi_expect(self, "(");
  if (clmvi_starts_type(self, self->next))
    found->type = parse_type(self);
  else
    found->type = parse_expression(self)->type;
  clmvi_expect(self, ")");
}

static void parse_type_word(clmvi_parser *self, clmvi_specifiers *found) {
  const clmvi_token *word = clmvi_take(self);
  if (clmvi_is_one_of(word, " struct union enum "))
    parse_tagged(self, found, clmvi_is(word, "enum"));
  else if (clmvi_is_one_of(word, " typeof __typeof __typeof__ "))
    parse_typeof(self, found);
  else
    clmvi_specify(self, found, word);
  found->has_type = true;
}

static clmvi_specifiers parse_specifiers(clmvi_parser *self) {
  clmvi_specifiers found = {0};
  clmvi_descend(self);
  for (clmvi_skip_hints(self); clmvi_has_specifier(self, &found); clmvi_skip_hints(self)) {
    found.is_const = found.is_const || clmvi_is(self->next, "const");
    found.is_typedef = found.is_typedef || clmvi_is(self->next, "typedef");
    if (clmvi_is_qualifier(self->next))
      clmvi_take(self);
    else
      parse_type_word(self, &found);
  }
  self->depth--;
  /* In clmv_type, the unsigned type follows the signed. */
  if (found.is_unsigned && clmvi_type_is_signed(found.type.number))
    found.type.number++;
  return found;
}

/* Goes on from the "[". */
static int64_t parse_length(clmvi_parser *self) {
  if (clmvi_accept(self, "]"))
    return CLMVI_LENGTH_LEFT_OUT;
  const clmvi_range length = clmvi_value_if_constant(parse_operand(self));
  clmvi_expect(self, "]");
  return clmvi_is_known(length) ? length.low : CLMVI_LENGTH_UNKNOWN;
}

static void parse_dimension(clmvi_parser *self, clmvi_declarator *found, bool of_the_name) {
  const int64_t length = parse_length(self);
  found->levels++;
  if (!of_the_name)
    return;
  if (found->dimensions < CLMVI_MAX_DIMENSIONS)
    found->lengths[found->dimensions] = length;
  found->dimensions++;
}

static void parse_declarator(clmvi_parser *self, clmvi_declarator *found) {
  clmvi_descend(self);
  while (clmvi_is(self->next, "*") || clmvi_is_qualifier(self->next))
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
                       "a body has no functions: give them to the stencil as its functions");
  clmvi_skip_hints(self);
  self->depth--;
}

static clmvi_c_type parse_type(clmvi_parser *self) {
  clmvi_c_type type = parse_specifiers(self).type;
  clmvi_declarator found = {0};
  parse_declarator(self, &found);
  type.levels += found.levels;
  return type;
}

static clmvi_node *parse_variable(clmvi_parser *self, const clmvi_specifiers *shared) {
  clmvi_open_node open = clmvi_node_open(self);
  clmvi_declarator found = {0};
  parse_declarator(self, &found);
  if (!found.name) {
    CLMVI_SYNTAX_ERROR(self, self->next->line, "expected the name of a variable before '%s'",
                       self->next->text);
    return clmvi_node_close(self, &open, CLMVI_NODE_DECLARATOR);
  }
  clmvi_variable *variable = clmvi_declare_variable(self, shared, &found);
  if (clmvi_accept(self, "="))
    clmvi_node_add(&open, parse_initialiser(self));
  clmvi_node *node = clmvi_node_close(self, &open, CLMVI_NODE_DECLARATOR);
  node->variable = variable;
  node->type = variable->type;
  clmvi_complete_variable(variable, shared, &found, node->child);
  return node;
}

static void parse_declaration(clmvi_parser *self, clmvi_open_node *statement) {
  const clmvi_specifiers shared = parse_specifiers(self);
  if (clmvi_is(self->next, ";"))
    return;
  do
    clmvi_node_add(statement, parse_variable(self, &shared));
  while (clmvi_accept(self, ","));
}

/* ---- Operands ---- */

/* Goes on from the "(". Returns how many there are. */
static int parse_arguments(clmvi_parser *self, clmvi_open_node *call) {
  int count = 0;
  for (clmvi_take(self); clmvi_goes_on(self, ")"); count++) {
    /* Some built-in functions take a type. */
    if (clmvi_starts_type(self, self->next))
      parse_type(self);
    else
      clmvi_node_add(call, parse_operand(self));
    if (!clmvi_is(self->next, ")") && !clmvi_accept(self, ","))
      clmvi_expect(self, ")");
  }
  return count;
}

static clmvi_node *parse_word(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  const clmvi_token *name = clmvi_take(self);
  /* A body may use the library's macros, which are in capitals. */
  if (*name->text != 'C')
    clmvi_refuse_library_name(self, name);
  if (!clmvi_is(self->next, "("))
    return clmvi_close_name(self, &open);
  const int count = parse_arguments(self, &open);
  return clmvi_close_call(self, &open, count);
}

static clmvi_node *parse_primary(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  if (self->next->kind == CLMVI_TOKEN_WORD)
    return parse_word(self);
  if (clmvi_accept(self, "(")) {
    if (clmvi_is(self->next, "{"))
      clmvi_node_add(&open, parse_block(self));
    else
      clmvi_node_add(&open, parse_expression(self));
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

static clmvi_node *parse_postfix(clmvi_parser *self, clmvi_node *node) {
  const int depth = self->depth;
  while (clmvi_is_one_of(self->next, " [ . -> ++ -- ")) {
    clmvi_descend(self);
    clmvi_open_node open = clmvi_node_open_with(self, node);
    clmvi_node_kind kind = CLMVI_NODE_INCREMENT;
    clmvi_take(self);
    if (clmvi_is(open.token, "[")) {
      kind = CLMVI_NODE_SUBSCRIPT;
      clmvi_node_add(&open, parse_expression(self));
      clmvi_expect(self, "]");
    } else if (clmvi_is_one_of(open.token, " . -> ")) {
      kind = CLMVI_NODE_MEMBER;
      clmvi_take_name(self);
    }
    const clmvi_c_type whole = node->type;
    node = clmvi_node_close(self, &open, kind);
    if (node->kind == CLMVI_NODE_MEMBER)
      node->type = clmvi_type_of_member(self, whole, node->end - 1);
  }
  self->depth = depth;
  return node;
}

static bool starts_cast(const clmvi_parser *self) {
  return clmvi_is(self->next, "(") && clmvi_starts_type(self, self->next + 1);
}

static clmvi_c_type parse_type_in_parentheses(clmvi_parser *self) {
  clmvi_take(self);
  const clmvi_c_type type = parse_type(self);
  clmvi_expect(self, ")");
  return type;
}

static clmvi_node *parse_size(clmvi_parser *self) {
  const clmvi_open_node open = clmvi_node_open(self);
  clmvi_take(self);
  if (!starts_cast(self))
    return clmvi_close_size(self, &open, parse_unary(self));
  clmvi_node typed = {.type = parse_type_in_parentheses(self)};
  return clmvi_close_size(self, &open, &typed);
}

static clmvi_node *parse_cast(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  const clmvi_c_type type = parse_type_in_parentheses(self);
  if (clmvi_is(self->next, "{"))
    clmvi_node_add(&open, parse_initialiser(self));
  else
    clmvi_node_add(&open, parse_unary(self));
  clmvi_node *node = clmvi_node_close(self, &open, CLMVI_NODE_CAST);
  node->type = type;
  return parse_postfix(self, node);
}

static clmvi_node_kind kind_of_prefix(const clmvi_token *prefix) {
  if (clmvi_is_one_of(prefix, " ++ -- "))
    return CLMVI_NODE_INCREMENT;
  if (clmvi_is(prefix, "&"))
    return CLMVI_NODE_ADDRESS;
  if (clmvi_is(prefix, "*"))
    return CLMVI_NODE_POINTEE;
  if (clmvi_is(prefix, "__extension__"))
    return CLMVI_NODE_GROUP;
  return CLMVI_NODE_UNARY;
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
    node = clmvi_node_close(self, &open, kind_of_prefix(open.token));
  } else {
    node = parse_postfix(self, parse_primary(self));
  }
  self->depth--;
  return node;
}

/* ---- Operators ---- */

/* The loosest first. */
static const char *const PRECEDENCES[] = {" || ",    " && ",        " | ",     " ^ ",   " & ",
                                          " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
enum { LEVELS = sizeof PRECEDENCES / sizeof *PRECEDENCES };

static const char ASSIGNMENTS[] = " = += -= *= /= %= &= |= ^= <<= >>= ";

/* Returns -1 for what is no binary operator. */
static int precedence_of(const clmvi_token *token) {
  if (token->kind != CLMVI_TOKEN_SYMBOL)
    return -1;
  int level = LEVELS - 1;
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

/* An expression without a comma operator. */
static clmvi_node *parse_operand(clmvi_parser *self) {
  clmvi_node *node = parse_binary(self, 0);
  clmvi_open_node open = clmvi_node_open_with(self, node);
  const bool chooses = clmvi_is(self->next, "?");
  if (!chooses && !clmvi_is_one_of(self->next, ASSIGNMENTS))
    return node;
  clmvi_take(self);
  clmvi_descend(self);
  if (chooses) {
    clmvi_node_add(&open, parse_expression(self));
    clmvi_expect(self, ":");
  }
  clmvi_node_add(&open, parse_operand(self));
  self->depth--;
  return clmvi_node_close(self, &open, chooses ? CLMVI_NODE_CHOICE : CLMVI_NODE_ASSIGNMENT);
}

static clmvi_node *parse_expression(clmvi_parser *self) {
  clmvi_node *node = parse_operand(self);
  clmvi_open_node chain = clmvi_node_open_with(self, node);
  if (!clmvi_is(self->next, ","))
    return node;
  while (clmvi_accept(self, ","))
    clmvi_node_add(&chain, parse_operand(self));
  return clmvi_node_close(self, &chain, CLMVI_NODE_CHAIN);
}

static clmvi_node *parse_initialiser(clmvi_parser *self) {
  clmvi_open_node list = clmvi_node_open(self);
  if (!clmvi_accept(self, "{"))
    return parse_operand(self);
  clmvi_descend(self);
  while (clmvi_goes_on(self, "}")) {
    /* Designators. */
    while (clmvi_is_one_of(self->next, " [ . ")) {
      clmvi_accept(self, ".");
      clmvi_skip_brackets(self);
      clmvi_accept(self, "=");
    }
    clmvi_node_add(&list, parse_initialiser(self));
    if (!clmvi_is(self->next, "}") && !clmvi_accept(self, ","))
      clmvi_expect(self, "}");
  }
  self->depth--;
  return clmvi_node_close(self, &list, CLMVI_NODE_LIST);
}

/* ---- Statements ---- */

/* A declaration, an expression or nothing, with its semicolon. */
static clmvi_node *parse_simple(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  const clmvi_token *first = self->next;
  const bool two_words = first->kind == CLMVI_TOKEN_WORD && first[1].kind == CLMVI_TOKEN_WORD;
  if (clmvi_accept(self, "_Static_assert"))
    clmvi_skip_brackets(self);
  else if (clmvi_starts_type(self, first) || (two_words && !clmvi_is(first, "sizeof")))
    parse_declaration(self, &open);
  else if (!clmvi_is(first, ";"))
    clmvi_node_add(&open, parse_expression(self));
  clmvi_expect(self, ";");
  return clmvi_node_close(self, &open, CLMVI_NODE_STATEMENT);
}

static clmvi_node *parse_condition(clmvi_parser *self) {
  clmvi_expect(self, "(");
  clmvi_node *condition = parse_expression(self);
  clmvi_expect(self, ")");
  return condition;
}

/* The next seven go on from their keywords. */

static clmvi_node *parse_if(clmvi_parser *self, clmvi_open_node *open) {
  clmvi_node_add(open, parse_condition(self));
  clmvi_node_add(open, clmvi_parse_statement(self));
  if (clmvi_accept(self, "else"))
    clmvi_node_add(open, clmvi_parse_statement(self));
  return clmvi_node_close(self, open, CLMVI_NODE_IF);
}

static void parse_for(clmvi_parser *self, clmvi_open_node *open) {
  const size_t scope = self->tree->variable_count;
  clmvi_expect(self, "(");
  clmvi_node_add(open, parse_simple(self));
  if (!clmvi_is(self->next, ";"))
    clmvi_node_add(open, parse_expression(self));
  clmvi_expect(self, ";");
  if (!clmvi_is(self->next, ")"))
    clmvi_node_add(open, parse_expression(self));
  clmvi_expect(self, ")");
  clmvi_node_add(open, clmvi_parse_statement(self));
  clmvi_close_scope(self, scope);
}

static clmvi_node *parse_loop(clmvi_parser *self, clmvi_open_node *open, bool is_hinted) {
  if (clmvi_is(open->token, "for")) {
    parse_for(self, open);
  } else if (clmvi_is(open->token, "while")) {
    clmvi_node_add(open, parse_condition(self));
    clmvi_node_add(open, clmvi_parse_statement(self));
  } else {
    clmvi_node_add(open, clmvi_parse_statement(self));
    clmvi_expect(self, "while");
    clmvi_node_add(open, parse_condition(self));
    clmvi_expect(self, ";");
  }
  clmvi_node *loop = clmvi_node_close(self, open, CLMVI_NODE_LOOP);
  loop->is_hinted = is_hinted;
  return loop;
}

static clmvi_node *parse_switch(clmvi_parser *self, clmvi_open_node *open) {
  clmvi_node_add(open, parse_condition(self));
  clmvi_node_add(open, clmvi_parse_statement(self));
  return clmvi_node_close(self, open, CLMVI_NODE_SWITCH);
}

static clmvi_node *parse_label(clmvi_parser *self, clmvi_open_node *open) {
  if (clmvi_is(open->token, "case"))
    do
      parse_operand(self);
    while (clmvi_accept(self, "..."));
  clmvi_expect(self, ":");
  clmvi_node_add(open, clmvi_parse_statement(self));
  return clmvi_node_close(self, open, CLMVI_NODE_LABEL);
}

static clmvi_node *parse_jump(clmvi_parser *self, const clmvi_open_node *open) {
  if (clmvi_is(open->token, "goto")) {
    self->tree->is_unstructured = true;
    clmvi_take_name(self);
  }
  clmvi_expect(self, ";");
  return clmvi_node_close(self, open, CLMVI_NODE_JUMP);
}

static clmvi_node *parse_return(clmvi_parser *self, clmvi_open_node *open) {
  if (!clmvi_is(self->next, ";"))
    clmvi_node_add(open, parse_expression(self));
  clmvi_expect(self, ";");
  clmvi_node *node = clmvi_node_close(self, open, CLMVI_NODE_RETURN);
  node->type = self->result;
  return node;
}

static clmvi_node *parse_keyword(clmvi_parser *self, bool is_hinted) {
  clmvi_open_node open = clmvi_node_open(self);
  const clmvi_token *word = clmvi_take(self);
  if (clmvi_is(word, "return") && self->is_in_functions)
    return parse_return(self, &open);
  if (clmvi_is(word, "return"))
    CLMVI_SYNTAX_ERROR(self, word->line, "return is not allowed in a body: use if and else");
  if (clmvi_is(word, "goto") && self->is_in_functions)
    CLMVI_SYNTAX_ERROR(self, word->line, "goto is not allowed in a function");
  if (clmvi_is_one_of(word, " else asm __asm __asm__ "))
    CLMVI_SYNTAX_ERROR(self, word->line, "%s is not allowed here", word->text);
  if (clmvi_is(word, "if"))
    return parse_if(self, &open);
  if (clmvi_is(word, "switch"))
    return parse_switch(self, &open);
  if (clmvi_is_one_of(word, " do for while "))
    return parse_loop(self, &open, is_hinted);
  if (clmvi_is_one_of(word, " break continue goto "))
    return parse_jump(self, &open);
  return parse_label(self, &open);
}

static bool starts_with_keyword(const clmvi_token *first) {
  return first->kind == CLMVI_TOKEN_WORD &&
         (clmvi_is(first + 1, ":") ||
          clmvi_is_one_of(first, " __asm __asm__ asm break case continue do else for goto if"
                                 " return switch while "));
}

clmvi_node *clmvi_parse_statement(clmvi_parser *self) {
  clmvi_descend(self);
  const clmvi_open_node hints = clmvi_node_open(self);
  const bool is_hinted = clmvi_skip_hints(self);
  clmvi_node *node = NULL;
  if (is_hinted && (self->next == self->end || clmvi_is(self->next, "}")))
    node = clmvi_node_close(self, &hints, CLMVI_NODE_STATEMENT);
  else if (clmvi_is(self->next, "{"))
    node = parse_block(self);
  else if (starts_with_keyword(self->next))
    node = parse_keyword(self, is_hinted);
  else
    node = parse_simple(self);
  node->first = hints.first;
  self->depth--;
  return node;
}

static clmvi_node *parse_block(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  const size_t scope = self->tree->variable_count;
  for (clmvi_take(self); clmvi_goes_on(self, "}");)
    clmvi_node_add(&open, clmvi_parse_statement(self));
  clmvi_close_scope(self, scope);
  return clmvi_node_close(self, &open, CLMVI_NODE_BLOCK);
}

/* ---- Functions ---- */

/* Whether a name and its parameters come after the specifiers. */
static bool starts_function(const clmvi_parser *self) {
  clmvi_parser ahead = *self;
  for (clmvi_skip_hints(&ahead); ahead.next->kind == CLMVI_TOKEN_WORD; clmvi_skip_hints(&ahead))
    if (clmvi_is(++ahead.next, "("))
      return !clmvi_is_one_of(ahead.next - 1, " _Static_assert typeof __typeof __typeof__ ");
  return false;
}

static void parse_parameters(clmvi_parser *self, clmvi_open_node *function) {
  clmvi_expect(self, "(");
  if (clmvi_is(self->next, "void") && clmvi_is(self->next + 1, ")"))
    clmvi_take(self);
  while (clmvi_goes_on(self, ")")) {
    const clmvi_specifiers specifiers = parse_specifiers(self);
    clmvi_node *parameter = parse_variable(self, &specifiers);
    /* An array is a pointer here, and its length promises nothing. */
    if (parameter->variable)
      parameter->variable->dimensions = 0;
    clmvi_node_add(function, parameter);
    if (!clmvi_is(self->next, ")") && !clmvi_accept(self, ","))
      clmvi_expect(self, ")");
  }
}

static clmvi_node *parse_function(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  self->result = parse_specifiers(self).type;
  open.token = clmvi_take(self);
  clmvi_variable *function = clmvi_declare(self, open.token, CLMVI_ROLE_FUNCTION);
  function->type = self->result;
  const size_t scope = self->tree->variable_count;
  parse_parameters(self, &open);
  if (!clmvi_is(self->next, "{"))
    CLMVI_SYNTAX_ERROR(self, open.token->line, "%s has no block: define a function before its use",
                       open.token->text);
  clmvi_node_add(&open, parse_block(self));
  clmvi_close_scope(self, scope);
  clmvi_node *node = clmvi_node_close(self, &open, CLMVI_NODE_FUNCTION);
  node->variable = function;
  function->definition = node;
  return node;
}

clmvi_node *clmvi_parse_definition(clmvi_parser *self) {
  const size_t scope = self->tree->variable_count;
  const int line = self->next->line;
  clmvi_node *node = starts_function(self) ? parse_function(self) : parse_simple(self);
  clmvi_refuse_hiding(self, scope, line);
  return node;
}
