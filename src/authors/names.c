/* A small scanner for the names of types and members. */
#include "authors/names.h"

#include <string.h>

#define DIGITS "0123456789"

/* Both return what follows, or NULL if the text does not start with one. */
static const char *skip_identifier(const char *text) {
  const size_t length =
      strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS);
  return length > 0 && strspn(text, DIGITS) == 0 ? text + length : NULL;
}

static const char *skip_index(const char *text) {
  if (*text != '[')
    return NULL;
  const size_t length = strspn(text + 1, DIGITS);
  return length > 0 && text[1 + length] == ']' ? text + length + 2 : NULL;
}

static const char *skip_keyword(const char *text) {
  static const char *const keywords[] = {"struct ", "union "};
  for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
    if (strncmp(text, keywords[i], strlen(keywords[i])) == 0)
      return text + strlen(keywords[i]);
  return text;
}

bool clmvi_is_type_name(const char *text) {
  const char *rest = skip_identifier(skip_keyword(text));
  return rest && !*rest;
}

bool clmvi_is_member_path(const char *text) {
  const char *rest = skip_identifier(text);
  while (rest && *rest)
    rest = *rest == '.' ? skip_identifier(rest + 1) : skip_index(rest);
  return rest != NULL;
}
