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
  const size_t length = *text == '[' ? strspn(text + 1, DIGITS) : 0;
  return length > 0 && text[1 + length] == ']' ? text + length + 2 : NULL;
}

static const char *skip_optional(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

bool clmvi_is_type_name(const char *text) {
  const char *rest = skip_identifier(skip_optional(text, *text == 's' ? "struct " : "union "));
  return rest && !*rest;
}

bool clmvi_is_member_path(const char *text) {
  const char *rest = skip_identifier(text);
  while (rest && *rest)
    rest = *rest == '.' ? skip_identifier(rest + 1) : skip_index(rest);
  return rest != NULL;
}
