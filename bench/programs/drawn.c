/* Draws a program: its arrays and their footprints, its rules, its grid and its steps. In a table
 * of choices, a value that stands twice is twice as likely. */
#include "bench/programs/drawn.h"

#include "bench/programs/sums.h"
#include "support/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Footprints shrink until a body has about this many reads. More would mostly time compilers. */
enum { MOST_READS = 160 };

/* So that a hand-written kernel can count cells in an int. */
static const double MOST_CELLS = 1 << 29;

static const char *const FOOTPRINT_NAMES[FOOTPRINT_KINDS] = {"point", "shift", "one-sided",
                                                             "star",  "box",   "loops"};

typedef struct draft {
  uint64_t random;
  program made;
  footprint footprints[MAX_PROGRAM_ARRAYS];
  bool has_channels; /* the last axis is short, and no read moves along it */
  clmv_type type;    /* of the fields */
  int reach;
  footprint_kind usual; /* most arrays of a program are read alike */
  int reads;
  bool in_stages;
} draft;

static double draw_between(uint64_t *random, double least, double most) {
  return least * pow(most / least, (double)random_below(random, 1000) / 1000);
}

static footprint_kind draw_kind(uint64_t *random) {
  static const footprint_kind kinds[] = {SHIFT, ONE_SIDED, ONE_SIDED, STAR,      STAR,
                                         STAR,  STAR,      BOX,       LOOPED_BOX};
  return RANDOM_PICK(random, kinds);
}

static footprint draw_footprint(draft *self, footprint_kind kind) {
  const int axes = self->made.axes - self->has_channels;
  footprint drawn = {.kind = kind};
  for (int reach = self->reach; reach > 0 && kind != POINT; reach--) {
    for (int axis = 0; axis < axes; axis++) {
      drawn.reach[axis] = reach;
      if (kind == SHIFT)
        drawn.reach[axis] = (int)random_below(&self->random, 3) - 1;
      else if (kind == ONE_SIDED && random_one_in(&self->random, 2))
        drawn.reach[axis] = -reach;
      else if (random_one_in(&self->random, 8))
        drawn.reach[axis] = (int)random_below(&self->random, reach + 1);
    }
    if (self->reads + footprint_reads(&drawn, axes) <= MOST_READS)
      return drawn;
  }
  return (footprint){.kind = POINT};
}

static bool is_pointwise(const footprint *reads) {
  return reads->reach[0] == 0 && reads->reach[1] == 0 && reads->reach[2] == 0;
}

static void add_array(draft *self, array_role role, clmv_type type, footprint reads) {
  program *made = &self->made;
  const int index = made->array_count;
  char name[MAX_ARRAY_NAME];
  snprintf(name, sizeof name, "%c%d", role == INPUT ? 'c' : 'u', (uint8_t)index);
  if (type >= CLMV_TYPE_HALF)
    program_add_array(made, name, role, type, 1, 2);
  else
    program_add_array(made, name, role, type, 0, type == self->type ? 255 : 8);
  if (is_pointwise(&reads))
    reads.kind = POINT;
  self->footprints[index] = reads;
  self->reads += footprint_reads(&reads, made->axes);
}

static footprint draw_array_reads(draft *self, int pointwise_one_in) {
  if (random_one_in(&self->random, pointwise_one_in))
    return (footprint){.kind = POINT};
  const bool is_unusual = random_one_in(&self->random, 4);
  return draw_footprint(self, is_unusual ? draw_kind(&self->random) : self->usual);
}

static void draw_fields(draft *self, int count) {
  program *made = &self->made;
  const bool renames = !made->into_out && random_one_in(&self->random, 3);
  while (made->array_count < count) {
    const footprint reads = draw_array_reads(self, made->array_count == 0 ? 20 : 4);
    const bool has_follower =
        renames && made->array_count + 1 < count && !random_one_in(&self->random, 4);
    const bool swaps = has_follower || made->into_out || !is_pointwise(&reads);
    add_array(self, swaps ? SWAPPED : IN_PLACE, self->type, reads);
    const int followers = has_follower ? 1 + random_one_in(&self->random, 5) : 0;
    for (int i = 0; i < followers && made->array_count < count; i++)
      add_array(self, FOLLOWER, self->type, (footprint){.kind = POINT});
  }
}

static void draw_inputs(draft *self, int count) {
  for (int i = 0; i < count; i++)
    if (random_one_in(&self->random, 6))
      add_array(self, INPUT, CLMV_TYPE_UINT8, (footprint){.kind = POINT});
    else if (random_one_in(&self->random, 2))
      add_array(self, INPUT, self->type, (footprint){.kind = POINT});
    else
      add_array(self, INPUT, self->type, draw_array_reads(self, 2));
}

/* Each field feeds the next in a ring, a follower its leader, and an input any field. */
static void draw_partners(draft *self) {
  const program *made = &self->made;
  int leaders[MAX_PROGRAM_ARRAYS] = {0};
  int count = 1;
  for (int i = 1; i < made->array_count; i++)
    if (made->arrays[i].role == INPUT) {
      self->footprints[i].partner = leaders[random_below(&self->random, count)];
    } else if (made->arrays[i].role == FOLLOWER) {
      self->footprints[i].partner = leaders[count - 1];
    } else {
      self->footprints[leaders[count - 1]].partner = i;
      leaders[count++] = i;
    }
}

static void draw_arrays(draft *self) {
  static const clmv_type types[] = {
      CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT,  CLMV_TYPE_FLOAT,  CLMV_TYPE_FLOAT,
      CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT, CLMV_TYPE_DOUBLE, CLMV_TYPE_DOUBLE, CLMV_TYPE_DOUBLE,
      CLMV_TYPE_HALF,  CLMV_TYPE_UINT8, CLMV_TYPE_UINT16, CLMV_TYPE_INT32};
  static const int reaches[] = {1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4, 4, 8, 16};
  static const int most_arrays[] = {1, 1, 2, 2, 4, 4, 8, 8, 16, MAX_PROGRAM_ARRAYS};
  self->type = RANDOM_PICK(&self->random, types);
  self->reach = RANDOM_PICK(&self->random, reaches);
  self->usual = draw_kind(&self->random);
  const int most = RANDOM_PICK(&self->random, most_arrays);
  const int count = most - (int)random_below(&self->random, (most + 1) / 2);
  const int inputs = random_one_in(&self->random, 3) ? 0 : (int)random_below(&self->random, count);
  draw_fields(self, count - inputs);
  draw_inputs(self, inputs);
  draw_partners(self);
}

/* The radius is what the library would find, but for the channels. */
static void draw_boundary(draft *self) {
  static const clmv_rule rules[] = {CLMV_RULE_KEEP,     CLMV_RULE_KEEP,      CLMV_RULE_KEEP,
                                    CLMV_RULE_WRAP,     CLMV_RULE_WRAP,      CLMV_RULE_EDGE,
                                    CLMV_RULE_CONSTANT, CLMV_RULE_SYMMETRIC, CLMV_RULE_REFLECT};
  program *made = &self->made;
  const clmv_rule usual = RANDOM_PICK(&self->random, rules);
  const bool is_mixed = random_one_in(&self->random, 4);
  for (int axis = 0; axis < made->axes - self->has_channels; axis++) {
    made->rules[axis] = is_mixed ? RANDOM_PICK(&self->random, rules) : usual;
    made->radius[axis] = 1;
    for (int i = 0; i < made->array_count; i++)
      if (abs(self->footprints[i].reach[axis]) > made->radius[axis])
        made->radius[axis] = abs(self->footprints[i].reach[axis]);
  }
  if (self->has_channels)
    made->rules[made->axes - 1] = CLMV_RULE_EDGE;
}

/* The lengths are powers of two, or multiples of ten, or anything. */
static void draw_shape(draft *self, size_ranges sizes) {
  program *made = &self->made;
  const int axes = made->axes - self->has_channels;
  const bool is_small = random_one_in(&self->random, 6);
  const double bytes = is_small ? draw_between(&self->random, sizes.least_small, sizes.most_small)
                                : draw_between(&self->random, sizes.least, sizes.most);
  size_t cell_bytes = 0;
  for (int i = 0; i < made->array_count; i++)
    cell_bytes += clmv_type_size(made->arrays[i].type);
  double cells = fmin(bytes / (double)cell_bytes, MOST_CELLS);
  if (self->has_channels) {
    made->shape[axes] = 2 + random_below(&self->random, 3);
    cells /= (double)made->shape[axes];
  }
  const int64_t rounding = random_below(&self->random, 4);
  for (int axis = 0; axis < axes; axis++) {
    const double stretch = axis < axes - 1 ? draw_between(&self->random, 0.5, 2) : 1;
    double length = round(stretch * pow(cells, 1.0 / (axes - axis)));
    if (rounding == 0)
      length = exp2(round(log2(length)));
    else if (rounding == 1)
      length = 10 * round(length / 10);
    length = fmax(length, 4 * made->radius[axis]);
    made->shape[axis] = (int64_t)length;
    cells /= length;
  }
}

/* Half of those that could have stages do, and a third of those that could have points. */
static void draw_loop(draft *self) {
  program *made = &self->made;
  int fields = 0;
  bool renames = false;
  for (int i = 0; i < made->array_count; i++) {
    fields += made->arrays[i].role != INPUT;
    renames |= made->arrays[i].role == FOLLOWER;
  }
  if (made->into_out)
    return;
  self->in_stages =
      fields > 1 && fields <= MAX_STAGES && !renames && random_one_in(&self->random, 2);
  if (self->type == CLMV_TYPE_FLOAT && random_one_in(&self->random, 3)) {
    made->sources = (int)draw_between(&self->random, 1, 1000);
    made->receivers = (int)draw_between(&self->random, 1, 10000);
  }
}

/* Such as "program 7: 3+1 float, star/point 2, renamed, keep": its fields and inputs, their
 * footprints and radius, and its rules. */
static void set_name(draft *self, int64_t number) {
  program *made = &self->made;
  int roles[FOLLOWER + 1] = {0};
  bool has_kind[FOOTPRINT_KINDS] = {false};
  for (int i = 0; i < made->array_count; i++) {
    roles[made->arrays[i].role]++;
    has_kind[self->footprints[i].kind] = true;
  }
  char *name = NULL;
  append(&name, "program %" PRId64 ": %d+%d %s,", number, made->array_count - roles[INPUT],
         roles[INPUT], clmv_type_name(self->type));
  for (int kind = FOOTPRINT_KINDS - 1, shown = 0; kind >= 0 && shown < 2; kind--)
    if (has_kind[kind])
      append(&name, "%c%s", shown++ ? '/' : ' ', FOOTPRINT_NAMES[kind]);
  append(&name, " %d,%s", made->radius[0], roles[FOLLOWER] ? " renamed," : "");
  bool is_mixed = false;
  for (int axis = 1; axis < made->axes - self->has_channels; axis++)
    is_mixed |= made->rules[axis] != made->rules[0];
  append(&name, " %s%s", is_mixed ? "mixed" : clmv_rule_name(made->rules[0]),
         made->into_out ? ", into out" : "");
  append(&name, "%s%s", self->in_stages ? ", stages" : "", made->sources > 0 ? ", points" : "");
  snprintf(made->name, sizeof made->name, "%s", name);
  free(name);
}

program program_draw(uint64_t seed, int64_t number, size_ranges sizes) {
  static const int axes[] = {1, 2, 2, 2, 3, 3, 3};
  static const int steps[] = {1, 1, 2, 3, 4, 5, 7, 10, 16, 24, 33, 50, 100};
  draft self = {.random = random_next(&seed) + (uint64_t)number};
  program *made = &self.made;
  made->axes = RANDOM_PICK(&self.random, axes);
  made->steps = RANDOM_PICK(&self.random, steps);
  made->into_out = made->steps == 1 && random_one_in(&self.random, 2);
  self.has_channels = made->axes > 1 && random_one_in(&self.random, 12);
  draw_arrays(&self);
  draw_boundary(&self);
  draw_shape(&self, sizes);
  draw_loop(&self);
  set_name(&self, number);
  print_sums(made, self.footprints, self.in_stages);
  return *made;
}
