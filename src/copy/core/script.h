/* Planning turns moves into a script: the commands that a run takes, in order. It is arithmetic on
 * views and device facts, and makes no OpenCL call. */
#ifndef CLMVI_COPY_SCRIPT_H
#define CLMVI_COPY_SCRIPT_H

#include "copy/core/parameters.h"
#include "layout/cover.h"
#include "layout/partition.h"
#include "runtime/context.h"

/* The caller's buffers that one launch can use. */
#define CLMVI_LAUNCH_BUFFERS 32

/* Boxes name memories by index. The first ones are the library's own. */
enum {
  CLMVI_CONSTANTS, /* host lists, fill patterns and tables, with a copy on each side */
  CLMVI_SCRATCH,
  CLMVI_WORKSPACE, /* for lists that may repeat a row, which take turns with it */
  CLMVI_MARKS,     /* of bad indices: two for each move, by clmvi_side */
  CLMVI_HOST_SCRATCH,
  CLMVI_DEVICE_SLOT, /* the slot of the ring that the present chunk has */
  CLMVI_HOST_SLOT,   /* likewise; or a mapped buffer */
  CLMVI_OWN_MEMORIES
};

typedef struct clmvi_memory {
  clmvi_buffer buffer; /* its handle is NULL for host memory */
  char *host;
  clmvi_span used; /* by all moves */
  bool written, read;
  bool mapped; /* a buffer that the caller has mapped, so that any host view may be some of it */
  bool pinned; /* all of `used` is in memory from clmv_host_alloc */
  /* A sub-buffer that overlaps another memory is reached through its parent, since OpenCL leaves
   * the use of both at once undefined. `home` is the same for all that share a parent this way. */
  bool through_root;
  int home;
} clmvi_memory;

/* A side without a list has the type CLMV_TYPE_OPAQUE here. */
typedef struct clmvi_indices {
  clmv_view view;
  int memory; /* CLMVI_CONSTANTS for a host list */
  bool wraps;
  bool may_repeat; /* it is of dst, and its repeats are left to the device */
  bool has_gaps;   /* it came from the host, and leaves out a row between its ends */
  bool misaligned; /* it is in a buffer */
  clmvi_groups groups;
} clmvi_indices;

typedef struct clmvi_move {
  clmv_view views[2]; /* by clmvi_side; a fill's source is its value in the script's `values` */
  int memory[2];
  clmv_operation operation;
  clmvi_indices *lists; /* two, by clmvi_side, if there is any; the move owns them */
  int spread[2]; /* by clmvi_side: the first axes that count positions, if more than one has to */
  size_t number; /* among the caller's moves */
  /* What planning assumed, and rebinding must check. */
  size_t phase;   /* moves of one phase are independent; 0 if the move does nothing */
  bool separated; /* its sides are proven disjoint */
} clmvi_move;

/* The items first to end - 1 of one of the script's lists. */
typedef struct clmvi_range {
  size_t first, end;
} clmvi_range;

typedef struct clmvi_caching {
  bool stream; /* write past the caches */
  bool demote; /* move what was read out of the core's own caches */
} clmvi_caching;

/* A family of boxes in host memory. Each cell of its partition is a share for a thread. */
typedef struct clmvi_task {
  clmvi_range boxes;
  clmvi_partition partition;
  int64_t first_share; /* counted over the tasks that run together */
  bool tiled;
  clmvi_caching caching;
} clmvi_task;

/* What happens to one slot's worth of a pipeline. The wires and kernels are commands. */
typedef struct clmvi_chunk {
  clmvi_range tasks, wires, kernels;
  bool reaches_buffer; /* a wire skips the device slot */
} clmvi_chunk;

/* The rows that a host list names, in two arrays of one shape. A negative entry names none. */
typedef struct clmvi_listed_rows {
  int64_t list, count, index_size; /* an offset in the constants, entries, and the bytes of each */
  int64_t strides[2];              /* by clmvi_side */
} clmvi_listed_rows;

typedef enum clmvi_command_kind {
  CLMVI_COMMAND_KERNEL,
  CLMVI_COMMAND_DRIVER_COPY, /* of a box of rank 0 */
  CLMVI_COMMAND_WIRE,
  CLMVI_COMMAND_MAPPED,
  CLMVI_COMMAND_PIPELINE,
  CLMVI_COMMAND_HOST_COPY,
  CLMVI_COMMAND_HOST_ROWS, /* of its box, once for each entry of a host list */
  CLMVI_COMMAND_HOST_SHIFT /* of a box of rank 0 whose sides overlap */
} clmvi_command_kind;

typedef struct clmvi_command {
  clmvi_command_kind kind;
  clmv_route route; /* CLMV_ROUTE_AUTO for a command that involves the host */
  clmvi_box box;    /* the first, if it has several */
  size_t box_count;
  uint32_t form;       /* of the first, without its lanes; 0 for a copy of bits */
  bool listed[2];      /* whether the first has a list, by clmvi_side */
  bool in_list_order;  /* its list may repeat a row */
  const char *purpose; /* of a command that only prepares such a list, and otherwise NULL */
  int64_t tile[CLMVI_BOX_AXES]; /* extents, to explain the route tile */

  /* For commands that involve the host. */
  clmv_transfer transfer;
  clmvi_side device; /* the side that is in a buffer */
  int64_t bytes;     /* of all its boxes */
  clmvi_range parts; /* a pipeline's chunks, or the tasks of another command */
  clmvi_span span;   /* that is mapped */
  clmvi_listed_rows rows;
  size_t inner_commands; /* those of a pipeline's chunks, which follow it in the list */

  /* A kernel's arguments are its parameters, its buffers, and local memory if it uses any. */
  clmvi_variant variant;
  size_t groups, group_size, local_bytes;
  int buffer_count; /* arguments */
  int memory_count; /* those of them that are not NULL */
  int memories[1 + CLMVI_LAUNCH_BUFFERS];
  size_t parameter_bytes;
  union {
    clmvi_walk walk;
    clmvi_packing packing;
    clmvi_fused fused;
    clmvi_job_walk job;
    clmvi_entries entries;
    clmvi_fold fold;
    clmvi_tile_gpu tile_gpu;
    clmvi_tile_cpu tile_cpu;
    clmvi_records records;
  } parameters;
  clmvi_program *program;
  cl_kernel kernel; /* a plan's own, with its arguments set; or NULL */
} clmvi_command;

typedef CLMVI_LIST(clmvi_box) clmvi_box_list;

typedef struct clmvi_script {
  clmvi_facts facts;
  bool one_shot; /* then nothing is fused, since tables would cost an allocation */
  bool crossing; /* it is one half of a copy across contexts, and its host memory a stand-in */
  CLMVI_LIST(clmvi_memory) memories;
  int *memory_slots; /* a hash table of their indices, if they are many; 0 is a free slot */
  size_t memory_slot_count;
  CLMVI_LIST(clmvi_move) moves; /* those that are not empty */
  size_t added;                 /* empty moves too */
  clmvi_bytes values;
  CLMVI_LIST(clmvi_span) stored_lists; /* at the start of the constants */
  bool has_device_lists;
  struct clmvi_bad_indices *marks; /* for those; the memory CLMVI_MARKS is their buffer */
  clmvi_covers host_writes;        /* of the first moves, as far as host lists have needed them */
  size_t covered_moves;

  /* The results of clmvi_script_plan. */
  CLMVI_LIST(clmvi_command) commands;
  CLMVI_LIST(clmvi_chunk) chunks;
  CLMVI_LIST(clmvi_task) tasks;
  clmvi_box_list task_boxes;
  clmvi_bytes constants;
  int64_t scratch_bytes, host_scratch_bytes, workspace_bytes;
  clmvi_ring_size ring;
  bool has_host_commands;
} clmvi_script;

/* Always call clmvi_script_free. */
cl_int clmvi_script_init(clmvi_script *script, const clmvi_facts *facts);
void clmvi_script_free(clmvi_script *script);

/* Checks a caller's move and appends it, or changes nothing. One of `src` and `value` is NULL.
 * `options` has every member, as after clmvi_move_options_read. */
cl_int clmvi_script_add(clmvi_script *script, clmv_context context, const clmv_view *dst,
                        const clmv_view *src, const void *value, const clmv_move_options *options);

cl_int clmvi_script_plan(clmvi_script *script);

/* Fills in what clmv_plan_get_info tells. */
clmv_plan_info clmvi_script_info(const clmvi_script *script);

cl_int clmvi_script_explain(const clmvi_script *script, clmvi_bytes *text);

static inline bool clmvi_reads_dst(clmv_operation operation) {
  return operation == CLMV_OPERATION_ADD || operation == CLMV_OPERATION_SUBTRACT;
}

/* The list of one side if it is in a buffer of the caller's, or NULL. */
static inline const clmvi_indices *clmvi_device_list(const clmvi_move *move, clmvi_side side) {
  return move->lists && move->lists[side].view.buffer ? &move->lists[side] : NULL;
}

static inline bool clmvi_has_device_list(const clmvi_move *move) {
  return clmvi_device_list(move, CLMVI_DST) || clmvi_device_list(move, CLMVI_SRC);
}

/* The list of one side if it came from the host, or NULL. */
static inline const clmvi_indices *clmvi_host_list(const clmvi_move *move, clmvi_side side) {
  return move->lists && move->lists[side].view.type && !move->lists[side].view.buffer
             ? &move->lists[side]
             : NULL;
}

static inline const clmvi_memory *clmvi_memory_of(const clmvi_script *script, const clmvi_box *box,
                                                  clmvi_side side) {
  return &script->memories.items[box->memory[side]];
}

/* Whether the flags of the buffer on one side let the host, or a kernel, do what the box does. */
static inline bool clmvi_open_to_host(const clmvi_script *script, const clmvi_box *box,
                                      clmvi_side side) {
  const cl_mem_flags one_way = side == CLMVI_DST ? CL_MEM_HOST_READ_ONLY : CL_MEM_HOST_WRITE_ONLY;
  return !(clmvi_memory_of(script, box, side)->buffer.flags & (CL_MEM_HOST_NO_ACCESS | one_way));
}

static inline bool clmvi_open_to_kernels(const clmvi_script *script, const clmvi_box *box,
                                         clmvi_side side) {
  return !(clmvi_memory_of(script, box, side)->buffer.flags &
           (side == CLMVI_DST ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY));
}

static inline bool clmvi_is_pinned(clmv_context context, const char *host, clmvi_span span) {
  return host &&
         clmvi_allocations_room(&context->allocations, host, span.low) >= span.high - span.low;
}

static inline cl_mem clmvi_memory_handle(const clmvi_memory *memory) {
  return memory->through_root ? memory->buffer.root : memory->buffer.handle;
}

/* What to add to a view's offset to get the offset in clmvi_memory_handle(). */
static inline int64_t clmvi_memory_origin(const clmvi_memory *memory) {
  return memory->through_root ? memory->buffer.origin : 0;
}

#endif
