/* The user's texts: the stages of a step, and the functions that they call. Each stage is read by
 * itself, and phases.h puts what that finds together. */
#ifndef CLMVI_STENCIL_STEP_RECIPE_H
#define CLMVI_STENCIL_STEP_RECIPE_H

#include "stencil/body/body.h"

typedef struct clmvi_stage {
  char *body;
  bool has_region;
  clmvi_region given;  /* see clmv_stencil_add_stage */
  clmvi_region region; /* in the whole grid's indices, once that is known */

  /* From reading it. */
  clmvi_problem *alone; /* the stencil as written, as if this were all of its step */
  clmvi_reading reading;
  int phase;
} clmvi_stage;

/* Those from `first` to `end` - 1. */
typedef struct clmvi_stages {
  int first;
  int end;
} clmvi_stages;

typedef struct clmvi_recipe {
  clmvi_stage stages[CLMV_MAX_STENCIL_STAGES];
  int count;
  char *functions;       /* or NULL */
  clmvi_reading prelude; /* of those */
} clmvi_recipe;

/* `low` and `high` may each be NULL. */
cl_int clmvi_recipe_add_stage(clmvi_recipe *recipe, const char *body, int axes, const int64_t *low,
                              const int64_t *high);
cl_int clmvi_recipe_set_functions(clmvi_recipe *recipe, const char *functions);

/* Reads all texts for a problem in the user's axes. The readings are zeroed, or forgotten. */
cl_int clmvi_recipe_read(clmvi_recipe *recipe, const clmvi_problem *written,
                         clmvi_branch_finder *find_branches, void *closure);

/* Sets the regions, from the shape of the whole grid. */
cl_int clmvi_recipe_place(clmvi_recipe *recipe, int axes, const int64_t *whole);

/* Makes the latest error say which of several stages it is about. */
void clmvi_recipe_blame(const clmvi_recipe *recipe, int stage);
void clmvi_recipe_blame_functions(void);

/* Zeroes the readings without releasing them, for a copy of the recipe has them now. */
void clmvi_recipe_forget(clmvi_recipe *recipe);
void clmvi_recipe_release_readings(clmvi_recipe *recipe);
void clmvi_recipe_release(clmvi_recipe *recipe);

#endif
