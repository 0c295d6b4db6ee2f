#include "stencil/tokens.h"

#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$"

static const char *skip_space(const char *text) {
  for (;;) {
    text += strspn(text, " \t\n\r\f\v");
    if (text[0] != '/' || (text[1] != '/' && text[1] != '*'))
      return text;
    const char *end = text[1] == '*' ? strstr(text + 2, "*/") : NULL;
    text = end ? end + 2 : text + strcspn(text, text[1] == '/' ? "\n\r" : "");
  }
}

bool clmvi_token_is_word(clmvi_token token) { return strspn(token.text, LETTERS) > 0; }

bool clmvi_token_is_number(clmvi_token token) {
  return strspn(token.text + (*token.text == '.'), DIGITS) > 0;
}

clmvi_token clmvi_token_after(clmvi_token last) {
  clmvi_token next = {skip_space(last.text + last.length), 0};
  const char *text = next.text;
  if (clmvi_token_is_number(next)) {
    /* An exponent may have a sign. */
    do
      next.length += 1 + strspn(text + next.length + 1, LETTERS DIGITS ".");
    while (strchr("eEpP", text[next.length - 1]) && strspn(text + next.length, "+-") > 0);
  } else {
    next.length = clmvi_token_is_word(next) ? strspn(text, LETTERS DIGITS) : *text != '\0';
  }
  return next;
}

bool clmvi_token_spells(clmvi_token token, const char *name, const char *suffix) {
  const size_t length = strlen(name);
  return token.length == length + strlen(suffix) && strncmp(token.text, name, length) == 0 &&
         strncmp(token.text + length, suffix, token.length - length) == 0;
}

bool clmvi_token_is_decimal(clmvi_token token) {
  return token.length > 0 && strspn(token.text, DIGITS) == token.length &&
         (*token.text != '0' || token.length == 1);
}
