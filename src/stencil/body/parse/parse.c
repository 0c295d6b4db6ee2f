/* A whole body: the variables that the stencil gives it, and then its statements. */
#include "stencil/body/parse/parse.h"

#include "stencil/body/parse/grammar.h"

#include <stdlib.h>

/* With components it is a private array, and only the first one's variable is in use. */
static clmvi_variable new_value_of(const clmvi_problem *problem, int field) {
  const clmvi_array *array = &problem->arrays[field];
  const int dimensions = array->components.dimensions;
  clmvi_variable variable = {
      .role = CLMVI_ROLE_NEXT,
      .index = field,
      .type = {.number = clmvi_type_in_body(array->type), .levels = dimensions},
      .dimensions = dimensions};
  for (int i = 0; i < dimensions; i++)
    variable.lengths[i] = array->components.lengths[i];
  return variable;
}

/* In the order that clmvi_look_up expects. */
static void declare_given(clmvi_tree *tree, const clmvi_problem *problem) {
  for (int i = 0; i < problem->field_count; i++)
    tree->variables[tree->variable_count++] = new_value_of(problem, i);
  for (int i = 0; i < problem->param_count; i++) {
    const clmvi_param *param = &problem->params[i];
    clmvi_variable *variable = &tree->variables[tree->variable_count++];
    *variable = (clmvi_variable){
        .role = CLMVI_ROLE_SCALAR, .index = i, .type = {.number = clmvi_type_in_body(param->type)}};
    if (param->is_array && !param->is_scalar) {
      variable->role = CLMVI_ROLE_TABLE;
      variable->type = (clmvi_c_type){.number = param->type, .levels = 1};
      variable->tables = UINT64_C(1) << i;
    }
  }
  tree->marks = &tree->variables[tree->variable_count++];
  *tree->marks = (clmvi_variable){.type = {.number = CLMV_TYPE_INT32, .levels = 1},
                                  .dimensions = 1,
                                  .lengths = {CLMV_MAX_STENCIL_ARRAYS}};
}

static clmvi_node *parse_functions(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  self->is_in_functions = true;
  while (self->next != self->end && !clmvi_is(self->next, CLMVI_AFTER_FUNCTIONS))
    clmvi_node_add(&open, clmvi_parse_definition(self));
  self->is_in_functions = false;
  clmvi_node *all = clmvi_node_close(self, &open, CLMVI_NODE_BLOCK);
  clmvi_take(self);
  return all;
}

cl_int clmvi_parse(clmvi_tree *tree, const clmvi_tokens *tokens, const clmvi_problem *problem,
                   const char *body, clmvi_text_kind kind) {
  /* Each node and each variable has a token to itself. */
  const size_t variables = tokens->count + CLMV_MAX_STENCIL_ARRAYS + CLMV_MAX_STENCIL_PARAMS + 1;
  *tree = (clmvi_tree){.body = body, .nodes = calloc(tokens->count + 1, sizeof *tree->nodes)};
  CLMVI_TRY(clmvi_allocated(tree->nodes, tokens->count * sizeof *tree->nodes));
  tree->variables = calloc(variables, sizeof *tree->variables);
  CLMVI_TRY(clmvi_allocated(tree->variables, variables * sizeof *tree->variables));
  declare_given(tree, problem);

  clmvi_parser self = {.tree = tree,
                       .problem = problem,
                       .next = tokens->items,
                       .end = &tokens->items[tokens->count - 1]};
  if (kind == CLMVI_FUNCTIONS_ALONE) {
    tree->root = parse_functions(&self);
    return self.status;
  }
  if (kind == CLMVI_BOTH_TEXTS)
    tree->functions = parse_functions(&self);
  clmvi_open_node open = clmvi_node_open(&self);
  while (self.next != self.end) {
    if (clmvi_is(self.next, "}"))
      CLMVI_SYNTAX_ERROR(&self, self.next->line, "a brace or a bracket is not matched");
    clmvi_node_add(&open, clmvi_parse_statement(&self));
  }
  tree->root = clmvi_node_close(&self, &open, CLMVI_NODE_BLOCK);
  return self.status;
}
