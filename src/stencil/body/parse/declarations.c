/* Turns what a declaration says into variables. */
#include "stencil/body/parse/declarations.h"

#include "stencil/body/parse/typing.h"
#include "stencil/body/trace/trace.h"
#include "stencil/program/names.h"

/* ---- Words ---- */

static const char QUALIFIERS[] =
    " __const __constant __generic __global __local __private __restrict __restrict__ auto const"
    " constant extern generic global inline local private register restrict static typedef"
    " volatile ";
static const char OTHER_SPECIFIERS[] = " __auto_type __typeof __typeof__ enum signed struct typeof"
                                       " union unsigned void ";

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

bool clmvi_is_qualifier(const clmvi_token *token) { return clmvi_is_one_of(token, QUALIFIERS); }

bool clmvi_starts_type(const clmvi_parser *self, const clmvi_token *token) {
  return token->kind == CLMVI_TOKEN_WORD &&
         (scalar_of(token) != CLMV_TYPE_OPAQUE || is_vector(token) || typedef_of(self, token) ||
          clmvi_is_one_of(token, QUALIFIERS) || clmvi_is_one_of(token, OTHER_SPECIFIERS));
}

/* A word that another follows is taken for a type, so that the compiler can say that it is none. */
bool clmvi_has_specifier(const clmvi_parser *self, const clmvi_specifiers *found) {
  const clmvi_token *word = self->next;
  if (word->kind != CLMVI_TOKEN_WORD)
    return false;
  if (!found->has_type)
    return clmvi_starts_type(self, word) || word[1].kind == CLMVI_TOKEN_WORD;
  return clmvi_starts_type(self, word) && !typedef_of(self, word);
}

void clmvi_specify(const clmvi_parser *self, clmvi_specifiers *found, const clmvi_token *word) {
  const clmvi_variable *named = typedef_of(self, word);
  if (clmvi_is_one_of(word, " signed unsigned int ")) {
    found->is_unsigned = found->is_unsigned || clmvi_is(word, "unsigned");
    if (!found->has_type)
      found->type.number = CLMV_TYPE_INT32;
  } else if (is_vector(word)) {
    found->type.lane = clmvi_scalar_named(word->text, strcspn(word->text, "0123456789"));
  } else if (named) {
    found->type = named->type;
  } else {
    found->type = (clmvi_c_type){.number = scalar_of(word)};
  }
}

/* ---- Enums and structs ---- */

clmvi_range clmvi_value_if_constant(clmvi_node *node) {
  if (!node->is_constant)
    return clmvi_any(CLMV_TYPE_INT64);
  return clmvi_flatten((clmvi_integer){clmvi_constant_value(node), clmvi_number_of(node)});
}

clmvi_integer clmvi_declare_enumerator(clmvi_parser *self, const clmvi_token *name,
                                       clmvi_integer value) {
  clmvi_variable *constant = clmvi_declare(self, name, CLMVI_ROLE_LOCAL);
  constant->type.number = value.type;
  constant->is_constant = true;
  constant->value = value.range;
  return clmvi_compute(value, "+", (clmvi_integer){clmvi_exactly(1), value.type});
}

void clmvi_close_members(clmvi_parser *self, size_t scope) {
  clmvi_close_scope(self, scope);
  for (size_t i = scope; i < self->tree->variable_count; i++) {
    clmvi_variable *member = &self->tree->variables[i];
    /* That of a struct within this one. */
    if (member->role == CLMVI_ROLE_MEMBER)
      continue;
    clmvi_variable **newest = &self->members[clmvi_bucket_of(member->name)];
    member->role = CLMVI_ROLE_MEMBER;
    member->older = *newest;
    *newest = member;
  }
}

/* ---- Variables ---- */

/* No private memory has more numbers in one array. */
static const int64_t MAX_NUMBERS = 1 << 24;

clmvi_variable *clmvi_declare_variable(clmvi_parser *self, const clmvi_specifiers *specifiers,
                                       const clmvi_declarator *declarator) {
  const clmvi_role role = specifiers->is_typedef ? CLMVI_ROLE_TYPEDEF : CLMVI_ROLE_LOCAL;
  clmvi_variable *variable = clmvi_declare(self, declarator->name, role);
  variable->type = specifiers->type;
  variable->type.levels += declarator->levels;
  return variable;
}

/* Whether an initialiser is not just a list of rows, or of numbers, in order. */
static bool is_irregular(const clmvi_node *list, int dimensions) {
  if (list->kind != CLMVI_NODE_LIST || dimensions == 0)
    return (list->kind == CLMVI_NODE_LIST) != (dimensions > 0);
  const bool has_rows = list->child && list->child->kind == CLMVI_NODE_LIST;
  const int item_dimensions = has_rows ? dimensions - 1 : 0;
  /* After anything else, an item has a designator. */
  for (const clmvi_node *item = list->child; item; item = item->next)
    if (!clmvi_is_one_of(item->first - 1, " { , ") || is_irregular(item, item_dimensions))
      return true;
  return false;
}

static void give_lengths(clmvi_variable *array, clmvi_declarator *found,
                         const clmvi_node *initialiser) {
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

void clmvi_complete_variable(clmvi_variable *variable, const clmvi_specifiers *specifiers,
                             clmvi_declarator *declarator, clmvi_node *initialiser) {
  give_lengths(variable, declarator, initialiser);
  if (!specifiers->is_const || variable->type.levels > 0 || !initialiser ||
      !initialiser->is_constant)
    return;
  const clmvi_integer value = {clmvi_constant_value(initialiser), clmvi_number_of(initialiser)};
  variable->value = clmvi_convert(value, variable->type.number);
  variable->is_constant = true;
}
