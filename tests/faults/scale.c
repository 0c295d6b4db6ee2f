/* Stencils in slabs, and on two devices. A run that fails must say what the host's array holds. */
#include "scenarios.h"

#include "tests/support/conveyor.h"

#include <stdio.h>

enum { SLABS = 1, TEAM = 2, BUILD = 4 };

static cl_int build(clmv_stencil stencil, int variant) {
  if (!(variant & TEAM))
    return clmv_stencil_build(stencil);
  return clmv_stencil_build_across(stencil, 2, (clmv_context[]){on.context, elsewhere.context},
                                   NULL);
}

static clmv_stencil make_stencil(const memory *u, int variant) {
  const size_t bytes = variant & SLABS ? CONVEYOR_TIGHT_BYTES / (variant & TEAM ? 2 : 1) : 0;
  for (;;) {
    clmv_stencil stencil = draft(CONVEYOR_BODY, u->view, CLMV_RULE_WRAP,
                                 PINS(.schedule = CLMV_SCHEDULE_PLAIN, .device_bytes = bytes));
    if (!FAILS(build(stencil, variant)))
      return stencil;
    OK(clmv_stencil_release(stencil));
  }
}

/* Returns the step that the array holds after a failure. One that is torn starts again. */
static int64_t recover(clmv_stencil stencil, const memory *u) {
  char sentence[256];
  (void)snprintf(sentence, sizeof sentence, "%s", clmv_last_error());
  const clmv_stencil_info info = stencil_info(stencil);
  assert_int_equal(strstr(sentence, "the fields hold no whole step") != NULL, info.is_torn);
  if (info.is_torn) {
    OK(clmv_stencil_set_step(stencil, 0));
    restore(u);
    return 0;
  }
  char named[64];
  (void)snprintf(named, sizeof named, "as they were before step %d,", (int)info.step);
  assert_true(info.step == 0 || strstr(sentence, named));
  conveyor_check(u->view.host, info.step);
  return info.step;
}

/* Whichever array the sentence names holds the step, and the source never changes. */
static void play_into(const scenario *what) {
  int32_t cells[CONVEYOR_CELLS];
  conveyor_fill(cells, 0);
  memory *u = new_memory(what->src, conveyor_view(NULL), cells);
  memory *out = new_memory(what->dst, conveyor_view(NULL), cells);
  spared = true;
  clmv_stencil stencil = make_stencil(u, what->variant);
  const int64_t steps = stencil_info(stencil).crossing_steps + 2;
  const clmv_view *dst[] = {&out->view};
  spared = false;
  while (FAILS(clmv_enqueue_stencil_into(stencil, queue, steps, 1, dst, NULL, LINK))) {
    const bool names_out = strstr(clmv_last_error(), "the destinations ");
    const clmv_stencil_info info = stencil_info(stencil);
    assert_int_equal(names_out, info.is_torn || info.step > 0);
    if (!info.is_torn)
      conveyor_check(names_out ? out->view.host : u->view.host, info.step);
    OK(clmv_stencil_set_step(stencil, 0));
  }
  ENDURES(clmv_stencil_release(stencil));
  conveyor_fill((int32_t *)out->expected, steps);
}

static void play(const scenario *what) {
  int32_t cells[CONVEYOR_CELLS];
  conveyor_fill(cells, 0);
  memory *u = new_memory(what->dst, conveyor_view(NULL), cells);
  spared = !(what->variant & BUILD);
  clmv_stencil stencil = make_stencil(u, what->variant);
  const clmv_stencil_info info = stencil_info(stencil);
  assert_int_equal(info.devices, what->variant & TEAM ? 2 : 1);
  assert_int_equal(info.crossing_steps > 0, what->variant & SLABS);
  /* Slabs then cross twice. */
  const int64_t steps = info.crossing_steps + 2;
  spared = what->variant & BUILD;
  for (int64_t step = 0; FAILS(clmv_enqueue_stencil(stencil, queue, steps - step, LINK));)
    step = recover(stencil, u);
  spared = false;
  ENDURES(clmv_stencil_release(stencil));
  conveyor_fill((int32_t *)u->expected, steps);
}

const scenario SCALE_SCENARIOS[] = {
    {.name = "building slabs", play, PAGEABLE, .variant = SLABS | BUILD, .skipped = 2},
    {.name = "slabs", play, PAGEABLE, .variant = SLABS, .skipped = 6},
    {.name = "slabs into another array", play_into, PAGEABLE, PAGEABLE, SLABS, .skipped = 18},
    {.name = "building a team", play, PAGEABLE, .variant = TEAM | BUILD, .skipped = 2},
    {.name = "team", play, PAGEABLE, .variant = TEAM},
    {.name = "team with slabs", play, PAGEABLE, .variant = TEAM | SLABS, .skipped = 58},
    {0}};
