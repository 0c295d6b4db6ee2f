/* The course of a run: how its steps are split into passes, where each field lies between them, and
 * what is copied. It needs no device, and its size does not grow with the steps.
 *
 * First come the passes that move fields from one spot to another: the main kernel's, then those of
 * the kernel for single steps. Any passes in place follow. */
#ifndef CLMVI_STENCIL_PLAN_COURSE_H
#define CLMVI_STENCIL_PLAN_COURSE_H

#include "stencil/sweep/sweep.h"

/* What a kernel of a stencil is for. A stencil has the first or the last, and may have all. */
typedef enum clmvi_duty {
  CLMVI_MAIN,
  CLMVI_SINGLE,   /* one step, beside a main kernel of several */
  CLMVI_IN_PLACE, /* one step, with a sweep that is `in_place` */
  CLMVI_DUTIES
} clmvi_duty;

/* ---- What the build settles ---- */

/* All that a course knows of a kernel. */
typedef struct clmvi_pace {
  int depth; /* 0 if the stencil has no such kernel */
  bool overwrites;
  double full_seconds;       /* of a pass */
  double partial_seconds[2]; /* of a pass of one step, and of all steps but one */
} clmvi_pace;

typedef struct clmvi_field_traits {
  bool is_pointwise;
  int leader;   /* or -1 */
  int follower; /* likewise */
  double copy_seconds;
} clmvi_field_traits;

typedef struct clmvi_means {
  clmvi_pace kernels[CLMVI_DUTIES];
  double closing_seconds; /* what a run takes further if it ends with the main kernel */
  int field_count;
  clmvi_field_traits fields[CLMV_MAX_STENCIL_ARRAYS];
  /* Between the main kernel's passes, a follower lies where its leader lay one pass before. */
  bool renames;
  /* It does so before the first pass and after the last too, and needs no home. That is for fields
   * that are copied in and out anyway. */
  bool renames_throughout;
  /* The steps of each pass follow from the depth alone: all ranks must make the same. */
  bool has_fixed_passes;
} clmvi_means;

/* `copy_seconds` is for a byte, launches aside. */
void clmvi_means_settle(clmvi_means *means, const clmvi_problem *problem, const clmvi_pace *kernels,
                        double copy_seconds);

static inline bool clmvi_is_homeless(const clmvi_means *means, int array) {
  return means->renames_throughout && array < means->field_count &&
         means->fields[array].leader >= 0;
}

/* Whether any course uses the spare of a field. */
bool clmvi_needs_spare(const clmvi_means *means, int field);

/* Whether a pass in place needs a field's seams in its spare. */
bool clmvi_needs_seams(const clmvi_means *means, int field);

/* ---- One run ---- */

/* The caller's memory of a field. */
typedef struct clmvi_ends {
  bool reads_source;       /* a kernel can */
  bool writes_destination; /* likewise */
  bool are_same;           /* both hold, and they are the same cells */
} clmvi_ends;

typedef enum clmvi_spot_kind {
  CLMVI_SOURCE, /* the caller's, where it is not the destination; nothing writes it */
  CLMVI_HOME,   /* the destination, or the copy that stands in where no kernel can write that */
  CLMVI_SPARE   /* the stencil's copy */
} clmvi_spot_kind;

/* Memory that belongs to a field, and may hold another one of its type. */
typedef struct clmvi_spot {
  clmvi_spot_kind kind;
  int field;
} clmvi_spot;

/* So many like passes in a row. */
typedef struct clmvi_stretch {
  clmvi_duty duty;
  int steps;
  int64_t passes;
} clmvi_stretch;

/* A field goes round a ring of spots: its home, its spare, and with a chain of followers the spares
 * of all but the last. After some moves it goes home, and stays there. */
typedef struct clmvi_track {
  int ring;  /* the spots */
  int phase; /* the one that comes before the first pass */
  int64_t moves;
} clmvi_track;

/* The main kernel's full passes and two lengths of partial ones, and the other kernels' passes. */
enum { CLMVI_STRETCHES = 5 };

typedef struct clmvi_course {
  const clmvi_means *means;
  const clmvi_ends *ends; /* by field */
  clmvi_stretch stretches[CLMVI_STRETCHES];
  int64_t passes;
  int64_t moving_passes; /* those before the first in place */
  double seconds;
  clmvi_track tracks[CLMV_MAX_STENCIL_ARRAYS];
} clmvi_course;

/* Finds the quickest course for at least one step. It keeps both pointers. */
void clmvi_course_plan(clmvi_course *course, const clmvi_means *means, const clmvi_ends *ends,
                       int64_t steps);

/* What is copied from a field's source before the first pass. */
typedef enum clmvi_opening {
  CLMVI_COPY_NOTHING,
  CLMVI_COPY_ALL, /* to where it lies before that pass */
  CLMVI_COPY_KEPT /* the cells that its rules keep, to its home */
} clmvi_opening;

clmvi_opening clmvi_course_opening(const clmvi_course *course, int field);

/* Where a field lies after so many passes. */
clmvi_spot clmvi_course_spot(const clmvi_course *course, int field, int64_t passes);

/* What the pass with this number is given as a field's source, and as its result. */
clmvi_spot clmvi_course_from(const clmvi_course *course, int field, int64_t number);
clmvi_spot clmvi_course_to(const clmvi_course *course, int field, int64_t number);

bool clmvi_course_stores_followers(const clmvi_course *course, int64_t number);

/* Whether a field's home is ever in use. */
bool clmvi_course_visits_home(const clmvi_course *course, int field);

/* Whether the last pass leaves a field in its destination. Otherwise a copy follows. */
bool clmvi_course_arrives(const clmvi_course *course, int field);

#endif
