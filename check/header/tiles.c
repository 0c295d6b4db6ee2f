/* Trials of the header's tiles with borders. Their kernels are in tiles.cl. */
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

static int rank_of(const header_trials *how) {
  if (how->size[2])
    return 3;
  return how->size[1] ? 2 : 1;
}

/* About as thin as the border, whole tiles, or anything. */
static int random_length(header_trial *common, int size, int radius) {
  switch (below(common, 4)) {
  case 0:
    return 1 + below(common, radius + 2);
  case 1:
    return size * (1 + below(common, 4));
  default:
    return 1 + below(common, 3 * size + 2 * radius + 4);
  }
}

static void random_axis(tile_trial *self, int axis) {
  tile_parameters *p = &self->p;
  const int size = self->size[axis];
  p->shape[axis] = random_length(self->common, size, self->common->how->radius[axis]);
  p->shift[axis] = below(self->common, 4) ? 0 : below(self->common, 3 * size) - 2 * size;
  const bool has_spare_group = below(self->common, 8) == 0;
  self->common->shape.groups[axis] = divide_up(p->shape[axis], size) + has_spare_group;
  const bool wraps = below(self->common, RULES) == 0;
  for (int side = 2 * axis; side < 2 * axis + 2; side++) {
    p->rules[side] = wraps ? WRAP : below(self->common, WRAP);
    p->signs[side] = self->common->how->type.parts || below(self->common, 2) ? 1 : -1;
  }
}

/* Returns the bytes of the grid. */
static size_t random_grid(tile_trial *self) {
  tile_parameters *p = &self->p;
  const int element = (int)self->common->element;
  const int alignment = (int)self->common->alignment;
  for (int axis = 0; axis < 3; axis++) {
    self->size[axis] = axis < rank_of(self->common->how) ? self->common->how->size[axis] : 1;
    p->shape[axis] = 1;
    if (axis < rank_of(self->common->how))
      random_axis(self, axis);
  }
  const int bytes = p->shape[0] * element;
  enum { NO_PITCH, ROUND_PITCH, ANY_PITCH, PITCHES };
  const int pitch = below(self->common, PITCHES);
  if (pitch == ROUND_PITCH)
    p->grid.row = (bytes + 63) / 64 * 64;
  if (pitch == ANY_PITCH)
    p->grid.row = bytes + alignment * below(self->common, 9);
  p->grid.offset = below(self->common, 3) ? 0 : alignment * below(self->common, 9);
  self->grid = p->grid;
  if (pitch == NO_PITCH)
    self->grid.row = bytes;
  self->grid.slice = self->grid.row * p->shape[1];
  if (below(self->common, 2)) {
    self->grid.slice += alignment * below(self->common, 17);
    p->grid.slice = self->grid.slice;
  }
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
    const int last = self->p.shape[axis] - 1;
    const int i = at[axis];
    if (i >= 0 && i <= last)
      continue;
    const int side = 2 * axis + (i > last);
    const int beyond = i < 0 ? -i : i - last;
    const int rule = self->p.rules[side] == REFLECT && last == 0 ? EDGE : self->p.rules[side];
    if (rule == CONSTANT) {
      memcpy(cell, self->values + side * element, element);
      return;
    }
    int inwards = 0;
    if (rule != EDGE)
      inwards = rule == REFLECT ? beyond : beyond - 1;
    const bool from_low_end = (i < 0) != (rule == WRAP);
    at[axis] = from_low_end ? inwards : last - inwards;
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
  const size_t *groups = self->common->shape.groups;
  const size_t cells = cells_with_border(self);
  for (size_t i = 0; i < product(groups) * cells; i++) {
    size_t group = i / cells;
    size_t cell = i % cells;
    int at[3];
    for (int axis = 0; axis < 3; axis++) {
      const int radius = self->common->how->radius[axis];
      const int full = self->size[axis] + 2 * radius;
      const int origin = (int)(group % groups[axis]) * self->size[axis] + self->p.shift[axis];
      at[axis] = origin - radius + (int)(cell % full);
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
  const int *shape = self->p.shape;
  const int cells = shape[0] * shape[1] * shape[2];
  const size_t element = common->element;
  self->values = add_memory(common, "the constants", 6 * element)->expected;
  unsigned char *stored = add_memory(common, "the stored grid", grid_bytes + 64)->expected;
  unsigned char *walked = add_memory(common, "the walked grid", cells * element)->expected;
  unsigned char *visits = add_memory(common, "the visits", cells)->expected;
  launch(common, "each_side", &self->p, sizeof self->p);
  int i = 0;
  for (int z = 0; z < shape[2]; z++)
    for (int y = 0; y < shape[1]; y++)
      for (int x = 0; x < shape[0]; x++, i++) {
        const int at[3] = {x, y, z};
        if (!is_covered(self, at))
          continue;
        memcpy(stored + offset_of(self, at), self->src + offset_of(self, at), element);
        memcpy(walked + i * element, self->src + offset_of(self, at), element);
        visits[i]++;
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
