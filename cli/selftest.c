/* `clmove selftest`: the random trials of check/, in groups, on the user's own device. */
#include "check/copy/trial.h"
#include "check/halo/trial.h"
#include "check/header/trials.h"
#include "check/reduce/trial.h"
#include "check/stencil/trial.h"
#include "cli/commands.h"
#include "cli/shares.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

typedef struct selftest {
  const options *given;
  trial_range all; /* its group is what --case has, or NULL */
  device both[2];  /* two contexts of the chosen device */
  bug_report report;
} selftest;

/* ---- A group ---- */

/* Runs some trials of the kind that `how` describes, and returns how many were wrong. */
typedef int64_t trier(const selftest *self, const void *how, trial_range trials);

static bool is_wanted(const selftest *self, const char *name) {
  return !self->all.group || strstr(name, self->all.group);
}

/* `run` gets `batch` trials at a time, and a report can blame no fewer. */
static void run_in_batches(selftest *self, const char *name, trier *run, const void *how,
                           int64_t batch) {
  if (!is_wanted(self, name))
    return;
  int64_t wrong = 0;
  trial_range first_wrong = {0};
  for (int64_t done = 0; done < self->all.count; done += batch) {
    const trial_range next = {name, self->all.seed + done, batch};
    bug_report_expect(&self->report, next);
    if (wrong == 0)
      first_wrong = next;
    wrong += run(self, how, next);
    fflush(stdout);
  }
  printf("%-16s %" PRId64 " of %" PRId64 " right\n", name, self->all.count - wrong,
         self->all.count);
  fflush(stdout);
  bug_report_add_group(&self->report, wrong, first_wrong);
}

static void run_singly(selftest *self, const char *name, trier *run, const void *how) {
  run_in_batches(self, name, run, how, 1);
}

/* ---- The kinds of trial ---- */

static int64_t try_move(const selftest *self, const void *how, trial_range trial) {
  trial_options moves = *(const trial_options *)how;
  trial_coverage covered = {0};
  moves.bytes = moves.jobs ? JOB_BYTES : MOVE_BYTES;
  return !trial_run(self->both, &moves, trial.seed, &covered);
}

static int64_t try_halo(const selftest *self, const void *how, trial_range trial) {
  halo_trial halo = *(const halo_trial *)how;
  halo.devices = self->both;
  return !halo_trial_run(&halo, trial.seed);
}

/* Each form builds a kernel. */
static int64_t try_reduction(const selftest *self, const void *how, trial_range trial) {
  static const reduction_form FORMS[] = {{.type = CLMV_TYPE_FLOAT},
                                         {.type = CLMV_TYPE_FLOAT, .reduction = CLMV_REDUCTION_MAX},
                                         {.type = CLMV_TYPE_INT32, .is_dot = true}};
  (void)how;
  const reduction_trial reduction = {self->both, FORMS[trial.seed % (sizeof FORMS / sizeof *FORMS)],
                                     .bytes = MOVE_BYTES};
  return !reduction_trial_run(&reduction, trial.seed);
}

typedef struct header_part {
  const char *name;
  int64_t (*run)(const header_trials *);
  size_t floats; /* in a struct, or 0 for plain floats */
} header_part;

static int64_t try_header(const selftest *self, const void *how, trial_range trials) {
  const header_part *part = how;
  return part->run(&(header_trials){.on = self->both,
                                    .shape = self->given->device_shape,
                                    .type = {"float", sizeof(float), .parts = part->floats},
                                    .size = {8, 9},
                                    .radius = {1, 2},
                                    .seed = trials.seed,
                                    .count = trials.count});
}

/* Each trial builds a kernel, so the schedules share them out. */
static int64_t try_stencil(const selftest *self, const void *how, trial_range trial) {
  (void)how;
  uint64_t schedules = 1; /* with "auto" */
  while (clmv_schedule_name((clmv_schedule)schedules))
    schedules++;
  const stencil_trial stencil = {self->both, (clmv_schedule)(trial.seed % schedules),
                                 .cells = STENCIL_CELLS, .light = self->both->builds_slowly};
  return !stencil_trial_run(&stencil, trial.seed);
}

/* ---- The groups ---- */

static void run_device_groups(selftest *self) {
  const clmv_route forced = self->given->route;
  for (clmv_route route = CLMV_ROUTE_AUTO; clmv_route_name(route); route++)
    if (forced == CLMV_ROUTE_AUTO || forced == route)
      run_singly(self, clmv_route_name(route), try_move, &(trial_options){.route = route});
  run_singly(self, "one-shot", try_move, &(trial_options){.one_shot = true});
  run_singly(self, "lists, numbers", try_move, &(trial_options){.jobs = true, .host = true});
}

static void run_host_groups(selftest *self) {
  for (clmv_transfer kind = CLMV_TRANSFER_AUTO; clmv_transfer_name(kind); kind++) {
    char name[32];
    snprintf(name, sizeof name, "host, %s", clmv_transfer_name(kind));
    const size_t staging = kind == CLMV_TRANSFER_PIPELINE ? STAGING_BYTES : 0;
    run_singly(self, name, try_move,
               &(trial_options){.transfer = kind, .staging_bytes = staging, .host = true});
  }
  run_singly(self, "two contexts", try_move,
             &(trial_options){.one_shot = true, .other = &self->both[1]});
}

static void run_halo_groups(selftest *self) {
  run_singly(self, "halo", try_halo,
             &(halo_trial){.device_count = 1, .ranks = 1, .way = HALO_ALONE});
  run_singly(self, "halo, 1 context", try_halo,
             &(halo_trial){.device_count = 1, .ranks = 4, .way = HALO_GROUP});
  run_singly(self, "halo, 2 contexts", try_halo,
             &(halo_trial){.device_count = 2, .ranks = 4, .way = HALO_GROUP});
}

/* The trials of a part share one build. */
static void run_header_groups(selftest *self) {
  static const header_part PARTS[] = {{"header, copies", try_copies, 0},
                                      {"header, tiles", try_tiles, 0},
                                      {"header, records", try_records, 7}};
  for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++)
    run_in_batches(self, PARTS[i].name, try_header, &PARTS[i], self->all.count);
}

static void run_shares(selftest *self) {
  const trial_range shares = {"shares", self->all.seed, 1};
  if (!is_wanted(self, shares.group))
    return;
  bug_report_expect(&self->report, shares);
  bug_report_add_group(&self->report, measure_shares(self->given, &self->report), shares);
}

static void open_contexts(selftest *self, cl_device_id id) {
  clmv_context_options forced = {.struct_size = sizeof forced,
                                 .route = self->given->route,
                                 .device_shape = self->given->device_shape,
                                 .streaming_bytes = STREAMING_BYTES};
  self->both[0] = device_open(id, &forced);
  forced.staging_bytes = STAGING_BYTES;
  self->both[1] = device_open(id, &forced);
}

int command_selftest(const options *given) {
  selftest self = {
      .given = given,
      .all = {given->match, (uint64_t)given->seed, given->trials ? given->trials : DEFAULT_TRIALS}};
  cl_device_id id = device_choose(given->device);
  bug_report_open(&self.report, given, id, self.all);
  open_contexts(&self, id);
  printf("%s\n", self.both->name);
  fflush(stdout);
  run_device_groups(&self);
  run_host_groups(&self);
  run_halo_groups(&self);
  run_singly(&self, "reductions", try_reduction, NULL);
  run_header_groups(&self);
  run_singly(&self, "stencils", try_stencil, NULL);
  device_close(&self.both[1]);
  device_close(&self.both[0]);
  run_shares(&self);
  const bool is_right = bug_report_close(&self.report);
  if (self.report.groups == 0)
    die("no group has \"%s\" in its name", given->match);
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
