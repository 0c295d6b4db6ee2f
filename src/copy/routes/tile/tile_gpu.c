/* Lays a tile out in local memory for tile_gpu.cl. */
#include "copy/routes/tile/grid.h"

#include "kernels.h"

#include <string.h>

static const clmvi_source SOURCE = {
    clmvi_tile_gpu_cl, "clmv_tile", {"WORD", "LOAD", "STORE", "DEPTH", "FORM"}};

/* Larger tiles have longer rows; smaller ones let more groups overlap their reads and writes. */
static const int64_t GPU_TILE_BYTES = 16 << 10;
/* Rows that end inside a sector waste the rest of it, so they get larger tiles. */
static const int64_t RAGGED_TILE_BYTES = 24 << 10;
static const int64_t SECTOR = 32;
/* See clmvi_tile_costs. */
static const int64_t GPU_LINE = 128;
static const int64_t GPU_DST_ROW_COST = 32;
static const int64_t GPU_SRC_ROW_COST = 16;
static const int64_t CONVERTED_SRC_ROW_COST = 64;
static const int64_t GPU_TILE_COST = 1024;
/* And those that differ for ragged rows. Most of what their tiles repeat is only read again. */
static const int64_t RAGGED_DST_ROW_COST = 16;
static const int64_t RAGGED_SRC_ROW_COST = 32;
static const int64_t TORN_SECTOR_COST = 96;
static const int64_t RAGGED_REPEAT_PERCENT = 20;
/* The tiles that are under way at one time, for each compute unit. */
static const int64_t WINDOW_BYTES_PER_UNIT = 96 << 10;
/* With fewer tiles than this for each compute unit, latency counts and not throughput. */
static const int64_t TILES_PER_UNIT = 4;
/* Loads that a work-item has in flight, at the price of registers. A group is just large enough to
 * have its whole tile in flight, in whole waves. */
static const int64_t LOAD_DEPTH = 7;
static const int64_t MIN_GROUP = 128;
/* A misaligned row of fewer words is moved word by word, since its ends would dominate. */
static const int64_t MIN_LOADED_WORDS = 8;
static const int64_t MIN_STORED_WORDS = 16;
/* The bytes after which the banks of local memory repeat. */
static const int64_t BANK_CYCLE = 128;

typedef struct layout {
  const clmvi_box *box;
  clmvi_tiling tiling;
  int64_t word;
  int64_t sector;    /* of dst, in the bytes of the tile */
  int64_t vector[2]; /* by clmvi_side */
  int64_t grain;     /* dst rows are written in aligned runs of this size, but for their ends */
  bool aligned[2];   /* to the grain in dst, and to the vector in src */
  int64_t local_stride[CLMVI_BOX_AXES]; /* not negative: src is read from its low end */
  int64_t local_bytes;
} layout;

/* One axis of a nest. */
typedef struct level {
  int64_t length, global_stride, local_stride;
} level;

static uint32_t magic_of(int64_t divisor) {
  return (uint32_t)clmvi_divide_up(INT64_C(1) << 31, divisor);
}

static int64_t src_stride(const layout *self, int axis) {
  return self->box->axes[axis].stride[CLMVI_SRC];
}

/* From the tile's first element to its lowest, in src. */
static int64_t lowest_src(const layout *self) {
  int64_t offset = 0;
  for (int axis = 0; axis < self->box->rank; axis++)
    offset += (self->tiling.extent[axis] - 1) * clmvi_min(0, src_stride(self, axis));
  return offset;
}

/* The alignment of both ends of every row of every tile. */
static int64_t row_alignment(const layout *self, clmvi_side side, int64_t limit) {
  const clmvi_tiling *tiling = &self->tiling;
  int64_t start = self->box->offset[side];
  if (side == CLMVI_SRC)
    start += lowest_src(self);
  int64_t bits = tiling->row_bytes[side] | start;
  for (int i = tiling->row_axes[side]; i < tiling->count; i++)
    bits |= self->box->axes[tiling->order[side][i]].stride[side];
  for (int i = 0; i < self->box->rank; i++) {
    const clmvi_axis *axis = &self->box->axes[i];
    if (tiling->extent[i] < axis->length)
      bits |= tiling->extent[i] * axis->stride[side] | axis->length * axis->stride[side];
  }
  return clmvi_alignment(bits, limit);
}

/* Neighbouring work-items gather 16 of such bytes from a quarter of the banks, and padding
 * cannot part them. Half as many spread them twice as far. */
static bool is_gathered_from_pixels(const layout *self) {
  const int64_t stride = self->box->rank > 0 ? src_stride(self, 0) : 0;
  return self->word == 1 && self->box->run == 1 && stride > 1 && stride < CLMVI_VECTOR &&
         stride % 2;
}

static void choose_vectors(const clmvi_script *script, layout *self) {
  /* A misaligned vector reads bytes beside its row, which must not be the ones being written. */
  const bool in_place = clmvi_memory_of(script, self->box, CLMVI_DST)->home ==
                        clmvi_memory_of(script, self->box, CLMVI_SRC)->home;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    const int64_t limit = clmvi_memory_of(script, self->box, side)->buffer.alignment;
    const int64_t words = self->tiling.row_bytes[side] / self->word;
    const bool aligned = row_alignment(self, side, limit) == CLMVI_VECTOR;
    const bool long_enough =
        side == CLMVI_DST ? words >= MIN_STORED_WORDS : words >= MIN_LOADED_WORDS && !in_place;
    self->vector[side] = aligned || long_enough ? CLMVI_VECTOR : self->word;
    if (side == CLMVI_DST && aligned && is_gathered_from_pixels(self))
      self->vector[side] /= 2;
    self->aligned[side] = aligned || self->vector[side] == self->word;
  }
}

/* Memory must read a sector that is written in part, so rows of several go by whole sectors. */
static void choose_grain(layout *self) {
  self->grain = self->vector[CLMVI_DST];
  if (self->vector[CLMVI_DST] == CLMVI_VECTOR &&
      self->tiling.row_bytes[CLMVI_DST] >= CLMVI_SECTORS_TO_TRIM * self->sector &&
      row_alignment(self, CLMVI_DST, self->sector) < self->sector) {
    self->grain = self->sector;
    self->aligned[CLMVI_DST] = false;
  }
}

/* The most bytes by which a src row starts after an aligned vector. */
static int64_t slack_of(const layout *self) {
  return self->aligned[CLMVI_SRC] ? 0 : self->vector[CLMVI_SRC] - self->word;
}

/* Rows keep the alignment that they have in src, and no two share a vector. */
static void place_rows(layout *self) {
  const clmvi_tiling *tiling = &self->tiling;
  const int64_t vector = self->vector[CLMVI_SRC];
  const int64_t slack = slack_of(self);
  int64_t bytes = self->box->run;
  for (int i = 0; i < tiling->count; i++) {
    const int axis = tiling->order[CLMVI_SRC][i];
    int64_t stride = clmvi_abs(src_stride(self, axis));
    if (i >= tiling->row_axes[CLMVI_SRC] && stride != 0)
      stride = bytes + slack + ((stride - bytes - slack) & (vector - 1));
    self->local_stride[axis] = stride;
    bytes += (tiling->extent[axis] - 1) * stride;
  }
  self->local_bytes = bytes + 2 * slack;
}

/* The axes from `first` to `end` in one side's order, as that side traverses them. */
static int list_levels(const layout *self, clmvi_side side, int first, int end, level *levels) {
  int count = 0;
  for (int i = first; i < end; i++) {
    const int axis = self->tiling.order[side][i];
    const int64_t stride = self->box->axes[axis].stride[side];
    const int64_t sign = side == CLMVI_DST && src_stride(self, axis) < 0 ? -1 : 1;
    if (stride != 0)
      levels[count++] =
          (level){self->tiling.extent[axis], clmvi_abs(stride), sign * self->local_stride[axis]};
  }
  return count;
}

/* Returns the product of the lengths. `global_factors` may be NULL. */
static int64_t make_terms(const level *levels, int count, clmvi_term *terms,
                          int64_t *global_factors) {
  int64_t period = 1;
  level inner = {0};
  for (int i = 0; i < count; i++) {
    terms[i] = (clmvi_term){magic_of(period),
                            (uint32_t)(levels[i].local_stride - inner.length * inner.local_stride)};
    if (global_factors)
      global_factors[i] = levels[i].global_stride - inner.length * inner.global_stride;
    inner = levels[i];
    period *= inner.length;
  }
  return period;
}

static void describe_rows(const layout *self, clmvi_side side, clmvi_tile_rows *rows) {
  level levels[CLMVI_TILE_AXES];
  const int count =
      list_levels(self, side, self->tiling.row_axes[side], self->tiling.count, levels);
  const int64_t bytes = self->tiling.row_bytes[side];
  const int64_t vector = self->vector[side];
  /* Loads cover their row, and stores only its body. */
  const int64_t per_row = side == CLMVI_SRC ? clmvi_divide_up(bytes + slack_of(self), vector)
                                            : (bytes & -self->grain) / vector;
  rows->bytes = (uint32_t)bytes;
  rows->count = (uint32_t)make_terms(levels, count, rows->terms, rows->global_factors);
  rows->vectors = (uint32_t)per_row * rows->count;
  rows->vectors_per_row = (uint32_t)per_row;
  rows->magic = magic_of(per_row);
  rows->term_count = (uint32_t)count;
}

/* The period of local memory after which padding parts the words that neighbouring work-items
 * gather, or 0 if they fall into different banks anyway. */
static int64_t skew_period(const layout *self, const level *levels, int count, int64_t padding) {
  int64_t words = self->vector[CLMVI_DST] / self->word;
  int i = 0;
  for (; i < count - 1 && levels[i].length <= words; i++)
    words /= levels[i].length;
  const int64_t distance = words * clmvi_abs(levels[i].local_stride);
  if (distance == 0 || distance % (2 * padding) != 0)
    return 0;
  const int64_t period = distance * (BANK_CYCLE / clmvi_alignment(distance, BANK_CYCLE));
  return period < self->local_bytes ? period : 0;
}

/* Whether the words of every dst vector lie at equal distances, with no padding among them. */
static bool is_linear(const layout *self, const level *inner, int64_t period) {
  const int64_t words = self->vector[CLMVI_DST] / self->word;
  const int64_t reach = words * inner->local_stride;
  if (!self->aligned[CLMVI_DST] || inner->length % words != 0)
    return false;
  if (words == 1 || period == 0 || reach == 0)
    return true;
  bool linear = self->aligned[CLMVI_SRC] && reach > 0 && period % reach == 0;
  for (int i = 0; i < self->tiling.count; i++) {
    const int64_t stride = self->local_stride[self->tiling.order[CLMVI_SRC][i]];
    linear = linear && (stride <= inner->local_stride || stride % reach == 0);
  }
  return linear;
}

static void describe_words(layout *self, clmvi_tile_gpu *tile) {
  level levels[CLMVI_TILE_AXES + 1] = {{self->box->run / self->word, 0, self->word}};
  int count = levels[0].length > 1;
  count += list_levels(self, CLMVI_DST, 0, self->tiling.row_axes[CLMVI_DST], levels + count);
  if (count == 0)
    count = 1;
  make_terms(levels, count, tile->word_terms, NULL);
  tile->word_term_count = (uint32_t)count;
  for (int axis = 0; axis < self->box->rank; axis++)
    if (self->tiling.extent[axis] > 1 && src_stride(self, axis) < 0)
      tile->origin += (uint32_t)((self->tiling.extent[axis] - 1) * self->local_stride[axis]);

  const int64_t padding = clmvi_max(self->vector[CLMVI_SRC], 4);
  const int64_t period = skew_period(self, levels, count, padding);
  tile->linear = is_linear(self, &levels[0], period);
  if (period > 0) {
    tile->skew_magic = (uint32_t)clmvi_divide_up(INT64_C(1) << 32, period);
    tile->skew_bytes = (uint32_t)padding;
    self->local_bytes += self->local_bytes / period * padding;
  }
}

/* Partial grains are slow to write. If neighbouring tiles share a grain's worth of each dst row,
 * every grain is whole in one of them. Returns the indices to share, or 0. */
static int64_t trimming_overlap(const layout *self) {
  const clmvi_tiling *tiling = &self->tiling;
  if (self->aligned[CLMVI_DST] || tiling->row_axes[CLMVI_DST] == 0)
    return 0;
  const int axis = tiling->row_axes[CLMVI_DST] - 1;
  if (tiling->order[CLMVI_DST][axis] != axis ||
      tiling->extent[axis] == self->box->axes[axis].length)
    return 0;
  const int64_t *strides = self->box->axes[axis].stride;
  int64_t overlap = clmvi_divide_up(self->grain - self->word, strides[CLMVI_DST]);
  /* The tiles now start elsewhere, and must stay as aligned in src. */
  if (self->aligned[CLMVI_SRC])
    overlap =
        clmvi_round_up(overlap, self->vector[CLMVI_SRC] /
                                    clmvi_alignment(strides[CLMVI_SRC], self->vector[CLMVI_SRC]));
  return CLMVI_SECTORS_TO_TRIM * overlap <= tiling->extent[axis] ? overlap : 0;
}

/* Which tiles can round their rows out to whole vectors without leaving the span of src. */
static void find_roomy_tiles(const layout *self, clmvi_tile_gpu *tile) {
  const int64_t margin = self->aligned[CLMVI_SRC] ? 0 : CLMVI_VECTOR;
  const clmvi_span span = clmvi_box_span(self->box, CLMVI_SRC);
  int64_t reach = self->box->run;
  for (int axis = 0; axis < self->box->rank; axis++)
    reach += (self->tiling.extent[axis] - 1) * clmvi_abs(src_stride(self, axis));
  tile->first_roomy = span.low + margin;
  tile->last_roomy = span.high - margin - reach;
}

static void lay_out(const clmvi_script *script, layout *self, clmvi_tile_costs costs,
                    clmvi_tile_gpu *tile) {
  do {
    *tile = (clmvi_tile_gpu){0};
    clmvi_tiling_choose(self->box, &costs, &self->tiling);
    choose_vectors(script, self);
    choose_grain(self);
    place_rows(self);
    describe_words(self, tile);
    costs.capacity = costs.capacity * 3 / 4;
  } while (self->local_bytes + CLMVI_VECTOR > script->facts.local_bytes);
}

static bool has_whole_sectors(const layout *self) {
  return row_alignment(self, CLMVI_DST, self->sector) == self->sector &&
         row_alignment(self, CLMVI_SRC, SECTOR) == SECTOR;
}

static clmvi_tile_costs costs_of(const layout *self, uint32_t form, bool is_ragged) {
  clmvi_tile_costs costs = {.capacity = GPU_TILE_BYTES,
                            .line = GPU_LINE,
                            .row = {GPU_DST_ROW_COST, GPU_SRC_ROW_COST},
                            .tile = GPU_TILE_COST,
                            .repeat_percent = CLMVI_REPEAT_PERCENT};
  if (is_ragged) {
    costs.capacity = RAGGED_TILE_BYTES;
    costs.row[CLMVI_DST] = RAGGED_DST_ROW_COST;
    costs.row[CLMVI_SRC] = RAGGED_SRC_ROW_COST;
    costs.repeat_percent = RAGGED_REPEAT_PERCENT;
    costs.sector = self->sector;
    costs.torn_sector = TORN_SECTOR_COST * self->sector / SECTOR;
  }
  if (form) {
    /* The rows of the narrower side are shorter in memory than they are laid out. */
    costs.row[CLMVI_DST] = GPU_DST_ROW_COST * self->word / CLMVI_DST_SIZE(form);
    costs.row[CLMVI_SRC] = CONVERTED_SRC_ROW_COST * self->word / CLMVI_SRC_SIZE(form);
  }
  return costs;
}

void clmvi_tile_prepare_gpu(const clmvi_script *script, clmvi_command *command) {
  const clmvi_facts *facts = &script->facts;
  clmvi_tile_gpu parameters;
  clmvi_tile_gpu *tile = &parameters;
  layout self = {&command->box, .word = clmvi_box_word(script, &command->box), .sector = SECTOR};
  if (command->form) {
    self.word = clmvi_tile_number_size(facts, command->form);
    self.sector = SECTOR * self.word / CLMVI_DST_SIZE(command->form);
  }
  lay_out(script, &self, costs_of(&self, command->form, false), tile);
  const bool fills_device =
      clmvi_box_bytes(self.box) >= TILES_PER_UNIT * facts->compute_units * RAGGED_TILE_BYTES;
  if (fills_device && !has_whole_sectors(&self))
    lay_out(script, &self, costs_of(&self, command->form, true), tile);

  const int64_t overlap = trimming_overlap(&self);
  const int64_t window = facts->compute_units * WINDOW_BYTES_PER_UNIT;
  tile->trimmed = clmvi_grid_for_window(self.box, &self.tiling, overlap, window, &tile->grid);
  tile->grain_log2 = (uint32_t)clmvi_lowest_bit(self.grain / self.word);
  tile->has_ends = !self.aligned[CLMVI_DST];
  tile->grid.src += lowest_src(&self);
  describe_rows(&self, CLMVI_SRC, &tile->load);
  describe_rows(&self, CLMVI_DST, &tile->store);
  find_roomy_tiles(&self, tile);

  memcpy(command->extents, self.tiling.extent, sizeof command->extents);
  CLMVI_SET_PARAMETERS(command, parameters);
  command->groups = tile->grid.tiles;
  const int64_t items = clmvi_max(
      MIN_GROUP, clmvi_round_up(clmvi_divide_up(tile->load.vectors, LOAD_DEPTH), facts->gpu.wave));
  command->group_size = (size_t)facts->group_size;
  if (fills_device)
    command->group_size = (size_t)clmvi_min(facts->group_size, items);
  command->local_bytes = (size_t)clmvi_round_up(self.local_bytes, CLMVI_VECTOR);
  command->variant = (clmvi_variant){
      &SOURCE,
      {self.word, self.vector[CLMVI_SRC], self.vector[CLMVI_DST], LOAD_DEPTH, command->form}};
}
