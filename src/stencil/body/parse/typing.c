/* C's rules for the type of a literal and of an operation, so far as offsets and conversions need
 * them. What cannot be told is opaque. */
#include "stencil/body/parse/typing.h"

#include <errno.h>
#include <stdlib.h>

/* Beside M_PI and its kin. */
static const char REAL_CONSTANTS[] =
    " DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN HUGE_VAL"
    " HUGE_VALF INFINITY MAXFLOAT NAN ";

clmv_type clmvi_scalar_named(const char *text, size_t length) {
  static const struct {
    const char *name;
    clmv_type type;
  } names[] = {
      {"bool", CLMV_TYPE_BOOL},      {"_Bool", CLMV_TYPE_BOOL},       {"char", CLMV_TYPE_INT8},
      {"uchar", CLMV_TYPE_UINT8},    {"short", CLMV_TYPE_INT16},      {"ushort", CLMV_TYPE_UINT16},
      {"int", CLMV_TYPE_INT32},      {"uint", CLMV_TYPE_UINT32},      {"long", CLMV_TYPE_INT64},
      {"ulong", CLMV_TYPE_UINT64},   {"ptrdiff_t", CLMV_TYPE_INT64},  {"size_t", CLMV_TYPE_UINT64},
      {"intptr_t", CLMV_TYPE_INT64}, {"uintptr_t", CLMV_TYPE_UINT64}, {"half", CLMV_TYPE_HALF},
      {"float", CLMV_TYPE_FLOAT},    {"double", CLMV_TYPE_DOUBLE}};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strlen(names[i].name) == length && strncmp(names[i].name, text, length) == 0)
      return names[i].type;
  return CLMV_TYPE_OPAQUE;
}

/* An integer has the first type that holds it, of those that its base and its suffix allow. */
static void read_number(clmvi_node *node) {
  const char *text = node->token->text;
  const bool hexadecimal = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
  const bool binary = text[0] == '0' && (text[1] == 'b' || text[1] == 'B');
  if (strpbrk(text, hexadecimal ? "pP" : ".eE")) {
    node->type.number = strchr("fF", text[strlen(text) - 1]) ? CLMV_TYPE_FLOAT : CLMV_TYPE_DOUBLE;
    return;
  }
  char *suffix = NULL;
  errno = 0;
  const uint64_t value = binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0);
  if (errno != 0 || suffix[strspn(suffix, "uUlL")])
    return;
  const bool is_unsigned = strpbrk(suffix, "uU") != NULL;
  const bool is_short = !strpbrk(suffix, "lL");
  if (is_short && !is_unsigned && value <= INT32_MAX)
    node->type.number = CLMV_TYPE_INT32;
  else if (is_short && (is_unsigned || *text == '0') && value <= UINT32_MAX)
    node->type.number = CLMV_TYPE_UINT32;
  else if (!is_unsigned && value <= INT64_MAX)
    node->type.number = CLMV_TYPE_INT64;
  else
    node->type.number = CLMV_TYPE_UINT64;
  node->low = node->high = (int64_t)value;
}

static void read_literal(clmvi_node *node) {
  const char *text = node->token->text;
  if (node->token->kind == CLMVI_TOKEN_NUMBER) {
    read_number(node);
  } else if (clmvi_is_one_of(node->token, " true false ")) {
    node->type.number = CLMV_TYPE_INT32;
    node->low = node->high = *text == 't';
  } else if (strncmp(text, "M_", 2) == 0 || clmvi_is_one_of(node->token, REAL_CONSTANTS)) {
    node->type.number = CLMV_TYPE_DOUBLE; /* or a float, which takes no more care */
  } else if (*text == '\'' && strlen(text) == 3) {
    node->type.number = CLMV_TYPE_INT32;
    node->low = node->high = (unsigned char)text[1];
  }
}

static clmvi_c_type scalar(clmv_type number) { return (clmvi_c_type){.number = number}; }

static clmvi_c_type pointee(clmvi_c_type type) {
  if (type.levels == 0)
    return scalar(type.lane);
  type.levels--;
  return type;
}

static clmvi_c_type type_of_operation(clmvi_c_type a, const clmvi_token *operation,
                                      clmvi_c_type b) {
  if (clmvi_is(operation, ","))
    return b;
  if (clmvi_is_one_of(operation, " < > <= >= == != && || "))
    return scalar(CLMV_TYPE_INT32);
  if (a.levels > 0 && b.levels > 0)
    return scalar(CLMV_TYPE_INT64);
  /* A pointer gives the result its type, and failing that a vector. */
  if (a.levels > 0)
    return a;
  if (b.levels > 0)
    return b;
  if (a.lane != CLMV_TYPE_OPAQUE)
    return a;
  if (b.lane != CLMV_TYPE_OPAQUE)
    return b;
  const bool shifts = clmvi_is_one_of(operation, " << >> ");
  return scalar(clmvi_common_type(a.number, shifts ? a.number : b.number));
}

static clmvi_c_type type_of_choice(const clmvi_node *first, const clmvi_node *second) {
  if (first->type.levels > 0)
    return first->type;
  if (second->type.levels > 0)
    return second->type;
  return scalar(clmvi_common_type(first->type.number, second->type.number));
}

/* Only the functions that can give an offset are known. */
static clmv_type type_of_call(const clmvi_node *call) {
  const char *name = call->token->text;
  if (strncmp(name, "as_", 3) == 0 || strncmp(name, "convert_", 8) == 0) {
    name = strchr(name, '_') + 1;
    return clmvi_scalar_named(name, strcspn(name, "_"));
  }
  if (!call->child || !clmvi_is_one_of(call->token, " abs clamp max min select "))
    return CLMV_TYPE_OPAQUE;
  clmv_type first = clmvi_number_of(call->child);
  const clmvi_node *second = call->child->next;
  if (second && (first == CLMV_TYPE_BOOL || clmvi_number_of(second) != first))
    first = clmvi_common_type(first, clmvi_number_of(second));
  if (clmvi_is(call->token, "abs") && clmvi_is_integer(first))
    return (clmv_type)(first | 1); /* the unsigned type follows the signed */
  return first;
}

static clmvi_c_type type_of(const clmvi_node *node) {
  const clmvi_node *first = node->child;
  if (node->kind == CLMVI_NODE_CALL)
    return scalar(type_of_call(node));
  if (!first)
    return scalar(CLMV_TYPE_OPAQUE);
  clmvi_c_type type = first->type;
  switch (node->kind) {
  case CLMVI_NODE_GROUP:
  case CLMVI_NODE_INCREMENT:
  case CLMVI_NODE_ASSIGNMENT:
    return type;
  case CLMVI_NODE_UNARY:
    if (clmvi_is(node->token, "!"))
      return scalar(CLMV_TYPE_INT32);
    return scalar(clmvi_common_type(type.number, type.number));
  case CLMVI_NODE_ADDRESS:
    type.levels++;
    return type;
  case CLMVI_NODE_POINTEE:
    return pointee(type);
  case CLMVI_NODE_SUBSCRIPT:
    /* As in i[p]. */
    if (first->next->type.levels > 0)
      return pointee(first->next->type);
    return pointee(type);
  case CLMVI_NODE_CHAIN:
    for (const clmvi_node *next = first->next; next; next = next->next)
      type = type_of_operation(type, next->first - 1, next->type);
    return type;
  case CLMVI_NODE_CHOICE:
    return type_of_choice(first->next, first->next->next);
  default:
    return scalar(CLMV_TYPE_OPAQUE);
  }
}

void clmvi_give_type(clmvi_node *node) {
  const clmvi_node_kind kind = node->kind;
  node->type = type_of(node);
  node->changes = kind == CLMVI_NODE_ASSIGNMENT || kind == CLMVI_NODE_INCREMENT;
  node->is_constant = kind == CLMVI_NODE_LITERAL || kind == CLMVI_NODE_GROUP ||
                      kind == CLMVI_NODE_CAST || kind == CLMVI_NODE_UNARY ||
                      kind == CLMVI_NODE_CHOICE ||
                      (kind == CLMVI_NODE_CHAIN && !clmvi_is(node->token, ","));
  for (const clmvi_node *child = node->child; child; child = child->next) {
    node->changes = node->changes || child->changes;
    node->is_constant = node->is_constant && child->is_constant;
  }
  if (kind == CLMVI_NODE_LITERAL)
    read_literal(node);
}
