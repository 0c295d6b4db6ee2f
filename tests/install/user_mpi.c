/* Links both libraries. MPI is not started, and the call must say so. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clmove/clmove_mpi.h>

int main(void) { return clmv_mpi_halo_build(NULL, MPI_COMM_WORLD) != CLMV_ERROR_MPI; }
