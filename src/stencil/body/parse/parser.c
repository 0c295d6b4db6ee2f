/* The moves of a parser that know nothing of the grammar. */
#include "stencil/body/parse/parser.h"

#include "base/hash.h"
#include "stencil/body/parse/typing.h"
#include "stencil/body/text/expand.h"
#include "stencil/program/names.h"

/* ---- Tokens ---- */

const clmvi_token *clmvi_take(clmvi_parser *self) {
  const clmvi_token *token = self->next;
  if (token != self->end)
    self->next++;
  return token;
}

bool clmvi_accept(clmvi_parser *self, const char *text) {
  const bool found = clmvi_is(self->next, text);
  if (found)
    self->next++;
  return found;
}

void clmvi_expect(clmvi_parser *self, const char *text) {
  if (clmvi_accept(self, text))
    return;
  /* What is missing belongs to the line before. */
  const int line = self->next[-1].line;
  if (self->next != self->end)
    CLMVI_SYNTAX_ERROR(self, line, "expected '%s' before '%s'", text, self->next->text);
  else if (strchr(")]}", *text))
    CLMVI_SYNTAX_ERROR(self, line, "a brace or a bracket is not matched: expected '%s'", text);
  else
    CLMVI_SYNTAX_ERROR(self, line, "expected '%s'", text);
}

const clmvi_token *clmvi_take_name(clmvi_parser *self) {
  if (self->next->kind != CLMVI_TOKEN_WORD)
    CLMVI_SYNTAX_ERROR(self, self->next[-1].line, "expected a name after '%s'",
                       self->next[-1].text);
  return clmvi_take(self);
}

bool clmvi_goes_on(clmvi_parser *self, const char *close) {
  if (self->next != self->end && !clmvi_is(self->next, close))
    return true;
  clmvi_expect(self, close);
  return false;
}

void clmvi_skip_brackets(clmvi_parser *self) {
  int depth = 0;
  do {
    const clmvi_token *token = clmvi_take(self);
    depth += clmvi_is_one_of(token, " ( [ { ") - clmvi_is_one_of(token, " ) ] } ");
  } while (depth > 0 && self->next != self->end);
  if (depth > 0)
    clmvi_expect(self, ")");
}

bool clmvi_skip_hints(clmvi_parser *self) {
  const clmvi_token *first = self->next;
  while (clmvi_is_one_of(self->next, " _Pragma __attribute__ __attribute _Alignas ")) {
    clmvi_take(self);
    if (!clmvi_is(self->next, "("))
      clmvi_expect(self, "(");
    clmvi_skip_brackets(self);
  }
  return self->next != first;
}

void clmvi_descend(clmvi_parser *self) {
  if (++self->depth > CLMVI_MAX_NESTING)
    CLMVI_SYNTAX_ERROR(self, self->next->line, "it is nested more than %d deep", CLMVI_MAX_NESTING);
}

/* ---- Nodes ---- */

clmvi_open_node clmvi_node_open(const clmvi_parser *self) {
  return (clmvi_open_node){.first = self->next, .token = self->next};
}

clmvi_open_node clmvi_node_open_with(const clmvi_parser *self, clmvi_node *child) {
  return (clmvi_open_node){
      .first = child->first, .token = self->next, .child = child, .last = child};
}

void clmvi_node_add(clmvi_open_node *open, clmvi_node *child) {
  if (open->last)
    open->last->next = child;
  else
    open->child = child;
  open->last = child;
}

clmvi_node *clmvi_node_close(clmvi_parser *self, const clmvi_open_node *open,
                             clmvi_node_kind kind) {
  if (self->status != CL_SUCCESS) {
    self->spare = (clmvi_node){.first = self->end, .end = self->end, .token = self->end};
    return &self->spare;
  }
  clmvi_node *node = &self->tree->nodes[self->tree->node_count++];
  *node = (clmvi_node){.kind = kind,
                       .first = open->first,
                       .end = self->next,
                       .token = open->token,
                       .child = open->child,
                       .low = INT64_MIN,
                       .high = INT64_MAX};
  for (clmvi_node *child = node->child; child; child = child->next)
    child->parent = node;
  clmvi_give_type(node);
  return node;
}

/* ---- Scopes ---- */

size_t clmvi_bucket_of(const char *name) {
  return clmvi_hash(name, strlen(name)) % CLMVI_SCOPE_BUCKETS;
}

void clmvi_refuse_library_name(clmvi_parser *self, const clmvi_token *name) {
  if (self->status == CL_SUCCESS)
    self->status = clmvi_token_check_prefix(name, name->line, self->tree->body);
  if (self->status != CL_SUCCESS)
    self->next = self->end;
}

clmvi_variable *clmvi_declare(clmvi_parser *self, const clmvi_token *name, clmvi_role role) {
  clmvi_refuse_library_name(self, name);
  clmvi_variable *variable = &self->tree->variables[self->tree->variable_count++];
  clmvi_variable **newest = &self->newest[clmvi_bucket_of(name->text)];
  *variable = (clmvi_variable){.name = name->text, .role = role, .older = *newest};
  *newest = variable;
  return variable;
}

/* The first variables are the fields' new values and the params, in their order. */
clmvi_variable *clmvi_look_up(const clmvi_parser *self, const clmvi_token *name) {
  for (clmvi_variable *found = self->newest[clmvi_bucket_of(name->text)]; found;
       found = found->older)
    if (clmvi_is(name, found->name))
      return found;
  const clmvi_problem *problem = self->problem;
  for (int i = 0; i < problem->field_count; i++)
    if (clmvi_spells(name, problem->arrays[i].name, "_next"))
      return &self->tree->variables[i];
  const int param = clmvi_param_named(problem, name->text);
  return param >= 0 ? &self->tree->variables[problem->field_count + param] : NULL;
}

void clmvi_close_scope(clmvi_parser *self, size_t opened) {
  const clmvi_variable *first = &self->tree->variables[opened];
  for (size_t i = opened; i < self->tree->variable_count; i++) {
    clmvi_variable **newest = &self->newest[clmvi_bucket_of(self->tree->variables[i].name)];
    while (*newest && *newest >= first)
      *newest = (*newest)->older;
  }
}
