/* Reads #define and #undef, and carries out the operators # and ##. */
#include "stencil/body/text/defines.h"

#include "base/hash.h"
#include "stencil/body/text/diagnostics.h"

#include <stdlib.h>

static size_t bucket_of(const clmvi_token *name) {
  return clmvi_hash(name->text, strlen(name->text)) % CLMVI_MACRO_BUCKETS;
}

/* Takes the "(" after the name. Returns what follows the ")", or NULL if the list is wrong. */
static const clmvi_token *read_parameters(clmvi_macro *macro, const clmvi_token *token) {
  macro->parameters = ++token;
  if (!token->leads && clmvi_is(token, ")"))
    return token + 1;
  while (!token->leads && (token->kind == CLMVI_TOKEN_WORD || clmvi_is(token, "..."))) {
    macro->parameter_count++;
    if (token->kind == CLMVI_TOKEN_WORD)
      token++;
    macro->variadic = !token->leads && clmvi_is(token, "...");
    if (macro->variadic)
      token++;
    if (!token->leads && clmvi_is(token, ")"))
      return token + 1;
    if (token->leads || macro->variadic || !clmvi_is(token, ","))
      break;
    token++;
  }
  return NULL;
}

static cl_int read_replacement(clmvi_macro *macro, const char *body) {
  const clmvi_token *name = macro->name;
  macro->end = clmvi_line_end(name);
  macro->first = name + 1;
  if (macro->first < macro->end && clmvi_is(macro->first, "(") && !macro->first->spaced)
    macro->first = read_parameters(macro, macro->first);
  if (!macro->first)
    return clmvi_diagnose(body, name->line, "the parameters of %s are not a list of names",
                          name->text);
  for (const clmvi_token *token = macro->first; token < macro->end; token++) {
    const bool is_last = token + 1 == macro->end;
    if (clmvi_is(token, "##") && (token == macro->first || is_last))
      return clmvi_diagnose(body, token->line, "## is at an end of the macro %s", name->text);
    if (macro->parameters && clmvi_is(token, "#") &&
        (is_last || clmvi_parameter_named(macro, token + 1) < 0))
      return clmvi_diagnose(body, token->line, "no parameter of %s follows the #", name->text);
  }
  return CL_SUCCESS;
}

cl_int clmvi_macros_change(clmvi_macros *macros, const clmvi_token *line, const char *body) {
  clmvi_macro macro = {.name = line + 2};
  if (macro.name->leads || macro.name->kind != CLMVI_TOKEN_WORD)
    return clmvi_diagnose(body, line->line, "#%s needs the name of a macro", line[1].text);
  CLMVI_TRY(clmvi_token_check_prefix(macro.name, line->line, body));
  if (clmvi_is(line + 1, "define"))
    CLMVI_TRY(read_replacement(&macro, body));
  size_t *newest = &macros->newest[bucket_of(macro.name)];
  macro.older = *newest;
  CLMVI_TRY(CLMVI_APPEND(&macros->list, macro));
  *newest = macros->list.count;
  return CL_SUCCESS;
}

clmvi_macro *clmvi_macro_named(const clmvi_macros *macros, const clmvi_token *name) {
  if (name->kind != CLMVI_TOKEN_WORD)
    return NULL;
  for (size_t place = macros->newest[bucket_of(name)]; place > 0;) {
    clmvi_macro *macro = &macros->list.items[place - 1];
    if (clmvi_is(macro->name, name->text))
      return macro->first ? macro : NULL;
    place = macro->older;
  }
  return NULL;
}

int clmvi_parameter_named(const clmvi_macro *macro, const clmvi_token *token) {
  for (int i = 0; i < macro->parameter_count; i++) {
    const clmvi_token *parameter = &macro->parameters[2 * i];
    if (clmvi_is(token, clmvi_is(parameter, "...") ? "__VA_ARGS__" : parameter->text))
      return i;
  }
  return -1;
}

/* Gives a token the printer's text, and frees that. */
static cl_int respell(clmvi_token *token, clmvi_spellings *spellings, const clmvi_printer *printer,
                      bool *whole) {
  cl_int status = printer->status;
  if (status == CL_SUCCESS)
    status = clmvi_token_respell(token, spellings, printer->text->items, whole);
  free(printer->text->items);
  return status;
}

cl_int clmvi_stringify(clmvi_token *string, clmvi_spellings *spellings, const clmvi_token *tokens,
                       size_t count) {
  clmvi_bytes text = {0};
  clmvi_printer printer = {.text = &text};
  CLMVI_PRINT(&printer, "\"");
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && tokens[i].spaced)
      CLMVI_PRINT(&printer, " ");
    for (const char *next = tokens[i].text; *next; next++)
      CLMVI_PRINT(&printer, "%s%c", strchr("\"\\", *next) ? "\\" : "", *next);
  }
  CLMVI_PRINT(&printer, "\"");
  bool whole = false;
  return respell(string, spellings, &printer, &whole);
}

cl_int clmvi_paste(clmvi_token *left, const clmvi_token *right, clmvi_spellings *spellings,
                   const char *body) {
  clmvi_bytes text = {0};
  clmvi_printer printer = {.text = &text};
  CLMVI_PRINT(&printer, "%s%s", left->text, right->text);
  bool whole = false;
  CLMVI_TRY(respell(left, spellings, &printer, &whole));
  if (!whole)
    return clmvi_diagnose(body, left->line, "## makes %s, which is not one token", left->text);
  return CL_SUCCESS;
}
