/* Follows pointers into tables, so that the reads through them can be checked too. A variable may
 * point into every table that is assigned to it anywhere. */
#include "stencil/body/passes.h"
#include "stencil/body/text/diagnostics.h"

/* Each takes a pointer through one more assignment that stands before its source. */
enum { MAX_ITERATIONS = 64 };

static uint64_t tables_of_children(const clmvi_node *node) {
  uint64_t tables = 0;
  /* The condition of a choice is not its value. */
  const clmvi_node *first = node->kind == CLMVI_NODE_CHOICE ? node->child->next : node->child;
  for (const clmvi_node *child = first; child; child = child->next)
    tables |= child->tables;
  return tables;
}

static bool dereferences(const clmvi_node *node) {
  return node->kind == CLMVI_NODE_SUBSCRIPT || node->kind == CLMVI_NODE_POINTEE;
}

/* A table's own name with a subscript has a quicker check. */
static bool reads_through_pointer(const clmvi_node *node) {
  return node->kind == CLMVI_NODE_MEMBER ||
         (dereferences(node) && node->type.levels == 0 && !clmvi_is_addressed(node) &&
          !clmvi_table_subscripted(node));
}

/* The pointer, or the private array of pointers, that a node sets. */
static clmvi_variable *pointer_set_by(const clmvi_node *node) {
  if (node->type.levels == 0)
    return NULL;
  if (node->kind == CLMVI_NODE_DECLARATOR)
    return node->variable;
  if (node->kind != CLMVI_NODE_ASSIGNMENT)
    return NULL;
  int subscripts = 0;
  clmvi_variable *variable = clmvi_variable_under(node->child, &subscripts);
  return variable && subscripts == variable->dimensions ? variable : NULL;
}

/* Returns whether a variable has gained a table. */
static bool trace(clmvi_node *node) {
  const uint64_t below = tables_of_children(node);
  if (node->kind == CLMVI_NODE_NAME)
    node->tables = node->variable->tables;
  else if (node->kind == CLMVI_NODE_ADDRESS && dereferences(clmvi_bare(node->child)))
    node->tables = tables_of_children(clmvi_bare(node->child));
  else if (reads_through_pointer(node))
    node->reads = below;
  else if (node->type.levels > 0 || node->kind == CLMVI_NODE_LIST)
    node->tables = below;
  else if (node->kind == CLMVI_NODE_CALL && strncmp(node->token->text, "vload", 5) == 0 &&
           node->child && node->child->next && !node->child->next->next)
    node->reads = node->child->next->tables;

  clmvi_variable *pointer = pointer_set_by(node);
  const bool gains = pointer && (below & ~pointer->tables) != 0;
  if (gains)
    pointer->tables |= below;
  return gains;
}

/* Whether a pointer into a table goes where it cannot be followed. */
static bool loses_pointer(const clmvi_node *node) {
  const clmvi_node *block = node->parent;
  switch (node->kind) {
  case CLMVI_NODE_CALL:
    return !node->reads && !clmvi_is(node->token, "prefetch");
  case CLMVI_NODE_DECLARATOR:
  case CLMVI_NODE_ASSIGNMENT:
    return !pointer_set_by(node);
  case CLMVI_NODE_CAST:
    return node->type.levels == 0 && clmv_type_size(node->type.number) > 1;
  case CLMVI_NODE_STATEMENT: /* that gives a block its value */
    return !node->next && block->parent && block->parent->kind == CLMVI_NODE_GROUP;
  default:
    return false;
  }
}

cl_int clmvi_trace_pointers(clmvi_tree *tree) {
  clmvi_node *end = tree->nodes + tree->node_count;
  bool gains = true;
  for (int i = 0; gains && i < MAX_ITERATIONS; i++) {
    gains = false;
    for (clmvi_node *node = tree->nodes; node < end; node++)
      gains |= trace(node);
  }
  for (const clmvi_node *node = tree->nodes; node < end; node++)
    if (tables_of_children(node) != 0 && (gains || loses_pointer(node)))
      return clmvi_diagnose(
          tree->body, node->token->line,
          "reads of a table could not be checked after this. A param with axes is a table, even "
          "with one entry; a pointer into one "
          "may be indexed, moved, compared, kept in a pointer variable or given to "
          "a vload function");
  return CL_SUCCESS;
}
