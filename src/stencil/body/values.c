/* The variables of a walk. */
#include "stencil/body/walk.h"

/* Enough for the directions of any lattice, and for the offsets of any footprint in a list. */
static const int64_t MAX_FOLLOWED_NUMBERS = 4096;
static const size_t MAX_VALUES = 1 << 20;
/* Beyond this the walk follows nothing more. */
static const size_t MAX_TRAIL = 1 << 20;

cl_int clmvi_values_reserve(clmvi_walk *self) {
  for (size_t i = 0; i < self->tree->variable_count; i++) {
    clmvi_variable *variable = &self->tree->variables[i];
    const int64_t count = clmvi_numbers_in(variable, 0);
    if (variable->role != CLMVI_ROLE_LOCAL || variable->is_constant || variable->escapes ||
        !clmvi_is_integer(variable->type.number) || variable->type.levels != variable->dimensions ||
        count > MAX_FOLLOWED_NUMBERS || self->values.count > MAX_VALUES)
      continue;
    variable->slot = (int64_t)self->values.count + 1;
    for (int64_t number = 0; number < count; number++)
      CLMVI_TRY(CLMVI_APPEND(&self->values, clmvi_unset()));
  }
  return CL_SUCCESS;
}

static bool is_followed(const clmvi_walk *self, const clmvi_variable *variable) {
  return variable && variable->slot > 0 && self->trail.count < MAX_TRAIL;
}

clmvi_range clmvi_load(clmvi_walk *self, clmvi_spot spot, clmv_type type) {
  if (spot.variable && spot.variable->is_constant)
    return spot.variable->value;
  clmvi_range found = clmvi_unset();
  for (int64_t i = spot.first; is_followed(self, spot.variable) && i <= spot.last; i++) {
    found = clmvi_union(found, self->values.items[spot.variable->slot - 1 + i], type);
    self->work += i > spot.first;
  }
  return found.low <= found.high ? found : clmvi_any(type);
}

void clmvi_store_at(clmvi_walk *self, clmvi_spot spot, clmvi_range value) {
  for (int64_t i = spot.first; is_followed(self, spot.variable) && i <= spot.last; i++) {
    const int64_t slot = spot.variable->slot - 1 + i;
    const clmvi_former former = {slot, spot.variable->type.number, self->values.items[slot]};
    if (!clmvi_is_certain(self))
      clmvi_walk_keep(self, CLMVI_APPEND(&self->trail, former));
    self->values.items[slot] =
        spot.first == spot.last ? value : clmvi_union(former.value, value, former.type);
    self->work += i > spot.first;
  }
}

void clmvi_merge(clmvi_walk *self, size_t mark) {
  for (size_t i = mark; i < self->trail.count && self->trail.count < MAX_TRAIL; i++) {
    const clmvi_former *former = &self->trail.items[i];
    clmvi_range *value = &self->values.items[former->slot];
    *value = clmvi_union(*value, former->value, former->type);
    self->work++;
  }
}

void clmvi_forget(clmvi_walk *self, clmvi_node *node) {
  self->work++;
  if (node->kind == CLMVI_NODE_ASSIGNMENT || node->kind == CLMVI_NODE_INCREMENT) {
    int subscripts = 0;
    const clmvi_variable *variable = clmvi_variable_under(node->child, &subscripts);
    if (variable)
      clmvi_store_at(self, (clmvi_spot){variable, 0, clmvi_numbers_in(variable, 0) - 1},
                     clmvi_any(variable->type.number));
  }
  for (clmvi_node *child = node->child; child && node->changes; child = child->next)
    clmvi_forget(self, child);
}

/* ---- Conditions ---- */

static void narrow(clmvi_walk *self, clmvi_node *side, const char *operation,
                   const clmvi_node *other, bool holds) {
  const clmvi_node *name = clmvi_bare(side);
  if (name->kind != CLMVI_NODE_NAME || name->type.levels > 0 || !is_followed(self, name->variable))
    return;
  const clmvi_spot spot = {name->variable, 0, 0};
  const clmvi_integer own = {clmvi_load(self, spot, name->type.number), name->type.number};
  const clmvi_integer bound = {clmvi_between(other->low, other->high), clmvi_number_of(other)};
  clmvi_store_at(self, spot, clmvi_narrow(own, operation, bound, holds));
}

void clmvi_assume(clmvi_walk *self, clmvi_node *condition, bool holds) {
  const clmvi_node *node = clmvi_bare(condition);
  const clmvi_token *operation = node->token;
  if (node->changes || node->is_constant || self->tree->is_tangled)
    return;
  if (node->kind == CLMVI_NODE_UNARY && clmvi_is(operation, "!"))
    clmvi_assume(self, node->child, !holds);
  if (node->kind != CLMVI_NODE_CHAIN)
    return;
  if (clmvi_is(operation, holds ? "&&" : "||")) {
    for (clmvi_node *term = node->child; term; term = term->next)
      clmvi_assume(self, term, holds);
  } else if (clmvi_is_one_of(operation, " < > <= >= == != ") && !node->child->next->next) {
    char mirrored[] = {operation->text[0], operation->text[1], '\0'};
    if (strchr("<>", *mirrored))
      *mirrored = *mirrored == '<' ? '>' : '<';
    narrow(self, node->child, operation->text, node->child->next, holds);
    narrow(self, node->child->next, mirrored, node->child, holds);
  }
}

size_t clmvi_enter_doubt(clmvi_walk *self) {
  self->doubts++;
  return self->trail.count;
}

void clmvi_leave_doubt(clmvi_walk *self, size_t mark) {
  self->may_break = self->may_break || self->flow == CLMVI_BREAK;
  self->may_continue = self->may_continue || self->flow == CLMVI_CONTINUE;
  self->flow = CLMVI_ONWARD;
  self->doubts--;
  clmvi_merge(self, mark);
}
