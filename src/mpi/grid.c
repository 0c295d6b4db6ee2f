/* A Cartesian communicator for ranks that are numbered in either order. */
#include "halo/geometry/ranking.h"
#include "mpi/agreement.h"

/* What the ranks compare. */
enum { AXES, ORDER, BLOCKS, PERIODIC = BLOCKS + CLMV_MAX_GRID_AXES };
enum { TERMS = PERIODIC + CLMV_MAX_GRID_AXES };

static cl_int read_grid(clmvi_cartesian *self, const clmvi_comm *comm, int axes, const int *blocks,
                        const cl_bool *periodic, clmv_order order) {
  /* Every grid has a block 0, so this checks the grid alone. */
  CLMVI_TRY(clmv_split_place(axes, blocks, order, 0, self->place));
  self->axes = axes;
  int total = 1;
  for (int axis = 0; axis < axes; axis++) {
    self->blocks[axis] = blocks[axis];
    self->periodic[axis] = periodic && periodic[axis];
    total *= blocks[axis];
  }
  if (total != comm->ranks)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the grid has %d blocks, and there are %d ranks", total,
                      comm->ranks);
  return clmv_split_place(axes, blocks, order, comm->rank, self->place);
}

static cl_int agree_on_grid(clmvi_comm *comm, const clmvi_cartesian *grid, clmv_order order) {
  clmvi_terms terms = {TERMS, .own = {[AXES] = grid->axes, [ORDER] = order}};
  for (int axis = 0; axis < grid->axes; axis++) {
    terms.own[BLOCKS + axis] = grid->blocks[axis];
    terms.own[PERIODIC + axis] = grid->periodic[axis];
  }
  CLMVI_TRY(clmvi_comm_agree(comm, CL_SUCCESS, &terms));
  for (int term = 0; term < TERMS; term++)
    if (clmvi_terms_differ(&terms, term))
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "the ranks differ in the grid's blocks, its periodic axes or its order");
  return CL_SUCCESS;
}

/* MPI numbers a Cartesian communicator in C order, so the ranks are first sorted into that. */
static cl_int create(clmvi_comm *comm, const clmvi_cartesian *grid, MPI_Comm *made) {
  const int key = clmvi_ranking_rank(grid->axes, grid->blocks, CLMV_ORDER_C, grid->place);
  MPI_Comm sorted = MPI_COMM_NULL;
  if (CLMVI_RETRY(comm, MPI_Comm_split, comm->handle, 0, key, &sorted)) {
    (void)CLMVI_RETRY(comm, MPI_Cart_create, sorted, grid->axes, grid->blocks, grid->periodic, 0,
                      made);
    MPI_Comm_free(&sorted);
  }
  return clmvi_comm_agree(comm, CL_SUCCESS, NULL);
}

/* What comes from the library's duplicate would return its errors, which the caller may not check.
 */
static void copy_error_handler(MPI_Comm to, MPI_Comm from) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(from, &handler);
  MPI_Comm_set_errhandler(to, handler);
  MPI_Errhandler_free(&handler);
}

cl_int clmv_mpi_grid_create(MPI_Comm comm, int axes, const int *blocks, const cl_bool *periodic,
                            clmv_order order, MPI_Comm *grid) {
  if (grid)
    *grid = MPI_COMM_NULL;
  clmvi_comm own;
  CLMVI_TRY(clmvi_comm_open(&own, comm));
  clmvi_cartesian wanted = {0};
  MPI_Comm made = MPI_COMM_NULL;
  cl_int status = clmvi_require(grid, "grid");
  if (status == CL_SUCCESS)
    status = read_grid(&wanted, &own, axes, blocks, periodic, order);
  status = clmvi_comm_greet(&own, status, CLMVI_CREATE_GRID, 0);
  if (status == CL_SUCCESS)
    status = agree_on_grid(&own, &wanted, order);
  if (status == CL_SUCCESS)
    status = create(&own, &wanted, &made);
  if (status == CL_SUCCESS && grid) {
    copy_error_handler(made, comm);
    *grid = made;
  } else if (made != MPI_COMM_NULL) {
    MPI_Comm_free(&made);
  }
  clmvi_comm_close(&own);
  return status;
}
