/* A short soak, which counts what the library holds. `clmove bench --suite soak` is the long one.
 */
#include "check/workloads/mixer.h"
#include "tests/support/fixture.h"

#include <malloc.h>
#include <stdatomic.h>

enum { LAPS = 3, LAP_OPERATIONS = 10000, MAX_PAUSES = 300 };

/* A pinned allocation's list of events grows to the most transfers that were ever in flight. */
static const long SLACK_BYTES = 1024;

/* Of the library and the test; the driver's allocations do not pass here. */
static atomic_long blocks, bytes;

static void *count_block(void *memory, int sign) {
  blocks += memory ? sign : 0;
  bytes += sign * (long)malloc_usable_size(memory);
  return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);

void *__wrap_malloc(size_t size) { return count_block(__real_malloc(size), 1); }
void *__wrap_calloc(size_t count, size_t size) {
  return count_block(__real_calloc(count, size), 1);
}
void __wrap_free(void *memory) { __real_free(count_block(memory, -1)); }

void *__wrap_realloc(void *memory, size_t size) {
  return count_block(__real_realloc(count_block(memory, -1), size), 1);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* On PoCL every buffer, queue, program and event holds one. */
static cl_uint context_references(void) {
  cl_uint count = 0;
  OK(clGetContextInfo(on.opencl, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
  return count;
}

/* A driver may release a command's objects a little after its end. */
static void assert_references_fall_to(cl_uint most) {
  for (int i = 0; i < MAX_PAUSES && context_references() > most; i++)
    pause_briefly();
  assert_in_range(context_references(), 1, most);
}

static void run_lap(mixer *mix) {
  mixer_run_mix(mix, LAP_OPERATIONS);
  for (int kind = 0; kind < mixer_kinds(); kind++)
    mixer_run(mix, kind);
  assert_true(mixer_check(mix));
}

TEST(nothing_grows_and_nothing_is_left) {
  const long blocks_before = blocks;
  const cl_uint references_before = context_references();
  device own = on;
  OK(clmv_context_create(on.opencl, on.id, NULL, &own.context));
  commons *shared = commons_new(&own);
  mixer *mix = mixer_new(shared, 0);
  run_lap(mix);
  const long warm_blocks = blocks, warm_bytes = bytes;
  for (int lap = 1; lap < LAPS; lap++) {
    run_lap(mix);
    assert_int_equal(blocks, warm_blocks);
    assert_in_range(bytes, 1, warm_bytes + SLACK_BYTES);
  }
  assert_true(mixer_free(mix));
  assert_true(commons_free(shared));
  OK(clmv_context_release(own.context));
  assert_int_equal(blocks, blocks_before);
  assert_references_fall_to(references_before);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_grows_and_nothing_is_left)};
  return RUN_TESTS(tests);
}
