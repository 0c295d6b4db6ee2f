/* Plans. A failed build or rebinding leaves one as it was, and a failed addition is final. */
#include "scenarios.h"

static clmv_plan create(void) {
  clmv_plan plan = NULL;
  while (FAILS(clmv_plan_create(on.context, NULL, &plan)))
    assert_null(plan);
  return plan;
}

static clmv_plan start_again(clmv_plan spoilt) {
  assert_int_not_equal(clmv_plan_build(spoilt), CL_SUCCESS);
  ENDURES(clmv_plan_release(spoilt));
  return create();
}

static clmv_view every_other(const memory *self, int64_t start) {
  return sliced(self->view, 0, start, self->view.shape[0] / 2, 2);
}

/* Fused moves, a fill, a host list, and a later move that reads what they wrote. */
static void play_building(const scenario *what) {
  memory *a = new_line(what->src, LINE(1, 2, 3)), *b = new_line(what->src, LINE(4, 5, 6)),
         *mixed = new_line(BUFFER, LINE(0, 0, 0, 0, 0, 0)), *filled = new_line(BUFFER, LINE(0, 0)),
         *picked = new_line(what->dst, LINE(0, 0, 0));
  const clmv_view even = every_other(mixed, 0), odd = every_other(mixed, 1),
                  *rows = &new_line(PAGEABLE, LINE(5, 0, 3))->view;
  clmv_plan plan = create();
  while (FAILS(clmv_plan_add_copy(plan, &even, &a->view)) ||
         FAILS(clmv_plan_add_copy(plan, &odd, &b->view)) ||
         FAILS(clmv_plan_add_fill(plan, &filled->view, &(int32_t){7})) ||
         FAILS(clmv_plan_add_move(plan, &picked->view, &mixed->view, HOW(.src_indices = rows))))
    plan = start_again(plan);
  RETRY(clmv_plan_build(plan));
  clmv_plan_info info = {.struct_size = sizeof info};
  ENDURES(clmv_plan_get_info(plan, &info));
  assert_int_equal(info.moves, 4);
  RETRY(clmv_enqueue_plan(plan, queue, LINK));
  ENDURES(clmv_plan_release(plan));
  expect_line(mixed, LINE(1, 4, 2, 5, 3, 6));
  expect_line(filled, LINE(7, 7));
  expect_line(picked, LINE(6, 1, 5));
}

static void play_explaining(const scenario *what) {
  const clmv_view views[] = {every_other(new_line(what->dst, LINE(0, 0, 0, 0)), 0),
                             new_line(what->src, LINE(1, 2))->view};
  clmv_plan plan = plan_of(1, views), twin = plan_of(1, views);
  const char *text = NULL, *expected = NULL;
  RETRY(clmv_plan_explain(plan, &text));
  OK(clmv_plan_explain(twin, &expected));
  assert_string_equal(text, expected);
  OK(clmv_plan_release(plan));
  OK(clmv_plan_release(twin));
}

/* Only the plan orders its runs here. */
static void play_changing_queues(const scenario *what) {
  memory *to = new_line(what->dst, LINE(0, 0)), *middle = new_line(BUFFER, LINE(0, 0)),
         *from = new_line(what->src, LINE(1, 2));
  clmv_plan plan = plan_of(2, (clmv_view[]){to->view, middle->view, middle->view, from->view});
  cl_event gate = what->src == BUFFER ? close_gate() : NULL;
  RETRY(clmv_enqueue_plan(plan, queue, 0, NULL, NULL));
  RETRY(clmv_enqueue_plan(plan, second_queue, 0, NULL, NULL));
  RETRY(clmv_enqueue_plan(plan, queue, LINK));
  RETRY(clmv_enqueue_plan(plan, queue, LINK));
  ENDURES(clmv_plan_release(plan));
  if (gate)
    open_gate(gate);
  expect_line(to, LINE(1, 2));
  expect_line(middle, LINE(1, 2));
}

/* Two launches, so that one can have its new arguments when the other fails to get them. */
static void play_rebinding(const scenario *what) {
  memory *a = new_line(what->dst, LINE(0, 0, 0, 0, 0, 0)),
         *b = new_line(what->dst, LINE(0, 0, 0, 0, 0, 0)),
         *from = new_line(what->src, LINE(1, 2, 3));
  clmv_plan plan = plan_of(
      2, (clmv_view[]){every_other(a, 0), from->view, every_other(a, 1), every_other(a, 0)});
  while (FAILS(clmv_plan_rebind(plan, 1, (const clmv_view *[]){&b->view},
                                (const clmv_view *[]){&a->view}))) {
    run(plan);
    OK(clFinish(on.queue));
    expect_line(a, LINE(1, 1, 2, 2, 3, 3));
  }
  spared = true;
  RETRY(clmv_enqueue_plan(plan, queue, LINK));
  OK(clmv_plan_release(plan));
  expect_line(b, LINE(1, 1, 2, 2, 3, 3));
}

/* The second move reads what the first has written, through a list. */
static void play_shifting(const scenario *what) {
  memory *u = new_line(what->dst, LINE(0, 0, 0, 0, 0, 0, 0, 0)),
         *from = new_line(what->src, LINE(1, 2));
  const clmv_view old = sliced(u->view, 0, 0, 4, 1), new = sliced(u->view, 0, 4, 4, 1);
  const clmv_view low = sliced(old, 0, 0, 2, 1), high = sliced(old, 0, 2, 2, 1);
  clmv_plan plan = new_plan();
  OK(clmv_plan_add_copy(plan, &low, &from->view));
  OK(clmv_plan_add_move(plan, &high, &low,
                        HOW(.src_indices = &new_line(what->src, LINE(1, 0))->view)));
  OK(clmv_plan_build(plan));
  run(plan);
  while (FAILS(clmv_plan_rebind(plan, 1, (const clmv_view *[]){&new}, (const clmv_view *[]){&old})))
    run(plan);
  OK(clFinish(on.queue));
  spared = true;
  RETRY(clmv_enqueue_plan(plan, queue, LINK));
  OK(clmv_plan_release(plan));
  expect_line(u, LINE(1, 2, 2, 1, 1, 2, 2, 1));
}

static void play_checking_indices(const scenario *what) {
  memory *to = new_line(what->dst, LINE(0, 0, 0)), *from = new_line(what->src, LINE(1, 2, 3));
  const clmv_view *rows = &new_line(BUFFER, LINE(2, 7, 0))->view;
  clmv_plan plan = create();
  while (FAILS(clmv_plan_add_move(plan, &to->view, &from->view, HOW(.dst_indices = rows))))
    plan = start_again(plan);
  RETRY(clmv_plan_build(plan));
  const cl_int own = what->dst == BUFFER && what->src == BUFFER ? CL_SUCCESS : CLMV_ERROR_INDEX;
  while (FAILS_OTHERWISE(own, clmv_enqueue_plan(plan, queue, LINK)))
    forget_bad_indices();
  clmv_bad_index bad = {.struct_size = sizeof bad};
  while (own == CL_SUCCESS &&
         FAILS_OTHERWISE(CLMV_ERROR_INDEX, clmv_plan_check_indices(plan, &bad)))
    ;
  assert_non_null(strstr(clmv_last_error(), "move 0: dst_indices[1]"));
  RETRY(clmv_plan_check_indices(plan, NULL));
  ENDURES(clmv_plan_release(plan));
  expect_line(to, LINE(3, 0, 1));
}

/* The plan keeps the context alive. */
static void play_outliving(const scenario *what) {
  memory *to = new_line(what->dst, LINE(0, 0, 0, 0)), *from = new_line(what->src, LINE(1, 2));
  const clmv_view dst = every_other(to, 1);
  clmv_plan plan = create();
  while (FAILS(clmv_plan_add_copy(plan, &dst, &from->view)))
    plan = start_again(plan);
  ENDURES(clmv_context_release(on.context));
  on.context = NULL;
  RETRY(clmv_plan_build(plan));
  RETRY(clmv_enqueue_plan(plan, queue, LINK));
  ENDURES(clmv_plan_release(plan));
  expect_line(to, LINE(0, 1, 0, 2));
}

#define PIPELINE .options = {.transfer = CLMV_TRANSFER_PIPELINE}

const scenario PLAN_SCENARIOS[] = {
    {.name = "plan between buffers", play_building, BUFFER, BUFFER},
    {.name = "plan with host arrays", play_building, PAGEABLE, PAGEABLE},
    {.name = "plan with pinned arrays", play_building, PINNED, PINNED},
    {.name = "plan that explains itself", play_explaining, BUFFER, PAGEABLE, PIPELINE},
    {.name = "plan that changes queues", play_changing_queues, BUFFER, BUFFER},
    {.name = "plan of pinned arrays that changes queues", play_changing_queues, PINNED, PINNED},
    {.name = "plan that is rebound", play_rebinding, BUFFER, BUFFER},
    {.name = "plan that is rebound on the host", play_rebinding, PAGEABLE, BUFFER},
    {.name = "plan that takes another offset", play_shifting, BUFFER, BUFFER},
    {.name = "plan with a host list that takes another offset", play_shifting, BUFFER, PAGEABLE},
    {.name = "plan with a bad index", play_checking_indices, BUFFER, BUFFER},
    {"plan that sorts its list", play_checking_indices, BUFFER, BUFFER,
     .options = {.device_shape = CLMV_DEVICE_SHAPE_GPU}},
    {.name = "blocking plan with a bad index", play_checking_indices, BUFFER, PAGEABLE},
    {.name = "plan that outlives its context", play_outliving, BUFFER, PAGEABLE, PIPELINE},
    {0}};
