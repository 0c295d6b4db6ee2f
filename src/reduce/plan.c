/* Sorts and joins the axes, cuts the rows into pieces, and shares those among the work-items. */
#include "reduce/plan.h"

#include "layout/types.h"

/* ---- Axes ---- */

typedef struct axis_list {
  clmvi_reduce_axis items[CLMVI_REDUCE_AXES];
  int origins[CLMVI_REDUCE_AXES]; /* the sources' axes, until they are joined */
  int count;
} axis_list;

static int64_t distance_of(const clmvi_reduce_axis *axis) {
  return clmvi_max(clmvi_abs(axis->strides[0]), clmvi_abs(axis->strides[1]));
}

/* Lists the reduced or the kept axes that are longer than 1: the last first, or by rising stride.
 */
static axis_list list_axes(const clmvi_reduce_request *request, bool are_reduced, bool sorts) {
  axis_list list = {.count = 0};
  const clmv_view *sources = request->sources;
  for (int origin = sources->rank - 1; origin >= 0; origin--) {
    if (request->is_reduced[origin] != are_reduced || sources->shape[origin] == 1)
      continue;
    clmvi_reduce_axis axis = {.length = sources->shape[origin]};
    /* The strides of an empty view have not been checked. */
    for (int source = 0; source < request->source_count && request->terms > 0; source++)
      axis.strides[source] = sources[source].strides[origin];
    int at = list.count++;
    for (; sorts && at > 0 && distance_of(&list.items[at - 1]) > distance_of(&axis); at--) {
      list.items[at] = list.items[at - 1];
      list.origins[at] = list.origins[at - 1];
    }
    list.items[at] = axis;
    list.origins[at] = origin;
  }
  return list;
}

/* Makes an axis the slowest of a list, or a part of that if it follows on in both sources. */
static void append(axis_list *list, clmvi_reduce_axis axis) {
  clmvi_reduce_axis *inner = &list->items[clmvi_max(list->count - 1, 0)];
  if (list->count > 0 && axis.strides[0] == inner->length * inner->strides[0] &&
      axis.strides[1] == inner->length * inner->strides[1])
    inner->length *= axis.length;
  else
    list->items[list->count++] = axis;
}

/* The order of the terms does not matter, so each axis runs forwards through the first source. */
static axis_list join_terms(clmvi_reduce_parameters *launch, const clmvi_reduce_request *request) {
  axis_list joined = {.count = 0};
  if (request->terms == 0)
    return joined;
  const axis_list reduced = list_axes(request, true, true);
  for (int i = 0; i < reduced.count; i++) {
    clmvi_reduce_axis axis = reduced.items[i];
    const bool is_reversed = axis.strides[0] < 0;
    for (int source = 0; source < 2 && is_reversed; source++) {
      launch->offsets[source] += (axis.length - 1) * axis.strides[source];
      axis.strides[source] *= -1;
    }
    append(&joined, axis);
  }
  return joined;
}

/* Also lays the results out, densely in the order of the outputs. */
static axis_list join_outputs(clmv_view *results, const clmvi_reduce_request *request,
                              bool is_shared) {
  *results = (clmv_view){.struct_size = sizeof *results,
                         .element_size = request->numbers * clmv_type_size(request->result_type),
                         .rank = request->dst.rank,
                         .type = request->result_type};
  for (int axis = 0; axis < results->rank; axis++)
    results->shape[axis] = request->dst.shape[axis];
  axis_list joined = {.count = 0};
  const int64_t size = (int64_t)clmv_type_size(request->work_type);
  if (request->numbers > 1)
    append(&joined,
           (clmvi_reduce_axis){request->numbers, {size, request->source_count > 1 ? size : 0, 0}});
  const axis_list kept = list_axes(request, false, !is_shared);
  const int missing = request->sources[0].rank - results->rank;
  int64_t stride = (int64_t)results->element_size;
  for (int i = 0; i < kept.count; i++) {
    results->strides[kept.origins[i] - missing] = stride;
    stride *= kept.items[i].length;
    append(&joined, kept.items[i]);
  }
  return joined;
}

/* A shorter row than this has more cost in finding its pieces than in its terms. */
static const int64_t SHORT_ROW = 16;

/* The fastest axis that is not short, or else the longest. */
static int choose_row(const axis_list *reduced) {
  int row = 0;
  for (int i = 1; i < reduced->count && reduced->items[row].length < SHORT_ROW; i++)
    if (reduced->items[i].length > reduced->items[row].length)
      row = i;
  return row;
}

/* The row's axis then counts its pieces. */
static void cut_row(clmvi_reduce_parameters *launch, clmvi_reduce_axis *axis) {
  const int64_t piece = launch->piece_length;
  axis->length = clmvi_divide_up(axis->length, piece);
  if (axis->length > 1)
    *axis = (clmvi_reduce_axis){axis->length,
                                {piece * axis->strides[0], piece * axis->strides[1], piece}};
}

/* ---- Work-items ---- */

/* Outputs that lie side by side in so many bytes are read together. */
static const int64_t NEIGHBOURING_BYTES = 32;
/* The most lanes that share a piece. More would idle in rows of a few hundred terms. */
static const int64_t MOST_LANES = 32;
/* The blocks that are worth a work-item of a GPU, and a job of a CPU. */
static const int64_t GPU_ITEM_BLOCKS = 2;
static const int64_t CPU_JOB_BLOCKS = 128;
/* For each compute unit. More hides latency and evens out the load, and leaves more to merge. */
static const int64_t GPU_UNIT_ITEMS = 2048;
static const int64_t CPU_UNIT_JOBS = 8;
/* The totals of the parts have at most one in so many of the bytes of their terms. */
static const int64_t TERMS_PER_TOTAL = 16;
/* More terms could overflow a word of an exact sum before its carries are made. */
static const int64_t MOST_JOB_TERMS = 1 << 27;
/* The words that ranks merge at once. More takes fewer rounds, and more memory. */
static const int64_t MOST_SHARED_WORDS = 1 << 20;

int32_t clmvi_reduce_team(int64_t count, const clmvi_facts *facts) {
  const int64_t most = clmvi_is_cpu(facts) ? 1 : clmvi_min(facts->group_size, CLMVI_REDUCE_GROUP);
  int32_t team = 1;
  while (2L * team <= clmvi_min(count, most))
    team *= 2;
  return team;
}

/* An exact sum has much to do for each block, so it gains more from long ones than their registers
 * cost, unless many outputs have few terms each. A stencil's one output has the same kernel for any
 * number of them. */
static int32_t choose_block(const clmvi_reduce_plan *self, int64_t terms,
                            const clmvi_facts *facts) {
  enum { SHORT_BLOCK = 16, LONG_BLOCK = 32, MANY_TERMS = 4096, TERM_REGISTERS = 7 };
  const bool is_long = self->words > 1 && (terms >= MANY_TERMS || self->batch == 1);
  int32_t block = is_long ? LONG_BLOCK : SHORT_BLOCK;
  while ((int64_t)block * TERM_REGISTERS > facts->gpu.item_registers)
    block /= 2;
  return block;
}

/* Each of these two returns the parts that would fill the device. */
static int64_t share_on_gpu(clmvi_reduce_plan *self, int64_t terms, bool has_neighbours,
                            const clmvi_facts *facts) {
  clmvi_reduce_parameters *launch = &self->terms;
  self->block = choose_block(self, terms, facts);
  const int64_t items = terms / (GPU_ITEM_BLOCKS * self->block);
  launch->team = has_neighbours ? 1 : clmvi_reduce_team(items, facts);
  while (launch->lanes < clmvi_min(launch->team, MOST_LANES) &&
         (int64_t)launch->lanes * self->block < launch->row.length)
    launch->lanes *= 2;
  launch->piece_length = launch->lanes * self->block;
  launch->spacing = launch->lanes;
  launch->across = launch->row;
  launch->across.length = launch->lanes;
  return clmvi_min(GPU_UNIT_ITEMS * facts->compute_units / self->batch, items) / launch->team;
}

static int64_t share_on_cpu(clmvi_reduce_plan *self, int64_t terms, bool has_neighbours,
                            const clmvi_facts *facts) {
  clmvi_reduce_parameters *launch = &self->terms;
  if (has_neighbours || terms < CLMVI_CPU_BLOCK)
    launch->bundle = (int32_t)clmvi_min(self->batch, CLMVI_MOST_BUNDLE);
  launch->piece_length = (int32_t)clmvi_even_piece(launch->row.length, CLMVI_CPU_BLOCK);
  return clmvi_min(CPU_UNIT_JOBS * facts->compute_units /
                       clmvi_divide_up(self->batch, launch->bundle),
                   terms * launch->bundle / (CPU_JOB_BLOCKS * CLMVI_CPU_BLOCK));
}

/* A CPU reads outputs together however few they are, and a GPU's team only if they fill a sector.
 */
static void share(clmvi_reduce_plan *self, const clmvi_reduce_request *request,
                  const axis_list *outputs, const clmvi_facts *facts) {
  const int64_t size = (int64_t)clmv_type_size(request->work_type);
  const bool are_fastest =
      outputs->count > 0 && distance_of(outputs->items) < distance_of(&self->terms.row);
  const bool fill_a_sector = are_fastest && outputs->items->length * size >= NEIGHBOURING_BYTES;
  int64_t parts = clmvi_is_cpu(facts) ? share_on_cpu(self, request->terms, are_fastest, facts)
                                      : share_on_gpu(self, request->terms, fill_a_sector, facts);
  const int64_t total_bytes = self->words * (int64_t)sizeof(int64_t);
  parts = clmvi_min(parts, request->terms * size / (TERMS_PER_TOTAL * total_bytes));
  self->terms.parts = clmvi_max(parts, 1 + request->terms / MOST_JOB_TERMS);
  if (request->totals > 0 && !clmvi_is_cpu(facts))
    self->terms.parts = clmvi_divide_up(request->totals, CLMVI_REDUCE_GROUP);
}

/* Rows of up to so many pieces would leave much of their last one idle. Their blocks go across so
 * many rows at least, and lanes may idle by this part. */
static const int64_t FEW_PIECES = 16;
static const int64_t MANY_ROWS = 64;
static const int64_t IDLE_PARTS = 16;

/* On a GPU: lets the lanes take all of a short row, and a block one term from each of several rows.
 * Returns the axis that is then cut into pieces. */
static clmvi_reduce_axis *turn_blocks(clmvi_reduce_plan *self, axis_list *reduced,
                                      clmvi_reduce_axis *row) {
  clmvi_reduce_parameters *launch = &self->terms;
  clmvi_reduce_axis *other = &reduced->items[row == reduced->items];
  if (reduced->count < 2 || other->length < MANY_ROWS || launch->team < MOST_LANES ||
      row->length < MOST_LANES || row->length > FEW_PIECES * launch->piece_length)
    return row;
  launch->lanes = launch->team;
  while (launch->lanes > MOST_LANES &&
         clmvi_round_up(row->length, launch->lanes) > row->length + row->length / IDLE_PARTS)
    launch->lanes /= 2;
  launch->across = *row;
  launch->row = *other;
  launch->piece_length = self->block;
  launch->spacing = 1;
  row->length = 1;
  return other;
}

/* ---- The whole ---- */

static void lay_out_workspace(clmvi_reduce_plan *self, bool is_shared) {
  const int64_t word = sizeof(int64_t);
  const int64_t batch_bytes = self->batch * self->words * word;
  self->totals_offset = clmvi_round_up(clmvi_view_span(&self->results).high, word);
  self->parts_offset = self->totals_offset + (is_shared ? batch_bytes : 0);
  self->workspace_bytes = self->parts_offset;
  if (self->terms.parts > 1)
    self->workspace_bytes += self->terms.parts * batch_bytes;
}

void clmvi_reduce_plan_find(clmvi_reduce_plan *self, const clmvi_reduce_request *request,
                            const clmvi_facts *facts, bool is_shared) {
  *self = (clmvi_reduce_plan){
      .terms = {.team = 1, .lanes = 1, .bundle = 1},
      .words = clmvi_total_words(clmvi_reduce_is_sum(request), request->work_type),
      .batch = request->outputs};
  if (is_shared)
    self->batch = clmvi_min(self->batch, MOST_SHARED_WORDS / self->words);
  clmvi_reduce_parameters *launch = &self->terms;
  for (int source = 0; source < request->source_count && request->terms > 0; source++)
    launch->offsets[source] = request->sources[source].offset;
  const axis_list outputs = join_outputs(&self->results, request, is_shared);
  axis_list reduced = join_terms(launch, request);
  if (reduced.count == 0)
    append(&reduced, (clmvi_reduce_axis){.length = 1});
  clmvi_reduce_axis *row = &reduced.items[choose_row(&reduced)];
  launch->row = *row;
  share(self, request, &outputs, facts);
  cut_row(launch, turn_blocks(self, &reduced, row));

  launch->pieces = request->terms > 0;
  for (int i = 0; i < reduced.count; i++) {
    launch->pieces *= reduced.items[i].length;
    if (reduced.items[i].length > 1)
      launch->axes[launch->piece_axes++] = reduced.items[i];
  }
  launch->all_axes = launch->piece_axes;
  for (int i = 0; i < outputs.count; i++)
    launch->axes[launch->all_axes++] = outputs.items[i];
  lay_out_workspace(self, is_shared);
}
