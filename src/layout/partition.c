/* Chooses the extents of the cells, fastest axes first, and finds the cell with a given number. */
#include "layout/partition.h"

/* Cuts at multiples of this many bytes or runs leave cells as aligned as their box. A larger
 * multiple would leave more of a cell unused. */
static const int64_t CUT_ALIGNMENT = 64;

/* Whether a box has the axes of the first on one side, with room between them for the record. */
static bool lies_beside(const clmvi_box *first, const clmvi_box *box, clmvi_side side,
                        int64_t record) {
  if (box->rank != first->rank || box->rank == 0 || clmvi_box_repeats(box))
    return false;
  for (int i = 0; i < box->rank; i++) {
    const clmvi_axis *axis = &box->axes[i];
    if (axis->length != first->axes[i].length ||
        axis->stride[side] != first->axes[i].stride[side] || clmvi_abs(axis->stride[side]) < record)
      return false;
  }
  return true;
}

size_t clmvi_family_size(const clmvi_box *boxes, size_t count, int64_t bytes) {
  size_t size = 0;
  for (int64_t record = 0; size < count; size++) {
    record += boxes[size].run;
    if (record > bytes || !(lies_beside(boxes, &boxes[size], CLMVI_DST, record) ||
                            lies_beside(boxes, &boxes[size], CLMVI_SRC, record)))
      break;
  }
  return size > 0 ? size : 1;
}

static int64_t align_cut(int64_t extent, int64_t length) {
  if (extent >= length)
    return length;
  if (extent < CUT_ALIGNMENT)
    return extent;
  return extent - extent % CUT_ALIGNMENT;
}

/* Extends the cells along the fastest axes of a side, until they hold `wanted` bytes of those. */
static void grow(clmvi_partition *partition, const clmvi_box *box, const clmvi_cut *cut,
                 clmvi_side side, int64_t wanted) {
  int order[CLMVI_BOX_AXES];
  clmvi_box_order(box, side, order);
  int64_t held = partition->run;
  for (int i = 0; i < box->rank && held < wanted; i++) {
    const clmvi_axis *axis = &box->axes[order[i]];
    int64_t *extent = &partition->extents[order[i]];
    if (axis->stride[cut->lead] == 0) {
      held *= axis->length;
      continue;
    }
    const int64_t slice = partition->cell_bytes / *extent;
    const int64_t most = clmvi_min(cut->bytes / slice, clmvi_divide_up(wanted, held));
    *extent = clmvi_max(*extent, align_cut(most, axis->length));
    partition->cell_bytes = slice * *extent;
    if (*extent < axis->length)
      return;
    held *= *extent;
  }
}

clmvi_partition clmvi_partition_make(const clmvi_box *family, size_t count, clmvi_cut cut) {
  int64_t record = family->run;
  for (size_t i = 1; i < count; i++)
    record += family[i].run;
  clmvi_partition partition = {.run = align_cut(cut.bytes, record)};
  partition.cell_bytes = partition.run;
  for (int i = 0; i < family->rank; i++)
    partition.extents[i] = family->axes[i].stride[cut.lead] == 0 ? family->axes[i].length : 1;
  if (partition.run == record) {
    grow(&partition, family, &cut, cut.lead, cut.lead_bytes);
    grow(&partition, family, &cut, clmvi_other(cut.lead), cut.other_bytes);
    grow(&partition, family, &cut, cut.lead, CLMVI_MAX_BYTES);
  }
  clmvi_box_order(family, cut.lead, partition.order);
  partition.cells = clmvi_divide_up(record, partition.run);
  for (int i = 0; i < family->rank; i++)
    partition.cells *= clmvi_divide_up(family->axes[i].length, partition.extents[i]);
  return partition;
}

/* Keeps the part of `*length` that the lowest digit of `*index` names, and gives its start. */
static int64_t take_part(int64_t *length, int64_t extent, int64_t *index) {
  const int64_t parts = clmvi_divide_up(*length, extent);
  const int64_t start = *index % parts * extent;
  *index /= parts;
  *length = clmvi_min(extent, *length - start);
  return start;
}

clmvi_box clmvi_partition_cell(const clmvi_partition *partition, const clmvi_box *box,
                               int64_t index) {
  clmvi_box cell = *box;
  const int64_t byte = take_part(&cell.run, partition->run, &index);
  for (int side = 0; side < 2; side++)
    cell.offset[side] += byte;
  for (int i = 0; i < box->rank; i++) {
    clmvi_axis *axis = &cell.axes[partition->order[i]];
    const int64_t start = take_part(&axis->length, partition->extents[partition->order[i]], &index);
    for (int side = 0; side < 2; side++)
      cell.offset[side] += start * axis->stride[side];
  }
  clmvi_box_simplify(&cell);
  return cell;
}
