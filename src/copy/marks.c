#include "copy/marks.h"

#include "copy/indices.h"
#include "copy/plan.h"

#include <stdio.h>
#include <stdlib.h>

static size_t bytes_for(size_t moves) { return 2 * moves * sizeof(uint32_t); }

static void clear(uint32_t *marks, size_t moves) {
  for (size_t i = 0; i < 2 * moves; i++)
    marks[i] = CLMVI_NO_MARK;
}

static cl_int create(clmv_context context, size_t moves, cl_mem *buffer) {
  uint32_t *marks = malloc(bytes_for(moves));
  CLMVI_TRY(clmvi_allocated(marks, bytes_for(moves)));
  clear(marks, moves);
  const cl_int status =
      clmvi_buffer_create(context, CL_MEM_READ_WRITE, (int64_t)bytes_for(moves), marks, buffer);
  free(marks);
  return status;
}

cl_int clmvi_marks_reserve(clmvi_schedule *schedule, clmv_context context) {
  cl_mem *buffer = &schedule->memories.items[CLMVI_MARKS].buffer.handle;
  if (!schedule->one_shot)
    return create(context, schedule->added, buffer);
  pthread_mutex_lock(&context->lock);
  const cl_int status = context->marks ? CL_SUCCESS : create(context, 1, &context->marks);
  *buffer = context->marks;
  pthread_mutex_unlock(&context->lock);
  CLMVI_TRY(status);
  clRetainMemObject(*buffer);
  return CL_SUCCESS;
}

/* Reads the marks, and clears them if there is one. */
static cl_int take(cl_command_queue queue, cl_mem buffer, size_t moves, uint32_t *marks,
                   clmv_bad_index *found) {
  CLMVI_TRY(CLMVI_CALL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, bytes_for(moves), marks, 0,
                       NULL, NULL));
  size_t at = 0;
  while (at < 2 * moves && marks[at] == CLMVI_NO_MARK)
    at++;
  if (at == 2 * moves)
    return CL_SUCCESS;
  *found = (clmv_bad_index){.move = at / 2, .in_dst = at % 2 == CLMVI_DST, .position = marks[at]};
  clear(marks, moves);
  CLMVI_TRY(CLMVI_CALL(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, bytes_for(moves), marks, 0,
                       NULL, NULL));
  /* The mark is gone, so another status would lose it. */
  clmvi_queue_finish(queue);
  return CLMV_ERROR_INDEX;
}

static cl_int report(const clmv_bad_index *found, clmv_bad_index *first) {
  return first ? clmvi_sized_write(first, found, sizeof *found,
                                   CLMVI_SIZE_THROUGH(clmv_bad_index, position), "first")
               : CL_SUCCESS;
}

/* The kernels that could mark the buffer have ended. It is NULL if there were none. */
static cl_int check(clmv_context context, cl_mem buffer, size_t moves, bool of_plan,
                    clmv_bad_index *first) {
  clmv_bad_index found = {0};
  CLMVI_TRY(report(&found, first));
  if (!buffer)
    return CL_SUCCESS;
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_context_own_queue(context, &queue));
  uint32_t *marks = malloc(bytes_for(moves));
  CLMVI_TRY(clmvi_allocated(marks, bytes_for(moves)));
  const cl_int status = take(queue, buffer, moves, marks, &found);
  free(marks);
  if (status != CLMV_ERROR_INDEX)
    return status;
  CLMVI_TRY(report(&found, first));
  char move[32] = "";
  if (of_plan)
    (void)snprintf(move, sizeof move, "move %zu: ", found.move);
  return clmvi_fail(status, "%s%s[%zu] was outside its axis, and its row was skipped", move,
                    clmvi_indices_name(found.in_dst ? CLMVI_DST : CLMVI_SRC), found.position);
}

cl_int clmv_context_check_indices(clmv_context context, cl_command_queue queue,
                                  clmv_bad_index *first) {
  CLMVI_TRY(clmvi_require(context, "context"));
  clmvi_chain chain;
  CLMVI_TRY(
      clmvi_chain_end(&chain, clmvi_chain_begin(&chain, context, NULL, queue, 0, NULL, NULL)));
  CLMVI_TRY(CLMVI_CALL(clFinish, queue));
  pthread_mutex_lock(&context->lock);
  cl_mem marks = context->marks;
  pthread_mutex_unlock(&context->lock);
  return check(context, marks, 1, false, first);
}

cl_int clmv_plan_check_indices(clmv_plan plan, clmv_bad_index *first) {
  CLMVI_TRY(clmvi_plan_require(plan, true));
  const clmvi_schedule *schedule = &plan->schedule;
  pthread_mutex_lock(&plan->lock);
  cl_int status = clmvi_sequence_finish(&plan->runs);
  if (status == CL_SUCCESS)
    status = check(plan->context, schedule->memories.items[CLMVI_MARKS].buffer.handle,
                   schedule->added, true, first);
  pthread_mutex_unlock(&plan->lock);
  return status;
}
