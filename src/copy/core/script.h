/* A script is a planned copy: the caller's moves, and the commands that a run takes, in order. */
#ifndef CLMVI_COPY_SCRIPT_H
#define CLMVI_COPY_SCRIPT_H

#include "copy/core/command.h"
#include "copy/core/memory.h"
#include "copy/core/move.h"
#include "layout/cover.h"

typedef CLMVI_LIST(clmvi_box) clmvi_box_list;

typedef struct clmvi_script {
  clmvi_facts facts;
  bool one_shot; /* then nothing is fused, since tables would cost an allocation */
  bool crossing; /* it is one half of a copy across contexts, and its host memory a stand-in */

  /* The results of clmvi_script_add. */
  CLMVI_LIST(clmvi_memory) memories;
  int *memory_slots; /* a hash table of their indices, if they are many; 0 is a free slot */
  size_t memory_slot_count;
  CLMVI_LIST(clmvi_move) moves;        /* those that are not empty */
  size_t added;                        /* empty moves too */
  clmvi_bytes values;                  /* of the fills */
  CLMVI_LIST(clmvi_span) stored_lists; /* at the start of the constants */
  bool has_device_lists;
  struct clmvi_bad_indices *bad_indices; /* of those, in the memory CLMVI_BAD_INDICES */
  clmvi_covers host_writes; /* of the first moves, as far as host lists have needed them */
  size_t covered_moves;

  /* The results of clmvi_script_plan. */
  CLMVI_LIST(clmvi_command) commands;
  CLMVI_LIST(clmvi_chunk) chunks;
  CLMVI_LIST(clmvi_task) tasks;
  clmvi_box_list task_boxes;
  clmvi_bytes constants;
  int64_t scratch_bytes;
  int64_t host_scratch_bytes;
  int64_t workspace_bytes;
  clmvi_ring_size ring;
  bool has_host_commands;
} clmvi_script;

/* Always call clmvi_script_free. */
cl_int clmvi_script_init(clmvi_script *script, const clmvi_facts *facts);
void clmvi_script_free(clmvi_script *script);

/* Appends a launch with only its route and box set. The pointer lasts until the next command. */
cl_int clmvi_command_append(clmvi_script *script, clmv_route route, const clmvi_box *box,
                            clmvi_command **command);

/* The same, with the buffers dst and src. */
cl_int clmvi_command_append_pair(clmvi_script *script, clmv_route route, const clmvi_box *box,
                                 clmvi_command **command);

/* The same for a command that involves the host. */
cl_int clmvi_command_append_host(clmvi_script *script, clmvi_command_kind kind,
                                 clmv_transfer transfer, const clmvi_box *boxes, size_t count,
                                 clmvi_command **command);

/* Whoever emits the command for a box of a list marks it, and then drops all marked ones at once.
 */
static inline void clmvi_mark_emitted(clmvi_box *box) { box->run = 0; }
static inline bool clmvi_is_emitted(const clmvi_box *box) { return box->run == 0; }
void clmvi_drop_emitted(clmvi_box_list *boxes);

/* Whether a move has host memory of the caller's. */
bool clmvi_script_uses_host(const clmvi_script *script);

/* The widest access that is aligned on both sides of a box. */
int64_t clmvi_box_word(const clmvi_script *script, const clmvi_box *box);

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
  const cl_mem_flags one_way = side == CLMVI_DST ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
  return !(clmvi_memory_of(script, box, side)->buffer.flags & one_way);
}

/* Whether only the driver may touch a box's buffers. The planner sees that such a box is dense. */
static inline bool clmvi_forbids_kernels(const clmvi_script *script, const clmvi_box *box) {
  return !clmvi_open_to_kernels(script, box, CLMVI_DST) ||
         !clmvi_open_to_kernels(script, box, CLMVI_SRC);
}

#endif
