/* All that planning knows about a stencil. Axes are in the user's order, though a short one may be
 * merged away; see channels.h. */
#ifndef CLMVI_STENCIL_PROGRAM_PROBLEM_H
#define CLMVI_STENCIL_PROGRAM_PROBLEM_H

#include "base/arithmetic.h"
#include "base/error.h"

/* Tables by axis have one more entry, for the axes of a kernel that the grid lacks. It has a length
 * of 1 and a radius of 0, and wraps. */
enum { CLMVI_NO_AXIS = CLMV_MAX_STENCIL_AXES, CLMVI_AXIS_SLOTS, CLMVI_NAME_BYTES = 64 };

/* A problem has its arrays in this order. Stages write all but the inputs. */
typedef enum clmvi_array_role {
  CLMVI_FIELD,     /* it lasts from step to step */
  CLMVI_OUTPUT,    /* each step makes it afresh, and a run's last one stores it */
  CLMVI_TERMS,     /* an output in the stencil's own memory, which is then reduced */
  CLMVI_TEMPORARY, /* each step makes it afresh, and drops it */
  CLMVI_INPUT
} clmvi_array_role;

/* The axes of an array that follow those of the grid. Each component is an array of the problem,
 * and they follow each other in C order under one name. */
typedef struct clmvi_components {
  int dimensions; /* 0 for an array without components */
  int lengths[CLMV_MAX_COMPONENT_AXES];
  int count;
  int place; /* of this one among them */
} clmvi_components;

/* The index of a component along one of those axes. */
static inline int clmvi_component_index(const clmvi_components *components, int axis) {
  int rest = components->place;
  for (int later = components->dimensions - 1; later > axis; later--)
    rest /= components->lengths[later];
  return rest % components->lengths[axis];
}

/* An array of the grid. A side with a neighbour wraps: what lies beyond its ghosts is not needed.
 */
typedef struct clmvi_array {
  char name[CLMVI_NAME_BYTES];
  clmvi_array_role role;
  clmv_type type;
  clmv_rule rule[CLMVI_AXIS_SLOTS][2];
  bool negates[CLMVI_AXIS_SLOTS][2];
  uint64_t constant[CLMVI_AXIS_SLOTS][2]; /* bits */
  uint64_t initial;                       /* the bits of a fresh cell that nothing assigns */
  clmvi_components components;
  int number;                     /* among all the stencil's, where a problem has only some */
  bool repeats[CLMVI_AXIS_SLOTS]; /* it is an input that is broadcast along the user's axis */
  bool is_flat;                   /* so a kernel finds one number for all of a row */
  uint32_t confines;              /* see confines.h: a bit for each stage, or 0 */
  bool has_sources;
  bool has_receivers;
  clmv_reduction reduction; /* of terms */
} clmvi_array;

/* The offsets at which a stage may read an array. They are 0 if it never does. */
typedef struct clmvi_footprint {
  bool is_read;
  int low[CLMVI_AXIS_SLOTS];
  int high[CLMVI_AXIS_SLOTS];
  bool star;     /* at most one offset of a read is not 0 */
  bool is_named; /* it or another of its components, if only where no update comes */
} clmvi_footprint;

/* What a stage makes of an array. */
typedef struct clmvi_write {
  bool is_written; /* by some path */
  bool is_certain; /* by every path, before any use: the old value counts only through a read */
  bool is_copy;    /* the new value is always that of `source` at the same cell, bit for bit */
  int source;
  bool is_fresh; /* it is the first write in a step of what does not last */
  bool is_last;  /* in a step, so the sources follow it */
} clmvi_write;

/* A step is a list of phases. A phase is some stages that one update of a cell can make in turn,
 * since none reads what an earlier one of them has written at another cell.
 *
 * What a phase does with an array is a use, and tables by use have the whole step's first: the use
 * with an array's own number joins those of all phases. With one phase there are no others. */
enum { CLMVI_MAX_USES = 256 };

typedef struct clmvi_param {
  char name[CLMVI_NAME_BYTES];
  clmv_type type;
  bool is_array;   /* a table */
  bool is_scalar;  /* of one entry, which the body sees as a number */
  int64_t entries; /* of a table, when the body is read */
  int64_t assumed; /* so many of them the kernel reads without looking at the table's length */
} clmvi_param;

/* Cells low to high - 1 of each axis. */
typedef struct clmvi_region {
  int64_t low[CLMVI_AXIS_SLOTS];
  int64_t high[CLMVI_AXIS_SLOTS];
} clmvi_region;

/* Of one with a length of 1 on the axes that the grid lacks. */
static inline bool clmvi_region_is_empty(const clmvi_region *region) {
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++)
    if (region->low[axis] >= region->high[axis])
      return true;
  return false;
}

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
  int field_count; /* all that stages write, whatever their roles */
  int array_count; /* those and the inputs */
  int param_count;
  clmvi_array arrays[CLMV_MAX_STENCIL_ARRAYS]; /* the fields first */
  clmvi_param params[CLMV_MAX_STENCIL_PARAMS];

  /* From the stages; see recipe.h. */
  int first_stage; /* of those that its kernels make */
  int stage_count;
  int first_phase;  /* in the whole step, of the first of those */
  int region_count; /* of those stages */
  bool is_solo;     /* it is a part of a step that takes several launches */
  int later_phases; /* of a step, after the first */
  clmvi_footprint footprints[CLMVI_MAX_USES];
  clmvi_write writes[CLMVI_MAX_USES];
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
  bool has_long_atomics;            /* the device does */
  int tallies;                      /* of a reduction that has any; see tallies.h */
  bool has_neighbours;
  bool has_loans; /* a field has ghosts, and is used where it lies; see run/loans.h */
  bool is_belt;   /* the kernel sees some planes of a grid that does not fit; see plan/belt.h */
  clmvi_seating seating;
  clmvi_region boxes[CLMV_MAX_STENCIL_STAGES]; /* see confines.h */
  /* If two axes are merged, the problem as the user wrote it. Otherwise NULL. */
  const struct clmvi_problem *written;
} clmvi_problem;

static inline int64_t clmvi_array_size(const clmvi_array *array) {
  return (int64_t)clmv_type_size(array->type);
}

static inline int clmvi_phase_count(const clmvi_problem *problem) {
  return 1 + problem->later_phases;
}

static inline int clmvi_use(const clmvi_problem *problem, int phase, int array) {
  return problem->later_phases > 0 ? (1 + phase) * problem->array_count + array : array;
}

static inline int clmvi_use_count(const clmvi_problem *problem) {
  return clmvi_use(problem, problem->later_phases, problem->array_count);
}

static inline const clmvi_array *clmvi_array_of(const clmvi_problem *problem, int use) {
  return &problem->arrays[use % problem->array_count];
}

static inline const clmvi_footprint *clmvi_footprint_of(const clmvi_problem *problem, int use) {
  return &problem->footprints[use];
}

/* Whether a pass reads an array from memory, and whether it may write it there. */
static inline bool clmvi_is_loaded(const clmvi_problem *problem, int array) {
  return problem->arrays[array].role == CLMVI_FIELD || array >= problem->field_count;
}

static inline bool clmvi_is_stored(const clmvi_problem *problem, int array) {
  return array < problem->field_count && problem->arrays[array].role != CLMVI_TEMPORARY;
}

/* The farthest offset along an axis, to either side. */
static inline int clmvi_reach_of(const clmvi_footprint *footprint, int axis) {
  return (int)clmvi_max(-footprint->low[axis], footprint->high[axis]);
}

/* Whether the caller gives its memory. */
static inline bool clmvi_is_given(const clmvi_array *array) {
  return array->role != CLMVI_TERMS && array->role != CLMVI_TEMPORARY;
}

static inline bool clmvi_is_probed(const clmvi_array *array) {
  return array->has_sources || array->has_receivers;
}

/* A body sees a half as a float. */
static inline clmv_type clmvi_type_in_body(clmv_type type) {
  return type == CLMV_TYPE_HALF ? CLMV_TYPE_FLOAT : type;
}

static inline int64_t clmvi_owned(const clmvi_problem *problem, int axis) {
  return problem->owned.high[axis] - problem->owned.low[axis];
}

/* Whether the kernel sees a part of the grid only. */
static inline bool clmvi_is_part(const clmvi_problem *problem) {
  return problem->has_neighbours || problem->is_belt;
}

/* Whether a pass may read the caller's fields. Otherwise every run begins and ends with copies. */
static inline bool clmvi_borrows_fields(const clmvi_problem *problem) {
  return !clmvi_is_part(problem) || problem->has_loans;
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

/* How often a cell of an array crosses memory in a pass. */
static inline int clmvi_trips_of(const clmvi_problem *problem, int array) {
  return clmvi_is_loaded(problem, array) + clmvi_is_stored(problem, array);
}

/* The cells that a pass writes. */
double clmvi_cell_count(const clmvi_problem *problem);

/* The bytes that a pass reads and writes, without any overlap of tiles. */
double clmvi_grid_bytes(const clmvi_problem *problem);

int clmvi_table_count(const clmvi_problem *problem);

/* The first arrays, up to those of a role. */
int clmvi_count_up_to(const clmvi_problem *problem, clmvi_array_role role);

/* Those that the caller does not give, with a bit for the `number` of each. */
uint64_t clmvi_own_arrays(const clmvi_problem *problem);

/* Such as "field". */
const char *clmvi_role_name(clmvi_array_role role);

bool clmvi_has_points(const clmvi_problem *problem);

/* The buffers that a kernel takes: the sources, the results, the tables, one for bad reads, and one
 * for the points. */
static inline int clmvi_buffer_count(const clmvi_problem *problem) {
  return problem->array_count + problem->field_count + clmvi_table_count(problem) +
         problem->checks + clmvi_has_points(problem);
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

clmvi_region clmvi_whole_grid(const clmvi_problem *problem);

/* That, less the layers that an array with the rules of the whole grid keeps. It may be empty. */
clmvi_region clmvi_unkept_cells(const clmvi_problem *problem, const clmvi_array *array);

/* Whether the ghosts at a corner depend on which axis folds first. */
bool clmvi_corners_have_order(const clmvi_problem *problem);

#endif
