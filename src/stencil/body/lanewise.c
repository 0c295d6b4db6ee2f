/* Whether a body gives each lane of a vector the bits that it gives a scalar. That is so if it has
 * only +, -, * and fma, and every operand is an int or has the one type of all the arrays. */
#include "stencil/body/passes.h"
#include "stencil/program/names.h"

static bool is_fit_number(const char *text, clmv_type type) {
  const size_t length = strlen(text);
  if (strspn(text, "0123456789") == length)
    return length < 10; /* so that it is an int */
  const char *signs_of_a_real = strpbrk(text, "xX") ? "pP" : ".eE";
  const char *last_characters = type == CLMV_TYPE_FLOAT ? "fF" : ".0123456789";
  return strpbrk(text, signs_of_a_real) && strchr(last_characters, text[length - 1]);
}

/* Comparisons, increments and lists of initialisers all differ on vectors. */
static bool is_fit_symbol(const clmvi_token *token) {
  return clmvi_is_one_of(token, " = + - * += -= *= ( ) , ; { } [ ] ") &&
         !(clmvi_is_one_of(token, " = ) ") && clmvi_is(token + 1, "{"));
}

static bool is_fit_word(const clmvi_problem *problem, const clmvi_token *token) {
  const clmv_type type = problem->arrays->type;
  for (int i = 0; i < problem->array_count; i++)
    if (clmvi_is(token, problem->arrays[i].name) ||
        clmvi_spells(token, problem->arrays[i].name, "_next"))
      return true;
  const int param = clmvi_param_named(problem, token->text);
  if (param >= 0)
    return problem->params[param].type == type;
  if (clmvi_is(token, clmv_type_name(type)) || clmvi_is_one_of(token, " const fma "))
    return !clmvi_is(token + 1, "*");
  /* A variable. The constants of OpenCL C are in capitals. */
  return *token->text >= 'a' && *token->text <= 'z' &&
         !clmvi_is_reserved(token->text, strlen(token->text)) &&
         !clmvi_is_one_of(token + 1, " ( [ ");
}

/* As in as_float(0x3f800000U), which has four tokens. */
static bool starts_bits(const clmvi_token *token, clmv_type type) {
  return clmvi_spells(token, "as_", clmv_type_name(type)) && clmvi_is(token + 1, "(") &&
         token[2].kind == CLMVI_TOKEN_NUMBER && clmvi_is(token + 3, ")");
}

static bool is_fit(const clmvi_problem *problem, const clmvi_token *token) {
  if (token->kind == CLMVI_TOKEN_NUMBER)
    return is_fit_number(token->text, problem->arrays->type);
  if (token->kind == CLMVI_TOKEN_WORD)
    return is_fit_word(problem, token);
  return is_fit_symbol(token);
}

bool clmvi_is_lanewise(const clmvi_problem *problem, const clmvi_tokens *expanded) {
  const clmv_type type = problem->arrays->type;
  bool fit = (type == CLMV_TYPE_FLOAT || type == CLMV_TYPE_DOUBLE) &&
             clmvi_array_named(problem, "fma") < 0 && clmvi_param_named(problem, "fma") < 0;
  for (int i = 0; i < problem->array_count; i++)
    fit = fit && problem->arrays[i].type == type;
  /* A bit for each open bracket, the innermost lowest: whether it may hold commas. After a cast, a
   * list would become a vector. */
  uint64_t lists = 1;
  for (const clmvi_token *token = expanded->items; fit && token->kind != CLMVI_TOKEN_END; token++) {
    if (clmvi_is(token, "("))
      lists = 2 * lists + (token > expanded->items && token[-1].kind == CLMVI_TOKEN_WORD);
    if (clmvi_is(token, ")"))
      lists /= 2;
    const bool is_too_deep = lists >> 62 != 0;
    if (is_too_deep || (clmvi_is(token, ",") && lists % 2 == 0))
      return false;
    if (starts_bits(token, type))
      token += 3;
    else
      fit = is_fit(problem, token);
  }
  return fit;
}
