/* The device, buffers and results that all suites share. */
#ifndef CLMOVE_BENCH_HARNESS_RIG_H
#define CLMOVE_BENCH_HARNESS_RIG_H

#include "bench/harness/meters.h"
#include "bench/harness/row.h"
#include "support/device.h"
#include "support/options.h"

enum { MAX_CASE_MOVES = 8, WORD_SIZES = 5, MAX_WORDS = 4 };

/* Checks reach at least this far beyond a case's last byte. */
static const size_t MARGIN = 4096;

/* The size of a case: with --quick, and otherwise on a CPU and on a GPU. */
typedef struct case_sizes {
  int64_t quick, cpu, gpu;
} case_sizes;

typedef struct rig {
  const options *given;
  device on;
  size_t group; /* the work-group size of the kernels here */
  cl_program tools;
  cl_kernel empty, copy16, scramble, compare;
  cl_program reference[WORD_SIZES][MAX_WORDS]; /* by log2 of the word, and words less one */
  size_t capacity;                             /* of each of the buffers */
  cl_mem dst, src, expected;
  cl_mem differs;            /* the flag that `compare` sets */
  char *host_dst, *host_src; /* on a CPU, for memcpy */
  const char *suite;
  bool has_selected; /* a case, even if only for another shard */
  int unbuilt;       /* the cases that clmove refused */
  bool has_seed;
  int64_t seed; /* of the cases that are drawn at random */
  row *rows;
  size_t row_count;
} rig;

void rig_open(rig *self, const options *given);
void rig_close(rig *self);

/* What the command line forces. */
clmv_context_options rig_options(const options *given);

int64_t rig_size(const rig *self, case_sizes choices);

/* That of --seed, or else a new one for this run. */
uint64_t rig_seed(rig *self);

/* Makes the buffers hold at least `bytes`, with random data in src. */
void rig_reserve(rig *self, size_t bytes);

/* Fills the first `bytes` of a buffer, rounded up, with noise that depends only on `seed`. */
void rig_scramble(const rig *self, cl_mem buffer, size_t bytes, cl_ulong seed);

/* Whether dst and expected agree in their first `bytes`, rounded up likewise. */
bool rig_matches(const rig *self, size_t bytes);

/* Lowers `group` to what the driver allows this kernel. */
void rig_fit_group(rig *self, cl_kernel kernel);

/* `items` is rounded up to whole groups. */
void rig_launch(const rig *self, cl_kernel kernel, size_t items, size_t group);

/* Whether --case selects a case of this name. If so, shows it as progress on a terminal. */
bool rig_wants(const rig *self, const char *name);

/* Clears that line of the terminal. */
void rig_end_progress(void);

/* Appends a zeroed row. The pointer lasts until the next one. */
row *rig_add_row(rig *self, const char *name);

/* Exits if there is no row, or a result was wrong. */
void rig_check_rows(const rig *self);

#endif
