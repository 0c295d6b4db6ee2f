/* The wrappers of the allocator, and the checks on their counts. */
#include "tests/stress/holdings.h"

#include <malloc.h>
#include <stdatomic.h>

enum { MAX_PAUSES = 300 };

/* A pinned allocation's list of events grows to the most transfers that were ever in flight. */
static const long SLACK_BYTES = 1024;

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

holdings holdings_now(void) {
  cl_uint count = 0;
  OK(clGetContextInfo(on.opencl, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
  return (holdings){blocks, bytes, count};
}

void assert_no_growth_since(holdings warm) {
  assert_int_equal(blocks, warm.blocks);
  assert_in_range(bytes, 1, warm.bytes + SLACK_BYTES);
}

void assert_nothing_left_since(holdings before) {
  assert_int_equal(blocks, before.blocks);
  /* A driver may release a command's objects a little after its end. */
  for (int i = 0; i < MAX_PAUSES && holdings_now().references > before.references; i++)
    pause_briefly();
  assert_in_range(holdings_now().references, 1, before.references);
}
