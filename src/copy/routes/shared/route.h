/* A route is one way to run boxes on the device. The table of routes is in route.c. */
#ifndef CLMVI_COPY_ROUTE_H
#define CLMVI_COPY_ROUTE_H

#include "copy/core/script.h"

typedef enum clmvi_fit {
  CLMVI_UNFIT,    /* the route cannot express the box */
  CLMVI_POSSIBLE, /* it takes the box only when forced */
  CLMVI_BEST      /* it is faster than the routes after it in the table */
} clmvi_fit;

/* A route has either the first two functions or the third. */
typedef struct clmvi_route {
  clmv_route id;
  const char *name;
  clmvi_fit (*fit)(const clmvi_script *script, const clmvi_box *box);
  /* Completes a kernel command on command->box, whose buffers are dst and src. */
  void (*prepare)(const clmvi_script *script, clmvi_command *command);
  /* Emits commands for some of these independent boxes, and marks those by a run of 0. */
  cl_int (*fuse)(clmvi_script *script, clmvi_box_list *boxes, bool forced);
} clmvi_route;

extern const clmvi_route clmvi_route_records, clmvi_route_boxes, clmvi_route_dense,
    clmvi_route_tile, clmvi_route_rows, clmvi_route_generic, clmvi_route_compute;

/* Emits the commands for a list of independent boxes, and empties it. */
cl_int clmvi_routes_emit(clmvi_script *script, clmvi_box_list *boxes);

/* Removes the boxes that are marked by a run of 0. */
void clmvi_drop_emitted(clmvi_box_list *boxes);

/* ---- For the routes ---- */

/* Below this size a launch of its own costs a box more than the best kernel would save. */
#define CLMVI_WORTH_A_LAUNCH (INT64_C(4) << 20)

/* A box of this size gains nothing measurable from sharing a launch, and would swell the table. */
#define CLMVI_MAX_FUSED_BYTES (INT64_C(64) << 20)

/* The route that a box would take on its own. */
const clmvi_route *clmvi_route_choose(const clmvi_script *script, const clmvi_box *box);

/* Whether only the driver may touch a box's buffers. The planner sees that such a box is dense. */
static inline bool clmvi_forbids_kernels(const clmvi_script *script, const clmvi_box *box) {
  return !clmvi_open_to_kernels(script, box, CLMVI_DST) ||
         !clmvi_open_to_kernels(script, box, CLMVI_SRC);
}

/* Appends a command with only its kind, route and box set. The pointer lasts until the next one. */
cl_int clmvi_command_append(clmvi_script *script, clmv_route route, const clmvi_box *box,
                            clmvi_command **command);

/* The same, with the buffers dst and src. */
cl_int clmvi_command_append_pair(clmvi_script *script, clmv_route route, const clmvi_box *box,
                                 clmvi_command **command);

/* The same for a command that involves the host. */
cl_int clmvi_command_append_host(clmvi_script *script, clmvi_command_kind kind,
                                 clmv_transfer transfer, const clmvi_box *boxes, size_t count,
                                 clmvi_command **command);

/* The index of a memory among a command's buffers, adding it if it is new. -1 if there is no room.
 */
int clmvi_command_buffer(clmvi_command *command, int memory);

/* Adds all of some memories, or says that there is no room and adds none. */
bool clmvi_command_add_buffers(clmvi_command *command, const int *memories, int count);

/* Pads the buffers of a command that works from a table to a power of two after the table, and says
 * which. */
int64_t clmvi_command_close_buffers(clmvi_command *command);

/* Shares `items` among the groups of a CPU launch, and returns how many each takes. */
uint32_t clmvi_command_share(const clmvi_facts *facts, clmvi_command *command, int64_t items,
                             int64_t bytes);

/* The bytes that one work-item of the CPU shape should copy, out of `bytes` in the launch. */
int64_t clmvi_cpu_share(const clmvi_facts *facts, int64_t bytes);

/* The widest access that is aligned on both sides of a box. */
int64_t clmvi_box_word(const clmvi_script *script, const clmvi_box *box);

clmvi_divisor clmvi_divisor_of(int64_t value);

#endif
