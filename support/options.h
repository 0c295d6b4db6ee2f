/* The command line of the programs clmove and clmove-exchange. */
#ifndef CLMOVE_SUPPORT_OPTIONS_H
#define CLMOVE_SUPPORT_OPTIONS_H

#include <clmove/clmove.h>
#include <stdbool.h>

/* An option that was not given is zero. */
typedef struct options {
  const char *device, *suite;
  const char *match;        /* --case */
  const char *shape, *axes; /* for options_list */
  const char *sweeps;
  int64_t element_size, seed, trials, threads, steps;
  int64_t shard, shards; /* this process's number from 0, and how many there are */
  clmv_route route;
  clmv_device_shape device_shape;
  clmv_transfer transfer;
  bool has_seed; /* 0 is a seed too */
  bool quick, json, no_baselines, stand_ins, build_only, explain;
} options;

/* arguments[0] is the command, and `allowed` has the letters of its options in options.c. */
options options_parse(int count, char **arguments, const char *allowed);

/* Reads up to CLMV_MAX_AXES numbers separated by commas, and returns how many there are. */
int options_list(const char *name, const char *text, int64_t *values);

#endif
