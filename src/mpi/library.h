/* The MPI library that this is compiled for, and those that cannot take its place. */
#ifndef CLMVI_MPI_LIBRARY_H
#define CLMVI_MPI_LIBRARY_H

#include <mpi.h>
#include <stdbool.h>
#include <string.h>

/* The libraries of a family have the same handles and constants. */
typedef enum clmvi_mpi_family {
  CLMVI_ANY_MPI, /* the standard ABI, which each can offer; or a library that is not known here */
  CLMVI_OPEN_MPI,
  CLMVI_MPICH
} clmvi_mpi_family;

/* A header with the library's own ABI may define this as -1. */
#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
#define CLMVI_MPI_IS_STANDARD_ABI 1
#define CLMVI_MPI_NAME "the standard ABI of MPI 5"
#define CLMVI_MPI_FAMILY CLMVI_ANY_MPI
#elif defined(OPEN_MPI)
#define CLMVI_MPI_NAME "Open MPI"
#define CLMVI_MPI_FAMILY CLMVI_OPEN_MPI
#elif defined(I_MPI_VERSION)
#define CLMVI_MPI_NAME "Intel MPI"
#define CLMVI_MPI_FAMILY CLMVI_MPICH
#elif defined(MPICH_VERSION)
#define CLMVI_MPI_NAME "MPICH"
#define CLMVI_MPI_FAMILY CLMVI_MPICH
#else
#define CLMVI_MPI_NAME "the MPI of its compiler"
#define CLMVI_MPI_FAMILY CLMVI_ANY_MPI
#endif

/* Whether a library with this text from MPI_Get_library_version is known to be of another family.
 */
static inline bool clmvi_mpi_is_foreign(clmvi_mpi_family own, const char *version) {
  static const struct {
    const char *name;
    clmvi_mpi_family family;
  } known[] = {{"Open MPI", CLMVI_OPEN_MPI},
               {"MPICH", CLMVI_MPICH},
               {"MVAPICH", CLMVI_MPICH},
               {"Intel(R) MPI", CLMVI_MPICH}};
  for (size_t i = 0; i < sizeof known / sizeof *known && own != CLMVI_ANY_MPI; i++)
    if (strstr(version, known[i].name))
      return known[i].family != own;
  return false;
}

#endif
