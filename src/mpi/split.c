/* A rank's block of a grid that a Cartesian communicator cuts up. */
#include "mpi/comm.h"

cl_int clmv_mpi_split(MPI_Comm comm, const int64_t *shape, const cl_bool *shared, int64_t *start,
                      int64_t *count) {
  CLMVI_TRY(clmvi_comm_check(comm));
  CLMVI_TRY(clmvi_require(shape, "shape"));
  CLMVI_TRY(clmvi_require(start, "start"));
  CLMVI_TRY(clmvi_require(count, "count"));
  clmvi_cartesian grid;
  CLMVI_TRY(clmvi_cartesian_read(&grid, comm));
  if (grid.axes < 1 || grid.axes > CLMV_MAX_GRID_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "comm is not Cartesian with 1 to %d axes",
                      CLMV_MAX_GRID_AXES);
  for (int axis = 0; axis < grid.axes; axis++) {
    const cl_int status = clmv_split(shape[axis], grid.blocks[axis], grid.place[axis],
                                     shared && shared[axis], &start[axis], &count[axis]);
    if (status != CL_SUCCESS) {
      clmvi_say_first("axis %d: ", axis);
      return status;
    }
  }
  return CL_SUCCESS;
}
