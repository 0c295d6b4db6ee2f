/* Takes a body through the passes that body.h lists. */
#include "stencil/body/body.h"

#include "stencil/body/parse/parse.h"
#include "stencil/body/passes.h"
#include "stencil/body/text/branches.h"
#include "stencil/body/text/expand.h"
#include "stencil/body/trace/trace.h"

#include <stdlib.h>

/* All that lives only while a text is read. */
typedef struct workspace {
  const clmvi_texts *texts;
  const char *text; /* which errors quote */
  clmvi_spellings spellings;
  clmvi_tokens functions; /* their taken tokens, and then CLMVI_AFTER_FUNCTIONS */
  clmvi_tokens typed;     /* those, and then the text's own */
  size_t own;             /* the first of the latter */
  clmvi_tokens taken;     /* without the branches of #if that are not */
  clmvi_tokens expanded;
  clmvi_tree tree;
} workspace;

static void release_workspace(workspace *self) {
  clmvi_spellings_release(&self->spellings);
  free(self->functions.items);
  free(self->typed.items);
  free(self->taken.items);
  free(self->expanded.items);
  free(self->tree.nodes);
  free(self->tree.variables);
}

static cl_int take_branches(const workspace *self, clmvi_tokens *taken, const clmvi_tokens *typed,
                            const char *text) {
  clmvi_bytes program = {0};
  clmvi_bytes kernels = {0};
  cl_int status = CL_SUCCESS;
  if (clmvi_has_branches(typed))
    status = clmvi_branches_write(&program, typed);
  if (status == CL_SUCCESS && program.items)
    status = self->texts->find_branches(self->texts->closure, text, program.items, &kernels);
  if (status == CL_SUCCESS)
    status = clmvi_branches_take(taken, typed, kernels.items ? kernels.items : "");
  free(program.items);
  free(kernels.items);
  return status;
}

/* They have been read without an error, so none will need their lines. */
static cl_int put_functions_first(workspace *self) {
  const char *functions = self->texts->functions;
  CLMVI_TRY(clmvi_tokens_read(&self->typed, &self->spellings, functions));
  CLMVI_TRY(take_branches(self, &self->functions, &self->typed, functions));
  self->functions.items[self->functions.count - 1] =
      (clmvi_token){.text = CLMVI_AFTER_FUNCTIONS, .kind = CLMVI_TOKEN_SYMBOL, .leads = true};
  self->typed.count = 0;
  for (size_t i = 0; i < self->functions.count; i++) {
    self->functions.items[i].line = 1;
    CLMVI_TRY(CLMVI_APPEND(&self->typed, self->functions.items[i]));
  }
  self->own = self->typed.count;
  return CL_SUCCESS;
}

static cl_int preprocess(workspace *self) {
  clmvi_tokens own = {0};
  cl_int status = clmvi_tokens_read(&own, &self->spellings, self->text);
  for (size_t i = 0; i < own.count && status == CL_SUCCESS; i++)
    status = CLMVI_APPEND(&self->typed, own.items[i]);
  free(own.items);
  CLMVI_TRY(status);
  CLMVI_TRY(take_branches(self, &self->taken, &self->typed, self->text));
  CLMVI_TRY(clmvi_expand(&self->expanded, &self->taken, &self->spellings, self->text));
  return clmvi_tokens_check_characters(&self->expanded, self->text);
}

/* The compiler could not expand a text that needs the macros of the functions. */
static cl_int keep_typed_text(clmvi_reading *reading, const workspace *self) {
  const clmvi_token *end = &self->typed.items[self->typed.count - 1];
  bool has_directives = false;
  for (const clmvi_token *token = self->typed.items; token < end && self->own == 0; token++) {
    if (!clmvi_starts_directive(token))
      continue;
    has_directives = true;
    if (clmvi_is_one_of(token + 1, " define undef ") && token[2].kind == CLMVI_TOKEN_WORD)
      CLMVI_TRY(clmvi_bytes_print(&reading->defined, "%s%c", token[2].text, '\0'));
  }
  clmvi_printer printer = {.text = &reading->typed, .line = 1};
  if (has_directives)
    clmvi_print_typed(&printer, self->typed.items, end);
  return printer.status;
}

static cl_int scan(workspace *self, clmvi_reading *reading, clmvi_problem *problem,
                   clmvi_text_kind kind) {
  clmvi_tree *tree = &self->tree;
  CLMVI_TRY(preprocess(self));
  CLMVI_TRY(clmvi_parse(tree, &self->expanded, problem, self->text, kind));
  clmvi_footprints_clear(problem);
  CLMVI_TRY(clmvi_inspect(tree, problem));
  CLMVI_TRY(clmvi_find_writes(tree, problem));
  CLMVI_TRY(clmvi_trace_pointers(tree));
  CLMVI_TRY(clmvi_trace_through(tree, problem, &reading->demands));
  CLMVI_TRY(clmvi_footprints_close(problem, self->text));
  return clmvi_rewrite(&reading->running, tree, problem, false);
}

static cl_int read_body(workspace *self, clmvi_reading *reading, clmvi_problem *problem) {
  if (self->texts->functions)
    CLMVI_TRY(put_functions_first(self));
  CLMVI_TRY(scan(self, reading, problem, self->own > 0 ? CLMVI_BOTH_TEXTS : CLMVI_BODY_ALONE));
  problem->lanewise = !problem->guarded && !problem->checks && self->own == 0 &&
                      clmvi_is_lanewise(problem, &self->expanded);
  if (problem->lanewise)
    CLMVI_TRY(clmvi_rewrite(&reading->wide, &self->tree, problem, true));
  return keep_typed_text(reading, self);
}

cl_int clmvi_body_read(clmvi_reading *reading, clmvi_problem *problem, const clmvi_texts *texts) {
  workspace self = {.texts = texts, .text = texts->body};
  const cl_int status = read_body(&self, reading, problem);
  release_workspace(&self);
  return status;
}

cl_int clmvi_functions_read(clmvi_reading *reading, const clmvi_problem *problem,
                            const clmvi_texts *texts) {
  workspace self = {.texts = texts, .text = texts->functions};
  clmvi_problem found = *problem;
  const cl_int status = scan(&self, reading, &found, CLMVI_FUNCTIONS_ALONE);
  reading->checks = found.checks;
  reading->may_stray = found.may_stray;
  release_workspace(&self);
  return status;
}

void clmvi_reading_release(clmvi_reading *reading) {
  free(reading->running.items);
  free(reading->wide.items);
  free(reading->typed.items);
  free(reading->defined.items);
  free(reading->demands.items);
}
