/* A whole body: the variables that the stencil gives it, and then its statements. */
#include "stencil/body/parse/parse.h"

#include "stencil/body/parse/grammar.h"

#include <stdlib.h>

/* In the order that clmvi_look_up expects. */
static void declare_given(clmvi_tree *tree, const clmvi_problem *problem) {
  for (int i = 0; i < problem->field_count; i++)
    tree->variables[tree->variable_count++] =
        (clmvi_variable){.role = CLMVI_ROLE_NEXT,
                         .index = i,
                         .type = {.number = clmvi_type_in_body(problem->arrays[i].type)}};
  for (int i = 0; i < problem->param_count; i++) {
    const clmvi_param *param = &problem->params[i];
    clmvi_variable *variable = &tree->variables[tree->variable_count++];
    *variable = (clmvi_variable){
        .role = CLMVI_ROLE_SCALAR, .index = i, .type = {.number = clmvi_type_in_body(param->type)}};
    if (param->is_array) {
      variable->role = CLMVI_ROLE_TABLE;
      variable->type = (clmvi_c_type){.number = param->type, .levels = 1};
      variable->tables = UINT64_C(1) << i;
    }
  }
}

cl_int clmvi_parse(clmvi_tree *tree, const clmvi_tokens *tokens, const clmvi_problem *problem,
                   const char *body) {
  /* Each node and each variable has a token to itself. */
  const size_t variables = tokens->count + CLMV_MAX_STENCIL_ARRAYS + CLMV_MAX_STENCIL_PARAMS;
  *tree = (clmvi_tree){.body = body, .nodes = calloc(tokens->count, sizeof *tree->nodes)};
  CLMVI_TRY(clmvi_allocated(tree->nodes, tokens->count * sizeof *tree->nodes));
  tree->variables = calloc(variables, sizeof *tree->variables);
  CLMVI_TRY(clmvi_allocated(tree->variables, variables * sizeof *tree->variables));
  declare_given(tree, problem);

  clmvi_parser self = {.tree = tree,
                       .problem = problem,
                       .next = tokens->items,
                       .end = &tokens->items[tokens->count - 1]};
  clmvi_open_node open = clmvi_node_open(&self);
  while (self.next != self.end) {
    if (clmvi_is(self.next, "}"))
      CLMVI_SYNTAX_ERROR(&self, self.next->line, "a brace or a bracket is not matched");
    clmvi_node_add(&open, clmvi_parse_statement(&self));
  }
  tree->root = clmvi_node_close(&self, &open, CLMVI_NODE_BLOCK);
  return self.status;
}
