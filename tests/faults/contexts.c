/* Contexts, pinned and shared memory, and the layout check. */
#include "scenarios.h"
#include "tests/support/svm.h"

static void play_context(const scenario *what) {
  (void)what;
  clmv_context context = NULL;
  while (FAILS(clmv_context_create(on.opencl, NULL, NULL, &context)))
    assert_null(context);
  clmv_context_info info = {.struct_size = sizeof info};
  ENDURES(clmv_context_get_info(context, &info));
  assert_int_equal(info.group_size, context_info(on.context).group_size);
  ENDURES(clmv_context_release(context));
}

/* The memory is freed, by the caller or the context, with uploads in flight on both queues. */
static void play_pinned(const scenario *what) {
  enum { UPLOADS = 4 };
  const line cells = LINE(1, 2, 3);
  void *host = &host;
  while (FAILS(clmv_host_alloc(on.context, sizeof cells.cells, &host)))
    assert_null(host);
  memcpy(host, cells.cells, sizeof cells.cells);
  const clmv_view src = at(host, typed(CLMV_TYPE_INT32, 1, &cells.length));
  memory *dst[UPLOADS];
  for (int i = 0; i < UPLOADS; i++)
    dst[i] = new_line(BUFFER, LINE(0, 0, 0));
  for (int i = 0; i < UPLOADS; i++) {
    RETRY(clmv_enqueue_copy(on.context, i % 2 ? queue : second_queue, &dst[i]->view, &src, LINK));
    expect_line(dst[i], cells);
  }
  if (what->variant) {
    ENDURES(clmv_host_free(on.context, host));
  } else {
    ENDURES(clmv_context_release(on.context));
    on.context = NULL;
  }
}

/* A larger transfer replaces the ring that a plan was built for. */
static void play_growing_ring(const scenario *what) {
  (void)what;
  memory *src = new_memory(PAGEABLE, dense(4, SHAPE(48, 48)), NULL),
         *large = new_memory(BUFFER, dense(4, SHAPE(48, 48)), NULL),
         *small = new_memory(BUFFER, dense(4, SHAPE(48, 4)), NULL);
  const clmv_view all = transposed(src->view), part = sliced(all, 1, 0, 4, 1);
  clmv_plan plan = plan_of(1, (clmv_view[]){small->view, part});
  const size_t reserved = context_info(on.context).device_staging_bytes;
  /* Releasing the old slots reports nothing. */
  resourceful = true;
  const bool failed = FAILS(clmv_enqueue_copy(on.context, queue, &large->view, &all, LINK));
  OK(clmv_enqueue_plan(plan, queue, 0, NULL, NULL));
  if (failed)
    RETRY(clmv_enqueue_copy(on.context, queue, &large->view, &all, LINK));
  assert_true(context_info(on.context).device_staging_bytes > reserved);
  OK(clmv_plan_release(plan));
  reference_copy(small->expected, &small->view, src->expected, &part);
  reference_copy(large->expected, &large->view, src->expected, &all);
}

static void play_svm(const scenario *what) {
  (void)what;
  cl_mem buffer = NULL;
  if (!has_svm(COARSE_GRAIN)) {
    int32_t ordinary[4];
    while (FAILS_OTHERWISE(CLMV_ERROR_ARGUMENT, clmv_svm_wrap(on.opencl, 0, ordinary, 16, &buffer)))
      ;
    return;
  }
  int32_t *cells = clSVMAlloc(on.opencl, CL_MEM_READ_WRITE, 16, 0);
  while (FAILS(clmv_svm_wrap(on.opencl, 0, cells, 16, &buffer)))
    assert_null(buffer);
  clmv_view view = at(cells + 1, dense(4, SHAPE(3)));
  RETRY(clmv_view_svm(&view, buffer));
  assert_int_equal(view.offset, 4);
  OK(clReleaseMemObject(buffer));
  clSVMFree(on.opencl, cells);
}

static cl_int check_layout(const char *member, size_t offset) {
  return clmv_check_layout(on.context, "typedef struct { char a; int b; } pair;", NULL, "pair", 8,
                           1, &member, &offset, (size_t[]){4});
}

static void play_layout(const scenario *what) {
  (void)what;
  RETRY(check_layout("b", 4));
  while (FAILS_OTHERWISE(CLMV_ERROR_MISMATCH, check_layout("b", 1)))
    ;
}

static void play_build_log(const scenario *what) {
  (void)what;
  while (FAILS_OTHERWISE(CL_BUILD_PROGRAM_FAILURE, check_layout("c", 4)))
    ;
}

const scenario CONTEXT_SCENARIOS[] = {
    {.name = "context", play_context},
    {.name = "pinned memory that the caller frees", play_pinned, .variant = true},
    {.name = "pinned memory that the context frees", play_pinned},
    {.name = "growing ring", play_growing_ring, .options = {.transfer = CLMV_TRANSFER_PIPELINE}},
    {.name = "shared virtual memory", play_svm},
    {.name = "layout check", play_layout},
    {.name = "layout check that does not compile", play_build_log},
    {0}};
