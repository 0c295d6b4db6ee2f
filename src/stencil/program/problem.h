/* All that planning knows about a stencil. Axes are in the user's order, though a short one may be
 * merged away; see channels.h. */
#ifndef CLMVI_STENCIL_PROGRAM_PROBLEM_H
#define CLMVI_STENCIL_PROGRAM_PROBLEM_H

#include "base/arithmetic.h"
#include "base/error.h"

/* Tables by axis have one more entry, for the axes of a kernel that the grid lacks. It has a length
 * of 1 and a radius of 0, and wraps. */
enum { CLMVI_NO_AXIS = CLMV_MAX_STENCIL_AXES, CLMVI_AXIS_SLOTS, CLMVI_NAME_BYTES = 64 };

typedef enum clmvi_array_role {
  CLMVI_FIELD, /* stages write it, and it lasts from step to step */
  CLMVI_INPUT  /* they only read it */
} clmvi_array_role;

/* An array of the grid. A side with a neighbour wraps: what lies beyond its ghosts is not needed.
 */
typedef struct clmvi_array {
  char name[CLMVI_NAME_BYTES];
  clmvi_array_role role;
  clmv_type type;
  clmv_rule rule[CLMVI_AXIS_SLOTS][2];
  bool negates[CLMVI_AXIS_SLOTS][2];
  uint64_t constant[CLMVI_AXIS_SLOTS][2]; /* bits */
} clmvi_array;

/* The offsets at which a stage may read an array. They are 0 if it never does. */
typedef struct clmvi_footprint {
  bool is_read;
  int low[CLMVI_AXIS_SLOTS];
  int high[CLMVI_AXIS_SLOTS];
  bool star; /* at most one offset of a read is not 0 */
} clmvi_footprint;

/* What a stage makes of an array. */
typedef struct clmvi_write {
  bool is_written; /* by some path */
  bool is_certain; /* by every path, before any use: the old value counts only through a read */
  bool is_copy;    /* the new value is always that of `source` at the same cell, bit for bit */
  int source;
} clmvi_write;

/* One body. Its reads see the arrays as the stage found them, and a later stage sees its writes.
 * Both lists are by array. */
typedef struct clmvi_stage {
  clmvi_footprint reads[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_write writes[CLMV_MAX_STENCIL_ARRAYS];
} clmvi_stage;

/* A step is a list of stages. */
enum { CLMVI_STAGES = 1 };

typedef struct clmvi_param {
  char name[CLMVI_NAME_BYTES];
  clmv_type type;
  bool is_array;   /* a table */
  int64_t entries; /* of a table, when the body is read */
  int64_t assumed; /* so many of them the kernel reads without looking at the table's length */
} clmvi_param;

/* Cells low to high - 1 of each axis. */
typedef struct clmvi_region {
  int64_t low[CLMVI_AXIS_SLOTS];
  int64_t high[CLMVI_AXIS_SLOTS];
} clmvi_region;

/* See sweep/seating.h. Zeros say that all fits the kernel's arguments. */
typedef struct clmvi_seating {
  bool is_shelved;
  int shared_pointers;
  int seats; /* among those */
} clmvi_seating;

typedef struct clmvi_problem {
  /* From the caller. */
  int axes;
  int radius[CLMVI_AXIS_SLOTS];
  bool has_radius; /* otherwise reading the body finds one */
  int field_count;
  int array_count; /* the fields and the inputs */
  int param_count;
  clmvi_array arrays[CLMV_MAX_STENCIL_ARRAYS]; /* the fields first */
  clmvi_param params[CLMV_MAX_STENCIL_PARAMS];

  /* From the body. */
  clmvi_stage stages[CLMVI_STAGES];
  int reach[CLMVI_AXIS_SLOTS];      /* the farthest of all arrays */
  int sure_reach[CLMVI_AXIS_SLOTS]; /* of the reads whose offsets are known exactly */
  int64_t operations;               /* for one cell, roughly */
  int64_t reads;                    /* likewise */
  int64_t compiled_reads;           /* in its code, once the short loops are unrolled */
  bool divides;                     /* integers, by what may be 0 */
  bool checks;                      /* the kernel tests some reads, and reports those that stray */
  bool may_stray;                   /* the scan cannot rule that out */
  bool has_loops;                   /* or jumps that may make one */
  bool lanewise;                    /* it means the same on vectors; see wide.cl */
  bool guarded;                     /* it might fault, hang or print on meaningless values */

  /* From the memory. */
  int order[CLMV_MAX_STENCIL_AXES]; /* the axes, slowest first */
  int64_t vector_cells;             /* cells that one aligned access may take */
  bool is_compact; /* an int counts the cells from each buffer's start to any of its array */
  int64_t length[CLMVI_AXIS_SLOTS]; /* of what the kernel sees, which has any ghosts */
  clmvi_region owned;               /* the cells of that which a pass writes */
  int64_t origin[CLMVI_AXIS_SLOTS]; /* the index of its cell 0 in the grid of all ranks */
  int64_t whole[CLMVI_AXIS_SLOTS];  /* the shape of that grid */
  bool has_neighbours;
  clmvi_seating seating;
  /* If two axes are merged, the problem as the user wrote it. Otherwise NULL. */
  const struct clmvi_problem *written;
} clmvi_problem;

static inline int64_t clmvi_array_size(const clmvi_array *array) {
  return (int64_t)clmv_type_size(array->type);
}

static inline const clmvi_footprint *clmvi_footprint_of(const clmvi_problem *problem, int array) {
  return &problem->stages[0].reads[array];
}

/* The farthest offset along an axis, to either side. */
static inline int clmvi_reach_of(const clmvi_footprint *footprint, int axis) {
  return (int)clmvi_max(-footprint->low[axis], footprint->high[axis]);
}

/* A body sees a half as a float. */
static inline clmv_type clmvi_type_in_body(clmv_type type) {
  return type == CLMV_TYPE_HALF ? CLMV_TYPE_FLOAT : type;
}

static inline int64_t clmvi_owned(const clmvi_problem *problem, int axis) {
  return problem->owned.high[axis] - problem->owned.low[axis];
}

/* The axis along which cells follow each other in memory. */
static inline int clmvi_fastest(const clmvi_problem *problem) {
  return problem->order[problem->axes - 1];
}

static inline const clmvi_problem *clmvi_as_written(const clmvi_problem *problem) {
  return problem->written ? problem->written : problem;
}

/* The user's axis that is merged into the fastest, or CLMVI_NO_AXIS. */
static inline int clmvi_channel_axis(const clmvi_problem *problem) {
  return problem->written ? clmvi_fastest(problem->written) : CLMVI_NO_AXIS;
}

/* Its length. */
static inline int clmvi_channels(const clmvi_problem *problem) {
  return problem->written ? (int)problem->written->length[clmvi_channel_axis(problem)] : 1;
}

/* The number by which the user and all views know an axis. */
static inline int clmvi_user_axis(const clmvi_problem *problem, int axis) {
  return axis + (axis != CLMVI_NO_AXIS && axis >= clmvi_channel_axis(problem));
}

/* How often a cell of an array crosses memory in a pass: a field's is also written. */
static inline int clmvi_trips_of(const clmvi_problem *problem, int array) {
  return array < problem->field_count ? 2 : 1;
}

/* The cells that a pass writes. */
double clmvi_cell_count(const clmvi_problem *problem);

/* The bytes that a pass reads and writes, without any overlap of tiles. */
double clmvi_grid_bytes(const clmvi_problem *problem);

int clmvi_table_count(const clmvi_problem *problem);

/* The buffers that a kernel takes: the sources, the results, the tables, and one for bad reads. */
static inline int clmvi_buffer_count(const clmvi_problem *problem) {
  return problem->array_count + problem->field_count + clmvi_table_count(problem) + problem->checks;
}

/* The bytes of the widest array's cells. */
int64_t clmvi_widest(const clmvi_problem *problem);

/* Whether some axis is no longer than the reach, so that one fold may not be enough. */
bool clmvi_is_short(const clmvi_problem *problem);

/* Whether some arrays wrap at a side and others do not. No cell beyond it then stands for another,
 * so a pass has one step. */
bool clmvi_wraps_in_part(const clmvi_problem *problem);

/* The layers of a side in which no cell is updated, or -1 if all arrays wrap there. */
int clmvi_frozen(const clmvi_problem *problem, int axis, int side);

/* Whether the ghosts at a corner depend on which axis folds first. */
bool clmvi_corners_have_order(const clmvi_problem *problem);

#endif
