/* Writes a launch's record, and sets the kernel's arguments. */
#include "stencil/run/arguments.h"

#include "layout/view.h"
#include "stencil/run/state.h"
#include "stencil/sweep/seating.h"

#include <stdlib.h>
#include <string.h>

/* ---- The shelf ---- */

/* Fields go back and forth between two places. So launches take two buffers in turn, and each
 * mostly finds all but its pass there already. */
enum { BOARDS = 2 };

struct clmvi_shelf {
  cl_mem buffers[BOARDS];
  clmvi_record contents[BOARDS]; /* once the commands so far have run */
  bool is_known[BOARDS];
  int next;
};

/* A CPU keeps a whole group's private memory on one thread's stack, and each work-item has several
 * copies of its record. Larger groups could overflow that. */
static const int64_t GROUP_RECORD_BYTES = 128 << 10;

cl_int clmvi_arguments_reserve(clmv_stencil stencil) {
  CLMVI_TRY(clmvi_seating_plan(&stencil->problem, stencil->facts.argument_bytes));
  if (!stencil->problem.seating.is_shelved)
    return CL_SUCCESS;
  if (stencil->facts.is_cpu_device)
    clmvi_facts_limit_groups(&stencil->facts,
                             GROUP_RECORD_BYTES / clmvi_record_bytes(&stencil->problem));
  clmvi_device *device = &stencil->context->device;
  stencil->shelf = calloc(1, sizeof *stencil->shelf);
  CLMVI_TRY(clmvi_allocated(stencil->shelf, sizeof *stencil->shelf));
  for (int board = 0; board < BOARDS; board++) {
    cl_mem *buffer = &stencil->shelf->buffers[board];
    CLMVI_TRY(clmvi_buffer_create(device, CL_MEM_READ_ONLY, sizeof(clmvi_record), NULL, buffer));
    CLMVI_TRY(clmvi_buffer_commit(device, *buffer));
  }
  return CL_SUCCESS;
}

void clmvi_shelf_forget(clmvi_shelf *shelf) {
  if (shelf)
    memset(shelf->is_known, 0, sizeof shelf->is_known);
}

void clmvi_shelf_release(clmvi_shelf *shelf) {
  for (int board = 0; shelf && board < BOARDS; board++)
    if (shelf->buffers[board])
      clReleaseMemObject(shelf->buffers[board]);
  free(shelf);
}

/* A fill takes its pattern at the call. A write would need the record to stay, or would block. */
static cl_int shelve(clmvi_shelf *shelf, int board, const clmvi_record *record, size_t bytes,
                     clmvi_chain *chain) {
  const bool was_known = shelf->is_known[board];
  shelf->is_known[board] = false;
  for (size_t at = 0; at < bytes; at += CLMVI_PIECE_BYTES) {
    const char *piece = (const char *)record + at;
    char *held = (char *)&shelf->contents[board] + at;
    const size_t used = (size_t)clmvi_min(CLMVI_PIECE_BYTES, (int64_t)(bytes - at));
    if (was_known && memcmp(held, piece, used) == 0)
      continue;
    memcpy(held, piece, used);
    CLMVI_TRY(clmvi_chain_advance(
        chain, CLMVI_CALL(clEnqueueFillBuffer, chain->queue, shelf->buffers[board], held,
                          CLMVI_PIECE_BYTES, at, CLMVI_PIECE_BYTES, CLMVI_LINK(chain, false))));
  }
  shelf->is_known[board] = true;
  return CL_SUCCESS;
}

cl_int clmvi_arguments_give(clmv_stencil stencil, const clmvi_kernel *kernel,
                            const clmvi_record *record, clmvi_chain *chain) {
  const size_t bytes = (size_t)clmvi_record_bytes(&stencil->problem);
  clmvi_shelf *shelf = stencil->shelf;
  if (!shelf)
    return CLMVI_CALL(clSetKernelArg, kernel->kernel, 0, bytes, record);
  const int board = shelf->next;
  shelf->next = (board + 1) % BOARDS;
  CLMVI_TRY(shelve(shelf, board, record, bytes, chain));
  return CLMVI_CALL(clSetKernelArg, kernel->kernel, 0, sizeof(cl_mem), &shelf->buffers[board]);
}

/* ---- Pointers ---- */

/* They are the arguments after the first. */
static cl_int set_pointer(const clmvi_kernel *kernel, int number, cl_mem buffer) {
  return CLMVI_CALL(clSetKernelArg, kernel->kernel, 1 + number, sizeof(cl_mem), &buffer);
}

cl_int clmvi_arguments_give_apart(clmv_stencil stencil, const clmvi_kernel *kernel,
                                  const clmvi_record *record, cl_mem copy) {
  for (int i = 0; i < clmvi_pointer_count(&stencil->problem); i++)
    CLMVI_TRY(set_pointer(kernel, i, copy));
  if (stencil->shelf)
    return CLMVI_CALL(clSetKernelArg, kernel->kernel, 0, sizeof(cl_mem), &copy);
  return CLMVI_CALL(clSetKernelArg, kernel->kernel, 0,
                    (size_t)clmvi_record_bytes(&stencil->problem), record);
}

/* Moves each distinct buffer to the front, and notes in `numbers` where. The seats see to it that
 * there are enough pointers. The spare ones repeat the first. */
static cl_int share_pointers(const clmvi_problem *problem, cl_mem *buffers, char *numbers) {
  const int count = clmvi_buffer_count(problem);
  memset(numbers, 0, (size_t)clmvi_round_up(count, sizeof(uint64_t)));
  int distinct = 0;
  for (int i = 0; i < count; i++) {
    int number = 0;
    while (number < distinct && buffers[number] != buffers[i])
      number++;
    buffers[number] = buffers[i];
    distinct += number == distinct;
    numbers[i] = (char)number;
  }
  if (distinct > problem->seating.shared_pointers)
    return clmvi_fail(CL_OUT_OF_RESOURCES, "a pass has %d buffers, and its kernel %d pointers",
                      distinct, problem->seating.shared_pointers);
  for (int i = distinct; i < problem->seating.shared_pointers; i++)
    buffers[i] = buffers[0];
  return CL_SUCCESS;
}

/* ---- The record ---- */

static clmvi_int stride_in_cells(const clmv_view *view, int user_axis) {
  if (user_axis == CLMVI_NO_AXIS)
    return 0;
  return (clmvi_int)(view->strides[user_axis] / (int64_t)view->element_size);
}

clmvi_place clmvi_place_of(const clmv_view *view, int z_axis, int y_axis) {
  return (clmvi_place){.offset = view->offset / (int64_t)view->element_size,
                       .plane = stride_in_cells(view, z_axis),
                       .row = stride_in_cells(view, y_axis)};
}

/* Each of these writes a list at `to`, adds to the buffers, and returns the list's end. */

static char *write_places(char *to, cl_mem *buffers, const clmvi_sweep *sweep,
                          const clmv_view *const *views, int count) {
  for (int i = 0; i < count; i++) {
    const clmv_view *view = views[i];
    const clmvi_place place =
        clmvi_place_of(view, sweep->user_axis[CLMVI_Z], sweep->user_axis[CLMVI_Y]);
    memcpy(to, &place, sizeof place);
    to += sizeof place;
    buffers[i] = view->buffer;
  }
  return to;
}

static char *write_values(char *to, cl_mem *buffers, const clmvi_problem *problem,
                          const clmvi_pass *pass) {
  const clmvi_operand *tables = pass->tables;
  uint64_t values[CLMVI_MAX_VALUES];
  int table = 0;
  for (int i = 0; i < problem->param_count; i++) {
    values[i] = pass->values[i];
    if (!problem->params[i].is_array)
      continue;
    values[i] = (uint64_t)tables[i].view.offset;
    values[problem->param_count + table] = (uint64_t)clmvi_view_count(&tables[i].view);
    buffers[table++] = tables[i].view.buffer;
  }
  const int count = clmvi_value_count(problem);
  values[count - 1] = 0;
  memcpy(to, values, (size_t)count * sizeof *values);
  return to + (size_t)count * sizeof *values;
}

cl_int clmvi_arguments_bind(clmv_stencil stencil, const clmvi_kernel *kernel,
                            const clmvi_pass *pass, clmvi_record *record) {
  const clmvi_problem *problem = &stencil->problem;
  cl_mem buffers[CLMVI_MAX_BUFFERS] = {0};
  char *end =
      write_places(record->lists, buffers, &kernel->sweep, pass->from, problem->array_count);
  end = write_places(end, buffers + problem->array_count, &kernel->sweep, pass->to,
                     problem->field_count);
  end = write_values(end, buffers + clmvi_place_count(problem), problem, pass);
  cl_mem *further = buffers + clmvi_place_count(problem) + clmvi_table_count(problem);
  if (problem->checks)
    *further++ = pass->bad_reads;
  if (clmvi_has_points(problem)) {
    *further = pass->points;
    memcpy(end, &pass->points_info, sizeof pass->points_info);
    end += sizeof pass->points_info;
  }
  if (problem->seating.shared_pointers > 0)
    CLMVI_TRY(share_pointers(problem, buffers, end));
  const int pointers = clmvi_pointer_count(problem);
  for (int i = 0; i < pointers; i++)
    CLMVI_TRY(set_pointer(kernel, i, buffers[i]));
  return CL_SUCCESS;
}
