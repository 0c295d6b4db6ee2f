/* Each system's threads, locks and clock behave alike, and carry the library's workers. */
#include "runtime/workers.h"
#include "system/clock.h"
#include "system/threads.h"
#include "tests/support/check.h"

#include <time.h>

enum { THREADS = 4, TURNS = 200 };

static void on_threads(int count, clmvi_thread_body *body, void *argument) {
  clmvi_thread threads[THREADS];
  for (int i = 0; i < count; i++)
    assert_true(clmvi_thread_start(&threads[i], body, argument));
  for (int i = 0; i < count; i++)
    clmvi_thread_join(&threads[i]);
}

typedef struct shared {
  clmvi_mutex mutex;
  clmvi_reentrant reentrant;
  clmvi_condition changed;
  int arrived;
  int count;
} shared;

/* Without a lock, another thread would come between the read and the write. */
static void count_slowly(shared *self) {
  const int before = self->count;
  clmvi_yield();
  self->count = before + 1;
}

static void count_under_mutex(void *argument) {
  shared *self = argument;
  for (int i = 0; i < TURNS; i++) {
    clmvi_mutex_lock(&self->mutex);
    count_slowly(self);
    clmvi_mutex_unlock(&self->mutex);
  }
}

static void count_if_free(void *argument) {
  shared *self = argument;
  if (!clmvi_mutex_try(&self->mutex))
    return;
  self->count++;
  clmvi_mutex_unlock(&self->mutex);
}

TEST(a_mutex_has_one_holder) {
  shared self = {0};
  clmvi_mutex_init(&self.mutex);
  clmvi_mutex_lock(&self.mutex);
  on_threads(1, count_if_free, &self);
  clmvi_mutex_unlock(&self.mutex);
  assert_int_equal(self.count, 0);
  on_threads(1, count_if_free, &self);
  on_threads(THREADS, count_under_mutex, &self);
  assert_int_equal(self.count, 1 + THREADS * TURNS);
  clmvi_mutex_destroy(&self.mutex);
}

static void count_under_reentrant(void *argument) {
  shared *self = argument;
  for (int i = 0; i < TURNS; i++) {
    clmvi_reentrant_lock(&self->reentrant);
    clmvi_reentrant_lock(&self->reentrant);
    clmvi_reentrant_unlock(&self->reentrant);
    count_slowly(self);
    clmvi_reentrant_unlock(&self->reentrant);
  }
}

TEST(a_reentrant_mutex_is_held_until_its_last_unlock) {
  shared self = {0};
  clmvi_reentrant_init(&self.reentrant);
  on_threads(THREADS, count_under_reentrant, &self);
  assert_int_equal(self.count, THREADS * TURNS);
  clmvi_reentrant_destroy(&self.reentrant);
}

static void count_in_turn(void *argument) {
  shared *self = argument;
  clmvi_mutex_lock(&self->mutex);
  const int place = self->arrived++;
  for (int i = 0; i < TURNS; i++) {
    while (self->count % THREADS != place)
      clmvi_condition_wait(&self->changed, &self->mutex);
    self->count++;
    clmvi_condition_broadcast(&self->changed);
  }
  clmvi_mutex_unlock(&self->mutex);
}

TEST(a_broadcast_wakes_the_thread_whose_turn_it_is) {
  shared self = {0};
  clmvi_mutex_init(&self.mutex);
  clmvi_condition_init(&self.changed);
  on_threads(THREADS, count_in_turn, &self);
  assert_int_equal(self.count, THREADS * TURNS);
  clmvi_condition_destroy(&self.changed);
  clmvi_mutex_destroy(&self.mutex);
}

static void fail_with_own_sentence(void *was_empty) {
  *(bool *)was_empty = *clmv_last_error() == '\0';
  clmvi_say("another thread's");
}

TEST(each_thread_has_its_own_sentence) {
  bool was_empty = false;
  clmvi_say("%zu bytes", (size_t)1 << 40);
  on_threads(1, fail_with_own_sentence, &was_empty);
  assert_true(was_empty);
  assert_string_equal(clmv_last_error(), "1099511627776 bytes");
}

enum { SHARES = 64 };
static atomic_int runs[SHARES];

/* The first share waits for the last, which only another thread can run meanwhile. */
static void run_share(const clmvi_batch *batch, int64_t share) {
  while (share == 0 && runs[batch->shares - 1] == 0)
    clmvi_yield();
  runs[share]++;
}

TEST(workers_wake_and_run_each_share_once) {
  clmvi_workers *workers = NULL;
  OK(clmvi_workers_create(THREADS, &workers));
  for (int round = 0; round < 5; round++) {
    clmvi_batch batch = {.run = run_share, .shares = SHARES};
    clmvi_batch_start(workers, &batch);
    clmvi_batch_finish(workers, &batch);
    for (int share = 0; share < SHARES; share++)
      assert_int_equal(atomic_exchange(&runs[share], 0), 1);
    /* Long enough for them to fall asleep. */
    for (const double start = clmvi_now(); clmvi_now() < start + 0.01;)
      clmvi_yield();
  }
  clmvi_workers_release(workers);
}

TEST(a_process_may_use_some_of_the_cores) {
  const clmvi_cores cores = clmvi_cores_of_process();
  assert_in_range(cores.allowed, 1, cores.online);
}

TEST(the_clock_counts_seconds) {
  const time_t start = time(NULL);
  const double before = clmvi_now();
  while (time(NULL) < start + 2)
    clmvi_yield();
  const double seconds = clmvi_now() - before;
  assert_true(seconds > 0.5 && seconds < (double)(time(NULL) - start) + 1.5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_mutex_has_one_holder),
      cmocka_unit_test(a_reentrant_mutex_is_held_until_its_last_unlock),
      cmocka_unit_test(a_broadcast_wakes_the_thread_whose_turn_it_is),
      cmocka_unit_test(each_thread_has_its_own_sentence),
      cmocka_unit_test(workers_wake_and_run_each_share_once),
      cmocka_unit_test(a_process_may_use_some_of_the_cores),
      cmocka_unit_test(the_clock_counts_seconds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
