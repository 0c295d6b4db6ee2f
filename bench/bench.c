/* The table of suites. */
#include "bench/bench.h"

#include "bench/harness/report.h"
#include "bench/harness/suites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *name;
  void (*run)(rig *);
} SUITES[] = {{"transpose", suite_transpose},
              {"layout", suite_layout},
              {"rows", suite_rows},
              {"host", suite_host},
              {"staging", suite_staging},
              {"header", suite_header},
              {"halo", suite_halo},
              {"indexed", suite_indexed},
              {"reductions", suite_reductions},
              {"stencil", suite_stencil},
              {"applications", suite_applications},
              {"unseen", suite_unseen},
              {"scale", suite_scale},
              {"calls", suite_calls},
              {"planning", suite_planning},
              {"soak", suite_soak}};
enum { SUITE_COUNT = sizeof SUITES / sizeof *SUITES };

static bool is_selected(const options *given, int suite) {
  return !given->suite || strcmp(given->suite, SUITES[suite].name) == 0;
}

/* An option that only the suites of programs know would have no effect on the others. */
static void check_program_options(const options *given) {
  const bool is_unseen = given->suite && strcmp(given->suite, "unseen") == 0;
  const bool has_programs =
      is_unseen || (given->suite && strcmp(given->suite, "applications") == 0);
  const bool draws_cases = !given->suite || is_unseen || strcmp(given->suite, "transpose") == 0;
  if (!draws_cases && (given->has_seed || given->trials))
    die("--seed and --trials act only on --suite transpose or unseen");
  if (is_unseen && given->shards && !given->has_seed)
    die("--shard needs --seed, so that all shards draw the same programs");
  if (!has_programs && (given->sweeps || given->shape || given->shards || given->build_only))
    die("--sweeps, --shape, --shard and --build-only need --suite applications or unseen");
  if (!has_programs && !(given->suite && strcmp(given->suite, "scale") == 0) &&
      (given->steps || given->explain))
    die("--steps and --explain need --suite applications, unseen or scale");
  if (given->sweeps && given->sweeps[strspn(given->sweeps, " \n")] == '\0')
    die("--sweeps needs at least one sweep");
}

int command_bench(const options *given) {
  bool known = false;
  for (int i = 0; i < SUITE_COUNT; i++)
    known = known || is_selected(given, i);
  if (!known)
    die("--suite is transpose, layout, rows, host, staging, header, halo, indexed, reductions, "
        "stencil, applications, unseen, scale, calls, planning or soak, not \"%s\"",
        given->suite);
  check_program_options(given);

  rig on;
  rig_open(&on, given);
  if (!given->json)
    printf("%s\n", on.on.name);
  for (int i = 0; i < SUITE_COUNT; i++) {
    const size_t first = on.row_count;
    on.suite = SUITES[i].name;
    if (is_selected(given, i))
      SUITES[i].run(&on);
    rig_end_progress();
    if (given->json || on.row_count == first)
      continue;
    if (*on.rows[first].sweep)
      report_programs(on.rows + first, on.row_count - first);
    else
      report_table(on.rows + first, on.row_count - first);
  }
  if (given->json && on.row_count > 0)
    report_json(&on);
  rig_check_rows(&on);
  rig_close(&on);
  return EXIT_SUCCESS;
}
