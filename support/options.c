/* Reads options, as `--name value` or `--name=value`. Each has a letter, by which a command allows
 * it. */
#include "support/options.h"

#include "support/fatal.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct option {
  const char *name;
  char letter;
  bool takes_value;
} option;

static const option KNOWN[] = {
    {"device", 'd', true},        {"shape", 's', true},       {"axes", 'a', true},
    {"elem", 'e', true},          {"route", 'r', true},       {"device-shape", 'k', true},
    {"seed", 'x', true},          {"trials", 't', true},      {"suite", 'u', true},
    {"case", 'c', true},          {"quick", 'q', false},      {"json", 'j', false},
    {"no-baselines", 'n', false}, {"transfer", 'f', true},    {"threads", 'h', true},
    {"stand-ins", 'i', false},    {"sweeps", 'w', true},      {"steps", 'p', true},
    {"shard", 'S', true},         {"build-only", 'b', false}, {"explain", 'X', false},
};

int options_list(const char *name, const char *text, int64_t *values) {
  const char *next = text;
  for (int count = 0; count < CLMV_MAX_AXES; count++) {
    char *end = NULL;
    errno = 0;
    values[count] = strtoll(next, &end, 10);
    if (!isdigit((unsigned char)*next) || errno != 0 || (*end != ',' && *end != '\0'))
      die("--%s takes whole numbers from 0 to 2^63 - 1, not \"%s\"", name, text);
    if (*end == '\0')
      return count + 1;
    next = end + 1;
  }
  die("--%s has more than %d entries", name, CLMV_MAX_AXES);
}

static int64_t parse_number(const char *name, const char *text, int least) {
  int64_t values[CLMV_MAX_AXES];
  if (options_list(name, text, values) != 1 || values[0] < least)
    die("--%s takes one number of at least %d, not \"%s\"", name, least, text);
  return values[0];
}

static clmv_route parse_route(const char *text) {
  char names[256] = "auto";
  for (clmv_route route = CLMV_ROUTE_AUTO; clmv_route_name(route); route++) {
    const char *name = clmv_route_name(route);
    if (strcmp(text, name) == 0)
      return route;
    const char *joint = clmv_route_name(route + 1) ? ", " : " or ";
    const size_t used = strlen(names);
    if (route != CLMV_ROUTE_AUTO)
      snprintf(names + used, sizeof names - used, "%s%s", joint, name);
  }
  die("--route is %s, not \"%s\"", names, text);
}

static clmv_transfer parse_transfer(const char *text) {
  for (clmv_transfer kind = CLMV_TRANSFER_AUTO; clmv_transfer_name(kind); kind++)
    if (strcmp(text, clmv_transfer_name(kind)) == 0)
      return kind;
  die("--transfer is auto, plain, rect, pipeline or mapped, not \"%s\"", text);
}

static clmv_device_shape parse_device_shape(const char *text) {
  static const char *const names[] = {"auto", "gpu", "cpu"};
  for (clmv_device_shape shape = CLMV_DEVICE_SHAPE_AUTO; shape <= CLMV_DEVICE_SHAPE_CPU; shape++)
    if (strcmp(text, names[shape]) == 0)
      return shape;
  die("--device-shape is auto, gpu or cpu, not \"%s\"", text);
}

static void parse_shard(options *given, const char *text) {
  int64_t values[CLMV_MAX_AXES];
  if (options_list("shard", text, values) != 2 || values[0] >= values[1])
    die("--shard takes K,N with K from 0 to N - 1, not \"%s\"", text);
  given->shard = values[0];
  given->shards = values[1];
}

static void set(options *given, const option *known, const char *text) {
  switch (known->letter) {
  case 'd':
    given->device = text;
    break;
  case 's':
    given->shape = text;
    break;
  case 'a':
    given->axes = text;
    break;
  case 'e':
    given->element_size = parse_number(known->name, text, 1);
    break;
  case 'r':
    given->route = parse_route(text);
    break;
  case 'k':
    given->device_shape = parse_device_shape(text);
    break;
  case 'f':
    given->transfer = parse_transfer(text);
    break;
  case 'h':
    given->threads = parse_number(known->name, text, 1);
    break;
  case 'x':
    given->seed = parse_number(known->name, text, 0);
    given->has_seed = true;
    break;
  case 't':
    given->trials = parse_number(known->name, text, 1);
    break;
  case 'u':
    given->suite = text;
    break;
  case 'c':
    given->match = text;
    break;
  case 'w':
    given->sweeps = text;
    break;
  case 'p':
    given->steps = parse_number(known->name, text, 1);
    break;
  case 'S':
    parse_shard(given, text);
    break;
  case 'b':
    given->build_only = true;
    break;
  case 'X':
    given->explain = true;
    break;
  case 'i':
    given->stand_ins = true;
    break;
  case 'q':
    given->quick = true;
    break;
  case 'j':
    given->json = true;
    break;
  default:
    given->no_baselines = true;
  }
}

/* The option whose whole name is the first `length` characters of `word`, after two dashes. An
 * abbreviation would stop working as soon as another option began like it. */
static const option *find(const char *word, size_t length) {
  for (const option *known = KNOWN; known < KNOWN + sizeof KNOWN / sizeof *KNOWN; known++)
    if (length == 2 + strlen(known->name) && word[1] == '-' &&
        strncmp(word + 2, known->name, length - 2) == 0)
      return known;
  die("unknown option %s; try `clmove --help`", word);
}

options options_parse(int count, char **arguments, const char *allowed) {
  options given = {0};
  int at = 1;
  while (at < count && arguments[at][0] == '-' && arguments[at][1] != '\0') {
    const char *word = arguments[at++];
    if (strcmp(word, "--") == 0)
      break;
    const size_t length = strcspn(word, "=");
    const option *known = find(word, length);
    const char *value = word[length] ? word + length + 1 : NULL;
    if (value && !known->takes_value)
      die("--%s takes no value", known->name);
    if (!value && known->takes_value) {
      if (at == count)
        die("%s needs a value", word);
      value = arguments[at++];
    }
    if (!strchr(allowed, known->letter))
      die("%s does not take --%s", arguments[0], known->name);
    set(&given, known, value ? value : "");
  }
  if (at < count)
    die("unexpected argument \"%s\"; try `clmove --help`", arguments[at]);
  return given;
}
