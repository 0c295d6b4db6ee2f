/* Trials of the header's loads and stores of records. Their kernels are in records.cl. */
#include "check/header/harness.h"
#include "check/header/parameters.h"

#include <string.h>

static int random_offset(header_trial *self) {
  return random_one_in(&self->random, 2) ? 0 : (int)self->alignment * below(self, 17);
}

static void run(header_trial *self) {
  const size_t size = self->element;
  const int axes = 1 + below(self, 3);
  for (int axis = 0; axis < axes && product(self->shape.groups) * product(self->shape.items) < 200;
       axis++)
    self->shape.groups[axis] = 1 + below(self, 3);
  const size_t items = product(self->shape.groups) * product(self->shape.items);
  record_parameters p = {.dst_offset = random_offset(self)};
  p.src_offset = random_offset(self);
  p.skipped = random_one_in(&self->random, 3) ? below(self, 5) : 0;
  p.count = random_one_in(&self->random, 4) ? (int)items + 8 : below(self, items + 1);

  const trial_memory *src = add_memory(self, "src", p.src_offset + (p.count ? p.count : 1) * size);
  unsigned char *dst = add_memory(self, "dst", p.dst_offset + (p.count + 2) * size)->expected;
  unsigned char *seen = add_memory(self, "the loaded records", items * size)->expected;
  unsigned char *had = add_memory(self, "the results of the loads", items)->expected;
  const unsigned char *given = add_memory(self, "the records to store", items * size)->expected;
  unsigned char *stored = add_memory(self, "the records read back", items * size)->expected;
  unsigned char *first = add_memory(self, "the one record for all", items * size)->expected;
  const bool constant = src->size <= CONSTANT_BYTES && random_one_in(&self->random, 3);
  launch(self, constant ? "from_constant" : "from_global", &p, sizeof p);

  for (size_t own = 0; own < items; own++) {
    const size_t at = own * size;
    const size_t index = own + p.skipped;
    memcpy(first + at, src->expected + p.src_offset, size);
    had[own] = index < (size_t)p.count;
    if (had[own]) {
      memcpy(seen + at, src->expected + p.src_offset + index * size, size);
      memcpy(dst + p.dst_offset + index * size, given + at, size);
      memcpy(stored + at, given + at, size);
    }
  }
}

int64_t try_records(const header_trials *how) {
  return run_trials(how, header_records_cl, "", run);
}
