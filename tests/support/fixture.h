/* What the tests that need a device share. */
#ifndef CLMOVE_TESTS_SUPPORT_FIXTURE_H
#define CLMOVE_TESTS_SUPPORT_FIXTURE_H

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "support/device.h"
#include "tests/support/check.h"

#include <pthread.h>

/* The device that CLMOVE_DEVICE chooses, open while a group of tests runs. */
extern device on;
int fixture_open(void **state);
int fixture_open_with(const clmv_context_options *options);
int fixture_close(void **state);

#define RUN_TESTS(tests) cmocka_run_group_tests(tests, fixture_open, fixture_close)

/* A buffer of random bytes, and what it should hold. */
typedef struct array {
  cl_mem buffer;
  size_t size;
  unsigned char *expected;
  const device *on;
} array;

array array_new(size_t size, uint64_t seed);
array array_with_flags(size_t size, uint64_t seed, cl_mem_flags flags);
array array_on(const device *where, size_t size, uint64_t seed, cl_mem_flags flags);
void array_free(array *self);

/* Compares every byte. */
void array_check(const array *self);
void array_check_and_free(array *self);

clmv_view on_device(cl_mem buffer, clmv_view view);
clmv_view in(const array *memory, clmv_view view);
clmv_view at(void *host, clmv_view view);

/* Records `dst[...] = src` in what dst should hold. */
void expect_copy(array *dst, clmv_view dst_view, const array *src, clmv_view src_view);

cl_int copy(clmv_view dst, clmv_view src);
cl_int move_with(clmv_view dst, clmv_view src, const clmv_move_options *options);

/* A plan without moves, which is not built yet. */
clmv_plan new_plan(void);

/* A built plan of `count` moves, whose views are dst, src, dst, src, ... */
clmv_plan plan_of(int count, const clmv_view *views);
clmv_plan plan_with(clmv_plan_options options, int count, const clmv_view *views);
clmv_plan_info info_of(clmv_plan plan);
void run(clmv_plan plan);
cl_int rebind(clmv_plan plan, clmv_view to, clmv_view from);
clmv_context_info context_info(clmv_context context);

cl_command_queue new_queue(cl_command_queue_properties properties);
cl_command_queue queue_on(const device *where, cl_command_queue_properties properties);
cl_event new_gate(void);

/* The chosen device, and another of its platform, or failing that the same again. */
void open_pair(device pair[2], bool one_context, const clmv_context_options *options);

cl_int state_of(cl_event event);

/* Long enough for a call or a command that fails to wait to go ahead. */
void pause_briefly(void);

/* Opens a gate from another thread, after such a pause. */
pthread_t open_later(cl_event gate);

cl_uint references(cl_mem buffer);

/* Runs `trial(&own, caller, i)` for each i below `trials`, on a thread for each caller. All share
 * the context of `shared`, and each has its own queue. Every trial must return true. */
typedef bool caller_trial(const device *own, int caller, uint64_t i);
void run_callers(const device *shared, int callers, uint64_t trials, caller_trial *trial);

#endif
