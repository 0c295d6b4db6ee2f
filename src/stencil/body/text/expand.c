/* Expands a body's macros. The replacement of one goes on a stack, and is read again from there
 * before the body goes on. Below it lies a mark: until that is reached, the macro's name is not a
 * call. */
#include "stencil/body/text/expand.h"

#include "stencil/body/text/defines.h"
#include "stencil/body/text/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>

/* The text that macros may make on their way, and the tokens that may remain. A few lines can
 * otherwise ask for billions. */
static const int64_t MAX_MADE_BYTES = 8 << 20;
static const size_t MAX_TOKENS = 1 << 20;

typedef struct waiting {
  clmvi_token token;
  size_t ends; /* for a mark, the macro's place in the list plus 1 */
} waiting;

typedef struct expansion {
  const char *body;
  const clmvi_token *rest; /* of the body */
  clmvi_spellings *spellings;
  clmvi_macros macros;
  CLMVI_LIST(waiting) stack;
  int64_t made;
  int depth;
  int counter; /* the next __COUNTER__ */
} expansion;

static cl_int expand_row(expansion *self, clmvi_tokens *result, const clmvi_token *row,
                         size_t count);

static cl_int count_made(expansion *self, const clmvi_token *row, size_t count) {
  for (size_t i = 0; i < count; i++) {
    self->made += (int64_t)strlen(row[i].text) + 1;
    if (self->made > MAX_MADE_BYTES)
      return clmvi_diagnose(self->body, row[i].line, "the macros make more than %d MiB of text",
                            (int)(MAX_MADE_BYTES >> 20));
  }
  return CL_SUCCESS;
}

static cl_int push(expansion *self, const clmvi_token *row, size_t count) {
  CLMVI_TRY(count_made(self, row, count));
  CLMVI_TRY(CLMVI_RESERVE(&self->stack, count));
  while (count > 0)
    self->stack.items[self->stack.count++] = (waiting){row[--count], 0};
  return CL_SUCCESS;
}

/* ---- Directives ---- */

/* Compilers expand macros in the pragmas about loops, and not in OpenCL's own. */
static cl_int pragma_string(expansion *self, clmvi_token *string, clmvi_tokens *words,
                            const clmvi_token *first, const clmvi_token *end) {
  if (first == end || !clmvi_is_one_of(first, " unroll clang "))
    return clmvi_stringify(string, self->spellings, first, (size_t)(end - first));
  CLMVI_TRY(CLMVI_APPEND(words, *first));
  CLMVI_TRY(expand_row(self, words, first + 1, (size_t)(end - first - 1)));
  return clmvi_stringify(string, self->spellings, words->items, words->count);
}

static cl_int push_pragma(expansion *self, const clmvi_token *line, const clmvi_token *end) {
  clmvi_token call[] = {{.text = "_Pragma", .kind = CLMVI_TOKEN_WORD, .line = line->line},
                        {.text = "(", .kind = CLMVI_TOKEN_SYMBOL, .line = line->line},
                        {.line = line->line},
                        {.text = ")", .kind = CLMVI_TOKEN_SYMBOL, .line = line->line}};
  clmvi_tokens words = {0};
  const cl_int status = pragma_string(self, &call[2], &words, line + 2, end);
  free(words.items);
  CLMVI_TRY(status);
  return push(self, call, sizeof call / sizeof *call);
}

static cl_int obey(expansion *self) {
  const clmvi_token *line = self->rest;
  self->rest = clmvi_line_end(line);
  if (self->rest == line + 1 || clmvi_is_one_of(line + 1, " line warning "))
    return CL_SUCCESS;
  if (clmvi_is_one_of(line + 1, " define undef "))
    return clmvi_macros_change(&self->macros, line, self->body);
  if (clmvi_is(line + 1, "pragma"))
    return push_pragma(self, line, self->rest);
  if (clmvi_is(line + 1, "error"))
    return clmvi_diagnose(self->body, line->line, "the body reaches an #error");
  return clmvi_diagnose(
      self->body, line->line,
      "#%s is not allowed: a body has #define, #undef, #pragma, and #if with its kin",
      line[1].text);
}

/* Takes the next token, which is not expanded. */
static cl_int take(expansion *self, clmvi_token *token) {
  for (;;) {
    if (self->stack.count > 0) {
      const waiting *top = &self->stack.items[--self->stack.count];
      *token = top->token;
      if (top->ends == 0)
        break;
      self->macros.list.items[top->ends - 1].expanding = false;
    } else if (clmvi_starts_directive(self->rest)) {
      CLMVI_TRY(obey(self));
    } else {
      *token = *self->rest;
      if (token->kind != CLMVI_TOKEN_END)
        self->rest++;
      break;
    }
  }
  const clmvi_macro *macro = clmvi_macro_named(&self->macros, token);
  token->not_a_call = token->not_a_call || (macro && macro->expanding);
  return CL_SUCCESS;
}

/* ---- One call ---- */

typedef struct stretch {
  size_t first;
  size_t count;
  bool is_set;
} stretch;

typedef struct call {
  clmvi_macro macro;
  const clmvi_token *name;
  clmvi_tokens arguments;    /* all in a row, without the commas between them */
  CLMVI_LIST(size_t) starts; /* of each in that row, and then its end */
  clmvi_tokens expanded;     /* the arguments that have been, each once */
  CLMVI_LIST(stretch) done;  /* where each is among those */
  clmvi_tokens replacement;
} call;

static cl_int append_row(expansion *self, call *made, const clmvi_token *row, size_t count) {
  CLMVI_TRY(count_made(self, row, count));
  for (size_t i = 0; i < count; i++)
    CLMVI_TRY(CLMVI_APPEND(&made->replacement, row[i]));
  return CL_SUCCESS;
}

/* Goes on from the "(". */
static cl_int collect_arguments(expansion *self, call *made) {
  const size_t wanted = (size_t)made->macro.parameter_count;
  CLMVI_TRY(CLMVI_APPEND(&made->starts, 0));
  for (int depth = 0;;) {
    clmvi_token token;
    CLMVI_TRY(take(self, &token));
    if (token.kind == CLMVI_TOKEN_END)
      return clmvi_diagnose(self->body, made->name->line, "the arguments of %s are not closed",
                            made->name->text);
    depth += clmvi_is(&token, "(") - clmvi_is(&token, ")");
    if (depth < 0)
      break;
    if (depth == 0 && clmvi_is(&token, ",") &&
        !(made->macro.variadic && made->starts.count == wanted))
      CLMVI_TRY(CLMVI_APPEND(&made->starts, made->arguments.count));
    else
      CLMVI_TRY(CLMVI_APPEND(&made->arguments, token));
  }
  if (made->macro.variadic && made->starts.count + 1 == wanted)
    CLMVI_TRY(CLMVI_APPEND(&made->starts, made->arguments.count));
  const size_t given = made->starts.count;
  if (given != wanted && !(wanted == 0 && given == 1 && made->arguments.count == 0))
    return clmvi_diagnose(self->body, made->name->line, "the macro %s takes %zu arguments, not %zu",
                          made->name->text, wanted, given);
  for (size_t i = 0; i < given; i++)
    CLMVI_TRY(CLMVI_APPEND(&made->done, (stretch){0}));
  return CLMVI_APPEND(&made->starts, made->arguments.count);
}

/* Appends an argument's expansion. All its uses get the same __COUNTER__. */
static cl_int append_expanded(expansion *self, call *made, int parameter,
                              const clmvi_token *argument, size_t count) {
  stretch *done = &made->done.items[parameter];
  if (!done->is_set) {
    *done = (stretch){.first = made->expanded.count, .is_set = true};
    CLMVI_TRY(expand_row(self, &made->expanded, argument, count));
    done->count = made->expanded.count - done->first;
  }
  if (done->count == 0)
    return CL_SUCCESS;
  return append_row(self, made, &made->expanded.items[done->first], done->count);
}

/* Appends what one token of the macro's replacement stands for, and moves past it. Beside a ##,
 * an argument is not expanded. */
static cl_int append_operand(expansion *self, call *made, const clmvi_token **next) {
  const clmvi_macro *macro = &made->macro;
  const clmvi_token *token = (*next)++;
  const bool quotes = macro->parameters && clmvi_is(token, "#");
  const clmvi_token *operand = token;
  if (quotes)
    operand = (*next)++;
  const int parameter = clmvi_parameter_named(macro, operand);
  if (!macro->parameters || parameter < 0) {
    clmvi_token copy = *token;
    copy.line = made->name->line;
    return CLMVI_APPEND(&made->replacement, copy);
  }
  const size_t start = made->starts.items[parameter];
  const size_t count = made->starts.items[parameter + 1] - start;
  const clmvi_token *argument = count > 0 ? &made->arguments.items[start] : NULL;
  if (quotes) {
    clmvi_token string = {.line = made->name->line, .spaced = token->spaced};
    CLMVI_TRY(clmvi_stringify(&string, self->spellings, argument, count));
    CLMVI_TRY(count_made(self, &string, 1));
    return CLMVI_APPEND(&made->replacement, string);
  }
  const size_t first = made->replacement.count;
  if (clmvi_is(token - 1, "##") || (*next < macro->end && clmvi_is(*next, "##")))
    CLMVI_TRY(append_row(self, made, argument, count));
  else
    CLMVI_TRY(append_expanded(self, made, parameter, argument, count));
  if (made->replacement.count > first)
    made->replacement.items[first].spaced = token->spaced;
  return CL_SUCCESS;
}

/* Appends the operand after a ##, and joins its first token to the last before it. */
static cl_int append_pasted(expansion *self, call *made, const clmvi_token **next) {
  clmvi_tokens *row = &made->replacement;
  const size_t seam = row->count;
  const bool is_rest = made->macro.variadic && clmvi_parameter_named(&made->macro, *next) ==
                                                   made->macro.parameter_count - 1;
  CLMVI_TRY(append_operand(self, made, next));
  /* In ", ## __VA_ARGS__" the comma goes if nothing follows it. */
  if (is_rest && clmvi_is(&row->items[seam - 1], ",")) {
    if (row->count == seam)
      row->count--;
  } else if (row->count > seam) {
    CLMVI_TRY(clmvi_paste(&row->items[seam - 1], &row->items[seam], self->spellings, self->body));
    CLMVI_TRY(count_made(self, &row->items[seam - 1], 1));
    row->count--;
    memmove(&row->items[seam], &row->items[seam + 1], (row->count - seam) * sizeof *row->items);
  }
  return CL_SUCCESS;
}

static cl_int replace(expansion *self, call *made, size_t place) {
  if (made->macro.parameters)
    CLMVI_TRY(collect_arguments(self, made));
  size_t left = 0; /* where the left operand of a ## would start; it may be empty */
  for (const clmvi_token *next = made->macro.first; next < made->macro.end;) {
    const bool pastes = clmvi_is(next, "##");
    if (pastes)
      next++;
    else
      left = made->replacement.count;
    if (made->replacement.count > left)
      CLMVI_TRY(append_pasted(self, made, &next));
    else
      CLMVI_TRY(append_operand(self, made, &next));
  }
  if (made->replacement.count > 0)
    made->replacement.items->spaced = made->name->spaced;
  CLMVI_TRY(CLMVI_APPEND(&self->stack, ((waiting){.ends = place + 1})));
  self->macros.list.items[place].expanding = true;
  return push(self, made->replacement.items, made->replacement.count);
}

/* Expands `name` on to the stack, if it is a call. */
static cl_int try_call(expansion *self, const clmvi_token *name, bool *called) {
  const clmvi_macro *macro = clmvi_macro_named(&self->macros, name);
  *called = macro && !name->not_a_call;
  if (!*called)
    return CL_SUCCESS;
  const size_t place = (size_t)(macro - self->macros.list.items);
  call made = {.macro = *macro, .name = name};
  if (made.macro.parameters) {
    clmvi_token next;
    CLMVI_TRY(take(self, &next));
    *called = clmvi_is(&next, "(");
    if (!*called)
      return push(self, &next, 1);
  }
  const cl_int status = replace(self, &made, place);
  free(made.arguments.items);
  free(made.starts.items);
  free(made.expanded.items);
  free(made.done.items);
  free(made.replacement.items);
  return status;
}

/* ---- A row of tokens ---- */

/* The compiler would give these other numbers, or not paste them. */
static cl_int spell_number(expansion *self, clmvi_token *token) {
  if (!clmvi_is_one_of(token, " __LINE__ __COUNTER__ "))
    return CL_SUCCESS;
  char digits[16];
  bool whole = false;
  (void)snprintf(digits, sizeof digits, "%d",
                 clmvi_is(token, "__LINE__") ? token->line : self->counter++);
  return clmvi_token_respell(token, self->spellings, digits, &whole);
}

static cl_int expand_to_end(expansion *self, clmvi_tokens *result) {
  for (;;) {
    clmvi_token token;
    bool called = false;
    CLMVI_TRY(take(self, &token));
    if (token.kind == CLMVI_TOKEN_END)
      return CL_SUCCESS;
    CLMVI_TRY(try_call(self, &token, &called));
    if (called)
      continue;
    if (result->count == MAX_TOKENS)
      return clmvi_diagnose(self->body, token.line, "the macros expand to more than %zu tokens",
                            MAX_TOKENS);
    CLMVI_TRY(spell_number(self, &token));
    CLMVI_TRY(CLMVI_APPEND(result, token));
  }
}

/* Expands some tokens as if nothing came after them. */
static cl_int expand_row(expansion *self, clmvi_tokens *result, const clmvi_token *row,
                         size_t count) {
  if (count == 0)
    return CL_SUCCESS;
  if (++self->depth > CLMVI_MAX_NESTING)
    return clmvi_diagnose(self->body, row->line, "macros are nested more than %d deep",
                          CLMVI_MAX_NESTING);
  const clmvi_token end = {.text = "", .line = row->line};
  CLMVI_TRY(push(self, &end, 1));
  CLMVI_TRY(push(self, row, count));
  CLMVI_TRY(expand_to_end(self, result));
  self->depth--;
  return CL_SUCCESS;
}

cl_int clmvi_expand(clmvi_tokens *expanded, const clmvi_tokens *tokens, clmvi_spellings *spellings,
                    const char *body) {
  expansion self = {.body = body, .rest = tokens->items, .spellings = spellings};
  const cl_int status = expand_to_end(&self, expanded);
  free(self.macros.list.items);
  free(self.stack.items);
  CLMVI_TRY(status);
  clmvi_token end = *self.rest;
  end.line = expanded->count > 0 ? expanded->items[expanded->count - 1].line : 1;
  return CLMVI_APPEND(expanded, end);
}
