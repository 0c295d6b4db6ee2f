/* Trials of the header's group copies, fills and clmv_memcpy. Their kernels are in copies.cl. */
#include "check/header/harness.h"
#include "check/header/parameters.h"

#include <stdlib.h>
#include <string.h>

/* Rounds up to a random power of two and adds a few, so that every width of word occurs. */
static int padded(header_trial *self, int bytes, int word) {
  return (bytes + word - 1) / word * word + word * below(self, 3);
}

/* Returns the bytes that the placement needs, with none to spare. */
static int place(header_trial *self, const copy_parameters *p, bool is_source, placement *where) {
  const int word = random_one_in(&self->random, 3) ? 16 : 1 << below(self, 5);
  const int bytes = p->count * (int)self->element;
  where->offset = word * below(self, 9);
  where->row = is_source && random_one_in(&self->random, 8) ? 0 : padded(self, bytes, word);
  where->slice = padded(self, where->row * p->rows, word);
  const int rows = p->rows > 1 ? p->rows - 1 : 0;
  const int slices = p->slices > 1 ? p->slices - 1 : 0;
  const int end = where->offset + slices * where->slice + rows * where->row + bytes;
  if (random_one_in(&self->random, 5)) {
    where->offset += rows * where->row;
    where->row = -where->row;
  }
  if (random_one_in(&self->random, 5)) {
    where->offset += slices * where->slice;
    where->slice = -where->slice;
  }
  return end;
}

/* Returns the size of the far side. */
static int random_copy(header_trial *self, int form, bool loads, copy_parameters *p) {
  static const size_t ROW_BYTES[FORMS] = {[DENSE] = LOCAL_BYTES, [ROWS] = 400, [SLICES] = 100};
  for (;;) {
    *p = (copy_parameters){.form = form, .count = 1, .rows = 1, .slices = 1};
    if (form != STRIDED) {
      const size_t most_bytes = ROW_BYTES[form] >> below(self, 4);
      p->count = below(self, 2 + most_bytes / self->element);
      if (random_one_in(&self->random, 3))
        p->count = p->count / 4 * 4;
    }
    if (form != DENSE)
      p->rows = below(self, form == STRIDED ? 400 : 20);
    if (form == SLICES)
      p->slices = below(self, 6);
    if (place(self, p, !loads, &p->inner) <= LOCAL_BYTES)
      return place(self, p, loads, &p->outer);
  }
}

static void copy_rows(const header_trial *self, const copy_parameters *p, unsigned char *dst,
                      placement to, const unsigned char *src, placement from) {
  for (int slice = 0; slice < p->slices; slice++)
    for (int row = 0; row < p->rows; row++)
      memcpy(dst + (to.offset + slice * to.slice + row * to.row),
             src + (from.offset + slice * from.slice + row * from.row), p->count * self->element);
}

static void try_copy(header_trial *self, const char *kernel, bool loads) {
  copy_parameters p;
  const int far_bytes = random_copy(self, below(self, FORMS), loads, &p);
  unsigned char *block = add_memory(self, "local memory", LOCAL_BYTES)->expected;
  unsigned char *far = add_memory(self, kernel, far_bytes)->expected;
  launch(self, kernel, &p, sizeof p);
  if (loads) {
    copy_rows(self, &p, block, p.inner, far, p.outer);
    return;
  }
  copy_rows(self, &p, far, p.outer, block, p.inner);
  for (int i = 0; i < LOCAL_BYTES; i++)
    block[i] = (unsigned char)~block[i];
}

static void try_fill(header_trial *self) {
  copy_parameters p;
  const int far_bytes = random_copy(self, DENSE, false, &p);
  unsigned char *block = add_memory(self, "filled local memory", LOCAL_BYTES)->expected;
  unsigned char *far = add_memory(self, "filled global memory", far_bytes + 32)->expected;
  const unsigned char *value = add_memory(self, "the value", self->element)->expected;
  launch(self, "fill", &p, sizeof p);
  for (int i = 0; i < p.count; i++) {
    memcpy(block + p.inner.offset + i * self->element, value, self->element);
    memcpy(far + p.outer.offset + i * self->element, value, self->element);
  }
}

static void try_memcpy(header_trial *self) {
  static const char *const KERNELS[] = {"memcpy_private", "memcpy_local", "memcpy_global",
                                        "memcpy_constant"};
  const char *kernel = RANDOM_PICK(&self->random, KERNELS);
  const int word = 1 << below(self, 5);
  copy_parameters p = {0};
  p.inner.offset = word * below(self, 32 / word);
  p.outer.offset = word * below(self, 32 / word);
  p.count = below(self, MEMCPY_BYTES - 32);
  unsigned char *results = add_memory(self, kernel, 3 * MEMCPY_BYTES)->expected;
  const unsigned char *given = add_memory(self, "the source", MEMCPY_BYTES)->expected;
  self->shape = (launch_shape){{1, 1, 1}, {1, 1, 1}};
  launch(self, kernel, &p, sizeof p);
  for (int space = 0; space < 3; space++)
    memcpy(results + space * MEMCPY_BYTES + p.inner.offset, given + p.outer.offset, p.count);
}

static void run(header_trial *self) {
  const int kind = below(self, 12);
  if (kind < 3)
    try_copy(self, "from_global", true);
  else if (kind < 5)
    try_copy(self, "from_constant", true);
  else if (kind < 8)
    try_copy(self, "into_global", false);
  else if (kind < 9)
    try_fill(self);
  else
    try_memcpy(self);
}

int64_t try_copies(const header_trials *how) { return run_trials(how, header_copies_cl, "", run); }
