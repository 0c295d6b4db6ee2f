/* `clmove selftest`: the random trials of check/, in groups, on the user's own device. */
#include "check/copy/trial.h"
#include "check/halo/trial.h"
#include "check/header/trials.h"
#include "check/reduce/trial.h"
#include "check/stencil/trial.h"
#include "cli/commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const int64_t DEFAULT_TRIALS = 100;
/* Several tiles along each axis, and quick to check. */
static const int64_t MOVE_BYTES = 256 << 10;
/* Larger moves that compute would each build a kernel. */
static const int64_t JOB_BYTES = 1500;
/* Low enough for the larger trials to use a CPU's streaming stores. */
static const size_t STREAMING_BYTES = 32 << 10;
/* Low enough for most transfers to have several chunks. */
static const size_t STAGING_BYTES = 100000;

/* Enough for a grid to have seams between its tiles. */
static const int64_t STENCIL_CELLS = 8000;

static int64_t trials_of(const options *given) {
  return given->trials ? given->trials : DEFAULT_TRIALS;
}

static int64_t report(const options *given, const char *name, int64_t failures) {
  printf("%-16s %" PRId64 " of %" PRId64 " right\n", name, trials_of(given) - failures,
         trials_of(given));
  fflush(stdout);
  return failures;
}

static int64_t run_group(const device *on, const options *given, const char *name,
                         trial_options group) {
  int64_t failures = 0;
  trial_coverage covered = {0};
  group.bytes = group.bytes ? group.bytes : MOVE_BYTES;
  for (int64_t i = 0; i < trials_of(given); i++)
    failures += !trial_run(on, &group, (uint64_t)given->seed + i, &covered);
  return report(given, name, failures);
}

static int64_t run_header_groups(const device *on, const options *given) {
  header_trials how = {.on = on,
                       .shape = given->device_shape,
                       .type = {.unit = "float", .unit_size = 4},
                       .size = {8, 9},
                       .radius = {1, 2},
                       .seed = (uint64_t)given->seed,
                       .count = trials_of(given)};
  int64_t failures = report(given, "header, copies", try_copies(&how));
  failures += report(given, "header, tiles", try_tiles(&how));
  how.type.parts = 7;
  return failures + report(given, "header, records", try_records(&how));
}

static int64_t run_halo_group(const options *given, const char *name, halo_trial how) {
  int64_t failures = 0;
  for (int64_t i = 0; i < trials_of(given); i++)
    failures += !halo_trial_run(&how, (uint64_t)given->seed + i);
  return report(given, name, failures);
}

/* Each form builds a kernel. */
static int64_t run_reduction_group(const device *on, const options *given) {
  static const reduction_form FORMS[] = {{.type = CLMV_TYPE_FLOAT},
                                         {.type = CLMV_TYPE_FLOAT, .reduction = CLMV_REDUCTION_MAX},
                                         {.type = CLMV_TYPE_INT32, .is_dot = true}};
  int64_t failures = 0;
  for (int64_t i = 0; i < trials_of(given); i++) {
    const uint64_t seed = (uint64_t)given->seed + i;
    const reduction_trial how = {on, FORMS[seed % (sizeof FORMS / sizeof *FORMS)],
                                 .bytes = MOVE_BYTES};
    failures += !reduction_trial_run(&how, seed);
  }
  return report(given, "reductions", failures);
}

/* Each trial builds a kernel, so the schedules share them out. */
static int64_t run_stencil_group(const device *on, const options *given) {
  uint64_t schedules = 1; /* with "auto" */
  while (clmv_schedule_name((clmv_schedule)schedules))
    schedules++;
  int64_t failures = 0;
  for (int64_t i = 0; i < trials_of(given); i++) {
    const uint64_t seed = (uint64_t)given->seed + i;
    const stencil_trial how = {on, (clmv_schedule)(seed % schedules), .cells = STENCIL_CELLS};
    failures += !stencil_trial_run(&how, seed);
  }
  return report(given, "stencils", failures);
}

static int64_t run_device_groups(const device *on, const options *given) {
  int64_t failures = 0;
  for (clmv_route route = CLMV_ROUTE_AUTO; clmv_route_name(route); route++)
    if (given->route == CLMV_ROUTE_AUTO || given->route == route)
      failures += run_group(on, given, clmv_route_name(route), (trial_options){.route = route});
  failures += run_group(on, given, "one-shot", (trial_options){.one_shot = true});
  const trial_options jobs = {.bytes = JOB_BYTES, .jobs = true, .host = true};
  return failures + run_group(on, given, "lists, numbers", jobs);
}

static int64_t run_host_groups(const device *on, const options *given) {
  int64_t failures = 0;
  for (clmv_transfer kind = CLMV_TRANSFER_AUTO; clmv_transfer_name(kind); kind++) {
    char name[32];
    snprintf(name, sizeof name, "host, %s", clmv_transfer_name(kind));
    const size_t staging = kind == CLMV_TRANSFER_PIPELINE ? STAGING_BYTES : 0;
    const trial_options group = {.transfer = kind, .staging_bytes = staging, .host = true};
    failures += run_group(on, given, name, group);
  }
  return failures;
}

static int64_t run_halo_groups(const device both[2], const options *given) {
  halo_trial how = {.devices = both, .device_count = 1, .ranks = 1, .way = HALO_ALONE};
  int64_t failures = run_halo_group(given, "halo", how);
  how.way = HALO_GROUP;
  how.ranks = 4;
  failures += run_halo_group(given, "halo, 1 context", how);
  how.device_count = 2;
  return failures + run_halo_group(given, "halo, 2 contexts", how);
}

int command_selftest(const options *given) {
  clmv_context_options forced = {.struct_size = sizeof forced,
                                 .route = given->route,
                                 .device_shape = given->device_shape,
                                 .streaming_bytes = STREAMING_BYTES};
  device on = device_open(device_choose(given->device), &forced);
  printf("%s\n", on.name);
  int64_t failures = run_device_groups(&on, given);
  failures += run_host_groups(&on, given);

  forced.staging_bytes = STAGING_BYTES;
  device other = device_open(on.id, &forced);
  const trial_options across = {.one_shot = true, .other = &other};
  failures += run_group(&on, given, "two contexts", across);
  failures += run_halo_groups((const device[]){on, other}, given);
  device_close(&other);

  failures += run_reduction_group(&on, given);
  failures += run_header_groups(&on, given);
  failures += run_stencil_group(&on, given);
  device_close(&on);
  puts(failures ? "FAILED" : "passed");
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
