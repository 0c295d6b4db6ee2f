/* Quotes a line of the body in an error, and finds that line from a compiler's log. */
#include "stencil/body/text/diagnostics.h"

#include "stencil/program/names.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The most of a line that is quoted, and of what is said about it. */
enum { QUOTED_BYTES = 300, WHAT_BYTES = 1024 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

size_t clmvi_line_end_at(const char *text) {
  /* A file that was converted twice has CR CR LF. */
  if (strncmp(text, "\r\r\n", 3) == 0)
    return 3;
  if (strncmp(text, "\r\n", 2) == 0)
    return 2;
  return *text == '\r' || *text == '\n';
}

/* Returns NULL if there is no further line. */
static const char *next_line(const char *text) {
  text += strcspn(text, "\r\n");
  return *text ? text + clmvi_line_end_at(text) : NULL;
}

void clmvi_say_about_line(const char *body, int64_t line, const char *format, ...) {
  char what[WHAT_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(what, sizeof what, format, arguments);
  va_end(arguments);
  if (line == 0) {
    clmvi_say("in the body: %s", what);
    return;
  }
  for (int64_t i = 1; i < line && next_line(body); i++)
    body = next_line(body);
  if (strncmp(body, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
    body += strlen(BYTE_ORDER_MARK);
  body += strspn(body, " \t");
  clmvi_say("line %" PRId64 " of the body: %s\n    %.*s", line, what,
            (int)clmvi_min((int64_t)strcspn(body, "\r\n"), QUOTED_BYTES), body);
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

/* Where a message has the text of one of body.cl's assertions, or NULL. */
static const char *find_assertion(const char *what) {
  static const char *const STARTS[] = {"an offset of ", "CLMV_INDEX names", "an index is beyond"};
  for (size_t i = 0; i < sizeof STARTS / sizeof *STARTS; i++)
    if (strstr(what, STARTS[i]))
      return strstr(what, STARTS[i]);
  return NULL;
}

/* Says what the library's macros meant, in place of how they failed. */
static void reword(const clmvi_problem *problem, const char *body, int64_t line, const char *what) {
  const char *asserted = find_assertion(what);
  const char *quote = strchr(what, '\'');
  char name[2 * CLMVI_NAME_BYTES] = "";
  if (quote)
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(quote + 1, "'"), quote + 1);

  if (asserted)
    clmvi_say_about_line(body, line, "%.*s", (int)strcspn(asserted, "\""), asserted);
  else if (strstr(what, "static") && strstr(what, "constant expression"))
    clmvi_say_about_line(body, line,
                         "an offset or an axis is not a constant; NAME_at takes offsets that vary");
  else if (strstr(what, "undeclared identifier") && clmvi_array_named(problem, name) >= 0)
    clmvi_say_about_line(body, line, "%s is an array: read it as %s(%.*s)", name, name,
                         2 * problem->axes - 1, "0,0,0");
  else
    clmvi_say_about_line(body, line, "%s", what);
}

const clmvi_text_place *clmvi_translate_log(const clmvi_problem *problem,
                                            const clmvi_text_place *places, int count) {
  const char *log = strchr(clmv_last_error(), '\n');
  const char *error = log ? strstr(log, "error: ") : NULL;
  if (!error)
    return NULL;
  while (error[-1] != '\n')
    error--;
  char message[WHAT_BYTES];
  (void)snprintf(message, sizeof message, "%.*s", (int)strcspn(error, "\n"), error);
  int64_t line = 0;
  const char *rest = find_place(message, &line);
  for (int i = count - 1; rest && i >= 0; i--)
    if (line >= places[i].line) {
      reword(problem, places[i].text, (line - places[i].line) / places[i].spacing + 1,
             words_after(rest));
      return &places[i];
    }
  return NULL;
}
