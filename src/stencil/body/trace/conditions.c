/* The conditions that a trace cannot decide. */
#include "stencil/body/trace/state.h"

static void narrow(clmvi_trace *self, clmvi_node *side, const char *operation,
                   const clmvi_node *other, bool holds) {
  const clmvi_node *name = clmvi_bare(side);
  if (name->kind != CLMVI_NODE_NAME || name->type.levels > 0 ||
      !clmvi_is_followed(self, name->variable))
    return;
  const clmvi_lvalue lvalue = {name->variable, 0, 0};
  const clmvi_integer own = {clmvi_load(self, lvalue, name->type.number), name->type.number};
  const clmvi_integer bound = {clmvi_between(other->low, other->high), clmvi_number_of(other)};
  clmvi_store_at(self, lvalue, clmvi_narrow(own, operation, bound, holds));
}

void clmvi_assume(clmvi_trace *self, clmvi_node *condition, bool holds) {
  const clmvi_node *node = clmvi_bare(condition);
  const clmvi_token *operation = node->token;
  if (node->changes || node->is_constant || self->tree->is_unstructured)
    return;
  if (node->kind == CLMVI_NODE_UNARY && clmvi_is(operation, "!"))
    clmvi_assume(self, node->child, !holds);
  if (node->kind != CLMVI_NODE_CHAIN)
    return;
  if (clmvi_is(operation, holds ? "&&" : "||")) {
    for (clmvi_node *term = node->child; term; term = term->next)
      clmvi_assume(self, term, holds);
  } else if (clmvi_is_one_of(operation, " < > <= >= == != ") && !node->child->next->next) {
    /* As the right side sees it. */
    char mirrored[] = {operation->text[0], operation->text[1], '\0'};
    if (*mirrored == '<')
      *mirrored = '>';
    else if (*mirrored == '>')
      *mirrored = '<';
    narrow(self, node->child, operation->text, node->child->next, holds);
    narrow(self, node->child->next, mirrored, node->child, holds);
  }
}

size_t clmvi_enter_undecided(clmvi_trace *self) {
  self->undecided++;
  return self->undo_log.count;
}

/* A jump that the trace has taken in an undecided place is only one that a run may take. */
static void make_jump_possible(clmvi_trace *self) {
  self->may_break = self->may_break || self->flow == CLMVI_BREAK;
  self->may_continue = self->may_continue || self->flow == CLMVI_CONTINUE;
  self->flow = CLMVI_ONWARD;
}

void clmvi_leave_undecided(clmvi_trace *self, size_t mark) {
  make_jump_possible(self);
  self->undecided--;
  clmvi_merge(self, mark);
}

/* ---- Two arms ---- */

static clmvi_outcome save_outcome(clmvi_trace *self, size_t mark) {
  clmvi_outcome saved = {.first = self->undo_log.count, .arrives = self->flow == CLMVI_ONWARD};
  for (size_t i = mark; i < saved.first && self->undo_log.count < CLMVI_MAX_UNDO_LOG;
       i++, self->work++) {
    clmvi_undo last = self->undo_log.items[i];
    if (self->places.items[last.slot] >= saved.first)
      continue;
    self->places.items[last.slot] = self->undo_log.count;
    last.value = self->values.items[last.slot];
    clmvi_trace_keep(self, CLMVI_APPEND(&self->undo_log, last));
  }
  saved.end = self->undo_log.count;
  make_jump_possible(self);
  return saved;
}

/* Gives the variables the values that they had at a mark. */
static void go_back(clmvi_trace *self, size_t mark) {
  for (size_t i = self->undo_log.count; i > mark && self->undo_log.count < CLMVI_MAX_UNDO_LOG; i--)
    self->values.items[self->undo_log.items[i - 1].slot] = self->undo_log.items[i - 1].value;
}

/* Goes on from the end of the second arm, which began at `mark`. */
static void unite(clmvi_trace *self, clmvi_outcome first, clmvi_outcome second, size_t mark) {
  clmvi_undo *undo_log = self->undo_log.items;
  clmvi_range *values = self->values.items;
  for (size_t i = first.first; i < first.end && second.arrives; i++)
    undo_log[i].value = clmvi_union(undo_log[i].value, values[undo_log[i].slot], undo_log[i].type);
  go_back(self, mark);
  for (size_t i = second.first; i < second.end && second.arrives; i++)
    values[undo_log[i].slot] =
        clmvi_union(values[undo_log[i].slot], undo_log[i].value, undo_log[i].type);
  for (size_t i = first.first; i < first.end; i++)
    values[undo_log[i].slot] = undo_log[i].value;
}

clmvi_fork clmvi_fork_begin(clmvi_trace *self, clmvi_node *condition) {
  const clmvi_fork arms = {.mark = clmvi_enter_undecided(self)};
  clmvi_assume(self, condition, true);
  return arms;
}

void clmvi_fork_switch(clmvi_trace *self, clmvi_fork *arms, clmvi_node *condition) {
  arms->first = save_outcome(self, arms->mark);
  go_back(self, arms->mark);
  arms->mark = self->undo_log.count;
  clmvi_assume(self, condition, false);
}

void clmvi_fork_join(clmvi_trace *self, const clmvi_fork *arms) {
  const clmvi_outcome second = save_outcome(self, arms->mark);
  if (arms->first.arrives)
    unite(self, arms->first, second, arms->mark);
  self->undecided--;
}
