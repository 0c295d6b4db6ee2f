/* A command is one thing that a run does: a launch, a call of the driver, or work for the host. */
#ifndef CLMVI_COPY_COMMAND_H
#define CLMVI_COPY_COMMAND_H

#include "layout/partition.h"
#include "runtime/program.h"

#include <string.h>

/* The caller's buffers that one launch can use. */
#define CLMVI_LAUNCH_BUFFERS 32

/* A full profile has 1024 bytes of arguments. This leaves room for dst, src and local memory. */
#define CLMVI_MAX_PARAMETER_BYTES 1000

/* The items first to end - 1 of one of the script's lists. */
typedef struct clmvi_slice {
  size_t first, end;
} clmvi_slice;

typedef struct clmvi_caching {
  bool stream; /* write past the caches */
  bool demote; /* move what was read out of the core's own caches */
} clmvi_caching;

/* A copy of some boxes within host memory. Each cell of its partition is a share for a thread. */
typedef struct clmvi_task {
  clmvi_slice boxes;
  clmvi_partition partition;
  int64_t first_share; /* counted over the tasks that run together */
  bool tiled;
  clmvi_caching caching;
} clmvi_task;

/* What happens to one slot's worth of a pipeline. The wires and kernels are commands. */
typedef struct clmvi_chunk {
  clmvi_slice tasks, wires, kernels;
  bool reaches_buffer; /* a wire skips the device slot */
} clmvi_chunk;

/* The rows that a host list names, in two arrays of one shape. A negative entry names none. */
typedef struct clmvi_listed_rows {
  int64_t list, count, index_size; /* an offset in the constants, entries, and the bytes of each */
  int64_t strides[2];              /* by clmvi_side */
} clmvi_listed_rows;

typedef enum clmvi_command_kind {
  CLMVI_COMMAND_KERNEL,
  CLMVI_COMMAND_DRIVER_COPY, /* between buffers, of a box of rank 0 */
  CLMVI_COMMAND_WIRE,        /* one read or write call of the driver */
  CLMVI_COMMAND_MAPPED,      /* host threads copy to or from a mapped buffer */
  CLMVI_COMMAND_PIPELINE,    /* a transfer in chunks, through the ring */
  CLMVI_COMMAND_HOST_COPY,
  CLMVI_COMMAND_HOST_ROWS, /* of its box, once for each entry of a host list */
  CLMVI_COMMAND_HOST_SHIFT /* of a box of rank 0 whose sides overlap */
} clmvi_command_kind;

typedef struct clmvi_command {
  clmvi_command_kind kind;
  clmv_route route; /* CLMV_ROUTE_AUTO for a command that involves the host */

  /* What it moves. If it has several boxes, these describe the first. */
  clmvi_box box;
  size_t box_count;
  uint32_t form;                   /* without its lanes; 0 for a copy of bits */
  bool listed[2];                  /* whether it has a list, by clmvi_side */
  bool in_list_order;              /* its list may repeat a row */
  const char *purpose;             /* of a command that moves nothing, and otherwise NULL */
  int64_t extents[CLMVI_BOX_AXES]; /* of the parts that its route cuts the box into, if it does */

  /* For commands that involve the host. */
  clmv_transfer transfer;
  clmvi_side device; /* the side that is in a buffer */
  int64_t bytes;     /* of all its boxes */
  clmvi_slice parts; /* a pipeline's chunks, or the tasks of another command */
  clmvi_span span;   /* that is mapped */
  clmvi_listed_rows rows;
  size_t inner_commands; /* those of a pipeline's chunks, which follow it in the list */

  /* For kernels. The arguments are the parameters, the buffers, and local memory if it has any. */
  clmvi_variant variant;
  size_t groups;
  size_t group_size;
  size_t local_bytes;
  int buffer_count; /* arguments */
  int memory_count; /* those of them that are not NULL */
  int memories[1 + CLMVI_LAUNCH_BUFFERS];
  size_t parameter_bytes;
  char parameters[CLMVI_MAX_PARAMETER_BYTES]; /* a struct from the route's parameters.h */
  clmvi_program *program;
  cl_kernel kernel; /* a plan's own, with its arguments set; or NULL */
} clmvi_command;

#define CLMVI_SET_PARAMETERS(command, value)                                                       \
  do {                                                                                             \
    _Static_assert(sizeof(value) <= CLMVI_MAX_PARAMETER_BYTES, "the parameters are too large");    \
    memcpy((command)->parameters, &(value), sizeof(value));                                        \
    (command)->parameter_bytes = sizeof(value);                                                    \
  } while (0)

/* The index of a memory among a command's buffers, adding it if it is new. -1 if there is no room.
 */
int clmvi_command_buffer(clmvi_command *command, int memory);

/* Adds all of some memories, or says that there is no room and adds none. */
bool clmvi_command_add_buffers(clmvi_command *command, const int *memories, int count);

/* For a kernel that works from a table, which is its first buffer. Pads the other buffers to a
 * power of two, and returns that. */
int64_t clmvi_command_close_buffers(clmvi_command *command);

#endif
