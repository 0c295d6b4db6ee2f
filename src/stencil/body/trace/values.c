/* The variables of a trace. */
#include "stencil/body/trace/state.h"

/* The numbers that the trace follows in one array, and in all. More would cost it memory and time.
 * These are enough for the directions of any lattice, and for the offsets of any footprint. */
static const int64_t MAX_FOLLOWED_NUMBERS = 4096;
static const size_t MAX_VALUES = 1 << 20;

cl_int clmvi_values_reserve(clmvi_trace *self) {
  for (size_t i = 0; i < self->tree->variable_count; i++) {
    clmvi_variable *variable = &self->tree->variables[i];
    const int64_t count = clmvi_numbers_in(variable, 0);
    if (variable->role != CLMVI_ROLE_LOCAL || variable->is_constant || variable->escapes ||
        !clmvi_is_integer(variable->type.number) || variable->type.levels != variable->dimensions ||
        count > MAX_FOLLOWED_NUMBERS || self->values.count > MAX_VALUES)
      continue;
    variable->slot = (int64_t)self->values.count + 1;
    for (int64_t number = 0; number < count; number++) {
      CLMVI_TRY(CLMVI_APPEND(&self->values, clmvi_unset()));
      CLMVI_TRY(CLMVI_APPEND(&self->places, 0));
    }
  }
  return CL_SUCCESS;
}

bool clmvi_is_followed(const clmvi_trace *self, const clmvi_variable *variable) {
  return variable && variable->slot > 0 && self->undo_log.count < CLMVI_MAX_UNDO_LOG;
}

clmvi_range clmvi_load(clmvi_trace *self, clmvi_lvalue lvalue, clmv_type type) {
  if (lvalue.variable && lvalue.variable->is_constant)
    return lvalue.variable->value;
  clmvi_range found = clmvi_unset();
  for (int64_t i = lvalue.first; clmvi_is_followed(self, lvalue.variable) && i <= lvalue.last;
       i++) {
    found = clmvi_union(found, self->values.items[lvalue.variable->slot - 1 + i], type);
    self->work += i > lvalue.first;
  }
  return found.low <= found.high ? found : clmvi_any(type);
}

void clmvi_store_at(clmvi_trace *self, clmvi_lvalue lvalue, clmvi_range value) {
  for (int64_t i = lvalue.first; clmvi_is_followed(self, lvalue.variable) && i <= lvalue.last;
       i++) {
    const int64_t slot = lvalue.variable->slot - 1 + i;
    const clmvi_undo former = {slot, lvalue.variable->type.number, self->values.items[slot]};
    if (!clmvi_is_certain(self))
      clmvi_trace_keep(self, CLMVI_APPEND(&self->undo_log, former));
    /* If it may be any of several numbers, each may also keep its value. */
    self->values.items[slot] = value;
    if (lvalue.first != lvalue.last)
      self->values.items[slot] = clmvi_union(former.value, value, former.type);
    self->work += i > lvalue.first;
  }
}

void clmvi_store_in_all(clmvi_trace *self, const clmvi_variable *variable, clmvi_range value) {
  if (variable->slot == 0)
    return;
  const int64_t count = clmvi_numbers_in(variable, 0);
  for (int64_t i = 0; i < count; i++)
    clmvi_store_at(self, (clmvi_lvalue){variable, i, i}, value);
  self->work += count;
}

void clmvi_merge(clmvi_trace *self, size_t mark) {
  for (size_t i = mark; i < self->undo_log.count && self->undo_log.count < CLMVI_MAX_UNDO_LOG;
       i++) {
    const clmvi_undo *former = &self->undo_log.items[i];
    clmvi_range *value = &self->values.items[former->slot];
    *value = clmvi_union(*value, former->value, former->type);
    self->work++;
  }
}

void clmvi_forget(clmvi_trace *self, clmvi_node *node) {
  self->work++;
  if (node->kind == CLMVI_NODE_ASSIGNMENT || node->kind == CLMVI_NODE_INCREMENT) {
    int subscripts = 0;
    const clmvi_variable *variable = clmvi_variable_under(node->child, &subscripts);
    if (variable)
      clmvi_store_at(self, (clmvi_lvalue){variable, 0, clmvi_numbers_in(variable, 0) - 1},
                     clmvi_any(variable->type.number));
  }
  for (clmvi_node *child = node->child; child && node->changes; child = child->next)
    clmvi_forget(self, child);
}

/* ---- Components. Each has a mark, which is 0 until it is assigned, and then 1. ---- */

static bool is_component(clmvi_lvalue lvalue) {
  return lvalue.variable && lvalue.variable->role == CLMVI_ROLE_NEXT &&
         lvalue.variable->dimensions > 0;
}

static bool is_assigned(clmvi_trace *self, int64_t field) {
  const clmvi_lvalue mark = {self->tree->marks, field, field};
  return clmvi_load(self, mark, CLMV_TYPE_INT32).low == 1;
}

void clmvi_use_component(clmvi_trace *self, clmvi_lvalue lvalue) {
  for (int64_t i = lvalue.first; is_component(lvalue) && i <= lvalue.last; i++)
    if (!is_assigned(self, lvalue.variable->index + i))
      self->used_early |= UINT64_C(1) << (lvalue.variable->index + i);
}

void clmvi_assign_component(clmvi_trace *self, clmvi_lvalue lvalue) {
  if (!is_component(lvalue))
    return;
  const int first = lvalue.variable->index;
  const clmvi_lvalue marks = {self->tree->marks, first + lvalue.first, first + lvalue.last};
  clmvi_store_at(self, marks, clmvi_exactly(1));
}

void clmvi_find_certain_components(clmvi_trace *self) {
  clmvi_problem *problem = self->problem;
  for (int field = 0; field < problem->field_count; field++) {
    const clmvi_components *components = &problem->arrays[field].components;
    if (components->dimensions > 0)
      problem->writes[field].is_certain =
          !self->tree->is_unstructured &&
          !self->tree->variables[field - components->place].escapes &&
          !(self->used_early >> field & 1) && is_assigned(self, field);
  }
}
