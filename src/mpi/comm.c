/* Checks and duplicates communicators, and keeps the failures of their calls. */
#include "mpi/comm.h"

#include "mpi/library.h"

#include <stdio.h>
#include <string.h>

static void describe(clmvi_failure *failure, int result, const char *name) {
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(result, text, &length);
  failure->status = CLMV_ERROR_MPI;
  (void)snprintf(failure->sentence, sizeof failure->sentence, "%s failed: %s", name, text);
}

cl_int clmvi_mpi_status(int result, const char *name) {
  if (result == MPI_SUCCESS)
    return CL_SUCCESS;
  clmvi_failure failure;
  describe(&failure, result, name);
  return clmvi_fail(failure.status, "%s", failure.sentence);
}

bool clmvi_mpi_is_running(void) {
  int initialised = 0;
  int finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  return initialised && !finalised;
}

/* A program may have loaded another MPI, whose calls would crash on this one's handles. */
static cl_int check_library(void) {
  /* The longest text of any MPI. */
  char version[8192] = "";
  int length = 0;
  MPI_Get_library_version(version, &length);
  if (!clmvi_mpi_is_foreign(CLMVI_MPI_FAMILY, version))
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_MPI,
                    "the program runs on \"%.*s\", and libclmove_mpi was built for " CLMVI_MPI_NAME
                    "; build it again with the program's MPI",
                    (int)strcspn(version, ",\n"), version);
}

#define TEXT(number) #number
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

cl_int clmvi_comm_check(MPI_Comm comm) {
  const char *ours = VERSION(CLMV_VERSION_MAJOR, CLMV_VERSION_MINOR, CLMV_VERSION_PATCH);
  if (strcmp(clmv_version(), ours) != 0)
    return clmvi_fail(CLMV_ERROR_MPI, "libclmove has the version %s, and libclmove_mpi %s",
                      clmv_version(), ours);
  CLMVI_TRY(check_library());
  if (!clmvi_mpi_is_running())
    return clmvi_fail(CLMV_ERROR_MPI, "MPI is not running, or is not " CLMVI_MPI_NAME
                                      ", which libclmove_mpi was built for");
  if (comm == MPI_COMM_NULL)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "comm is MPI_COMM_NULL");
  int between = 0;
  CLMVI_TRY(CLMVI_MPI(MPI_Comm_test_inter, comm, &between));
  if (between)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "comm is an intercommunicator");
  return CL_SUCCESS;
}

cl_int clmvi_comm_open(clmvi_comm *self, MPI_Comm comm) {
  CLMVI_TRY(clmvi_comm_check(comm));
  *self = (clmvi_comm){.reductions.requests = {MPI_REQUEST_NULL, MPI_REQUEST_NULL}};
  if (!CLMVI_RETRY(self, MPI_Comm_dup, comm, &self->handle))
    return clmvi_comm_report(self, CLMV_ERROR_MPI);
  MPI_Comm_set_errhandler(self->handle, MPI_ERRORS_RETURN);
  MPI_Comm_rank(self->handle, &self->rank);
  MPI_Comm_size(self->handle, &self->ranks);
  return CL_SUCCESS;
}

void clmvi_comm_close(clmvi_comm *self) {
  if (clmvi_mpi_is_running())
    MPI_Comm_free(&self->handle);
}

cl_int clmvi_comm_require(const clmvi_comm *self) {
  if (!clmvi_mpi_is_running())
    return clmvi_fail(CLMV_ERROR_MPI, "MPI is finalised");
  if (self->broken)
    return clmvi_fail(CLMV_ERROR_MPI, "%s, also when it was repeated", self->unreported.sentence);
  return CL_SUCCESS;
}

bool clmvi_comm_succeeds(clmvi_comm *self, int result, const char *name) {
  if (result != MPI_SUCCESS && self->unreported.status == CL_SUCCESS)
    describe(&self->unreported, result, name);
  return result == MPI_SUCCESS;
}

bool clmvi_comm_recovers(clmvi_comm *self, int result, const char *name) {
  if (result != MPI_SUCCESS) {
    describe(&self->unreported, result, name);
    self->broken = true;
  }
  return result == MPI_SUCCESS;
}

cl_int clmvi_comm_report(clmvi_comm *self, cl_int status) {
  if (self->unreported.status == CL_SUCCESS)
    return status;
  if (self->broken)
    return clmvi_comm_require(self);
  self->unreported.status = CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_MPI, "%s", self->unreported.sentence);
}

cl_int clmvi_cartesian_read(clmvi_cartesian *self, MPI_Comm comm) {
  *self = (clmvi_cartesian){0};
  int topology = MPI_UNDEFINED;
  CLMVI_TRY(CLMVI_MPI(MPI_Topo_test, comm, &topology));
  if (topology != MPI_CART)
    return CL_SUCCESS;
  CLMVI_TRY(CLMVI_MPI(MPI_Cartdim_get, comm, &self->axes));
  if (self->axes == 0 || self->axes > CLMV_MAX_GRID_AXES)
    return CL_SUCCESS;
  return CLMVI_MPI(MPI_Cart_get, comm, self->axes, self->blocks, self->periodic, self->place);
}
