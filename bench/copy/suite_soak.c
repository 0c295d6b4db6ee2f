/* A million mixed operations, with the memory of the process at intervals. */
#include "bench/harness/measure.h"
#include "check/workloads/mixer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { INTERVALS = 10 };

/* What malloc has handed out, to the driver too. 0 where the C library does not tell. */
static size_t heap_bytes(void) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  const struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
#else
  return 0;
#endif
}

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
    result->resident_bytes = resident_bytes();
    result->heap_bytes = heap_bytes();
  }
  result->verified &= mixer_free(mix);
  result->verified &= commons_free(shared);
}
