/* Finds what a body makes of each field: whether every update assigns it, and whether it is only a
 * copy of another. No compiler checks either, so whatever is in doubt counts as no. */
#include "stencil/body/passes.h"
#include "stencil/body/trace/trace.h"

#include <stdlib.h>

/* A bit for each field. */
typedef uint64_t field_set;
_Static_assert(CLMV_MAX_STENCIL_ARRAYS <= 64, "a set of fields is one word");

static field_set field_named(const clmvi_node *node) {
  if (node->kind != CLMVI_NODE_NAME || node->variable->role != CLMVI_ROLE_NEXT)
    return 0;
  return UINT64_C(1) << node->variable->index;
}

/* ---- Which fields every path assigns ---- */

typedef struct walk {
  field_set used_early; /* where they may not be assigned yet */
  field_set at_switch;  /* assigned on entering the innermost switch, and so at each case */
  int64_t jumps;        /* met so far */
} walk;

/* Takes the fields that are sure to be assigned before a node, and returns those after it. */
static field_set follow(walk *self, const clmvi_node *node, field_set assigned);

static field_set follow_all(walk *self, const clmvi_node *first, field_set assigned) {
  for (const clmvi_node *node = first; node; node = node->next)
    assigned = follow(self, node, assigned);
  return assigned;
}

/* Operands that may not be evaluated, or in any order. */
static field_set follow_each_alone(walk *self, const clmvi_node *first, field_set assigned) {
  for (const clmvi_node *node = first; node; node = node->next)
    follow(self, node, assigned);
  return assigned;
}

static field_set follow_arms(walk *self, const clmvi_node *condition, field_set assigned) {
  assigned = follow(self, condition, assigned);
  const clmvi_node *arm = condition->next;
  const field_set if_true = follow(self, arm, assigned);
  return if_true & follow_all(self, arm->next, assigned);
}

/* Only the body of a `do` is sure to run, and only to its end if nothing jumps out of it. */
static field_set follow_loop(walk *self, const clmvi_node *loop, field_set assigned) {
  if (!clmvi_is(loop->token, "do"))
    return follow_each_alone(self, loop->child, assigned);
  const clmvi_loop parts = clmvi_loop_parts(loop);
  const int64_t jumps = self->jumps;
  const field_set after_body = follow(self, parts.body, assigned);
  if (self->jumps == jumps)
    assigned = after_body;
  follow(self, parts.condition, assigned);
  return assigned;
}

static field_set follow_switch(walk *self, const clmvi_node *value, field_set assigned) {
  const field_set outer = self->at_switch;
  assigned = follow(self, value, assigned);
  self->at_switch = assigned;
  follow(self, value->next, assigned);
  self->at_switch = outer;
  return assigned;
}

static field_set follow_assignment(walk *self, const clmvi_node *node, field_set assigned) {
  const field_set target = field_named(clmvi_bare(node->child));
  if (target && clmvi_is(node->token, "="))
    return target | follow(self, node->child->next, assigned);
  return follow_each_alone(self, node->child, assigned);
}

static field_set follow(walk *self, const clmvi_node *node, field_set assigned) {
  switch (node->kind) {
  case CLMVI_NODE_NAME:
    self->used_early |= field_named(node) & ~assigned;
    return assigned;
  case CLMVI_NODE_ASSIGNMENT:
    return follow_assignment(self, node, assigned);
  case CLMVI_NODE_BLOCK:
  case CLMVI_NODE_STATEMENT:
  case CLMVI_NODE_DECLARATOR:
  case CLMVI_NODE_GROUP:
  case CLMVI_NODE_CAST:
    return follow_all(self, node->child, assigned);
  case CLMVI_NODE_CHAIN:
    if (clmvi_is(node->child->end, ","))
      return follow_all(self, node->child, assigned);
    return follow_each_alone(self, node->child, assigned);
  case CLMVI_NODE_IF:
  case CLMVI_NODE_CHOICE:
    return follow_arms(self, node->child, assigned);
  case CLMVI_NODE_LOOP:
    return follow_loop(self, node, assigned);
  case CLMVI_NODE_SWITCH:
    return follow_switch(self, node->child, assigned);
  case CLMVI_NODE_LABEL:
    return follow_all(self, node->child, self->at_switch);
  case CLMVI_NODE_JUMP:
    self->jumps++;
    return assigned;
  default:
    return follow_each_alone(self, node->child, assigned);
  }
}

/* ---- Copies ---- */

/* Where a variable gets its values. */
typedef struct history {
  int changes;       /* an initialiser is one, and so is taking its address */
  clmvi_node *value; /* of the latest, if that is an initialiser or a plain assignment */
} history;

static void note_changes(const clmvi_tree *tree, history *histories) {
  for (clmvi_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
    const bool assigns = node->kind == CLMVI_NODE_ASSIGNMENT;
    const clmvi_node *name = node;
    clmvi_node *value = NULL;
    if (assigns || node->kind == CLMVI_NODE_INCREMENT || node->kind == CLMVI_NODE_ADDRESS)
      name = clmvi_bare(node->child);
    else if (node->kind == CLMVI_NODE_DECLARATOR)
      value = node->child;
    else
      continue;
    if (assigns && clmvi_is(node->token, "="))
      value = node->child->next;
    if (name->variable) {
      history *noted = &histories[name->variable - tree->variables];
      *noted = (history){.changes = noted->changes + 1, .value = value};
    }
  }
}

static bool is_at_own_cell(const clmvi_node *read) {
  for (clmvi_node *offset = read->child; offset; offset = offset->next) {
    if (!offset->is_constant)
      return false;
    const clmvi_range value = clmvi_constant_value(offset);
    if (!clmvi_is_known(value) || value.low != 0)
      return false;
  }
  return true;
}

/* The array whose own cell an expression is, with no conversion on the way; or -1. A declaration
 * counts as a change, so a variable with one change has only its initialiser. */
static int array_behind(const clmvi_tree *tree, const history *histories, clmvi_node *node,
                        clmv_type type) {
  while (node) {
    node = clmvi_bare(node);
    if (clmvi_number_of(node) != type)
      return -1;
    if (node->kind == CLMVI_NODE_READ || node->kind == CLMVI_NODE_READ_AT)
      return is_at_own_cell(node) ? node->index : -1;
    if (node->kind == CLMVI_NODE_CAST) {
      node = node->child;
      continue;
    }
    if (node->kind != CLMVI_NODE_NAME || node->variable->role != CLMVI_ROLE_LOCAL)
      return -1;
    const history *noted = &histories[node->variable - tree->variables];
    /* A variable is in scope in its own initialiser. */
    if (noted->changes != 1 || !noted->value || noted->value->end > node->first)
      return -1;
    node = noted->value;
  }
  return -1;
}

/* The field that a certain one copies, or -1. A bool is read as 0 or 1, and a half's NaN may change
 * as it becomes a float, so neither keeps its bits. */
static int copied_field(const clmvi_tree *tree, const history *histories,
                        const clmvi_problem *problem, int field) {
  const clmv_type type = problem->arrays[field].type;
  /* The new values are the first variables. */
  const history *noted = &histories[field];
  if (type == CLMV_TYPE_BOOL || type == CLMV_TYPE_HALF || noted->changes != 1)
    return -1;
  const int source = array_behind(tree, histories, noted->value, type);
  if (source < 0 || source >= problem->field_count || problem->arrays[source].type != type ||
      problem->arrays[source].components.dimensions > 0)
    return -1;
  return source;
}

cl_int clmvi_find_writes(const clmvi_tree *tree, clmvi_problem *problem) {
  walk paths = {0};
  field_set named = 0;
  for (size_t i = 0; i < tree->node_count; i++)
    named |= field_named(&tree->nodes[i]);
  field_set certain = follow(&paths, tree->root, 0);
  certain &= ~paths.used_early;
  if (tree->is_unstructured)
    certain = 0;

  history *histories = calloc(tree->variable_count, sizeof *histories);
  CLMVI_TRY(clmvi_allocated(histories, tree->variable_count * sizeof *histories));
  note_changes(tree, histories);
  for (int field = 0; field < problem->field_count; field++) {
    clmvi_write *write = &problem->writes[field];
    const clmvi_components *components = &problem->arrays[field].components;
    *write = (clmvi_write){.is_written = named >> (field - components->place) & 1,
                           .is_certain = components->dimensions == 0 && certain >> field & 1};
    const int source = write->is_certain ? copied_field(tree, histories, problem, field) : -1;
    write->is_copy = source >= 0;
    write->source = (int)clmvi_max(source, 0);
  }
  free(histories);
  return CL_SUCCESS;
}
