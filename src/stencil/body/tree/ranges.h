/* What an integer of a body can be, and C's arithmetic on that. */
#ifndef CLMVI_STENCIL_BODY_TREE_RANGES_H
#define CLMVI_STENCIL_BODY_TREE_RANGES_H

#include <clmove/clmove.h>
#include <stdbool.h>

/* What only a run knows: CLMV_INDEX of each axis, and then CLMV_STEP. */
enum { CLMVI_STEP = CLMV_MAX_STENCIL_AXES, CLMVI_COUNTERS };

/* A number from low to high, plus a multiple of each counter. An unsigned number may be held as the
 * negative one with its bits, and a ulong of 2^63 or more always is. What is not an integer can be
 * anything. */
typedef struct clmvi_range {
  int64_t low;
  int64_t high;
  int64_t slope[CLMVI_COUNTERS];
} clmvi_range;

/* A range, and the type of the expression that has it. */
typedef struct clmvi_integer {
  clmvi_range range;
  clmv_type type;
} clmvi_integer;

typedef enum clmvi_truth { CLMVI_NEVER, CLMVI_MAYBE, CLMVI_ALWAYS } clmvi_truth;

static inline clmvi_truth clmvi_negation(clmvi_truth truth) {
  return (clmvi_truth)(CLMVI_ALWAYS - truth);
}

static inline bool clmvi_is_integer(clmv_type type) {
  return type >= CLMV_TYPE_BOOL && type <= CLMV_TYPE_UINT64;
}

static inline clmvi_range clmvi_between(int64_t low, int64_t high) {
  return (clmvi_range){.low = low, .high = high};
}

static inline clmvi_range clmvi_exactly(int64_t value) { return clmvi_between(value, value); }

/* Of a variable that nothing has set yet. It adds nothing to a union. */
static inline clmvi_range clmvi_unset(void) { return clmvi_between(1, 0); }

bool clmvi_has_slopes(clmvi_range range);

/* Whether it is one number. */
bool clmvi_is_known(clmvi_range range);

clmvi_range clmvi_any(clmv_type type);

/* The range while each counter goes through one of its own. */
clmvi_range clmvi_range_over(clmvi_range range, const clmvi_range *counters);

/* The range over all values of the counters, within the type. */
clmvi_range clmvi_flatten(clmvi_integer value);

clmvi_range clmvi_union(clmvi_range a, clmvi_range b, clmv_type type);
clmvi_range clmvi_convert(clmvi_integer value, clmv_type to);
clmvi_truth clmvi_truth_of(clmvi_integer value);
clmvi_range clmvi_range_of_truth(clmvi_truth truth);

/* The type in which C computes with two numbers. It is opaque if that cannot be told. */
clmv_type clmvi_common_type(clmv_type a, clmv_type b);

/* `operation` is a binary operator, or "min" or "max". Both sides of && and || count as evaluated.
 */
clmvi_integer clmvi_compute(clmvi_integer a, const char *operation, clmvi_integer b);

/* What remains of `a` where the comparison `a operation b` holds, or where it does not. */
clmvi_range clmvi_narrow(clmvi_integer a, const char *operation, clmvi_integer b, bool holds);

#endif
