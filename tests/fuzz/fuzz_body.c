/* The reading of any text as a body. It must end with a sentence, or with a footprint within the
 * radius and a text whose brackets match. Other line ends must change nothing. */
#include "input.h"
#include "tests/support/reading.h"

#include <stdio.h>
#include <stdlib.h>

static const char *body;

void fuzz_fail(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: %s is false; the sentence is \"%s\", for\n%s\n", file, line, condition,
          clmv_last_error(), body);
  abort();
}

static cl_int read_with(clmvi_reading *reading, clmvi_problem *problem, const char *text,
                        int radius) {
  *problem = small_problem();
  problem->has_radius = radius > 0;
  problem->radius[0] = problem->radius[1] = radius;
  return clmvi_body_read(reading, problem,
                         &(clmvi_texts){.body = text, .find_branches = take_every_branch});
}

static int open_brackets(const char *text) {
  int count = 0;
  for (; *text; text++)
    count += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
  return count;
}

static void check_reading(const clmvi_reading *reading, const clmvi_problem *problem) {
  const clmvi_footprint *u = clmvi_footprint_of(problem, 0);
  for (int axis = 0; axis < problem->axes; axis++) {
    CHECK(problem->radius[axis] >= 1 && problem->radius[axis] <= CLMV_MAX_STENCIL_RADIUS);
    CHECK(-problem->radius[axis] <= u->low[axis] && u->low[axis] <= u->high[axis]);
    CHECK(u->high[axis] <= problem->radius[axis]);
  }
  CHECK(problem->params[2].assumed <= problem->params[2].entries);
  CHECK(strpbrk(reading->running.items, "\"'") || open_brackets(reading->running.items) == 0);
}

/* The first byte gives the radius. Without the assignment, few texts would pass. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  clmvi_bytes text = {0};
  CHECK(clmvi_bytes_print(&text, "u_next = 0;\n%.*s", (int)size - (size > 0),
                          size > 0 ? (const char *)data + 1 : "") == CL_SUCCESS);
  body = text.items;
  const int radius = size > 0 ? *data % 3 : 0;
  clmvi_reading readings[2] = {0};
  clmvi_problem problem;
  const cl_int status = read_with(&readings[0], &problem, text.items, radius);
  CHECK(status == CL_SUCCESS || (status == CL_BUILD_PROGRAM_FAILURE && *clmv_last_error()));
  if (status == CL_SUCCESS)
    check_reading(&readings[0], &problem);
  if (status == CL_SUCCESS && !strchr(text.items, '\r')) {
    for (char *end = text.items; (end = strchr(end, '\n'));)
      *end = '\r';
    CHECK(read_with(&readings[1], &problem, text.items, radius) == CL_SUCCESS);
    CHECK(strcmp(readings[0].running.items, readings[1].running.items) == 0);
  }
  clmvi_reading_release(&readings[0]);
  clmvi_reading_release(&readings[1]);
  free(text.items);
  return 0;
}
