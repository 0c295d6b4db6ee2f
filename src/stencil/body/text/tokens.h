/* A body as a row of tokens. How its text was saved no longer shows in them: line ends, continued
 * lines, comments, a byte-order mark and Unicode's spaces are gone. */
#ifndef CLMVI_STENCIL_BODY_TEXT_TOKENS_H
#define CLMVI_STENCIL_BODY_TEXT_TOKENS_H

#include "base/list.h"

#include <stdbool.h>
#include <string.h>

typedef enum clmvi_token_kind {
  CLMVI_TOKEN_END, /* follows the last */
  CLMVI_TOKEN_WORD,
  CLMVI_TOKEN_NUMBER,
  CLMVI_TOKEN_QUOTED, /* a string or a character */
  CLMVI_TOKEN_SYMBOL
} clmvi_token_kind;

typedef struct clmvi_token {
  const char *text; /* with a terminator */
  clmvi_token_kind kind;
  int line;        /* of the body, from 1; what a macro makes is on the line that names it */
  bool leads;      /* it is the first of a line that continues no other */
  bool spaced;     /* space or a comment comes before it */
  bool not_a_call; /* it names a macro within that macro's own expansion, so it stays */
} clmvi_token;

/* A row ends with a token of the kind CLMVI_TOKEN_END. */
typedef CLMVI_LIST(clmvi_token) clmvi_tokens;

/* The memory behind the texts of tokens. */
typedef CLMVI_LIST(char *) clmvi_spellings;

cl_int clmvi_tokens_read(clmvi_tokens *tokens, clmvi_spellings *spellings, const char *body);

/* Gives a token another text, and the kind that follows from it. `whole` says whether all of the
 * text makes one token. */
cl_int clmvi_token_respell(clmvi_token *token, clmvi_spellings *spellings, const char *text,
                           bool *whole);

void clmvi_spellings_release(clmvi_spellings *spellings);

/* Fails for a character that only looks like one of C's, such as a typeset minus sign. */
cl_int clmvi_tokens_check_characters(const clmvi_tokens *tokens, const char *body);

/* Fails, at a line of the body, for a name that begins with clmv_ or CLMV_. */
cl_int clmvi_token_check_prefix(const clmvi_token *name, int line, const char *body);

static inline bool clmvi_is(const clmvi_token *token, const char *text) {
  return strcmp(token->text, text) == 0;
}

/* `words` has a space on both sides of each. */
bool clmvi_is_one_of(const clmvi_token *token, const char *words);

/* Whether the token is `name` with `suffix` after it. */
bool clmvi_spells(const clmvi_token *token, const char *name, const char *suffix);

static inline bool clmvi_starts_directive(const clmvi_token *token) {
  return token->leads && clmvi_is(token, "#");
}

/* The first token of the next line. */
const clmvi_token *clmvi_line_end(const clmvi_token *token);

/* Prints tokens so that each is on its own line of the body. */
typedef struct clmvi_printer {
  clmvi_bytes *text;
  int line;      /* of the body, at the end of the text */
  cl_int status; /* the first failure */
} clmvi_printer;

/* Prints `text` in the place of a token, with a space before it. */
void clmvi_print_at(clmvi_printer *printer, const clmvi_token *place, const char *text);

/* Prints the tokens from `first` to before `end` as they were typed, directives included. */
void clmvi_print_typed(clmvi_printer *printer, const clmvi_token *first, const clmvi_token *end);

/* Appends to the text, unless the printer has failed. */
#define CLMVI_PRINT(printer, ...)                                                                  \
  do {                                                                                             \
    if ((printer)->status == CL_SUCCESS)                                                           \
      (printer)->status = clmvi_bytes_print((printer)->text, __VA_ARGS__);                         \
  } while (0)

/* Prints a token's text, with a space before it if it had one. */
void clmvi_print_token(clmvi_printer *printer, const clmvi_token *token);

#endif
