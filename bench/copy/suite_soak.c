/* A million mixed operations, with the memory of the process at intervals. */
#include "bench/harness/suites.h"
#include "check/workloads/mixer.h"
#include "src/system/process.h"

#include <inttypes.h>
#include <stdio.h>

enum { INTERVALS = 10 };

void suite_soak(rig *on) {
  if (!rig_wants(on, "mixed operations"))
    return;
  const int64_t each = (on->given->quick ? 10000 : 1000000) / INTERVALS;
  commons *shared = commons_new(&on->on);
  mixer *mix = mixer_new(shared, 0);
  /* This builds the kernels. */
  for (int kind = 0; kind < mixer_kinds(); kind++)
    mixer_run(mix, kind);
  row *result = NULL;
  for (int64_t done = each; done <= INTERVALS * each; done += each) {
    char name[MAX_CASE_NAME];
    snprintf(name, sizeof name, "mixed operations, to %" PRId64, done);
    result = rig_add_row(on, name);
    const double start = now();
    mixer_run_mix(mix, each);
    result->verified = mixer_check(mix);
    result->seconds = (now() - start) / (double)each;
    result->operations = done;
    result->resident_bytes = clmvi_resident_bytes();
    result->heap_bytes = clmvi_heap_bytes();
  }
  result->verified &= mixer_free(mix);
  result->verified &= commons_free(shared);
}
