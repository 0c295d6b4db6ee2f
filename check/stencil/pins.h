/* Random pins of a stencil's tile and item. They suit no schedule in particular: a build refuses
 * those that its schedule cannot have before it compiles anything, and the trial then draws again.
 */
#ifndef CLMOVE_CHECK_STENCIL_PINS_H
#define CLMOVE_CHECK_STENCIL_PINS_H

#include <clmove/clmove.h>
#include <stdbool.h>

/* So many draws find sizes for nearly every schedule and grid. */
enum { PIN_ATTEMPTS = 48 };

typedef struct pinned_grid {
  int axes;
  const int *order; /* of the axes in memory, the fastest last */
  const int *radius;
  const int64_t *shape;
  bool has_warps;
  bool merges; /* the two fastest axes are pinned as one */
} pinned_grid;

/* Sets the tile and the item for the depth in `pins`, small enough for the grid to have seams.
 * Later attempts leave more open. */
void random_pins(uint64_t *state, const pinned_grid *grid, int attempt, clmv_stencil_options *pins);

#endif
