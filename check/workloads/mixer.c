/* Runs the operations. Each reads a random block of a source, and writes the next slot of a buffer.
 * Nothing waits for it until the slots run out, and then all are compared. */
#include "check/workloads/mixer.h"

#include "check/workloads/mixer_state.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

bool mixer_check(mixer *self) {
  block found[SLOTS];
  device_read(&self->on, self->results.buffer, sizeof found, found);
  for (int slot = 0; slot < SLOTS; slot++)
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++)
        self->right &= found[slot][i][j] == self->expected[slot][i][j];
  self->used = 0;
  return self->right;
}

void mixer_run(mixer *self, int kind) {
  if (self->used == SLOTS)
    mixer_check(self);
  const int64_t row = random_below(&self->random, SOURCE_SIDE - SIDE);
  const int64_t column = random_below(&self->random, SOURCE_SIDE - SIDE);
  task next = {self, self->results, self->src, .to = self->expected[self->used]};
  next.dst.offset = self->used++ * (int64_t)sizeof(block);
  MUST(clmv_view_slice(&next.src, 0, row, SIDE, 1));
  MUST(clmv_view_slice(&next.src, 1, column, SIDE, 1));
  for (int i = 0; i < SIDE; i++)
    memcpy(next.from[i], &self->numbers[row + i][column], sizeof *next.from);
  MIXER_KINDS[kind].run(&next);
}

void mixer_run_mix(mixer *self, int64_t count) {
  for (const int64_t end = self->mixed + count; self->mixed < end;) {
    int kind = mixer_kinds() - 1;
    self->mixed++;
    while (MIXER_KINDS[kind].period > 0 && self->mixed % MIXER_KINDS[kind].period != 0)
      kind--;
    if (MIXER_KINDS[kind].period == 0)
      kind = (int)random_below(&self->random, kind + 1);
    mixer_run(self, kind);
  }
}

mixer *mixer_new(commons *shared, uint64_t seed) {
  mixer *self = allocate(sizeof *self);
  const device *on = &self->on;
  self->shared = shared;
  self->on = *shared->on;
  self->on.queue = mixer_make_queue(on);
  self->random = seed;
  self->right = true;
  /* Whole numbers, so that sums are exact. */
  for (int i = 0; i < SOURCE_SIDE; i++)
    for (int j = 0; j < SOURCE_SIDE; j++)
      self->numbers[i][j] = (float)random_below(&self->random, 4096);
  MUST(clmv_host_alloc(on->context, sizeof(source), &self->pinned));
  memcpy(self->pinned, self->numbers, sizeof(source));
  self->src = mixer_matrix(device_buffer(on, sizeof(source), self->numbers), SOURCE_SIDE);
  self->results = mixer_matrix(device_buffer(on, sizeof self->expected, self->expected), SIDE);
  int rows[SIDE];
  for (int i = 0; i < SIDE; i++)
    rows[i] = SIDE - 1 - i;
  MUST(clmv_view_buffer(&self->list, device_buffer(on, sizeof rows, rows), sizeof *rows, 1,
                        (int64_t[]){SIDE}, CLMV_ORDER_C));
  self->list.type = CLMV_TYPE_INT32;
  for (int i = 0; i < 2; i++)
    self->work[i] = mixer_make_matrix(on, 0);
  self->plan = mixer_make_plan(on, self->work[0], self->work[1]);
  self->halo = mixer_make_halo(on, &self->work[0]);
  self->stencil = mixer_make_stencil(on, &self->work[0]);
  self->roamed[0] = self->results;
  self->roamed[1] = self->src;
  for (int axis = 0; axis < 2; axis++)
    MUST(clmv_view_slice(&self->roamed[1], axis, 0, SIDE, 1));
  self->roamer = mixer_make_plan(on, self->roamed[0], self->roamed[1]);
  mixer_make_loop(&self->loop, on, &self->work[0]);
  mixer_make_scale(&self->scale, on, shared->other, &self->work[0]);
  return self;
}

bool mixer_free(mixer *self) {
  const bool right = mixer_check(self);
  MUST(clmv_plan_release(self->plan));
  MUST(clmv_halo_release(self->halo));
  MUST(clmv_stencil_release(self->stencil));
  MUST(clmv_plan_release(self->roamer));
  MUST(clmv_stencil_release(self->loop.stencil));
  mixer_free_scale(&self->scale);
  MUST(clmv_host_free(self->on.context, self->pinned));
  const clmv_view *views[] = {&self->src, &self->results, &self->list, self->work, self->work + 1};
  for (size_t i = 0; i < sizeof views / sizeof(clmv_view *); i++)
    MUST(clReleaseMemObject(views[i]->buffer));
  MUST(clReleaseCommandQueue(self->on.queue));
  free(self);
  return right;
}
