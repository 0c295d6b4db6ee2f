/* One-shot calls. */
#include "scenarios.h"

enum { SIDE = 12 };

/* How the source, or the destination of a fill, lies in an array of twice its width. */
enum { DENSE, ROWS, TURNED, SPARSE };

static clmv_view square(const memory *self, int layout) {
  if (layout == DENSE) {
    clmv_view view = sliced(self->view, 1, 0, SIDE, 1);
    view.strides[0] /= 2;
    return view;
  }
  const clmv_view view = sliced(self->view, 1, 0, SIDE, layout == SPARSE ? 2 : 1);
  return layout == TURNED ? transposed(view) : view;
}

static memory *new_array(place where, clmv_type type) {
  return new_memory(where, typed(type, SHAPE(SIDE, 2 * SIDE)), NULL);
}

/* A forced way takes only the moves that it can express. */
static void check_way(const scenario *what, clmv_view dst, clmv_view src) {
  static const scenario *checked;
  if (checked == what)
    return;
  checked = what;
  clmv_context context = NULL;
  clmv_context_options options = what->options;
  options.struct_size = sizeof options;
  clmv_plan plan = NULL;
  OK(clmv_context_create(on.opencl, on.id, &options, &context));
  OK(clmv_plan_create(context, NULL, &plan));
  OK(clmv_plan_add_copy(plan, &dst, &src));
  OK(clmv_plan_build(plan));
  assert_true(!options.route || info_of(plan).routes >> options.route & 1);
  assert_true(!options.transfer || info_of(plan).transfer_kinds >> options.transfer & 1);
  OK(clmv_plan_release(plan));
  OK(clmv_context_release(context));
}

static void play_copy(const scenario *what) {
  memory *to = new_array(what->dst, CLMV_TYPE_INT32), *from = new_array(what->src, CLMV_TYPE_INT32);
  const clmv_view dst = square(to, DENSE), src = square(from, what->variant);
  check_way(what, dst, src);
  RETRY(clmv_enqueue_copy(on.context, queue, &dst, &src, LINK));
  reference_copy(to->expected, &dst, from->expected, &src);
}

/* Enough for the host's threads to take part. */
static void play_large_copy(const scenario *what) {
  static const char zeros[1 << 20];
  const clmv_view all = dense(sizeof zeros / 4, SHAPE(4));
  memory *to = new_memory(what->dst, all, zeros), *from = new_memory(what->src, all, NULL);
  RETRY(clmv_enqueue_copy(on.context, queue, &to->view, &from->view, LINK));
  memcpy(to->expected, from->expected, sizeof zeros);
}

static void play_fill(const scenario *what) {
  memory *to = new_array(what->dst, CLMV_TYPE_INT32);
  const clmv_view dst = square(to, what->variant);
  /* The second finds its value in the context's cache. */
  for (int i = 0; i < 2; i++)
    RETRY(clmv_enqueue_fill(on.context, queue, &dst, &(int32_t){7}, LINK));
  reference_fill(to->expected, &dst, &(int32_t){7});
}

/* More values than the context keeps. */
static void play_many_fills(const scenario *what) {
  memory *to = new_line(what->dst, LINE(0));
  for (int32_t value = 1; value <= 9; value++) {
    spared = value < 9;
    RETRY(clmv_enqueue_fill(on.context, queue, &to->view, &value, LINK));
  }
  expect_line(to, LINE(9));
}

/* A sub-buffer is read through its parent. */
static void play_overlap(const scenario *what) {
  memory *both = new_array(what->dst, CLMV_TYPE_INT32);
  const clmv_view dst = square(both, DENSE), src = shifted(square(both, what->variant), 4);
  clmv_view read = src;
  if (both->parent) {
    size_t origin = 0;
    OK(clGetMemObjectInfo(src.buffer, CL_MEM_OFFSET, sizeof origin, &origin, NULL));
    read = shifted(on_device(both->parent, src), (int64_t)origin);
  }
  while (FAILS(clmv_enqueue_copy(on.context, queue, &dst, &read, LINK)))
    restore(both);
  reference_copy(both->expected, &dst, both->expected, &src);
}

static void play_closed_gate(const scenario *what) {
  memory *to = new_array(what->dst, CLMV_TYPE_INT32), *from = new_array(what->src, CLMV_TYPE_INT32);
  const clmv_view dst = square(to, DENSE), src = square(from, ROWS);
  cl_event gate = close_gate();
  RETRY(clmv_enqueue_copy(on.context, queue, &dst, &src, LINK));
  open_gate(gate);
  reference_copy(to->expected, &dst, from->expected, &src);
}

static void play_empty(const scenario *what) {
  const clmv_view none = sliced(new_line(what->dst, LINE(1))->view, 0, 0, 0, 1);
  RETRY(clmv_enqueue_copy(on.context, queue, &none, &none, LINK));
}

static void play_conversion(const scenario *what) {
  memory *to = new_array(what->dst, CLMV_TYPE_FLOAT), *from = new_array(what->src, CLMV_TYPE_INT32);
  const clmv_view dst = square(to, DENSE), src = square(from, what->variant);
  if (what->src == ELSEWHERE)
    RETRY(
        clmv_copy_across(on.context, queue, &dst, elsewhere.context, elsewhere.queue, &src, WAITS));
  else
    RETRY(clmv_enqueue_move(on.context, queue, &dst, &src, NULL, LINK));
  reference_run(&(reference_move){to->expected, from->expected, dst, src, .count = SIDE});
}

/* Through a host list with repeats, and a list in a buffer with a bad index. */
static void play_sum(const scenario *what) {
  memory *to = new_line(what->dst, LINE(10, 20, 30)), *from = new_line(what->src, LINE(1, 2, 4, 8));
  const clmv_view *dst_rows = &new_line(PAGEABLE, LINE(2, 0, 2, 1))->view,
                  *src_rows = &new_line(BUFFER, LINE(1, 2, 3, 9))->view;
  while (FAILS_OTHERWISE(CLMV_ERROR_INDEX,
                         clmv_enqueue_move(on.context, queue, &to->view, &from->view,
                                           HOW(.operation = CLMV_OPERATION_ADD, dst_rows, src_rows),
                                           LINK))) {
    forget_bad_indices();
    restore(to);
  }
  assert_non_null(strstr(clmv_last_error(), "src_indices[3]"));
  RETRY(clmv_context_check_indices(on.context, queue, NULL));
  expect_line(to, LINE(14, 20, 40));
}

/* Twice, so that the second call finds the first one's workspace. */
static void play_repeats(const scenario *what) {
  memory *to = new_line(what->dst, LINE(0, 0, 0)), *from = new_line(what->src, LINE(1, 2, 4, 8));
  const clmv_view *rows = &new_line(BUFFER, LINE(2, 0, 2, 0))->view;
  for (int i = 0; i < 2; i++)
    RETRY(clmv_enqueue_move(on.context, queue, &to->view, &from->view, HOW(.dst_indices = rows),
                            LINK));
  expect_line(to, LINE(8, 0, 4));
}

/* A move between buffers meets a bad index, and the download of its result raises it. */
static void play_late_report(const scenario *what) {
  memory *to = new_line(BUFFER, LINE(0, 0, 0)), *from = new_line(BUFFER, LINE(1, 2, 3));
  memory *found = new_line(what->dst, LINE(9, 9, 9));
  const clmv_view *rows = &new_line(BUFFER, LINE(2, 7, 0))->view;
  while (FAILS(
      clmv_enqueue_move(on.context, queue, &to->view, &from->view, HOW(.src_indices = rows), LINK)))
    forget_bad_indices();
  while (FAILS_OTHERWISE(CLMV_ERROR_INDEX,
                         clmv_enqueue_copy(on.context, queue, &found->view, &to->view, LINK)))
    ;
  assert_non_null(strstr(clmv_last_error(), "src_indices[1]"));
  expect_line(to, LINE(3, 0, 1));
  expect_line(found, LINE(3, 0, 1));
}

static void play_across(const scenario *what) {
  memory *to = new_array(what->dst, CLMV_TYPE_INT32), *from = new_array(what->src, CLMV_TYPE_INT32);
  const clmv_view dst = square(to, DENSE), src = square(from, what->variant);
  if (what->dst == ELSEWHERE)
    RETRY(
        clmv_copy_across(elsewhere.context, elsewhere.queue, &dst, on.context, queue, &src, WAITS));
  else
    RETRY(
        clmv_copy_across(on.context, queue, &dst, elsewhere.context, elsewhere.queue, &src, WAITS));
  reference_copy(to->expected, &dst, from->expected, &src);
}

/* A side in host memory makes it an ordinary copy, which it waits for. */
static void play_across_to_host(const scenario *what) {
  memory *to = new_line(what->dst, LINE(0, 0)), *from = new_line(what->src, LINE(1, 2));
  RETRY(clmv_copy_across(elsewhere.context, elsewhere.queue, &to->view, on.context, queue,
                         &from->view, WAITS));
  expect_line(to, LINE(1, 2));
}

#define ROUTE(name) .options = {.route = CLMV_ROUTE_##name}
#define TRANSFER(name) .options = {.transfer = CLMV_TRANSFER_##name}
/* A square goes in six chunks, which is more than the ring has slots. */
#define PIPELINE .options = {.transfer = CLMV_TRANSFER_PIPELINE, .staging_bytes = SIDE * SIDE * 3}

const scenario MOVE_SCENARIOS[] = {
    {"dense route", play_copy, BUFFER, BUFFER, DENSE, ROUTE(DENSE)},
    {"rows route", play_copy, BUFFER, BUFFER, ROWS, ROUTE(ROWS)},
    {"tile route", play_copy, BUFFER, BUFFER, TURNED, ROUTE(TILE)},
    {"records route", play_copy, BUFFER, BUFFER, SPARSE, ROUTE(RECORDS)},
    {"boxes route", play_copy, BUFFER, BUFFER, ROWS, ROUTE(BOXES)},
    {"generic route", play_copy, BUFFER, BUFFER, SPARSE, ROUTE(GENERIC)},
    {"compute route", play_copy, BUFFER, BUFFER, ROWS, ROUTE(COMPUTE)},
    {"tile route of a GPU", play_copy, BUFFER, BUFFER, TURNED,
     .options = {.route = CLMV_ROUTE_TILE, GPU_SHAPE}},
    {"copy between sub-buffers", play_copy, SUB_BUFFER, SUB_BUFFER, ROWS, ROUTE(AUTO)},
    {"copy from a write-only buffer", play_copy, BUFFER, WRITE_ONLY, ROWS, ROUTE(AUTO)},
    {"copy behind a closed gate", play_closed_gate, BUFFER, WRITE_ONLY, ROWS, ROUTE(AUTO)},
    {"empty copy", play_empty, BUFFER, BUFFER, DENSE, ROUTE(AUTO)},

    {"fill", play_fill, BUFFER, BUFFER, ROWS, ROUTE(AUTO)},
    {"fill of host memory", play_fill, PAGEABLE, BUFFER, SPARSE, ROUTE(AUTO)},
    {"fill with a ninth value", play_many_fills, BUFFER, BUFFER, DENSE, ROUTE(AUTO)},
    {"overlap in a buffer", play_overlap, BUFFER, BUFFER, ROWS, ROUTE(AUTO)},
    {"overlap with a parent", play_overlap, SUB_BUFFER, BUFFER, ROWS, ROUTE(AUTO)},
    {"overlap on the host", play_overlap, PAGEABLE, BUFFER, TURNED, ROUTE(AUTO)},
    {"shift on the host", play_overlap, PAGEABLE, BUFFER, DENSE, ROUTE(AUTO)},

    {"conversion", play_conversion, BUFFER, BUFFER, ROWS, ROUTE(AUTO)},
    {"conversion of host arrays", play_conversion, PINNED, PAGEABLE, ROWS, ROUTE(AUTO)},
    {"sum through lists", play_sum, BUFFER, WRITE_ONLY, DENSE, ROUTE(AUTO)},
    {"repeats in a list", play_repeats, BUFFER, BUFFER, DENSE,
     .options = {.device_shape = CLMV_DEVICE_SHAPE_GPU}},
    {"bad index before a download", play_late_report, PAGEABLE, BUFFER, DENSE, ROUTE(AUTO)},
    {"sum into a host array", play_sum, PAGEABLE, BUFFER, DENSE, ROUTE(AUTO)},

    {"plain upload", play_copy, BUFFER, PAGEABLE, DENSE, TRANSFER(PLAIN)},
    {"plain download", play_copy, PAGEABLE, BUFFER, DENSE, TRANSFER(PLAIN)},
    {"plain download to pinned memory", play_copy, PINNED, BUFFER, DENSE, TRANSFER(PLAIN)},
    {"rect upload", play_copy, BUFFER, PAGEABLE, ROWS, TRANSFER(RECT)},
    {"rect download", play_copy, PINNED, BUFFER, ROWS, TRANSFER(RECT)},
    {"mapped upload", play_copy, BUFFER, PAGEABLE, TURNED, TRANSFER(MAPPED)},
    {"mapped download", play_copy, PAGEABLE, BUFFER, DENSE, TRANSFER(MAPPED)},
    {"pipelined upload", play_copy, BUFFER, PAGEABLE, TURNED, PIPELINE},
    {"pipelined download", play_copy, PAGEABLE, BUFFER, SPARSE, PIPELINE},
    {"pipelined upload of pinned memory", play_copy, NO_HOST_ACCESS, PINNED, DENSE, PIPELINE},
    {"pipelined download to pinned memory", play_copy, PINNED, NO_HOST_ACCESS, DENSE, PIPELINE},
    {"pipeline of one chunk", play_copy, BUFFER, PAGEABLE, TURNED, TRANSFER(PIPELINE)},
    {"upload with threads", play_large_copy, BUFFER, PAGEABLE, DENSE, TRANSFER(PIPELINE)},
    {"download with threads", play_large_copy, PAGEABLE, BUFFER, DENSE, TRANSFER(PIPELINE)},

    {"pipeline across contexts", play_across, BUFFER, ELSEWHERE, DENSE, PIPELINE},
    {"mapped source across contexts", play_across, BUFFER, ELSEWHERE, DENSE, TRANSFER(AUTO)},
    {"mapped destination across contexts", play_across, ELSEWHERE, NO_HOST_ACCESS, DENSE,
     TRANSFER(AUTO)},
    {"write-only source across contexts", play_across, ELSEWHERE, WRITE_ONLY, ROWS,
     TRANSFER(PIPELINE)},
    {"conversion across contexts", play_conversion, BUFFER, ELSEWHERE, DENSE, TRANSFER(AUTO)},
    {"pinned memory across contexts", play_across_to_host, PINNED, BUFFER, DENSE, TRANSFER(AUTO)},
    {0}};
