#include "check/header/harness.h"
#include "check/header/parameters.h"

#include <stdio.h>
#include <string.h>

/* As in kernel.h. */
enum { CONSTANT, EDGE, SYMMETRIC, REFLECT, WRAP, RULES };

typedef struct tile_trial {
  header_trial *common;
  tile_parameters p;
  int size[3];
  placement grid; /* with its true pitches */
  const unsigned char *src, *values;
} tile_trial;

static int rank_of(const header_trials *how) { return how->size[2] ? 3 : how->size[1] ? 2 : 1; }

static void random_axis(tile_trial *self, int axis) {
  tile_parameters *p = &self->p;
  const int size = self->size[axis], radius = self->common->how->radius[axis],
            kind = below(self->common, 4);
  p->shape[axis] = kind == 0   ? 1 + below(self->common, radius + 2)
                   : kind == 1 ? size * (1 + below(self->common, 4))
                               : 1 + below(self->common, 3 * size + 2 * radius + 4);
  p->shift[axis] = below(self->common, 4) ? 0 : below(self->common, 3 * size) - 2 * size;
  self->common->shape.groups[axis] =
      divide_up(p->shape[axis], size) + (below(self->common, 8) == 0);
  const bool wraps = below(self->common, RULES) == 0;
  for (int side = 2 * axis; side < 2 * axis + 2; side++) {
    p->rules[side] = wraps ? WRAP : below(self->common, WRAP);
    p->signs[side] = self->common->how->type.parts || below(self->common, 2) ? 1 : -1;
  }
}

/* Returns the bytes of the grid. */
static size_t random_grid(tile_trial *self) {
  tile_parameters *p = &self->p;
  const int element = (int)self->common->element, alignment = (int)self->common->alignment;
  for (int axis = 0; axis < 3; axis++) {
    self->size[axis] = axis < rank_of(self->common->how) ? self->common->how->size[axis] : 1;
    p->shape[axis] = 1;
    if (axis < rank_of(self->common->how))
      random_axis(self, axis);
  }
  const int bytes = p->shape[0] * element, kind = below(self->common, 3);
  p->grid.row = kind == 0   ? 0
                : kind == 1 ? (bytes + 63) / 64 * 64
                            : bytes + alignment * below(self->common, 9);
  p->grid.offset = below(self->common, 3) ? 0 : alignment * below(self->common, 9);
  self->grid = p->grid;
  self->grid.row = kind == 0 ? bytes : p->grid.row;
  self->grid.slice = self->grid.row * p->shape[1];
  if (below(self->common, 2))
    p->grid.slice = self->grid.slice += alignment * below(self->common, 17);
  return p->grid.offset + (p->shape[2] - 1) * self->grid.slice +
         (p->shape[1] - 1) * self->grid.row + bytes;
}

static size_t offset_of(const tile_trial *self, const int at[3]) {
  return self->grid.offset + at[2] * self->grid.slice + at[1] * self->grid.row +
         at[0] * self->common->element;
}

static void negate(const element_type *type, unsigned char *cell) {
  const size_t lane = type->lane ? type->lane : type->unit_size;
  const bool floating = strstr(type->unit, "float") || strstr(type->unit, "double");
  for (unsigned char *number = cell; number < cell + type->unit_size; number += lane) {
    uint64_t bits = 0;
    memcpy(&bits, number, lane);
    bits = floating ? bits ^ UINT64_C(1) << (8 * lane - 1) : 0 - bits;
    memcpy(number, &bits, lane);
  }
}

/* The definition of the rules: one fold at a time, the fastest axis first. */
static void padded_cell(const tile_trial *self, int at[3], unsigned char *cell) {
  const size_t element = self->common->element;
  for (int axis = 0; axis < 3; axis++) {
    const int last = self->p.shape[axis] - 1, i = at[axis];
    if (i >= 0 && i <= last)
      continue;
    const int side = 2 * axis + (i > last), beyond = i < 0 ? -i : i - last;
    const int rule = self->p.rules[side] == REFLECT && last == 0 ? EDGE : self->p.rules[side];
    if (rule == CONSTANT) {
      memcpy(cell, self->values + side * element, element);
      return;
    }
    const int inwards = rule == EDGE ? 0 : rule == REFLECT ? beyond : beyond - 1;
    at[axis] = (i < 0) != (rule == WRAP) ? inwards : last - inwards;
    padded_cell(self, at, cell);
    if ((rule == SYMMETRIC || rule == REFLECT) && self->p.signs[side] < 0)
      negate(&self->common->how->type, cell);
    return;
  }
  memcpy(cell, self->src + offset_of(self, at), element);
}

static size_t cells_with_border(const tile_trial *self) {
  const int *radius = self->common->how->radius;
  return (size_t)(self->size[0] + 2 * radius[0]) * (self->size[1] + 2 * radius[1]) *
         (self->size[2] + 2 * radius[2]);
}

static void expect_tiles(const tile_trial *self, unsigned char *tiles) {
  const size_t *groups = self->common->shape.groups, cells = cells_with_border(self);
  for (size_t i = 0; i < product(groups) * cells; i++) {
    size_t group = i / cells, cell = i % cells;
    int at[3];
    for (int axis = 0; axis < 3; axis++) {
      const int radius = self->common->how->radius[axis], full = self->size[axis] + 2 * radius;
      at[axis] = (int)(group % groups[axis]) * self->size[axis] + self->p.shift[axis] +
                 (int)(cell % full) - radius;
      group /= groups[axis];
      cell /= full;
    }
    padded_cell(self, at, tiles + i * self->common->element);
  }
}

static bool is_covered(const tile_trial *self, const int at[3]) {
  bool covered = true;
  for (int axis = 0; axis < 3; axis++)
    covered &= (size_t)(at[axis] - self->p.shift[axis]) <
               self->common->shape.groups[axis] * self->size[axis];
  return covered;
}

static void try_each_side(tile_trial *self, size_t grid_bytes) {
  header_trial *common = self->common;
  const int *shape = self->p.shape, cells = shape[0] * shape[1] * shape[2];
  const size_t element = common->element;
  self->values = add_memory(common, "the constants", 6 * element)->expected;
  unsigned char *stored = add_memory(common, "the stored grid", grid_bytes + 64)->expected;
  unsigned char *walked = add_memory(common, "the walked grid", cells * element)->expected;
  unsigned char *visits = add_memory(common, "the visits", cells)->expected;
  launch(common, "each_side", &self->p, sizeof self->p);
  for (int i = 0; i < cells; i++) {
    const int at[3] = {i % shape[0], i / shape[0] % shape[1], i / shape[0] / shape[1]};
    if (is_covered(self, at)) {
      memcpy(stored + offset_of(self, at), self->src + offset_of(self, at), element);
      memcpy(walked + i * element, self->src + offset_of(self, at), element);
      visits[i]++;
    }
  }
}

static void try_one_rule(tile_trial *self) {
  static const unsigned char ZEROS[6 * 256];
  self->values = ZEROS;
  self->p.rule = below(self->common, RULES);
  for (int side = 0; side < 6; side++) {
    self->p.rules[side] = self->p.rule;
    self->p.signs[side] = 1;
  }
  launch(self->common, "one_rule", &self->p, sizeof self->p);
}

static void run(header_trial *common) {
  tile_trial self = {.common = common};
  const size_t grid_bytes = random_grid(&self);
  self.src = add_memory(common, "src", grid_bytes)->expected;
  const size_t cells = product(common->shape.groups) * cells_with_border(&self);
  unsigned char *tiles = add_memory(common, "the tiles", cells * common->element)->expected;
  if (grid_bytes <= CONSTANT_BYTES && below(common, 3) == 0)
    try_one_rule(&self);
  else
    try_each_side(&self, grid_bytes);
  expect_tiles(&self, tiles);
}

int64_t try_tiles(const header_trials *how) {
  const int *size = how->size, *radius = how->radius;
  char flags[MAX_FLAGS];
  snprintf(flags, sizeof flags, "-DRANK=%d -DX=%d -DY=%d -DZ=%d -DRX=%d -DRY=%d -DRZ=%d",
           rank_of(how), size[0], size[1] ? size[1] : 1, size[2] ? size[2] : 1, radius[0],
           radius[1], radius[2]);
  return run_trials(how, header_tiles_cl, flags, run);
}
