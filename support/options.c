/* Reads long options with getopt_long. Each has a letter, by which a command allows it. */
#include "support/options.h"

#include "support/fatal.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct option KNOWN[] = {
    {"device", required_argument, NULL, 'd'},  {"shape", required_argument, NULL, 's'},
    {"axes", required_argument, NULL, 'a'},    {"elem", required_argument, NULL, 'e'},
    {"route", required_argument, NULL, 'r'},   {"device-shape", required_argument, NULL, 'k'},
    {"seed", required_argument, NULL, 'x'},    {"trials", required_argument, NULL, 't'},
    {"suite", required_argument, NULL, 'u'},   {"case", required_argument, NULL, 'c'},
    {"quick", no_argument, NULL, 'q'},         {"json", no_argument, NULL, 'j'},
    {"no-baselines", no_argument, NULL, 'n'},  {"transfer", required_argument, NULL, 'f'},
    {"threads", required_argument, NULL, 'h'}, {"stand-ins", no_argument, NULL, 'i'},
    {"sweeps", required_argument, NULL, 'w'},  {"steps", required_argument, NULL, 'p'},
    {"shard", required_argument, NULL, 'S'},   {"build-only", no_argument, NULL, 'b'},
    {"explain", no_argument, NULL, 'X'},       {NULL, 0, NULL, 0},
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

static void set(options *given, const struct option *option, const char *text) {
  switch (option->val) {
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
    given->element_size = parse_number(option->name, text, 1);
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
    given->threads = parse_number(option->name, text, 1);
    break;
  case 'x':
    given->seed = parse_number(option->name, text, 0);
    given->has_seed = true;
    break;
  case 't':
    given->trials = parse_number(option->name, text, 1);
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
    given->steps = parse_number(option->name, text, 1);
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

options options_parse(int count, char **arguments, const char *allowed) {
  options given = {0};
  opterr = 0;
  for (int at = 1;; at = optind) {
    /* "+" stops at the first word that is no option, and ":" tells a missing value apart. */
    int index = 0;
    const int letter = getopt_long(count, arguments, "+:", KNOWN, &index);
    if (letter == -1)
      break;
    if (letter == ':')
      die("%s needs a value", arguments[at]);
    if (letter == '?' && optopt != 0 && arguments[at][1] == '-')
      die("%.*s takes no value", (int)strcspn(arguments[at], "="), arguments[at]);
    /* An abbreviation would stop working as soon as another option began like it. */
    if (letter == '?' || strcspn(arguments[at], "=") != 2 + strlen(KNOWN[index].name))
      die("unknown option %s; try `clmove --help`", arguments[at]);
    if (!strchr(allowed, letter))
      die("%s does not take --%s", arguments[0], KNOWN[index].name);
    set(&given, &KNOWN[index], optarg);
  }
  if (optind < count)
    die("unexpected argument \"%s\"; try `clmove --help`", arguments[optind]);
  return given;
}
