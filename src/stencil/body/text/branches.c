/* Writes the program that asks the compiler for its branches, and applies the answer. */
#include "stencil/body/text/branches.h"

#include <stdio.h>

#define KERNEL_NAME "clmv_after_%d_"

static bool is_directive(const clmvi_token *token, const char *names) {
  return clmvi_starts_directive(token) && !token[1].leads && clmvi_is_one_of(token + 1, names);
}

static bool is_branching(const clmvi_token *token) {
  return is_directive(token, " if ifdef ifndef elif elifdef elifndef else endif ");
}

bool clmvi_has_branches(const clmvi_tokens *tokens) {
  for (size_t i = 0; i < tokens->count; i++)
    if (is_branching(&tokens->items[i]))
      return true;
  return false;
}

cl_int clmvi_branches_write(clmvi_bytes *program, const clmvi_tokens *tokens) {
  clmvi_printer printer = {.text = program};
  int lines = 0;
  for (const clmvi_token *line = tokens->items; line->kind != CLMVI_TOKEN_END;
       line = clmvi_line_end(line)) {
    if (!is_branching(line) && !is_directive(line, " define undef "))
      continue;
    for (; lines < line->line - 1; lines++)
      CLMVI_PRINT(&printer, "\n\n");
    for (const clmvi_token *token = line; token == line || !token->leads; token++)
      clmvi_print_token(&printer, token);
    CLMVI_PRINT(&printer, "\n");
    if (is_branching(line))
      CLMVI_PRINT(&printer, "__kernel void " KERNEL_NAME "() {}", line->line);
    CLMVI_PRINT(&printer, "\n");
    lines++;
  }
  return printer.status;
}

cl_int clmvi_branches_take(clmvi_tokens *taken, const clmvi_tokens *tokens, const char *kernels) {
  bool is_taken = true;
  const clmvi_token *token = tokens->items;
  while (token->kind != CLMVI_TOKEN_END) {
    if (is_branching(token)) {
      char name[sizeof KERNEL_NAME + 16];
      (void)snprintf(name, sizeof name, KERNEL_NAME, token->line);
      is_taken = strstr(kernels, name) != NULL;
      token = clmvi_line_end(token);
      continue;
    }
    if (is_taken)
      CLMVI_TRY(CLMVI_APPEND(taken, *token));
    token++;
  }
  return CLMVI_APPEND(taken, *token);
}
