/* Whether a body gives each lane of a vector the bits that it gives a scalar. That is so if it has
 * only +, -, * and fma, and every operand is an int or has the one type of all the arrays. */
#include "stencil/body.h"
#include "stencil/names.h"
#include "stencil/tokens.h"

#include <string.h>

static bool has_any(clmvi_token token, const char *symbols) {
  for (size_t i = 0; i < token.length; i++)
    if (strchr(symbols, token.text[i]))
      return true;
  return false;
}

static bool is_fit_number(clmvi_token token, clmv_type type) {
  if (clmvi_token_is_decimal(token))
    return token.length < 10;
  const char last = token.text[token.length - 1];
  return has_any(token, has_any(token, "xX") ? "pP" : ".eE") &&
         strchr(type == CLMV_TYPE_FLOAT ? "fF" : ".0123456789", last);
}

static bool is_fit_symbol(clmvi_token token, clmvi_token next) {
  const char symbol = *token.text;
  /* Comparisons, increments and lists of initialisers all differ on vectors. */
  if (strchr("=+-", symbol) && token.text[1] == symbol)
    return false;
  return strchr("=+-*(),;{}[]", symbol) && !(strchr("=)", symbol) && clmvi_token_is(next, '{'));
}

static bool is_fit_word(const clmvi_problem *problem, clmvi_token token, clmvi_token next) {
  const clmv_type type = problem->arrays->type;
  for (int i = 0; i < problem->array_count; i++)
    if (clmvi_token_spells(token, problem->arrays[i].name, "") ||
        clmvi_token_spells(token, problem->arrays[i].name, "_next"))
      return true;
  for (int i = 0; i < problem->param_count; i++)
    if (clmvi_token_spells(token, problem->params[i].name, ""))
      return problem->params[i].type == type;
  if (clmvi_token_spells(token, clmv_type_name(type), "") ||
      clmvi_token_spells(token, "const", "") || clmvi_token_spells(token, "fma", ""))
    return !clmvi_token_is(next, '*');
  /* A variable. The constants of OpenCL C are in capitals. */
  return *token.text >= 'a' && *token.text <= 'z' && !clmvi_is_reserved(token.text, token.length) &&
         !clmvi_token_is(next, '(') && !clmvi_token_is(next, '[');
}

bool clmvi_body_is_lanewise(const clmvi_problem *problem, const char *body) {
  const clmv_type type = problem->arrays->type;
  bool fit = (type == CLMV_TYPE_FLOAT || type == CLMV_TYPE_DOUBLE) &&
             clmvi_array_named(problem, "fma") < 0 && clmvi_param_named(problem, "fma") < 0;
  for (int i = 0; i < problem->array_count; i++)
    fit = fit && problem->arrays[i].type == type;
  /* A bit for each open bracket, the innermost lowest: whether it may hold commas. After a cast, a
   * list would become a vector. */
  uint64_t lists = 1;
  clmvi_token last = {"", 0}, token = clmvi_token_after((clmvi_token){body, 0});
  for (clmvi_token next; fit && token.length; last = token, token = next) {
    next = clmvi_token_after(token);
    lists = clmvi_token_is(token, '(') ? 2 * lists + clmvi_token_is_word(last)
                                       : lists >> clmvi_token_is(token, ')');
    if (lists >> 62 || (clmvi_token_is(token, ',') && lists % 2 == 0))
      return false;
    const clmvi_token bits = clmvi_token_after(next), end = clmvi_token_after(bits);
    if (clmvi_token_spells(token, "as_", clmv_type_name(type)) && clmvi_token_is(next, '(') &&
        clmvi_token_is_number(bits) && clmvi_token_is(end, ')'))
      next = clmvi_token_after(end);
    else
      fit = clmvi_token_is_number(token) ? is_fit_number(token, type)
            : clmvi_token_is_word(token) ? is_fit_word(problem, token, next)
                                         : is_fit_symbol(token, next);
  }
  return fit;
}
