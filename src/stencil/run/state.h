#ifndef CLMVI_STENCIL_RUN_STATE_H
#define CLMVI_STENCIL_RUN_STATE_H

#include "base/sticky_error.h"
#include "halo/transport/transport.h"
#include "runtime/context.h"
#include "stencil/body/body.h"
#include "stencil/plan/choose.h"
#include "stencil/run/consent.h"
#include "stencil/run/digest.h"

/* A checked view, and the buffer that it lies in unless it is on the host or empty. */
typedef struct clmvi_operand {
  clmv_view view;
  clmvi_buffer buffer;
} clmvi_operand;

/* The memory of a field or an input. */
typedef struct clmvi_storage {
  clmvi_operand own; /* the caller's */
  /* The stencil's, in the shape that the kernel sees. A field has the first. It needs the second,
   * and an input the first, only where the kernel cannot use the caller's memory. */
  clmv_view copies[2];
} clmvi_storage;

typedef struct clmvi_kernel {
  clmvi_sweep sweep;
  cl_program program;
  cl_kernel kernel;
  int64_t most_items; /* that the driver allows its groups */
} clmvi_kernel;

struct clmv_stencil_s {
  clmv_context context; /* holds a reference, as do the caller's buffers */
  clmvi_facts facts;
  clmv_stencil_options options;

  clmvi_problem problem;
  clmvi_reading reading;
  /* See clmvi_marks_reserve. The steps that `measure` times are not the caller's, and nobody reads
   * the marks that they leave. */
  clmvi_bad_indices *marks;
  cl_mem trial_marks;
  clmvi_sticky_error sticky_error; /* before the build */
  bool built, empty;
  clmvi_kernel kernel;
  int measured; /* sweeps */

  /* With neighbours. The halo's fields are every array's first copy, then every field's second. */
  clmv_halo halo;
  int64_t padding[CLMVI_AXIS_SLOTS]; /* that a copy has on each side of the owned cells */
  bool neighbours[CLMVI_AXIS_SLOTS][2];
  clmvi_digester digester;
  clmvi_parts *parts; /* Python's, or NULL */

  pthread_mutex_t lock; /* once the stencil is built, guards the rest */
  clmvi_storage stores[CLMV_MAX_STENCIL_ARRAYS];
  uint64_t values[CLMV_MAX_STENCIL_PARAMS];      /* of scalars */
  clmvi_operand tables[CLMV_MAX_STENCIL_PARAMS]; /* of the params that are arrays */
  int64_t step;
  size_t temporary_bytes;
  clmvi_sequence runs;
  clmvi_bytes explanation; /* made on demand */

  char body[];
};

/* Fails unless there is a stencil and it is, or is not yet, built. */
cl_int clmvi_stencil_require(clmv_stencil stencil, bool built);

/* Passes on a status, and keeps the first failure for later calls on an unbuilt stencil. */
cl_int clmvi_stencil_remember(clmv_stencil stencil, cl_int status);

/* In members.c, once the radius is known: that the values and signs of the boundaries can act. */
cl_int clmvi_boundaries_check_effects(const clmvi_problem *problem);

/* ---- The caller's memory, in operands.c ---- */

uint64_t clmvi_bits_of(const void *number, clmv_type type);

/* That the device can compute with a type. */
cl_int clmvi_number_check(clmv_stencil stencil, clmv_type type);

/* Checks a view of one number in each element. */
cl_int clmvi_operand_read(clmv_stencil stencil, clmvi_operand *operand, const clmv_view *view,
                          bool written);

/* The same for a param. */
cl_int clmvi_table_read(clmv_stencil stencil, clmvi_operand *table, const clmv_view *view);

/* That it has the type, and if `shaped` the shape, of another. */
cl_int clmvi_operand_match(const clmvi_operand *operand, const clmvi_operand *model, bool shaped);

/* Whether they are the same elements. */
bool clmvi_operands_equal(const clmvi_operand *a, const clmvi_operand *b);

/* That what each field is `written` to overlaps nothing but the same elements of its source. */
cl_int clmvi_operands_check_apart(const clmvi_problem *problem, const clmvi_operand *written,
                                  const clmvi_operand *arrays, const clmvi_operand *tables);

/* OpenCL leaves it undefined to write a buffer while another that overlaps it is in use. Where that
 * would be, this makes all the operands within their parent name the parent. */
void clmvi_operands_resolve(const clmvi_problem *problem, clmvi_operand *written,
                            clmvi_operand *arrays, clmvi_operand *tables);

/* Lists the caller's memory of every array. */
void clmvi_operands_own(clmv_stencil stencil, clmvi_operand *arrays);

/* Makes `kept`, which may be zeroed, retain another's buffer in place of its own. */
void clmvi_operand_keep(clmvi_operand *kept, const clmvi_operand *operand);

/* ---- Reads that may stray, in bad_reads.c ---- */

/* Makes the marks, if the kernel needs them or may come to. */
cl_int clmvi_marks_reserve(clmv_stencil stencil);

/* Refuses so many further steps if they are sure to read outside a table. */
cl_int clmvi_tables_check_run(clmv_stencil stencil, int64_t steps);

/* Refuses new tables that are too short for any run. If one is shorter than the kernel assumes,
 * this builds another kernel. */
cl_int clmvi_tables_admit(clmv_stencil stencil, const clmvi_operand *tables);

/* ---- What the kernel sees, in layout.c ---- */

/* Orders the axes, and takes the grid as a whole one. */
void clmvi_layout_settle(clmv_stencil stencil);

/* Lowers the problem's vector_cells to what the grid and the caller's arrays allow. */
void clmvi_layout_align(clmv_stencil stencil);

/* Whether the kernel can use an operand where it lies. */
bool clmvi_is_direct(clmv_stencil stencil, const clmvi_operand *operand);

/* Allocates one of an array's copies, unless it is there. */
cl_int clmvi_copy_reserve(clmv_stencil stencil, int array, int copy);

clmv_view clmvi_view_of_region(clmv_view view, const clmvi_region *cells);

/* ---- The kernel, in kernel.c ---- */

cl_int clmvi_arguments_check(clmv_stencil stencil);

/* Compiles kernel->sweep. The caller releases the kernel, also after a failure. */
cl_int clmvi_kernel_build(clmv_stencil stencil, clmvi_kernel *kernel);
void clmvi_kernel_release(clmvi_kernel *kernel);

/* Whether a built kernel can be launched. */
static inline bool clmvi_kernel_fits(const clmvi_kernel *kernel) {
  return clmvi_product(kernel->sweep.items) <= kernel->most_items;
}

/* Some steps from one set of views to another. */
typedef struct clmvi_pass {
  const clmv_view *from[CLMV_MAX_STENCIL_ARRAYS], *to[CLMV_MAX_STENCIL_ARRAYS];
  const clmvi_operand *tables;
  cl_mem marks; /* if the problem checks */
  int64_t step;
  int steps;
  bool last; /* no command follows */
} clmvi_pass;

cl_int clmvi_kernel_launch(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *leg,
                           const clmvi_region *cells, clmvi_chain *chain);

/* ---- Building, in read.c, build.c and measure.c ---- */

/* Fills in the reading, which is zeroed, and what the problem has from the body. */
cl_int clmvi_stencil_read_body(clmv_stencil stencil);

/* The first half: the body and the arrays are checked and surveyed. */
cl_int clmvi_stencil_analyse(clmv_stencil stencil);

/* The second: compiles the first candidate, and reserves the copies. */
cl_int clmvi_stencil_prepare(clmv_stencil stencil, clmvi_candidates *candidates);

/* All that follows the survey, if there are no neighbours. */
cl_int clmvi_stencil_build_alone(clmv_stencil stencil);

/* Times the candidates, and keeps the fastest. With neighbours it exchanges once. */
cl_int clmvi_stencil_measure(clmv_stencil stencil, const clmvi_candidates *candidates);

/* ---- Running, in run.c and pass.c ---- */

/* Copies the caller's memory to the owned cells of a view that the kernel sees. */
cl_int clmvi_stencil_load(clmv_stencil stencil, const clmv_view *to, const clmvi_operand *from,
                          clmvi_chain *chain);

/* The exchange for a leg from the copies number `copy`. The inputs are in the first of a run. */
typedef struct clmvi_ghost_selection {
  size_t fields[CLMV_MAX_STENCIL_ARRAYS];
  clmv_halo_selection selection;
} clmvi_ghost_selection;

const clmv_halo_selection *clmvi_ghosts_select(clmvi_ghost_selection *self, clmv_stencil stencil,
                                               int copy, bool inputs);

/* Makes one pass over the owned cells. With neighbours, `ghosts` are exchanged meanwhile. */
cl_int clmvi_pass_run(clmv_stencil stencil, const clmvi_pass *leg,
                      const clmv_halo_selection *ghosts, clmvi_chain *chain);

#endif
