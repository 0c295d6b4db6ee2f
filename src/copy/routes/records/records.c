/* The route records: boxes that are the fields of one array of records, in one pass over that
 * array. */
#include "copy/routes/records/parameters.h"
#include "copy/routes/shared/describe.h"
#include "copy/routes/shared/route.h"
#include "copy/routes/shared/sizes.h"

#include "kernels.h"

#include <stdlib.h>
#include <string.h>

static const clmvi_source GPU = {
    clmvi_records_gpu_cl, "clmv_records", {"PACK", "BUFFERS", "GROUP"}};
static const clmvi_source CPU = {clmvi_records_cpu_cl, "clmv_records", {"PACK", "BUFFERS"}};

/* Larger tiles give the narrow fields longer runs; smaller ones let more groups share a unit. */
static const int64_t RECORD_TILE_BYTES = 24 << 10;
/* Few work-items with many slices each spend less time on looking up fields. */
static const int64_t RECORD_GROUP = 128;
/* Beyond this a tile holds too few records to give the separate arrays useful runs. */
static const int64_t MAX_RECORD_BYTES = 512;
/* Shorter rows of records leave most of a group idle. */
static const int64_t MIN_ROW_BYTES = 2048;

/* The bytes of a line of the cache, on a GPU. */
static const int64_t LINE = 128;

/* A box that could be a field. Those with equal keys have the same array of records. */
enum { MEMORY, STRIDE, PER_ROW, ROWS, ROW_STRIDE, KEY_LENGTH };

typedef struct candidate {
  int64_t key[KEY_LENGTH];
  int64_t offset;
  clmvi_box *box;
} candidate;

typedef struct family {
  const candidate *fields; /* by offset */
  size_t count;
  clmvi_side side;         /* the records' */
  int64_t extent, payload; /* of one record */
} family;

static int compare(const void *left, const void *right) {
  const candidate *a = left;
  const candidate *b = right;
  for (int i = 0; i < KEY_LENGTH; i++)
    if (a->key[i] != b->key[i])
      return a->key[i] < b->key[i] ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool is_candidate(const clmvi_script *script, const clmvi_box *box, clmvi_side side) {
  if (clmvi_is_emitted(box) || box->rank < 1 || box->rank > 2 ||
      box->memory[side] == CLMVI_CONSTANTS)
    return false;
  const int64_t stride = box->axes[0].stride[side];
  return stride > box->run && stride <= MAX_RECORD_BYTES &&
         clmvi_memory_of(script, box, CLMVI_DST)->home !=
             clmvi_memory_of(script, box, CLMVI_SRC)->home;
}

/* The leading candidates that lie within one record, as far as their buffers fit one launch. */
static family gather(const candidate *fields, size_t count, clmvi_side side) {
  family found = {.fields = fields, .side = side};
  /* It only counts buffers. Clearing the rest would take longer than all else here. */
  clmvi_command buffers;
  buffers.memories[0] = CLMVI_CONSTANTS;
  buffers.memories[1] = (int)fields->key[MEMORY];
  buffers.memory_count = 2;
  for (; found.count < count; found.count++) {
    const candidate *field = &fields[found.count];
    const int64_t end = field->offset - fields->offset + field->box->run;
    if (memcmp(field->key, fields->key, sizeof field->key) != 0 || end > fields->key[STRIDE] ||
        clmvi_command_buffer(&buffers, field->box->memory[clmvi_other(side)]) < 0)
      break;
    found.extent = clmvi_max(found.extent, end);
    found.payload += field->box->run;
  }
  return found;
}

/* `rivals` is the number of boxes that could otherwise share one launch with these. */
static bool is_worthwhile(const family *found, size_t rivals) {
  const int64_t *key = found->fields->key;
  return 2 * found->payload >= key[STRIDE] && key[PER_ROW] * key[STRIDE] >= MIN_ROW_BYTES &&
         (rivals == 0 || found->payload * key[PER_ROW] * key[ROWS] >= CLMVI_WORTH_A_LAUNCH);
}

/* Stores a description of each field in the constants, at the offset that `table` gets. */
static cl_int add_fields(clmvi_script *script, clmvi_command *command, const family *found,
                         int64_t *table) {
  CLMVI_TRY(clmvi_bytes_extend(&script->constants, found->count * sizeof(clmvi_field), table));
  const clmvi_side side = clmvi_other(found->side);
  for (size_t i = 0; i < found->count; i++) {
    clmvi_box *box = found->fields[i].box;
    const int64_t word = clmvi_box_word(script, box);
    const clmvi_field field = {
        .offset = box->offset[side],
        .stride = box->axes[0].stride[side],
        .row_stride = box->rank > 1 ? box->axes[1].stride[side] : 0,
        .buffer = (uint32_t)clmvi_command_buffer(command, box->memory[side]),
        .position = (uint32_t)(found->fields[i].offset - found->fields->offset),
        .bytes = (uint32_t)box->run,
        .word = (uint32_t)word,
        .words = clmvi_divisor_of(box->run / word),
    };
    memcpy(script->constants.items + *table + i * sizeof field, &field, sizeof field);
    clmvi_mark_emitted(box);
  }
  return CL_SUCCESS;
}

static cl_int emit(clmvi_script *script, const family *found) {
  const clmvi_facts *facts = &script->facts;
  const int64_t *key = found->fields->key;
  const bool pack = found->side == CLMVI_DST;
  const int64_t bytes = found->payload * key[PER_ROW] * key[ROWS];
  int64_t per_tile =
      clmvi_max(1, clmvi_min(RECORD_TILE_BYTES, facts->local_bytes * 3 / 4) / key[STRIDE]);
  /* Whole lines of even the narrowest field. */
  if (per_tile > LINE)
    per_tile -= per_tile % LINE;
  const int64_t tiles_per_row = clmvi_divide_up(key[PER_ROW], per_tile);

  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_command_append(script, CLMV_ROUTE_RECORDS, found->fields->box, &command));
  clmvi_records records = {
      .offset = found->fields->offset,
      .row_stride = key[ROW_STRIDE],
      .tiles_per_row = clmvi_divisor_of(tiles_per_row),
      .tiles = (uint32_t)(tiles_per_row * key[ROWS]),
      .per_row = (uint32_t)key[PER_ROW],
      .per_tile = (uint32_t)per_tile,
      .stride = (uint32_t)key[STRIDE],
      .extent = (uint32_t)found->extent,
      .field_count = (uint32_t)found->count,
      /* The gaps in a record must not be written. */
      .staged = (!pack || found->payload == key[STRIDE]) &&
                (!clmvi_is_cpu(facts) || bytes >= facts->streaming_bytes),
  };
  command->box_count = found->count;
  /* With room for the GPU's padding and for a misaligned start. */
  command->local_bytes =
      (size_t)clmvi_round_up((per_tile * key[STRIDE] + CLMVI_VECTOR) * 9 / 8, CLMVI_VECTOR);
  clmvi_command_buffer(command, CLMVI_CONSTANTS);
  clmvi_command_buffer(command, (int)key[MEMORY]);
  CLMVI_TRY(add_fields(script, command, found, &records.fields));
  const int64_t buffers = clmvi_command_close_buffers(command);
  command->groups = records.tiles;
  if (clmvi_is_cpu(facts)) {
    records.tiles_per_group = clmvi_command_share(facts, command, records.tiles, bytes);
    command->variant = (clmvi_variant){&CPU, {pack, buffers}};
  } else {
    command->group_size = (size_t)clmvi_min(facts->group_size, RECORD_GROUP);
    command->variant = (clmvi_variant){&GPU, {pack, buffers, (int64_t)command->group_size}};
  }
  CLMVI_SET_PARAMETERS(command, records);
  return CL_SUCCESS;
}

static cl_int fuse_side(clmvi_script *script, clmvi_box_list *boxes, bool forced, clmvi_side side,
                        candidate *candidates) {
  size_t count = 0;
  for (size_t i = 0; i < boxes->count; i++) {
    clmvi_box *box = &boxes->items[i];
    const clmvi_axis rows = box->rank > 1 ? box->axes[1] : (clmvi_axis){.length = 1};
    if (is_candidate(script, box, side))
      candidates[count++] = (candidate){{box->memory[side], box->axes[0].stride[side],
                                         box->axes[0].length, rows.length, rows.stride[side]},
                                        box->offset[side],
                                        box};
  }
  qsort(candidates, count, sizeof *candidates, compare);
  for (size_t next = 0; next < count;) {
    const family found = gather(candidates + next, count - next, side);
    if (forced || (found.count > 1 && is_worthwhile(&found, boxes->count - found.count)))
      CLMVI_TRY(emit(script, &found));
    next += found.count;
  }
  return CL_SUCCESS;
}

static cl_int fuse(clmvi_script *script, clmvi_box_list *boxes, bool forced) {
  candidate *candidates = malloc(boxes->count * sizeof *candidates);
  CLMVI_TRY(clmvi_allocated(candidates, boxes->count * sizeof *candidates));
  cl_int status = fuse_side(script, boxes, forced, CLMVI_DST, candidates);
  if (status == CL_SUCCESS)
    status = fuse_side(script, boxes, forced, CLMVI_SRC, candidates);
  free(candidates);
  return status;
}

const clmvi_route clmvi_route_records = {
    .id = CLMV_ROUTE_RECORDS,
    .name = "records",
    .fuse = fuse,
    .fuses_large_boxes = true,
    .describe = clmvi_describe_launch,
};
