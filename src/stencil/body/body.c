/* Takes a body through the passes that body.h lists. */
#include "stencil/body/body.h"

#include "stencil/body/parse/parse.h"
#include "stencil/body/passes.h"
#include "stencil/body/text/branches.h"
#include "stencil/body/text/expand.h"
#include "stencil/body/trace/trace.h"

#include <stdlib.h>

/* All that lives only while a body is read. */
typedef struct workspace {
  const char *body;
  clmvi_spellings spellings;
  clmvi_tokens typed;
  clmvi_tokens taken; /* without the branches of #if that are not */
  clmvi_tokens expanded;
  clmvi_bytes program; /* that asks the compiler for its branches */
  clmvi_bytes kernels; /* the answer */
  clmvi_tree tree;
} workspace;

static cl_int preprocess(workspace *self, clmvi_branch_finder *find_branches, void *closure) {
  CLMVI_TRY(clmvi_tokens_read(&self->typed, &self->spellings, self->body));
  if (clmvi_has_branches(&self->typed)) {
    CLMVI_TRY(clmvi_branches_write(&self->program, &self->typed));
    CLMVI_TRY(find_branches(closure, self->program.items, &self->kernels));
  }
  CLMVI_TRY(clmvi_branches_take(&self->taken, &self->typed,
                                self->kernels.items ? self->kernels.items : ""));
  CLMVI_TRY(clmvi_expand(&self->expanded, &self->taken, &self->spellings, self->body));
  return clmvi_tokens_check_characters(&self->expanded, self->body);
}

static cl_int keep_typed_text(clmvi_bytes *text, const clmvi_tokens *typed) {
  bool has_directives = false;
  for (size_t i = 0; i < typed->count; i++)
    has_directives = has_directives || clmvi_starts_directive(&typed->items[i]);
  clmvi_printer printer = {.text = text, .line = 1};
  if (has_directives)
    clmvi_print_typed(&printer, typed->items, &typed->items[typed->count - 1]);
  return printer.status;
}

static cl_int scan(workspace *self, clmvi_reading *reading, clmvi_problem *problem) {
  clmvi_tree *tree = &self->tree;
  CLMVI_TRY(clmvi_parse(tree, &self->expanded, problem, self->body));
  clmvi_footprints_clear(problem);
  CLMVI_TRY(clmvi_inspect(tree, problem));
  CLMVI_TRY(clmvi_find_writes(tree, problem));
  CLMVI_TRY(clmvi_trace_pointers(tree));
  CLMVI_TRY(clmvi_trace_through(tree, problem, &reading->demands));
  CLMVI_TRY(clmvi_footprints_close(problem, self->body));

  CLMVI_TRY(clmvi_rewrite(&reading->running, tree, problem, false));
  problem->lanewise =
      !problem->guarded && !problem->checks && clmvi_is_lanewise(problem, &self->expanded);
  if (problem->lanewise)
    CLMVI_TRY(clmvi_rewrite(&reading->wide, tree, problem, true));
  return keep_typed_text(&reading->typed, &self->typed);
}

cl_int clmvi_body_read(clmvi_reading *reading, clmvi_problem *problem, const char *body,
                       clmvi_branch_finder *find_branches, void *closure) {
  workspace self = {.body = body};
  cl_int status = preprocess(&self, find_branches, closure);
  if (status == CL_SUCCESS)
    status = scan(&self, reading, problem);
  clmvi_spellings_release(&self.spellings);
  free(self.typed.items);
  free(self.taken.items);
  free(self.expanded.items);
  free(self.program.items);
  free(self.kernels.items);
  free(self.tree.nodes);
  free(self.tree.variables);
  return status;
}

void clmvi_reading_release(clmvi_reading *reading) {
  free(reading->running.items);
  free(reading->wide.items);
  free(reading->typed.items);
  free(reading->demands.items);
}
