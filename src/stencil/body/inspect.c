/* What holds of a body wherever in it a thing stands, and whether or not that is ever reached. */
#include "stencil/body/passes.h"
#include "stencil/body/text/diagnostics.h"
#include "stencil/body/trace/trace.h"

/* The compiler asserts such a read even where it is never reached. */
static cl_int note_constant_read(const clmvi_tree *tree, clmvi_problem *problem,
                                 const clmvi_node *read) {
  clmvi_range offsets[CLMV_MAX_STENCIL_AXES];
  int axis = 0;
  for (clmvi_node *offset = read->child; offset; offset = offset->next) {
    if (!offset->is_constant)
      return clmvi_diagnose(
          tree->body, read->token->line,
          "an offset or an axis is not a constant; NAME_at takes offsets that vary");
    offsets[axis++] = clmvi_constant_value(offset);
  }
  return clmvi_note_read(problem, tree->body, read, 0, offsets, true);
}

/* ---- Jumps and variables ---- */

static bool is_stray_case(const clmvi_node *label) {
  const clmvi_node *around = label->parent;
  while (around && around->kind == CLMVI_NODE_LABEL)
    around = around->parent;
  const bool is_plain = around && around->kind == CLMVI_NODE_BLOCK && around->parent &&
                        around->parent->kind == CLMVI_NODE_SWITCH;
  return clmvi_is_one_of(label->token, " case default ") && !is_plain;
}

static bool is_target(const clmvi_node *node) {
  const clmvi_node *user = clmvi_user_of(node);
  return user && (user->kind == CLMVI_NODE_ASSIGNMENT || user->kind == CLMVI_NODE_INCREMENT) &&
         clmvi_bare(user->child) == node;
}

/* A name with all the subscripts that its variable has, so far as it is given them. */
static const clmvi_node *element_of(const clmvi_node *name, int *subscripts) {
  const clmvi_node *use = name;
  *subscripts = 0;
  for (const clmvi_node *user = clmvi_user_of(use);
       user && user->kind == CLMVI_NODE_SUBSCRIPT && clmvi_bare(user->child) == use;
       user = clmvi_user_of(use)) {
    use = user;
    ++*subscripts;
  }
  return use;
}

/* A variable escapes if a pointer to it is made. Among jumps that may go anywhere, so does every
 * variable that changes. */
static void note_use(const clmvi_tree *tree, const clmvi_node *name) {
  clmvi_variable *variable = name->variable;
  int subscripts = 0;
  const clmvi_node *use = element_of(name, &subscripts);
  /* What has no user is the operand of a sizeof. */
  if ((clmvi_user_of(use) && subscripts < variable->dimensions) || clmvi_is_addressed(use) ||
      (tree->is_unstructured && is_target(use)))
    variable->escapes = true;
}

/* ---- The new values ---- */

static bool is_in_tree(const clmvi_tree *tree, const clmvi_node *node) {
  while (node->parent)
    node = node->parent;
  return node == tree->root;
}

/* The place in the text from which on a use may follow this assignment. */
static const clmvi_token *assigned_from(const clmvi_tree *tree, const clmvi_node *assignment) {
  if (tree->is_unstructured)
    return tree->root->first;
  const clmvi_token *place = assignment->end;
  for (const clmvi_node *around = assignment; around; around = around->parent)
    if (around->kind == CLMVI_NODE_LOOP && around->first < place)
      place = around->first;
  return place;
}

/* NAME_next starts as the old value, for the paths that leave it. To read it where nothing can have
 * assigned it is still a slip, as in a sum that forgets its 0. */
static cl_int check_assigned(const clmvi_tree *tree, const clmvi_problem *problem) {
  const clmvi_token *assigned[CLMV_MAX_STENCIL_ARRAYS] = {0};
  const clmvi_token *first_read[CLMV_MAX_STENCIL_ARRAYS] = {0};
  for (const clmvi_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
    if (node->kind != CLMVI_NODE_NAME || node->variable->role != CLMVI_ROLE_NEXT ||
        !is_in_tree(tree, node))
      continue;
    const int field = node->variable->index;
    int subscripts = 0;
    const clmvi_node *use = element_of(node, &subscripts);
    const clmvi_node *user = clmvi_user_of(use);
    if (clmvi_is_addressed(use) || subscripts < node->variable->dimensions ||
        (is_target(use) && clmvi_is(user->token, "="))) {
      const clmvi_token *from = assigned_from(tree, user);
      if (!assigned[field] || from < assigned[field])
        assigned[field] = from;
    } else if (!first_read[field]) {
      first_read[field] = node->token;
    }
  }
  for (int field = 0; field < problem->field_count; field++) {
    const char *name = problem->arrays[field].name;
    if (first_read[field] && (!assigned[field] || first_read[field] < assigned[field]))
      return clmvi_diagnose(tree->body, first_read[field]->line,
                            "%s_next is not assigned before its use", name);
  }
  return CL_SUCCESS;
}

cl_int clmvi_inspect(clmvi_tree *tree, clmvi_problem *problem) {
  const clmvi_node *end = tree->nodes + tree->node_count;
  for (const clmvi_node *node = tree->nodes; node < end; node++)
    if (node->kind == CLMVI_NODE_LABEL && is_stray_case(node))
      tree->is_unstructured = true;
  for (const clmvi_node *node = tree->nodes; node < end; node++) {
    if (node->kind == CLMVI_NODE_NAME)
      note_use(tree, node);
    if (node->kind == CLMVI_NODE_READ || node->kind == CLMVI_NODE_READ_AT)
      for (int i = 0; i < problem->arrays[node->index].components.count; i++)
        problem->footprints[node->index + i].is_named = true;
    if (node->kind == CLMVI_NODE_READ)
      CLMVI_TRY(note_constant_read(tree, problem, node));
  }
  return check_assigned(tree, problem);
}
