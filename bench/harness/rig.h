/* The device, buffers and clock that all suites share. */
#ifndef CLMOVE_BENCH_HARNESS_RIG_H
#define CLMOVE_BENCH_HARNESS_RIG_H

#include "support/device.h"
#include "support/options.h"

enum { MAX_CASE_MOVES = 8, MAX_BASELINES = 4, MAX_CASE_NAME = 96, WORD_SIZES = 5, MAX_WORDS = 4 };

/* Adding the moves, building, rebinding, explaining and releasing. */
enum { PLAN_STAGES = 5 };

/* Checks reach at least this far beyond a case's last byte. */
static const size_t MARGIN = 4096;

/* One line of the results. A time that was not measured is 0. */
typedef struct row {
  const char *suite;
  char name[MAX_CASE_NAME];
  int64_t bytes; /* of payload */
  double seconds, limit_seconds, one_shot_seconds;
  double repeated_seconds; /* in the suite calls, where the other one-shot calls all differ */
  double plan_seconds, first_call_seconds;
  int baseline_count;
  const char *baseline_names[MAX_BASELINES];
  double baseline_seconds[MAX_BASELINES];
  uint64_t routes, transfer_kinds;
  size_t launches;
  char *work;     /* see work.h; NULL if other libraries have no such case */
  bool over_link; /* each byte then counts once, and not twice */
  size_t host_staging_bytes, device_staging_bytes, resident_bytes; /* in the suite staging */
  /* Of an exchange over MPI: by begin and end, without mailboxes, its parts alone, and one rank's
   * buffers. */
  double halves_seconds, by_mpi_seconds, pack_seconds, link_seconds, mpi_seconds;
  size_t halo_bytes;
  /* Of a stencil, whose bytes and times are those of one step. */
  const char *schedule;
  int64_t depth, steps, cells;
  /* Of planning, whose times are those for one move. */
  int64_t moves;
  double stage_seconds[PLAN_STAGES];
  /* Of a soak, whose time is that of one operation. There resident_bytes is a total. */
  int64_t operations;
  size_t heap_bytes;
  bool verified;
} row;

typedef struct rig {
  const options *given;
  device on;
  size_t group; /* the work-group size of the kernels here */
  cl_program tools;
  cl_kernel empty, copy16, scramble, compare;
  cl_program reference[WORD_SIZES][MAX_WORDS]; /* by log2 of the word, and words less one */
  size_t capacity;                             /* of each of the buffers */
  cl_mem dst, src, expected, differs;
  char *host_dst, *host_src; /* on a CPU, for memcpy */
  const char *suite;
  row *rows;
  size_t row_count;
} rig;

void rig_open(rig *self, const options *given);
void rig_close(rig *self);

/* What the command line forces. */
clmv_context_options rig_options(const options *given);

/* Makes the buffers hold at least `bytes`, with random data in src. */
void rig_reserve(rig *self, size_t bytes);

/* Fills the first `bytes` of a buffer, rounded up, with noise that depends only on `seed`. */
void rig_scramble(const rig *self, cl_mem buffer, size_t bytes, cl_ulong seed);

/* Whether dst and expected agree in their first `bytes`, rounded up likewise. */
bool rig_matches(const rig *self, size_t bytes);

/* `items` is rounded up to whole groups. */
void rig_launch(const rig *self, cl_kernel kernel, size_t items, size_t group);

/* Whether --case selects a case of this name. If so, shows it as progress on a terminal. */
bool rig_wants(const rig *self, const char *name);

/* Appends a zeroed row. The pointer lasts until the next one. */
row *rig_add_row(rig *self, const char *name);

/* Exits if there is no row, or a result was wrong. */
void rig_check_rows(const rig *self);

double now(void);

/* Of the process; 0 where the system does not tell. */
size_t resident_bytes(void);

/* Sorts the values. */
double median(double *values, size_t count);

#endif
