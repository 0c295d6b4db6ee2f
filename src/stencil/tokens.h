/* A body as a row of words, numbers and single symbols, without its comments. */
#ifndef CLMVI_STENCIL_TOKENS_H
#define CLMVI_STENCIL_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct clmvi_token {
  const char *text;
  size_t length; /* 0 at the end, and before the first */
} clmvi_token;

clmvi_token clmvi_token_after(clmvi_token last);

static inline bool clmvi_token_is(clmvi_token token, char symbol) {
  return token.length == 1 && *token.text == symbol;
}

bool clmvi_token_spells(clmvi_token token, const char *name, const char *suffix);
bool clmvi_token_is_word(clmvi_token token);
bool clmvi_token_is_number(clmvi_token token);

/* An integer in decimal digits, without a suffix. */
bool clmvi_token_is_decimal(clmvi_token token);

#endif
