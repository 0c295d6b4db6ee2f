/* Prints the text that runs: the body's tokens, with the macros of body.cl around those that need
 * a check or a conversion. */
#include "layout/types.h"
#include "stencil/body/parse/typing.h"
#include "stencil/body/passes.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct writer {
  clmvi_printer printer;
  clmvi_problem *problem;
  const clmvi_token *next; /* to print */
  bool wide;
} writer;

#define PRINT(self, ...) CLMVI_PRINT(&(self)->printer, __VA_ARGS__)

static void write_node(writer *self, const clmvi_node *node);

static const char *spelling_of(const writer *self, const clmvi_token *token) {
  if (self->wide && clmvi_is(token, clmv_type_name(self->problem->arrays->type)))
    return "clmv_wide";
  if (self->wide && clmvi_is(token, "fma"))
    return "clmv_fma";
  return token->text;
}

static void copy_until(writer *self, const clmvi_token *end) {
  for (; self->next < end; self->next++)
    clmvi_print_at(&self->printer, self->next, spelling_of(self, self->next));
}

/* Goes to the line on which a node starts, for something to be printed before it. */
static void open_at(writer *self, const clmvi_node *node) {
  copy_until(self, node->first);
  clmvi_print_at(&self->printer, node->first, "");
}

/* Prints a node, and none of the tokens between the last one and it. */
static void write_alone(writer *self, const clmvi_node *node) {
  self->next = node->first;
  PRINT(self, "(");
  write_node(self, node);
  PRINT(self, ")");
}

/* The same for the operand of a typeof, without the checks, which would double at each level. */
static void write_for_its_type(writer *self, const clmvi_node *node) {
  self->next = node->first;
  PRINT(self, "(");
  copy_until(self, node->end);
  PRINT(self, ")");
}

static void write_plain(writer *self, const clmvi_node *node) {
  for (const clmvi_node *child = node->child; child; child = child->next)
    write_node(self, child);
  copy_until(self, node->end);
}

/* ---- Tables and private arrays ---- */

static void write_entry(writer *self, const clmvi_node *node) {
  const int param = clmvi_table_subscripted(node)->index;
  const clmvi_param *table = &self->problem->params[param];
  const clmvi_node *index = node->child->next;
  const bool is_fixed = index->is_constant && index->low >= 0 && index->high < table->assumed;
  self->problem->checks = self->problem->checks || !is_fixed;
  open_at(self, node);
  PRINT(self, "(");
  if (table->type == CLMV_TYPE_BOOL)
    PRINT(self, "(bool)");
  const char *check = is_fixed ? "CLMV_FIXED_ENTRY" : "CLMV_ENTRY";
  PRINT(self, "%s[%s(%d, %" PRId64 "UL, ", table->name, check, param, table->assumed);
  write_alone(self, index);
  PRINT(self, ")])");
  self->next = node->end;
}

static bool reads_bools(const writer *self, uint64_t tables, const clmvi_node *pointer) {
  for (int i = 0; i < self->problem->param_count; i++)
    if (tables >> i & 1 && self->problem->params[i].type != CLMV_TYPE_BOOL)
      return false;
  return pointer->type.number == CLMV_TYPE_BOOL || pointer->type.number == CLMV_TYPE_UINT8;
}

static void write_through_pointer(writer *self, const clmvi_node *node) {
  const clmvi_node *pointer = node->child;
  const clmvi_node *index = pointer->next;
  /* As in vload4(i, p), and in i[p]. */
  if (index && index->tables) {
    index = pointer;
    pointer = pointer->next;
  }
  const bool is_call = node->kind == CLMVI_NODE_CALL;
  const char *load = is_call ? node->token->text : "CLMV_POINTEE";
  const long count = (long)clmvi_max(strtol(load + strcspn(load, "0123456789"), NULL, 10), 1);
  const long stride = count == 3 && strncmp(load, "vloada", 6) == 0 ? 4 : count;
  self->problem->checks = true;
  self->problem->may_stray = true;
  open_at(self, node);
  PRINT(self, "(");
  if (reads_bools(self, node->reads, pointer))
    PRINT(self, "%s", is_call ? "CLMV_BOOLS" : "(bool)");
  PRINT(self, "(CLMV_THROUGH(%#" PRIx64 "UL, %s, %ld, %ld, ", node->reads, load, count, stride);
  write_alone(self, pointer);
  PRINT(self, ", ");
  if (index)
    write_alone(self, index);
  else
    PRINT(self, "0");
  PRINT(self, ", ");
  write_for_its_type(self, pointer);
  PRINT(self, ")))");
  if (node->kind == CLMVI_NODE_MEMBER)
    PRINT(self, ".%s", node->end[-1].text);
  self->next = node->end;
}

/* Any other subscript, unless it is a constant that fits. Only the compiler knows every array. */
static bool is_checked_element(const clmvi_node *node) {
  if (node->kind != CLMVI_NODE_SUBSCRIPT)
    return false;
  const clmvi_node *index = node->child->next;
  return index->type.levels == 0 && (node->may_stray || !index->is_constant);
}

/* The address just after an array may be taken. */
static void write_element(writer *self, const clmvi_node *node) {
  const clmvi_c_type base = node->child->type;
  self->problem->checks = true;
  self->problem->may_stray = self->problem->may_stray || node->may_stray;
  write_node(self, node->child);
  PRINT(self, "[CLMV_ELEMENT(%d, %d, ", base.levels == 0 && base.lane != CLMV_TYPE_OPAQUE,
        clmvi_is_addressed(node));
  write_alone(self, node->child->next);
  PRINT(self, ", ");
  write_for_its_type(self, node->child);
  PRINT(self, ")]");
  self->next = node->end;
}

/* ---- Conversions ---- */

enum { CONVERT_LENGTH = sizeof "convert_" - 1 };

/* The type of an assignment's target. The body holds a half in a float. */
static clmv_type stored_type(const writer *self, clmvi_node *target) {
  int subscripts = 0;
  const clmvi_variable *variable = clmvi_variable_under(target, &subscripts);
  if (variable && variable->role == CLMVI_ROLE_NEXT)
    return self->problem->arrays[variable->index].type;
  return clmvi_is_integer(clmvi_number_of(target)) ? target->type.number : CLMV_TYPE_OPAQUE;
}

/* Whether C's own conversion of the node could differ from that of a move. */
static bool needs_care(const clmvi_node *node, clmv_type to) {
  const clmv_type from = node->type.number;
  if (node->type.levels > 0 || node->kind == CLMVI_NODE_LIST || clmvi_is_integer(from))
    return false;
  if (to == CLMV_TYPE_HALF)
    return from != CLMV_TYPE_FLOAT;
  return clmvi_is_integer(to) && to != CLMV_TYPE_BOOL;
}

/* Such as convert_uchar, which leaves a real beyond the range to the compiler just as a cast does.
 */
static bool is_conversion(const clmvi_node *node) {
  const char *name = node->token->text;
  if (node->kind != CLMVI_NODE_CALL || !node->child || node->variable ||
      strncmp(name, "convert_", CONVERT_LENGTH) != 0)
    return false;
  const char *type = name + CONVERT_LENGTH;
  return !strstr(name, "_sat") &&
         clmvi_is_integer(clmvi_scalar_named(type, strcspn(type, "_0123456789")));
}

static bool is_plain_conversion(const clmvi_node *node) {
  return is_conversion(node) && !strpbrk(node->token->text + CONVERT_LENGTH, "_0123456789");
}

/* The others, of vectors or with a rounding, become OpenCL's saturating ones. */
static bool lacks_saturation(const clmvi_node *node) {
  if (!is_conversion(node) || is_plain_conversion(node))
    return false;
  const clmvi_c_type from = node->child->type;
  const clmv_type number = from.lane != CLMV_TYPE_OPAQUE ? from.lane : from.number;
  return clmvi_type_is_real(number) ||
         (number == CLMV_TYPE_OPAQUE && strstr(node->token->text, "_rt"));
}

static void write_saturated(writer *self, const clmvi_node *call) {
  const char *name = call->token->text;
  const int stem = CONVERT_LENGTH + (int)strcspn(name + CONVERT_LENGTH, "_");
  open_at(self, call);
  PRINT(self, "%.*s_sat%s", stem, name, name + stem);
  self->next++;
  write_plain(self, call);
}

/* The declarator of the parameter that takes an argument. With too many, it is the block. */
static const clmvi_node *parameter_for(const clmvi_node *argument) {
  const clmvi_node *parameter = argument->parent->variable->definition->child;
  for (const clmvi_node *earlier = argument->parent->child; earlier != argument && parameter->next;
       earlier = earlier->next)
    parameter = parameter->next;
  return parameter;
}

/* The type to which the place of a node converts it, or the opaque one. */
static clmv_type converted_to(const writer *self, const clmvi_node *node) {
  const clmvi_node *place = node->parent;
  while (place && place->kind == CLMVI_NODE_LIST)
    place = place->parent;
  if (!place)
    return CLMV_TYPE_OPAQUE;
  if (place == node->parent && place->kind == CLMVI_NODE_CALL && place->variable)
    place = parameter_for(node);
  if (place->kind == CLMVI_NODE_ASSIGNMENT && node != place->child && clmvi_is(place->token, "="))
    return stored_type(self, place->child);
  const bool converts =
      is_plain_conversion(place) ||
      ((place->kind == CLMVI_NODE_CAST || place->kind == CLMVI_NODE_RETURN) &&
       place->type.levels == 0) ||
      (place->kind == CLMVI_NODE_DECLARATOR && place->type.levels == place->variable->dimensions);
  /* A constant has to stay one, and only a real has a conversion that does. */
  const bool can_change = !node->is_constant || clmvi_type_is_real(node->type.number);
  if (converts && can_change && clmvi_is_integer(place->type.number))
    return place->type.number;
  return CLMV_TYPE_OPAQUE;
}

static bool is_careful_update(const writer *self, const clmvi_node *node) {
  return node->kind == CLMVI_NODE_ASSIGNMENT && clmvi_is_one_of(node->token, " += -= *= /= ") &&
         needs_care(node->child->next, stored_type(self, node->child));
}

/* `store` is in two parts. */
static void write_update(writer *self, const clmvi_node *node, const char *store,
                         const char *type) {
  clmvi_node *target = node->child;
  open_at(self, node);
  PRINT(self, "CLMV_UPDATE%s(%s%s, %c, ", target->changes ? "_ONCE" : "", store, type,
        *node->token->text);
  write_alone(self, target);
  PRINT(self, ", ");
  write_alone(self, target->next);
  PRINT(self, ")");
}

/* ---- Division; see CLMV_QUOTIENT ---- */

static bool may_be_real(const clmvi_node *node) {
  return !node->is_constant && !clmvi_is_integer(node->type.number) &&
         !clmvi_is_integer(node->type.lane);
}

static bool ends_in_division(const clmvi_node *node) {
  if (node->kind == CLMVI_NODE_CALL)
    return clmvi_is_one_of(node->token, " half_divide half_tan native_divide native_tan tan ");
  if (node->kind != CLMVI_NODE_CHAIN || !may_be_real(node))
    return false;
  const clmvi_node *last = node->child;
  while (last->next)
    last = last->next;
  return clmvi_is(last->first - 1, "/");
}

static void write_quotient(writer *self, const clmvi_node *node) {
  open_at(self, node);
  PRINT(self, "CLMV_QUOTIENT((");
  write_plain(self, node);
  PRINT(self, "))");
}

/* ---- Loops ---- */

/* After a bad read, what a loop waits for may never come. */
static void write_with_way_out(writer *self, const clmvi_node *statement) {
  open_at(self, statement);
  PRINT(self, "{ CLMV_LEAVE_IF_BAD;");
  if (statement->kind == CLMVI_NODE_JUMP)
    write_plain(self, statement);
  else
    write_node(self, statement);
  PRINT(self, " }");
}

/* A compiler refuses two hints about that. */
static bool has_hint_about_vectors(const clmvi_node *loop) {
  for (const clmvi_token *hint = loop->first; hint < loop->token; hint++)
    if (strstr(hint->text, "vector"))
      return true;
  return false;
}

static void write_loop(writer *self, const clmvi_node *loop) {
  open_at(self, loop);
  if (!has_hint_about_vectors(loop))
    PRINT(self, "CLMV_IN_ORDER ");
  if (!loop->is_hinted && loop->moves && loop->length <= CLMVI_LONG)
    PRINT(self, "CLMV_UNROLL");
  else if (!loop->is_hinted && loop->length == CLMVI_SHORT)
    PRINT(self, "CLMV_FLATTEN");
  const clmvi_node *body = clmvi_loop_parts(loop).body;
  for (const clmvi_node *child = loop->child; child; child = child->next)
    if (child == body && loop->length == CLMVI_ENDLESS)
      write_with_way_out(self, child);
    else
      write_node(self, child);
  copy_until(self, loop->end);
}

/* ---- Functions. They also take the cell, and where to note a read that strays. ---- */

/* Prints from the name to the first of the arguments or parameters. */
static void open_function(writer *self, const clmvi_node *node, const char *more, bool has_own) {
  copy_until(self, node->token);
  clmvi_print_at(&self->printer, node->token, "");
  PRINT(self, "clmv_function_%s(%s%s", node->token->text, more, has_own ? "," : "");
  self->next = node->token + 2;
}

static void write_call(writer *self, const clmvi_node *call) {
  open_function(self, call, "clmv_here, &clmv_bad", call->child);
  write_plain(self, call);
}

static void write_function(writer *self, const clmvi_node *function) {
  open_at(self, function);
  PRINT(self, "CLMV_MAKES");
  for (; self->next < function->token; self->next++)
    if (!clmvi_is_one_of(self->next, " static inline extern "))
      clmvi_print_at(&self->printer, self->next, self->next->text);
  open_function(self, function, "CLMV_CALLER", function->child->next);
  if (!function->child->next && clmvi_is(self->next, "void"))
    self->next++;
  write_plain(self, function);
}

/* ---- Any node ---- */

static void write_unconverted(writer *self, const clmvi_node *node) {
  self->problem->checks = self->problem->checks || node->kind == CLMVI_NODE_READ_AT;
  if (clmvi_table_subscripted(node))
    write_entry(self, node);
  else if (node->kind == CLMVI_NODE_FUNCTION)
    write_function(self, node);
  else if (node->kind == CLMVI_NODE_CALL && node->variable)
    write_call(self, node);
  else if (node->reads)
    write_through_pointer(self, node);
  else if (is_checked_element(node))
    write_element(self, node);
  else if (lacks_saturation(node))
    write_saturated(self, node);
  else if (is_careful_update(self, node))
    write_update(self, node, "clmv_store_", clmv_type_name(stored_type(self, node->child)));
  else if (node->kind == CLMVI_NODE_ASSIGNMENT && clmvi_is(node->token, "/=") && may_be_real(node))
    write_update(self, node, "CLMV_QUOTIENT", "");
  else if (ends_in_division(node))
    write_quotient(self, node);
  else if (node->kind == CLMVI_NODE_LOOP)
    write_loop(self, node);
  else if (node->kind == CLMVI_NODE_JUMP && clmvi_is(node->token, "goto"))
    write_with_way_out(self, node);
  else
    write_plain(self, node);
}

static void write_node(writer *self, const clmvi_node *node) {
  const clmv_type to = converted_to(self, node);
  if (!needs_care(node, to)) {
    write_unconverted(self, node);
    return;
  }
  const bool stays_constant = node->is_constant && node->parent->kind != CLMVI_NODE_ASSIGNMENT;
  open_at(self, node);
  PRINT(self, "%s_%s((", stays_constant ? "CLMV_STORE" : "clmv_store", clmv_type_name(to));
  write_unconverted(self, node);
  PRINT(self, "))");
}

cl_int clmvi_rewrite(clmvi_bytes *text, const clmvi_tree *tree, clmvi_problem *problem, bool wide) {
  writer self = {.printer = {.text = text, .line = 1},
                 .problem = problem,
                 .next = tree->root->first,
                 .wide = wide};
  problem->checks = false;
  write_node(&self, tree->root);
  return self.printer.status;
}
