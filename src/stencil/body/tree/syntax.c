/* Questions about a node and its place in the tree. */
#include "stencil/body/tree/syntax.h"

clmvi_loop clmvi_loop_parts(const clmvi_node *loop) {
  clmvi_node *first = loop->child;
  if (clmvi_is(loop->token, "while"))
    return (clmvi_loop){.condition = first, .body = first->next};
  if (clmvi_is(loop->token, "do"))
    return (clmvi_loop){.body = first, .condition = first->next};
  /* In a for, the condition is what starts where the first statement ends. */
  clmvi_loop parts = {.start = first, .body = first->next};
  if (parts.body->first == first->end) {
    parts.condition = parts.body;
    parts.body = parts.body->next;
  }
  if (parts.body->next) {
    parts.increment = parts.body;
    parts.body = parts.body->next;
  }
  return parts;
}

clmvi_variable *clmvi_variable_under(clmvi_node *node, int *subscripts) {
  *subscripts = 0;
  for (node = clmvi_bare(node); node->kind == CLMVI_NODE_SUBSCRIPT; node = clmvi_bare(node->child))
    ++*subscripts;
  return node->kind == CLMVI_NODE_NAME ? node->variable : NULL;
}

int64_t clmvi_numbers_in(const clmvi_variable *variable, int subscripts) {
  int64_t count = 1;
  for (int i = subscripts; i < variable->dimensions; i++)
    count *= variable->lengths[i];
  return count;
}

const clmvi_node *clmvi_user_of(const clmvi_node *node) {
  do
    node = node->parent;
  while (node && node->kind == CLMVI_NODE_GROUP);
  return node;
}

bool clmvi_is_addressed(const clmvi_node *node) {
  const clmvi_node *user = clmvi_user_of(node);
  return user && user->kind == CLMVI_NODE_ADDRESS;
}

const clmvi_variable *clmvi_table_subscripted(const clmvi_node *node) {
  if (node->kind != CLMVI_NODE_SUBSCRIPT || clmvi_is_addressed(node))
    return NULL;
  const clmvi_node *base = clmvi_bare(node->child);
  if (base->kind == CLMVI_NODE_NAME && base->variable->role == CLMVI_ROLE_TABLE)
    return base->variable;
  return NULL;
}
