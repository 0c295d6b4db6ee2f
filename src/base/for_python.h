/* What the library exports for the Python binding of the same version, and for nobody else. These
 * calls take the lock of their halo or stencil themselves. */
#ifndef CLMVI_BASE_FOR_PYTHON_H
#define CLMVI_BASE_FOR_PYTHON_H

#include <clmove/clmove.h>
#include <stdbool.h>

/* In place of a collective call whose arguments Python has refused. `call` is the name of the
 * method. This returns what the call would. */
CLMV_API cl_int clmv_impl_halo_refuse(clmv_halo halo, const char *call, cl_int status,
                                      const char *sentence);

/* The same for any call on a redistribution. */
CLMV_API cl_int clmv_impl_redistribution_refuse(clmv_redistribution redistribution, cl_int status,
                                                const char *sentence);

/* Python makes a long run of a stencil in parts. */
typedef struct clmvi_parts {
  int64_t steps; /* of the whole run, which the ranks compare with each part */
  int64_t left;  /* those of this part and the later ones */
  bool pauses;   /* after this part, when the caller may give the stencil other tables */
  /* Each agreement makes it the largest of all ranks. In a part, 1 asks for a pause. */
  int64_t most;
} clmvi_parts;

/* `parts` must last as long as the stencil is used. */
CLMV_API cl_int clmv_impl_stencil_set_parts(clmv_stencil stencil, clmvi_parts *parts);

/* Collective: an agreement between two parts. With a failure it can also take the place of any call
 * whose arguments Python has refused. */
CLMV_API cl_int clmv_impl_stencil_pause(clmv_stencil stencil, cl_int status, const char *sentence);

/* clmv_stencil_rebind on this rank alone, for tables, which the next run compares. */
CLMV_API cl_int clmv_impl_stencil_set_tables(clmv_stencil stencil, size_t count,
                                             const char *const *names,
                                             const clmv_view *const *views);

/* Whether the body of a built stencil can repeat itself. An estimate of its time may then be far
 * too low. */
CLMV_API cl_int clmv_impl_stencil_has_loops(clmv_stencil stencil, cl_bool *has_loops);

#endif
