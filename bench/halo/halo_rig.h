/* The fields of a halo case, and its regions as a user would list them. Fields have three axes
 * here; a plane has one cell and no ghosts along the first. */
#ifndef CLMOVE_BENCH_HALO_HALO_RIG_H
#define CLMOVE_BENCH_HALO_HALO_RIG_H

#include "bench/harness/rig.h"

enum { DIRECTIONS = 27, MAX_HALO_FIELDS = 15, HALO_CASE_COUNT = 3 };

/* Separate arrays of doubles, with `side` cells along each axis. */
typedef struct halo_case {
  const char *name;
  int fields, axes, side, width;
  bool staggered; /* in turn along no axis, one, the other and both */
  bool large;     /* its limit is a dense copy, and not a launch */
} halo_case;

extern const halo_case HALO_CASES[HALO_CASE_COUNT];

/* A direction has a digit in base 3 for each axis. This is -1, 0 or 1. */
int direction_along(int direction, int axis);

/* Offsets and strides count doubles. */
typedef struct corner {
  cl_mem buffer;
  int offset, strides[3];
  bool packed;
} corner;

/* The ghosts in one direction, and the cells that the opposite neighbour takes for those. */
typedef struct region {
  corner dst, src;
  int count[3];
  int direction, phase; /* faces that include the ghosts of earlier axes go in later phases */
  bool negated;
  int sent_at, received_at; /* in the messages */
  cl_kernel kernel;
  launch_shape shape;
} region;

typedef struct regions {
  region *items;
  int count;
} regions;

typedef struct halo_rig {
  rig *on;
  const halo_case *what;
  int ranks[DIRECTIONS]; /* of the neighbours; -1 where the block wraps or mirrors */
  bool mirrors;

  /* The rest is set by the functions below. */
  cl_program program;
  cl_mem buffers[MAX_HALO_FIELDS];
  size_t sizes[MAX_HALO_FIELDS];
  clmv_halo halo;
  clmv_halo_info info;
  regions regions, faces;
  int64_t bytes; /* of all ghosts */
} halo_rig;

/* Leaves the halo for the caller to build. */
void halo_rig_open(halo_rig *self);
void halo_rig_close(halo_rig *self);

/* Another such halo of the same fields. */
clmv_halo halo_rig_draft(const halo_rig *self, clmv_context context);

/* Lists the regions of the built halo. Unless `bare`, faces include the ghosts of earlier axes. */
void halo_rig_list(halo_rig *self, bool bare);

/* Gives the regions of one phase their places in the messages, laid out as clmove's are. Entry r
 * of the arrays gets the doubles before those of rank r, for r up to `ranks`. */
void halo_rig_lay_out(const halo_rig *self, const regions *list, int phase, int ranks, int *sent,
                      int *received);

/* A region in a message. */
corner packed_corner(const region *part, cl_mem buffer, int offset);

/* Makes all regions end in the halo's send buffer, or else start in its receive buffer. */
void halo_rig_use_buffers(halo_rig *self, bool packs);

void halo_rig_make_kernels(halo_rig *self);

/* The arguments of a Rect call for one side of a region. */
typedef struct rect {
  size_t origin[3], size[3], row, slice;
} rect;

rect rect_of(const region *part, const corner *side);

/* By Rect calls, those of a phase that no neighbour supplies. */
void copy_regions(const halo_rig *self, const regions *list, int phase);

/* These two take the fields, and the halo's buffers if the regions use them. */
void halo_rig_scramble(const halo_rig *self, int seed);
cl_uint halo_rig_digest(const halo_rig *self);

#endif
