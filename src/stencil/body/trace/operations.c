/* The operators, calls and reads of a trace. None of them evaluates a node. */
#include "stencil/body/trace/operations.h"

#include "layout/types.h"
#include "stencil/body/text/diagnostics.h"

#include <inttypes.h>

/* In instructions, roughly. Higher costs make the models choose shallower passes, which repeat less
 * arithmetic. */
enum { DIVISION_COST = 10, CALL_COST = 20 };
static const char CHEAP_CALLS[] = " abs clamp fabs fma fmax fmin mad max min mix select ";

static const clmvi_integer ZERO = {.type = CLMV_TYPE_INT32};

/* Mixes an offset or a subscript into the signature, by which a loop sees that its turns differ. */
static void sign(clmvi_trace *self, clmvi_range flat) {
  self->signature = (self->signature + (uint64_t)flat.low) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

/* ---- Operators ---- */

clmvi_integer clmvi_operate(clmvi_trace *self, clmvi_integer a, const char *operation,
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
    clmvi_spend(self, divides ? DIVISION_COST : 1);
  return result;
}

clmvi_range clmvi_apply_unary(clmvi_trace *self, const clmvi_token *symbol, clmvi_integer operand) {
  static const clmvi_integer MINUS_ONE = {{.low = -1, .high = -1}, CLMV_TYPE_INT32};
  if (clmvi_is(symbol, "!"))
    return clmvi_operate(self, operand, "==", ZERO).range;
  if (clmvi_is(symbol, "~"))
    return clmvi_operate(self, MINUS_ONE, "-", operand).range;
  return clmvi_operate(self, ZERO, symbol->text, operand).range;
}

clmvi_range clmvi_assign(clmvi_trace *self, const clmvi_node *node, clmvi_lvalue target,
                         clmvi_integer value) {
  const clmvi_token *symbol = node->token;
  const clmv_type type = clmvi_number_of(node);
  const clmvi_integer old = {clmvi_load(self, target, type), type};
  if (!clmvi_is(symbol, "=")) {
    clmvi_use_component(self, target);
    /* Of ++ and of +=, the + remains. Of <<=, the <<. */
    char operation[3] = {*symbol->text};
    if (strchr("<>", *symbol->text))
      operation[1] = *symbol->text;
    value = clmvi_operate(self, old, operation, value);
  }
  const clmvi_range stored = clmvi_convert(value, type);
  clmvi_store_at(self, target, stored);
  clmvi_assign_component(self, target);
  const bool is_postfix = node->kind == CLMVI_NODE_INCREMENT && symbol != node->first;
  return is_postfix ? old.range : stored;
}

clmvi_lvalue clmvi_subscript(clmvi_trace *self, clmvi_lvalue row, clmvi_node *node, int subscripts,
                             clmvi_integer index) {
  const int64_t length = row.variable->lengths[subscripts - 1];
  clmvi_range places = clmvi_flatten(index);
  if (places.low < 0 || places.high >= length) {
    node->may_stray = true;
    places = clmvi_between(0, length - 1);
  }
  sign(self, places);
  const int64_t stride = clmvi_numbers_in(row.variable, subscripts);
  row.first += places.low * stride;
  row.last += places.high * stride;
  return row;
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

clmvi_range clmvi_apply_function(clmvi_trace *self, const clmvi_node *call,
                                 const clmvi_integer *given, int count) {
  for (const clmvi_node *argument = call->child; argument; argument = argument->next) {
    /* Such as that of sincos, and unlike that of vload. */
    const bool is_result = argument->kind == CLMVI_NODE_ADDRESS && *call->token->text != 'v';
    self->strays = self->strays || (argument->type.levels > 0 && !is_result);
  }
  if (call->variable)
    return clmvi_any(clmvi_number_of(call));
  self->prints = self->prints || clmvi_is(call->token, "printf");
  const clmvi_range result = integer_function(call, given, count);
  if (!clmvi_is_known(result) && strncmp(call->token->text, "as_", 3) != 0)
    clmvi_spend(self, clmvi_is_one_of(call->token, CHEAP_CALLS) ? 1 : CALL_COST);
  return result;
}

/* ---- Reads ---- */

clmvi_range clmvi_offset_of(clmvi_trace *self, clmvi_integer value) {
  /* An unsigned 0 less 1 is -1. */
  const clmv_type type = value.type == CLMV_TYPE_UINT32 ? CLMV_TYPE_INT32 : CLMV_TYPE_INT64;
  const clmvi_range offset = clmvi_flatten((clmvi_integer){clmvi_convert(value, type), type});
  sign(self, offset);
  return offset;
}

/* Whether some indices may name the component at a place. */
static bool may_name(const clmvi_components *components, const clmvi_range *indices, int place) {
  for (int i = components->dimensions - 1; i >= 0; i--) {
    const int index = place % components->lengths[i];
    if (index < indices[i].low || index > indices[i].high)
      return false;
    place /= components->lengths[i];
  }
  return true;
}

static cl_int check_indices(const clmvi_trace *self, const clmvi_node *read,
                            const clmvi_range *indices) {
  const clmvi_array *array = &self->problem->arrays[read->index];
  for (int i = 0; i < array->components.dimensions; i++) {
    if (indices[i].low >= 0 && indices[i].high < array->components.lengths[i])
      continue;
    if (clmvi_is_certain(self) && clmvi_is_known(indices[i]))
      return clmvi_diagnose(self->tree->body, read->token->line,
                            "it reads component %" PRId64 " of %s, which has %d", indices[i].low,
                            array->name, array->components.lengths[i]);
    self->problem->may_stray = true;
  }
  return CL_SUCCESS;
}

void clmvi_read_at(clmvi_trace *self, const clmvi_node *read, const clmvi_range *offsets) {
  self->reads += self->counts;
  self->compiled_reads += self->counts;
  const clmvi_components *components = &self->problem->arrays[read->index].components;
  const clmvi_range *indices = offsets + self->problem->axes;
  if (self->status == CL_SUCCESS)
    self->status = check_indices(self, read, indices);
  for (int place = 0; place < clmvi_max(components->count, 1); place++)
    if (self->status == CL_SUCCESS && may_name(components, indices, place))
      self->status = clmvi_note_read(self->problem, self->tree->body, read, place, offsets,
                                     clmvi_is_certain(self));
}

void clmvi_read_table(clmvi_trace *self, const clmvi_node *read, clmvi_integer entry) {
  if (self->status == CL_SUCCESS)
    self->status = clmvi_note_entry(self->problem, self->tree->body, read, entry,
                                    clmvi_is_certain(self), self->demands);
}

clmvi_range clmvi_read_counter(const clmvi_node *counter) {
  if (counter->index < 0)
    return clmvi_any(clmvi_number_of(counter));
  clmvi_range value = clmvi_exactly(0);
  value.slope[counter->index] = 1;
  return value;
}
