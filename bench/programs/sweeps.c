/* Turns the words of a sweep into a stencil's options, and back. */
#include "bench/programs/sweeps.h"

#include "bench/programs/program.h"
#include "support/fatal.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether `pin` is `key` and then up to `most` numbers with an x between them. */
static bool parse_sizes(const char *pin, const char *key, int most, int64_t *sizes) {
  if (strncmp(pin, key, strlen(key)) != 0)
    return false;
  const char *next = pin + strlen(key);
  for (int i = 0; i < most && isdigit((unsigned char)*next); i++) {
    char *end = NULL;
    sizes[i] = strtoll(next, &end, 10);
    if (*end != 'x')
      return *end == '\0' && sizes[i] <= INT32_MAX;
    next = end + 1;
  }
  return false;
}

static bool parse_pin(const char *pin, clmv_stencil_options *pins) {
  for (clmv_schedule schedule = CLMV_SCHEDULE_AUTO; clmv_schedule_name(schedule); schedule++)
    if (strcmp(pin, clmv_schedule_name(schedule)) == 0) {
      pins->schedule = schedule;
      return true;
    }
  if (strcmp(pin, "measure") == 0) {
    pins->measure = CL_TRUE;
    return true;
  }
  if (strcmp(pin, "portable") == 0) {
    pins->portable = CL_TRUE;
    return true;
  }
  if (strcmp(pin, "in_place") == 0) {
    pins->in_place = CL_TRUE;
    return true;
  }
  int64_t depth = 0;
  if (parse_sizes(pin, "depth=", 1, &depth)) {
    pins->depth = (int)depth;
    return true;
  }
  return parse_sizes(pin, "tile=", CLMV_MAX_STENCIL_AXES, pins->tile) ||
         parse_sizes(pin, "item=", CLMV_MAX_STENCIL_AXES, pins->item);
}

bool sweep_parse(const char **text, clmv_stencil_options *pins, char words[MAX_SWEEP_WORDS]) {
  const char *start = *text + strspn(*text, " \n");
  const int length = (int)strcspn(start, " \n");
  if (length >= MAX_SWEEP_WORDS)
    die("a sweep of --sweeps has at most %d characters", MAX_SWEEP_WORDS - 1);
  *text = start + length;
  *pins = (clmv_stencil_options){.struct_size = sizeof *pins};
  snprintf(words, MAX_SWEEP_WORDS, "%.*s", length, start);
  for (const char *next = words; *next;) {
    const int pin_length = (int)strcspn(next, ",");
    char pin[MAX_SWEEP_WORDS];
    snprintf(pin, sizeof pin, "%.*s", pin_length, next);
    if (!parse_pin(pin, pins))
      die("--sweeps takes a schedule, depth=N, tile=AxB, item=AxB, in_place, measure and "
          "portable, not \"%s\"",
          pin);
    next += pin_length + (next[pin_length] == ',');
  }
  return length > 0;
}

void sweep_print(const clmv_stencil_info *info, int axes, char words[MAX_SWEEP_WORDS]) {
  char *text = NULL;
  append(&text, "%s,depth=%d", clmv_schedule_name(info->schedule), info->depth);
  for (int axis = 0; axis < axes; axis++)
    append(&text, "%s%" PRId64, axis ? "x" : ",tile=", info->tile[axis]);
  for (int axis = 0; axis < axes; axis++)
    append(&text, "%s%" PRId64, axis ? "x" : ",item=", info->item[axis]);
  snprintf(words, MAX_SWEEP_WORDS, "%s", text);
  free(text);
}
