/* Errors that point at the user's own line. */
#include "stencil/body.h"
#include "stencil/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 300 };

static const char UNMATCHED[] = "a brace, a bracket or a comment is not matched";

cl_int clmvi_body_blame(const char *body, int64_t line, const char *what) {
  if (line == 0)
    return clmvi_fail(CL_BUILD_PROGRAM_FAILURE, "in the body: %s", what);
  for (int64_t i = 1; i < line && strchr(body, '\n'); i++)
    body = strchr(body, '\n') + 1;
  body += strspn(body, " \t");
  return clmvi_fail(CL_BUILD_PROGRAM_FAILURE, "line %" PRId64 " of the body: %s\n    %.*s", line,
                    what, (int)clmvi_min((int64_t)strcspn(body, "\r\n"), QUOTED_BYTES), body);
}

/* Finds ":LINE:COLUMN" in a message. Returns what follows, or NULL. */
static const char *find_place(const char *text, int64_t *line) {
  for (text = strchr(text, ':'); text; text = strchr(text + 1, ':')) {
    char *end = NULL;
    *line = strtoll(text + 1, &end, 10);
    if (end > text + 1 && *end == ':' && strspn(end + 1, "0123456789") > 0)
      return end + 1;
  }
  return NULL;
}

/* Compilers write "FILE:3:9: error: WHAT", or "error: FILE:3:9 <Spelling=...>: WHAT". */
static const char *words_after(const char *place) {
  const char *what = strstr(place, ": ");
  what = what ? what + 2 : place;
  return strncmp(what, "error: ", 7) == 0 ? what + 7 : what;
}

/* Says what the library's macros meant, in place of how they failed. */
static void reword(const clmvi_problem *problem, char *text, size_t size, const char *what) {
  const char *beyond = strstr(what, "an offset of "), *lacks = strstr(what, "CLMV_INDEX names");
  const char *quote = strchr(what, '\'');
  char name[2 * CLMVI_NAME_BYTES] = "";
  if (quote)
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(quote + 1, "'"), quote + 1);
  if (beyond || lacks) {
    what = beyond ? beyond : lacks;
    (void)snprintf(text, size, "%.*s", (int)strcspn(what, "\""), what);
  } else if (strstr(what, "static") && strstr(what, "constant expression")) {
    (void)snprintf(text, size,
                   "an offset or an axis is not a constant; NAME_at takes offsets that vary");
  } else if (strstr(what, "macro invocation")) {
    (void)snprintf(text, size, "a read has one offset for each of the grid's %d axes (%s)",
                   problem->axes, what);
  } else if (strstr(what, "undeclared identifier") && clmvi_array_named(problem, name) >= 0) {
    (void)snprintf(text, size, "%s is an array: read it as %s(%.*s)", name, name,
                   2 * problem->axes - 1, "0,0,0");
  } else if (strstr(what, "_next' is uninitialized")) {
    (void)snprintf(text, size, "%s is not assigned before its use, or at all", name);
  } else if (strstr(what, "non-void function")) {
    (void)snprintf(text, size, "%s", UNMATCHED);
  } else {
    (void)snprintf(text, size, "%s", what);
  }
}

void clmvi_body_translate(const clmvi_problem *problem, const char *body, int64_t first,
                          int64_t again) {
  const char *log = strchr(clmv_last_error(), '\n'), *error = log ? strstr(log, "error: ") : NULL;
  if (!error)
    return;
  while (error[-1] != '\n')
    error--;
  char message[1024], what[sizeof message + 64];
  (void)snprintf(message, sizeof message, "%.*s", (int)strcspn(error, "\n"), error);
  int64_t line = 0, lines = 1;
  const char *place = find_place(message, &line);
  if (!place || line < first)
    return;
  for (const char *text = body; text[0] && text[strspn(text, " \t\r\n")]; text++)
    lines += *text == '\n';
  line -= (line < again ? first : again) - 1;
  reword(problem, what, sizeof what, words_after(place));
  /* What follows the body fails if that ends too soon, or leaves a field out. */
  if (line > lines && !strstr(what, "not assigned") && !strstr(what, "expected"))
    (void)snprintf(what, sizeof what, "%s", UNMATCHED);
  (void)clmvi_body_blame(
      body, line > lines && strstr(what, "not assigned") ? 0 : clmvi_min(line, lines), what);
}
