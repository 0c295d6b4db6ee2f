/* Stands between the library and OpenCL and libc, by the linker's --wrap.
 * It makes a chosen call fail, counts what is allocated, and holds every transfer back until
 * someone waits. The threads that a call starts may use it too. */
#ifndef CLMOVE_TESTS_FAULTS_SHIM_H
#define CLMOVE_TESTS_FAULTS_SHIM_H

#include <clmove/clmove.h>
#include <stdbool.h>

typedef struct fault {
  const char *function; /* NULL if none has failed */
  cl_int status;
  bool harmless; /* the library may do without the call */
} fault;

/* Counting only the calls between shim_enter and shim_leave, the n-th fails; none if n is 0. If the
 * fault is `lasting`, that function fails again until shim_leave, and with an allocator all do. */
void shim_plan(int n, bool lasting);
void shim_enter(void);
fault shim_leave(void);

/* Writes a line for each function that has failed, with its name and how often. */
void shim_report(const char *path);

typedef enum resource {
  HOST_BLOCKS,
  THREADS,
  DESCRIPTORS,
  FILES,
  CONTEXTS,
  QUEUES,
  BUFFERS,
  MAPPINGS,
  PROGRAMS,
  KERNELS,
  EVENTS,
  COMMUNICATORS,
  REQUESTS,
  RESOURCES
} resource;

/* What was created or retained, less what was released. */
extern _Atomic int outstanding[RESOURCES];

/* The transfers since the latest shim_enter that have not ended. */
int shim_running_transfers(void);

/* Lets all transfers end, and forgets them. */
void shim_finish_transfers(void);

/* Programs are built once for each text. This releases them. */
void shim_release_programs(void);

/* From now on a command that is complete still seems to run, so that the library's calls do not
 * depend on timing. */
void shim_lag_behind_events(void);

/* Drivers with quirks. The next `count` builds fail, and leave no log. */
void shim_drop_builds(int count);

/* Devices give this CL_DEVICE_VERSION, or their own if it is NULL. */
void shim_claim_version(const char *version);

/* While this is set, every command seems to have failed as on Intel's runtime: its state is
 * CL_COMPLETE, and a wait for it fails. */
void shim_hide_failures(bool hide);

/* While this is set, CL_MEM_HOST_PTR of a sub-buffer is off by its size, as on Intel's runtime. */
void shim_misplace_sub_buffers(bool misplace);

/* How often `buffer` has been a kernel's argument since the previous call, which named it. */
int shim_watch_argument(cl_mem buffer);

/* While this is set, every call of MPI that involves another rank fails. */
void shim_take_mpi_down(bool down);

#endif
