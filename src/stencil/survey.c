/* Reads a body as a row of tokens. It does not parse: the compiler finds the mistakes. */
#include "stencil/body.h"
#include "stencil/names.h"
#include "stencil/tokens.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Instructions, roughly. */
enum { DIVISION_COST = 10, CALL_COST = 20 };

static const char CHEAP_CALLS[] = " abs clamp fabs fma fmax fmin for if mad max min mix select ";
static const char LOOPS[] = " do for goto while ";
static const char UNFIT[] =
    " barrier get_global_id get_global_offset get_global_size get_group_id get_local_id"
    " get_local_size get_num_groups ";

typedef struct survey {
  clmvi_problem *problem;
  const char *body;
  bool has_macros; /* so a name may be called anywhere, with any arguments */
  bool opaque;     /* the compiler may see other tokens than these */
  bool has_loop, assigned[CLMV_MAX_STENCIL_ARRAYS];
  int64_t most_reads; /* of one call, over the offsets that it may have */
} survey;

/* Moves from the "(" or "," before an argument to the "," or ")" after it. Returns the size of a
 * plain number, and otherwise -1. */
static int read_offset(clmvi_token *next) {
  *next = clmvi_token_after(*next);
  if (clmvi_token_is(*next, '-') || clmvi_token_is(*next, '+'))
    *next = clmvi_token_after(*next);
  const clmvi_token first = *next;
  int count = 0;
  for (int depth = 0;
       next->length && (depth > 0 || !(clmvi_token_is(*next, ',') || clmvi_token_is(*next, ')')));
       count++) {
    depth += clmvi_token_is(*next, '(') - clmvi_token_is(*next, ')');
    *next = clmvi_token_after(*next);
  }
  return count == 1 && clmvi_token_is_decimal(first) && first.length < 4
             ? (int)strtol(first.text, NULL, 10)
             : -1;
}

/* A negative offset may be any. */
static void note_read(survey *self, clmvi_array *array, const int *offsets) {
  const clmvi_problem *problem = self->problem;
  int axes = 0;
  int64_t reads = 1;
  for (int axis = 0; axis < CLMV_MAX_STENCIL_AXES; axis++) {
    const int radius = problem->radius[axis],
              reach = offsets[axis] < 0 ? radius : (int)clmvi_min(offsets[axis], radius);
    array->reach[axis] = (int)clmvi_max(array->reach[axis], reach);
    axes += reach > 0;
    reads *= offsets[axis] < 0 ? 2 * radius + 1 : 1;
  }
  array->star = array->star && axes <= 1;
  self->most_reads = clmvi_max(self->most_reads, reads);
  self->problem->reads++;
}

static const int ANY[CLMV_MAX_STENCIL_AXES] = {-1, -1, -1};

/* Takes the name of an array. Returns the last token that needs no further look. */
static clmvi_token read_call(survey *self, clmvi_array *array, clmvi_token name) {
  clmvi_token next = clmvi_token_after(name);
  if (!clmvi_token_is(next, '(')) {
    if (self->has_macros)
      note_read(self, array, ANY);
    return name;
  }
  int offsets[CLMV_MAX_STENCIL_AXES] = {0}, count = 0;
  bool plain = true;
  do {
    offsets[count] = read_offset(&next);
    plain = plain && offsets[count] >= 0;
  } while (++count < self->problem->axes && clmvi_token_is(next, ','));
  const bool whole = count == self->problem->axes && clmvi_token_is(next, ')');
  note_read(self, array, whole && (plain || !self->has_macros) ? offsets : ANY);
  return whole && plain ? next : name;
}

/* Whether an argument is a number with a point and nothing else. */
static bool has_real_offset(clmvi_token name) {
  clmvi_token next = clmvi_token_after(name);
  for (int axis = 0; axis < CLMV_MAX_STENCIL_AXES && clmvi_token_is(next, axis ? ',' : '(');
       axis++) {
    clmvi_token number = clmvi_token_after(next);
    number = clmvi_token_is(number, '-') ? clmvi_token_after(number) : number;
    read_offset(&next);
    if (clmvi_token_is_number(number) && memchr(number.text, '.', number.length) &&
        clmvi_token_after(number).text == next.text)
      return true;
  }
  return false;
}

static bool starts_plain_subscript(clmvi_token next) {
  return clmvi_token_is(next, '[') && clmvi_token_is_decimal(clmvi_token_after(next)) &&
         clmvi_token_is(clmvi_token_after(clmvi_token_after(next)), ']');
}

static bool is_table(const clmvi_problem *problem, clmvi_token name) {
  for (int i = 0; i < problem->param_count; i++)
    if (problem->params[i].is_array && clmvi_token_spells(name, problem->params[i].name, ""))
      return true;
  return false;
}

/* Whether a token may lead to an address that depends on the cells. The only safe use of memory is
 * an array param with a plain subscript, and this moves to the start of that. */
static bool may_stray(const survey *self, clmvi_token *token) {
  clmvi_token next = clmvi_token_after(*token);
  if (is_table(self->problem, *token)) {
    *token = starts_plain_subscript(next) ? next : *token;
    return token->text != next.text;
  }
  if (clmvi_token_is(*token, '&')) {
    while (clmvi_token_is(next, '('))
      next = clmvi_token_after(next);
    return self->has_macros || is_table(self->problem, next);
  }
  return clmvi_token_is(*token, '[') || (clmvi_token_is(*token, '*') && clmvi_token_is(next, ')'));
}

static cl_int refuse(const survey *self, clmvi_token word, const char *why) {
  int64_t line = 1;
  for (const char *text = self->body; text < word.text; text++)
    line += *text == '\n';
  char what[256];
  (void)snprintf(what, sizeof what, "%.*s %s", (int)word.length, word.text, why);
  return clmvi_body_blame(self->body, line, what);
}

static cl_int read_token(survey *self, clmvi_token *next) {
  clmvi_problem *problem = self->problem;
  for (int i = 0; i < problem->array_count; i++) {
    clmvi_array *array = &problem->arrays[i];
    self->assigned[i] = self->assigned[i] || clmvi_token_spells(*next, array->name, "_next");
    if (clmvi_token_spells(*next, array->name, "") ||
        clmvi_token_spells(*next, array->name, "_at")) {
      if (has_real_offset(*next) && !self->opaque && !self->has_macros)
        return refuse(self, *next, "reads an array, and its offsets are integers");
      *next = read_call(self, array, *next);
      return CL_SUCCESS;
    }
  }
  if (clmvi_token_spells(*next, "return", "") && !self->opaque)
    return refuse(self, *next, "is not allowed: use if and else, and macros in place of functions");
  if (clmvi_is_among(next->text, next->length, UNFIT) && !self->opaque)
    return refuse(self, *next, "has no meaning for a cell, whose index is CLMV_INDEX(axis)");
  self->has_loop = self->has_loop || clmvi_is_among(next->text, next->length, LOOPS);
  problem->guarded = problem->guarded || may_stray(self, next);
  if (clmvi_token_is(*next, '/') || clmvi_token_is(*next, '%'))
    problem->divides = problem->divides || !clmvi_token_is_number(clmvi_token_after(*next));
  if (clmvi_token_is_word(*next) && clmvi_token_is(clmvi_token_after(*next), '(') &&
      strncmp(next->text, "as_", 3) != 0)
    problem->operations += clmvi_is_among(next->text, next->length, CHEAP_CALLS) ? 1 : CALL_COST;
  else if (next->length == 1)
    problem->operations += strchr("/%", *next->text)          ? DIVISION_COST
                           : strchr("+-*<>?&|^", *next->text) ? 1
                                                              : 0;
  return CL_SUCCESS;
}

static void find_preprocessing(survey *self) {
  /* Even in a comment, these can join lines. */
  self->opaque = strchr(self->body, '\\') || strstr(self->body, "??");
  for (clmvi_token next = clmvi_token_after((clmvi_token){self->body, 0}); next.length;
       next = clmvi_token_after(next)) {
    self->has_macros =
        self->has_macros ||
        (clmvi_token_is(next, '#') && !clmvi_token_spells(clmvi_token_after(next), "pragma", ""));
    self->opaque = self->opaque || clmvi_token_is(next, '"') || clmvi_token_is(next, '\'') ||
                   strncmp(next.text, "##", 2) == 0 || strncmp(next.text, "%:", 2) == 0 ||
                   strncmp(next.text, "<:", 2) == 0 ||
                   (clmvi_token_is(next, '#') && *clmvi_token_after(next).text == 'i' &&
                    strncmp(clmvi_token_after(next).text, "if", 2) != 0);
  }
}

cl_int clmvi_body_survey(clmvi_problem *problem, const char *body) {
  survey self = {.problem = problem, .body = body};
  find_preprocessing(&self);
  for (int i = 0; i < problem->array_count; i++)
    problem->arrays[i].star = true;
  for (clmvi_token next = clmvi_token_after((clmvi_token){body, 0}); next.length;
       next = clmvi_token_after(next))
    CLMVI_TRY(read_token(&self, &next));
  for (int i = 0; i < problem->array_count; i++) {
    clmvi_array *array = &problem->arrays[i];
    if (self.opaque) {
      note_read(&self, array, ANY);
    } else if (i < problem->field_count && !self.assigned[i]) {
      char what[2 * CLMVI_NAME_BYTES];
      (void)snprintf(what, sizeof what, "%s_next is never assigned", array->name);
      return clmvi_body_blame(body, 0, what);
    }
    for (int axis = 0; axis < problem->axes; axis++)
      problem->reach[axis] = (int)clmvi_max(problem->reach[axis], array->reach[axis]);
  }
  /* A loop or a macro is taken to visit each offset that its reads may have. */
  if (self.has_loop || self.has_macros) {
    problem->operations += 2 * (self.most_reads - 1) * (self.most_reads > 0);
    problem->reads += self.most_reads;
  }
  problem->operations = clmvi_max(problem->operations, 1);
  problem->guarded = problem->guarded || self.has_loop || self.opaque;
  problem->lanewise = !problem->guarded && clmvi_body_is_lanewise(problem, body);
  return CL_SUCCESS;
}
