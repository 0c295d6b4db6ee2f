/* Eight threads on one context, with every kind of operation at once:
 *     test_threads [ROUNDS]
 * In a round, each thread makes each kind once. */
#include "check/workloads/mixer.h"
#include "tests/support/fixture.h"

enum { THREADS = 8 };

static uint64_t rounds = 3;
static commons *shared;
static mixer *mixers[THREADS];
static pthread_barrier_t barrier;

/* The first round is in step, so that the threads race for all that is made on demand. In the
 * others each has an order of its own. */
static bool run_round(const device *own, int caller, uint64_t round) {
  (void)own;
  if (round == 0) {
    pthread_barrier_wait(&barrier);
    mixers[caller] = mixer_new(shared, caller);
  }
  int *order = allocate(mixer_kinds() * sizeof *order);
  random_permutation(&(uint64_t){round * THREADS + caller}, mixer_kinds(), order);
  for (int i = 0; i < mixer_kinds(); i++) {
    if (round == 0)
      pthread_barrier_wait(&barrier);
    mixer_run(mixers[caller], round == 0 ? i : order[i]);
    if (round > 0)
      mixer_run_mix(mixers[caller], 20);
  }
  free(order);
  return round + 1 < rounds ? mixer_check(mixers[caller]) : mixer_free(mixers[caller]);
}

static void run_threads(clmv_context_options options) {
  options.struct_size = sizeof options;
  options.threads = 3;
  fixture_open_with(&options);
  assert_int_equal(pthread_barrier_init(&barrier, NULL, THREADS), 0);
  shared = commons_new(&on);
  run_callers(&on, THREADS, rounds, run_round);
  assert_true(commons_free(shared));
  pthread_barrier_destroy(&barrier);
  fixture_close(NULL);
}

TEST(eight_threads_get_right_results) { run_threads((clmv_context_options){0}); }

TEST(they_also_do_when_every_transfer_needs_the_ring) {
  run_threads((clmv_context_options){.transfer = CLMV_TRANSFER_PIPELINE, .staging_bytes = 1 << 19});
}

int main(int count, char **arguments) {
  if (count > 1)
    rounds = strtoull(arguments[1], NULL, 10);
  if (rounds < 1)
    die("usage: test_threads [ROUNDS]");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(eight_threads_get_right_results),
      cmocka_unit_test(they_also_do_when_every_transfer_needs_the_ring),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
