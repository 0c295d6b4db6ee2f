/* Chooses the inner loop of a tile for tile_cpu.cl, and lays out its tables and scratch. */
#include "copy/routes/tile/grid.h"

#include "kernels.h"

#include <string.h>

static const clmvi_source SOURCE = {clmvi_tile_cpu_cl, "clmv_tile", {"WORD", "FORM"}};

/* The tile and its scratch should both stay in the second-level cache. */
static const int64_t CPU_TILE_BYTES = 64 << 10;
/* See clmvi_tile_costs. */
static const int64_t CPU_LINE = 64;
static const int64_t CPU_DST_ROW_COST = 128;
static const int64_t CPU_SRC_ROW_COST = 128;
static const int64_t CPU_TILE_COST = 1024;

/* The most rows that the weaves in shuffles.cl handle. */
static const int64_t MAX_WAYS = 4;

/* Some of the tile's axes, innermost first. Here an axis is its position in dst order. */
typedef struct nest {
  uint32_t digits; /* as in clmvi_table */
  int count;
  unsigned members;
  int64_t length;
} nest;

static const nest EMPTY = {.length = 1};

typedef struct layout {
  clmvi_tile_cpu *tile;
  clmvi_tiling tiling;
  int order[2][CLMVI_TILE_AXES]; /* by clmvi_side */
  nest across, along;
} layout;

static void extend(const layout *self, nest *axes, int axis) {
  axes->digits |= (uint32_t)(axis + 1) << (4 * axes->count++);
  axes->members |= 1U << axis;
  axes->length *= self->tile->axes[axis].length;
}

/* The axes from position `first` on in one side's order, except for those in `taken`. */
static nest rest_of(const layout *self, clmvi_side side, int first, unsigned taken) {
  nest axes = EMPTY;
  for (int i = first; i < self->tiling.count; i++)
    if (!(taken >> self->order[side][i] & 1))
      extend(self, &axes, self->order[side][i]);
  return axes;
}

/* Returns the bytes of scratch, which holds the dst rows one after another. */
static int64_t place_axes(layout *self, const clmvi_box *box) {
  const clmvi_tiling *tiling = &self->tiling;
  clmvi_tile_cpu *tile = self->tile;
  int64_t pitch = tiling->row_bytes[CLMVI_DST];
  int64_t bytes = box->run;
  /* An odd number of lines spreads a column over the sets of the cache. */
  if (pitch >= CPU_LINE)
    pitch = (clmvi_divide_up(pitch, CPU_LINE) | 1) * CPU_LINE;
  tile->pitch = (uint32_t)pitch;
  tile->axes[0].length = 1;
  for (int i = 0; i < tiling->count; i++) {
    const int axis = tiling->order[CLMVI_DST][i];
    if (i == tiling->row_axes[CLMVI_DST])
      bytes = pitch;
    tile->axes[i] = (clmvi_tile_axis){
        tiling->extent[axis],
        {box->axes[axis].stride[CLMVI_DST], box->axes[axis].stride[CLMVI_SRC], bytes}};
    bytes *= tiling->extent[axis];
    self->order[CLMVI_DST][i] = i;
    for (int j = 0; j < tiling->count; j++)
      if (tiling->order[CLMVI_SRC][j] == axis)
        self->order[CLMVI_SRC][j] = i;
  }
  return bytes;
}

/* The next axis of one side's row after those in `axes`, or -1 if the row ends or runs backwards.
 */
static int next_in_row(const layout *self, clmvi_side side, const nest *axes) {
  if (axes->count >= self->tiling.row_axes[side])
    return -1;
  const int axis = self->order[side][axes->count];
  return self->tile->axes[axis].strides[side] > 0 ? axis : -1;
}

/* Shares out the leading axes of both rows: `across` is contiguous in scratch and `along` in src.
 * The shorter of the two has the first pick. */
static void find_matrix(layout *self) {
  for (;;) {
    const unsigned taken = self->across.members | self->along.members;
    const int across = next_in_row(self, CLMVI_DST, &self->across);
    const int along = next_in_row(self, CLMVI_SRC, &self->along);
    const bool can_across = across >= 0 && !(taken >> across & 1);
    const bool can_along = along >= 0 && !(taken >> along & 1);
    if (can_across && (!can_along || self->across.length <= self->along.length))
      extend(self, &self->across, across);
    else if (can_along)
      extend(self, &self->along, along);
    else
      return;
  }
}

/* Whether the row of `side` goes on from the few `ways` along the first axis of the other row. */
static bool can_weave(const layout *self, clmvi_side side, const nest *ways, const nest *other,
                      int64_t lanes) {
  const int line = (int)(other->digits % 16) - 1;
  return ways->length > 1 && ways->length <= MAX_WAYS && line >= 0 &&
         next_in_row(self, side, ways) == line && self->tile->axes[line].length >= 2 * lanes;
}

static int longest_axis(const layout *self) {
  int longest = 0;
  for (int i = 1; i < self->tiling.count; i++)
    if (self->tile->axes[i].length > self->tile->axes[longest].length)
      longest = i;
  return longest;
}

/* `lanes` is the number of elements in a vector, or 0 if the shuffles cannot move them. */
static enum clmvi_tile_loop choose_loop(layout *self, int64_t lanes) {
  clmvi_tile_cpu *tile = self->tile;
  self->across = self->along = EMPTY;
  if (lanes > 0) {
    find_matrix(self);
    if (can_weave(self, CLMVI_DST, &self->across, &self->along, lanes) &&
        self->across.length < lanes) {
      tile->line_axis = self->along.digits % 16 - 1;
      self->along = EMPTY;
      return CLMVI_LOOP_WEAVE;
    }
    if (can_weave(self, CLMVI_SRC, &self->along, &self->across, lanes) &&
        self->along.length < lanes) {
      self->across = EMPTY;
      return CLMVI_LOOP_UNWEAVE;
    }
    if (self->across.length >= lanes && self->along.length >= lanes)
      return CLMVI_LOOP_TRANSPOSE;
    self->across = self->along = EMPTY;
    if (self->tiling.row_axes[CLMVI_DST] > 0 && tile->axes[0].length >= lanes &&
        tile->axes[0].strides[CLMVI_STRIDE_SRC] == -(int64_t)tile->element)
      return CLMVI_LOOP_REVERSE;
  }
  tile->line_axis = (uint32_t)longest_axis(self);
  return CLMVI_LOOP_RUNS;
}

/* Returns the bytes of all tables. */
static int64_t place_tables(const layout *self) {
  clmvi_tile_cpu *tile = self->tile;
  const unsigned line = tile->loop == CLMVI_LOOP_TRANSPOSE ? 0 : 1U << tile->line_axis;
  const nest batch = rest_of(self, CLMVI_SRC, 0, self->across.members | self->along.members | line);
  const int *row_axes = self->tiling.row_axes;
  /* Only a tile that streams asks for the rows of the next one. */
  const nest src_rows = tile->stream ? rest_of(self, CLMVI_SRC, row_axes[CLMVI_SRC], 0) : EMPTY;
  const struct {
    nest axes;
    enum clmvi_tile_stride stride;
  } tables[CLMVI_TABLE_COUNT] = {
      [CLMVI_TABLE_ACROSS] = {self->across, CLMVI_STRIDE_SRC},
      [CLMVI_TABLE_ALONG] = {self->along, CLMVI_STRIDE_SCRATCH},
      [CLMVI_TABLE_BATCH_SRC] = {batch, CLMVI_STRIDE_SRC},
      [CLMVI_TABLE_BATCH_SCRATCH] = {batch, CLMVI_STRIDE_SCRATCH},
      [CLMVI_TABLE_DST_ROWS] = {rest_of(self, CLMVI_DST, row_axes[CLMVI_DST], 0), CLMVI_STRIDE_DST},
      [CLMVI_TABLE_SRC_ROWS] = {src_rows, CLMVI_STRIDE_SRC},
  };
  int64_t entries = 0;
  for (int i = 0; i < CLMVI_TABLE_COUNT; i++) {
    tile->tables[i] = (clmvi_table){tables[i].axes.digits, tables[i].stride, (uint32_t)entries,
                                    (uint32_t)tables[i].axes.length};
    entries += tables[i].axes.length;
  }
  return clmvi_round_up(entries * (int64_t)sizeof(int64_t), CPU_LINE);
}

void clmvi_tile_prepare_cpu(const clmvi_script *script, clmvi_command *command) {
  const clmvi_facts *facts = &script->facts;
  const clmvi_box *box = &command->box;
  const int64_t bytes = clmvi_box_bytes(box);
  const int64_t word = box->run < CLMVI_VECTOR && CLMVI_VECTOR % box->run == 0 ? box->run : 0;
  clmvi_tile_cpu parameters;
  clmvi_tile_cpu *tile = &parameters;
  layout self = {.tile = tile};
  clmvi_tile_costs costs = {.capacity = clmvi_min(CPU_TILE_BYTES, clmvi_cpu_share(facts, bytes)),
                            .line = CPU_LINE,
                            .row = {CPU_DST_ROW_COST, CPU_SRC_ROW_COST},
                            .tile = CPU_TILE_COST,
                            .repeat_percent = CLMVI_REPEAT_PERCENT};
  do {
    clmvi_tiling_choose(box, &costs, &self.tiling);
    *tile = (clmvi_tile_cpu){
        .element = (uint32_t)box->run,
        .src_row_bytes = (uint32_t)self.tiling.row_bytes[CLMVI_SRC],
        .dst_row_bytes = (uint32_t)self.tiling.row_bytes[CLMVI_DST],
        .stream = !command->form && bytes >= facts->streaming_bytes &&
                  self.tiling.row_bytes[CLMVI_DST] >= CPU_LINE,
    };
    const int64_t scratch_bytes = place_axes(&self, box);
    tile->loop = choose_loop(&self, word ? CLMVI_VECTOR / word : 0);
    tile->scratch = (uint32_t)place_tables(&self);
    command->local_bytes = (size_t)clmvi_round_up(tile->scratch + scratch_bytes, CLMVI_VECTOR);
    costs.capacity = costs.capacity * 3 / 4;
  } while ((int64_t)command->local_bytes > facts->local_bytes);

  for (int i = 0; i < self.tiling.row_axes[CLMVI_SRC]; i++) {
    const clmvi_tile_axis *axis = &tile->axes[self.order[CLMVI_SRC][i]];
    tile->src_row_start += (axis->length - 1) * clmvi_min(0, axis->strides[CLMVI_STRIDE_SRC]);
  }
  clmvi_grid_along(box, &self.tiling, CLMVI_SRC, &tile->grid);
  tile->tiles_per_group = clmvi_command_share(facts, command, tile->grid.tiles, bytes);
  memcpy(command->extents, self.tiling.extent, sizeof command->extents);
  CLMVI_SET_PARAMETERS(command, parameters);
  command->variant = (clmvi_variant){&SOURCE, {word, command->form}};
}
