/* Parsing statements, and a whole body. */
#include "stencil/body/parse/parser.h"

#include <stdlib.h>

static clmvi_node *parse_statement(clmvi_parser *self);

/* A declaration, an expression or nothing, with its semicolon. */
static clmvi_node *parse_simple(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  const clmvi_token *first = self->next;
  const bool two_words = first->kind == CLMVI_TOKEN_WORD && first[1].kind == CLMVI_TOKEN_WORD;
  if (clmvi_accept(self, "_Static_assert"))
    clmvi_skip_brackets(self);
  else if (clmvi_starts_type(self, first) || (two_words && !clmvi_is(first, "sizeof")))
    clmvi_parse_declaration(self, &open);
  else if (!clmvi_is(first, ";"))
    clmvi_node_add(&open, clmvi_parse_expression(self));
  clmvi_expect(self, ";");
  return clmvi_node_close(self, &open, CLMVI_NODE_STATEMENT);
}

static clmvi_node *parse_condition(clmvi_parser *self) {
  clmvi_expect(self, "(");
  clmvi_node *condition = clmvi_parse_expression(self);
  clmvi_expect(self, ")");
  return condition;
}

/* These go on from their keywords. */

static clmvi_node *parse_if(clmvi_parser *self, clmvi_open_node *open) {
  clmvi_node_add(open, parse_condition(self));
  clmvi_node_add(open, parse_statement(self));
  if (clmvi_accept(self, "else"))
    clmvi_node_add(open, parse_statement(self));
  return clmvi_node_close(self, open, CLMVI_NODE_IF);
}

static void parse_for(clmvi_parser *self, clmvi_open_node *open) {
  const size_t scope = self->tree->variable_count;
  clmvi_expect(self, "(");
  clmvi_node_add(open, parse_simple(self));
  if (!clmvi_is(self->next, ";"))
    clmvi_node_add(open, clmvi_parse_expression(self));
  clmvi_expect(self, ";");
  if (!clmvi_is(self->next, ")"))
    clmvi_node_add(open, clmvi_parse_expression(self));
  clmvi_expect(self, ")");
  clmvi_node_add(open, parse_statement(self));
  clmvi_close_scope(self, scope);
}

static clmvi_node *parse_loop(clmvi_parser *self, clmvi_open_node *open, bool is_hinted) {
  if (clmvi_is(open->token, "for")) {
    parse_for(self, open);
  } else if (clmvi_is(open->token, "while")) {
    clmvi_node_add(open, parse_condition(self));
    clmvi_node_add(open, parse_statement(self));
  } else {
    clmvi_node_add(open, parse_statement(self));
    clmvi_expect(self, "while");
    clmvi_node_add(open, parse_condition(self));
    clmvi_expect(self, ";");
  }
  clmvi_node *loop = clmvi_node_close(self, open, CLMVI_NODE_LOOP);
  loop->is_hinted = is_hinted;
  return loop;
}

static clmvi_node *parse_switch(clmvi_parser *self, clmvi_open_node *open) {
  clmvi_node_add(open, parse_condition(self));
  clmvi_node_add(open, parse_statement(self));
  return clmvi_node_close(self, open, CLMVI_NODE_SWITCH);
}

static clmvi_node *parse_label(clmvi_parser *self, clmvi_open_node *open) {
  if (clmvi_is(open->token, "case"))
    do
      clmvi_parse_operand(self);
    while (clmvi_accept(self, "..."));
  clmvi_expect(self, ":");
  clmvi_node_add(open, parse_statement(self));
  return clmvi_node_close(self, open, CLMVI_NODE_LABEL);
}

static clmvi_node *parse_jump(clmvi_parser *self, const clmvi_open_node *open) {
  if (clmvi_is(open->token, "goto")) {
    self->tree->is_unstructured = true;
    clmvi_take(self);
  }
  clmvi_expect(self, ";");
  return clmvi_node_close(self, open, CLMVI_NODE_JUMP);
}

static clmvi_node *parse_keyword(clmvi_parser *self, bool is_hinted) {
  clmvi_open_node open = clmvi_node_open(self);
  const clmvi_token *word = clmvi_take(self);
  if (clmvi_is(word, "return"))
    CLMVI_SYNTAX_ERROR(self, word->line,
                       "return is not allowed: use if and else, and macros in place of functions");
  if (clmvi_is_one_of(word, " else asm __asm __asm__ "))
    CLMVI_SYNTAX_ERROR(self, word->line, "%s is not allowed here", word->text);
  if (clmvi_is(word, "if"))
    return parse_if(self, &open);
  if (clmvi_is(word, "switch"))
    return parse_switch(self, &open);
  if (clmvi_is_one_of(word, " do for while "))
    return parse_loop(self, &open, is_hinted);
  if (clmvi_is_one_of(word, " break continue goto "))
    return parse_jump(self, &open);
  return parse_label(self, &open);
}

static bool starts_with_keyword(const clmvi_token *first) {
  return first->kind == CLMVI_TOKEN_WORD &&
         (clmvi_is(first + 1, ":") ||
          clmvi_is_one_of(first, " __asm __asm__ asm break case continue do else for goto if"
                                 " return switch while "));
}

/* The hints before a statement belong to it. */
static clmvi_node *parse_statement(clmvi_parser *self) {
  clmvi_descend(self);
  const clmvi_open_node hints = clmvi_node_open(self);
  const bool is_hinted = clmvi_skip_hints(self);
  clmvi_node *node = NULL;
  if (is_hinted && (self->next == self->end || clmvi_is(self->next, "}")))
    node = clmvi_node_close(self, &hints, CLMVI_NODE_STATEMENT);
  else if (clmvi_is(self->next, "{"))
    node = clmvi_parse_block(self);
  else if (starts_with_keyword(self->next))
    node = parse_keyword(self, is_hinted);
  else
    node = parse_simple(self);
  node->first = hints.first;
  self->depth--;
  return node;
}

clmvi_node *clmvi_parse_block(clmvi_parser *self) {
  clmvi_open_node open = clmvi_node_open(self);
  const size_t scope = self->tree->variable_count;
  for (clmvi_take(self); clmvi_goes_on(self, "}");)
    clmvi_node_add(&open, parse_statement(self));
  clmvi_close_scope(self, scope);
  return clmvi_node_close(self, &open, CLMVI_NODE_BLOCK);
}

/* ---- A whole body ---- */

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
    clmvi_node_add(&open, parse_statement(&self));
  }
  tree->root = clmvi_node_close(&self, &open, CLMVI_NODE_BLOCK);
  return self.status;
}
