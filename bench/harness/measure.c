/* Cases between two buffers. */
#include "bench/harness/race.h"
#include "bench/harness/work.h"

void measure(rig *on, bench_case *what) {
  if (!rig_wants(on, what->name))
    return;
  contest state = {.on = on, .what = what};
  prepare(&state, what);
  row *result = rig_add_row(on, what->name);
  result->work = work_describe(what->count, what->dst, what->src, NULL);
  make_plan(&state, result);
  const unsigned baselines = on->given->no_baselines ? 0 : what->baselines;
  const entrant entrants[] = {
      {true, PLAN, "", .run = run_plan},
      {what->launch_bound, LIMIT, "", .run = run_empty_launch},
      {!what->launch_bound, LIMIT, "", .run = run_copy_buffer},
      {what->count == 1, ONE_SHOT, "", .run = run_one_shot},
      {!what->launch_bound, LIMIT, "", .run = run_copy_kernel},
      {!what->launch_bound && on->on.is_cpu, LIMIT, "", .run = run_memcpy},
      {baselines & BASELINE_PLAIN, BASELINE, "plain kernel", .run = run_plain},
      {baselines & BASELINE_RECT && rect_is_legal(what), BASELINE, "CopyBufferRect",
       .run = run_rect},
      {baselines & BASELINE_HOST_LOOP && on->on.is_cpu, BASELINE, "C loop and a launch",
       .run = run_host_loop},
  };
  for (int i = 0; i < what->count && baselines & BASELINE_PLAIN; i++)
    state.plain[i] = plain_kernel(on, &what->dst[i], &what->src[i], on->dst, true);
  race(&state, entrants, sizeof entrants / sizeof *entrants, check_dst, result);

  MUST(clmv_plan_release(state.plan));
  for (int i = 0; i < what->count; i++)
    if (state.plain[i])
      MUST(clReleaseKernel(state.plain[i]));
}
