#include "interpreter.h"

#include "check/copy/reference_numbers.h"
#include "copy/host/wire.h"
#include "copy/moves/operation.h"
#include "machine.h"
#include "support/device.h"

#include <stdlib.h>
#include <string.h>

uint64_t task;

static void start_stage(machine *self, actor next) {
  self->stage_start = task += 2;
  self->actor = next;
}

static place place_of(const machine *self, int index, bool on_host) {
  CHECK(index >= 0 && (size_t)index < self->schedule->memories.count);
  if (index < CLMVI_OWN_MEMORIES) {
    CHECK(index == CLMVI_CONSTANTS ||
          on_host == (index == CLMVI_HOST_SCRATCH || index == CLMVI_HOST_SLOT));
    return self->own[index];
  }
  const clmvi_memory *memory = &self->schedule->memories.items[index];
  CHECK(on_host == (memory->host != NULL));
  if (on_host) {
    const block *in = &blocks[memory->pinned ? PINNED : PAGEABLE];
    const uintptr_t origin = (uintptr_t)memory->host - (uintptr_t)in->bytes;
    CHECK(origin < BLOCK_BYTES);
    return (place){*in, (int64_t)origin, .bounds = memory->used};
  }
  const region *buffer = (const region *)clmvi_memory_handle(memory);
  return (place){blocks[buffer->block], buffer->origin, {0, buffer->size},
                 buffer->misalignment,  buffer->flags,  false};
}

unsigned char *touch(machine *self, const place *at, int64_t offset, int64_t bytes,
                     clmvi_side side) {
  static const cl_mem_flags forbidden[][2] = {
      [KERNEL] = {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY},
      [HOST] = {CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY,
                CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY},
      [DRIVER] = {0, 0}};
  CHECK(bytes > 0 && offset >= at->bounds.low && offset + bytes <= at->bounds.high);
  CHECK(!(at->flags & forbidden[self->actor][side]));
  const uint64_t start = at->is_slot ? self->stage_start : self->step_start;
  uint64_t *writers = at->in.writers, *readers = at->in.readers;
  CHECK(writers || side == CLMVI_SRC);
  for (int64_t i = at->origin + offset; writers && i < at->origin + offset + bytes; i++) {
    const bool read_by_others = readers[i] >= start && readers[i] != task;
    CHECK(writers[i] < start || writers[i] == task);
    CHECK(side == CLMVI_SRC || !read_by_others);
    if (side == CLMVI_DST)
      writers[i] = task;
    else
      readers[i] = read_by_others ? start : task;
  }
  return at->in.bytes + at->origin + offset;
}

int64_t misalignment(const place *at, int64_t offset, int64_t word) {
  return (at->misalignment + at->origin + offset) % word;
}

static void read_table(machine *self, void *value, int64_t offset, size_t bytes) {
  memcpy(value, touch(self, &self->own[CLMVI_CONSTANTS], offset, (int64_t)bytes, CLMVI_SRC), bytes);
}

static clmv_view number_view(uint32_t number) {
  clmv_view view = {.element_size = number & CLMVI_SIZE_BITS, .swapped = number & CLMVI_SWAPPED};
  for (view.type = CLMV_TYPE_BOOL; clmvi_number_of(&view) != number; view.type++)
    CHECK(view.type < CLMV_TYPE_DOUBLE);
  return view;
}

static bool is_copy(uint32_t form) { return CLMVI_IS_PLAIN(form); }

void move_run(machine *self, const place sides[2], const int64_t offsets[2], int64_t bytes,
              uint32_t form) {
  if (is_copy(form)) {
    task++;
    const unsigned char *from =
        touch(self, &sides[CLMVI_SRC], offsets[CLMVI_SRC], bytes, CLMVI_SRC);
    task++;
    memcpy(touch(self, &sides[CLMVI_DST], offsets[CLMVI_DST], bytes, CLMVI_DST), from, bytes);
    return;
  }
  const clmv_view dst = number_view(CLMVI_DST_OF(form)), src = number_view(CLMVI_SRC_OF(form));
  const int64_t to = (int64_t)dst.element_size, from = (int64_t)src.element_size;
  CHECK(bytes % to == 0);
  for (int64_t i = 0; i < bytes / to; i++) {
    const int64_t at = offsets[CLMVI_DST] + i * to;
    if (CLMVI_READS_DST(form))
      touch(self, &sides[CLMVI_DST], at, to, CLMVI_SRC);
    const unsigned char *number =
        touch(self, &sides[CLMVI_SRC], offsets[CLMVI_SRC] + i * from, from, CLMVI_SRC);
    reference_element(touch(self, &sides[CLMVI_DST], at, to, CLMVI_DST), &dst, number, &src,
                      (clmv_operation)CLMVI_OPERATION_OF(form));
  }
}

static void move_box(machine *self, const place sides[2], const clmvi_box *box, uint32_t form) {
  for (int64_t run = 0, runs = clmvi_box_runs(box); run < runs; run++) {
    int64_t offsets[2] = {box->offset[CLMVI_DST], box->offset[CLMVI_SRC]}, rest = run;
    for (const clmvi_axis *axis = box->axes; axis < box->axes + box->rank; axis++) {
      for (int side = 0; side < 2; side++)
        offsets[side] += rest % axis->length * axis->stride[side];
      rest /= axis->length;
    }
    task++;
    move_run(self, sides, offsets, box->run, form);
  }
}

static void copy_box(machine *self, const clmvi_box *box, bool to_host, bool from_host) {
  const place sides[2] = {place_of(self, box->memory[CLMVI_DST], to_host),
                          place_of(self, box->memory[CLMVI_SRC], from_host)};
  move_box(self, sides, box, 0);
}

/* ---- Kernels ---- */

place argument(const machine *self, const clmvi_step *step, uint32_t index) {
  CHECK(index < (uint32_t)step->memory_count);
  return place_of(self, step->memories[index], false);
}

int64_t row_at(machine *self, const clmvi_step *step, const clmvi_lookup *lookup, uint32_t buffer,
               uint32_t position) {
  int64_t row = position;
  if (lookup->number) {
    const place list = argument(self, step, buffer);
    const clmv_view type = number_view(lookup->number);
    const int64_t at = lookup->offset + position * lookup->stride,
                  size = (int64_t)type.element_size;
    CHECK(size >= 4 && !type.swapped && misalignment(&list, at, size) == 0);
    reference_element(&row, &(clmv_view){.element_size = sizeof row, .type = CLMV_TYPE_INT64},
                      touch(self, &list, at, size, CLMVI_SRC), &type, CLMV_OPERATION_COPY);
  }
  row += row < 0 ? lookup->wrap : 0;
  return row >= 0 && row < lookup->rows ? row : -1;
}

void mark(const machine *self, const clmvi_step *step, uint32_t buffer, uint32_t first_mark,
          clmvi_side side, uint32_t position) {
  if (first_mark == CLMVI_NO_MARK)
    return;
  const place marks = argument(self, step, buffer);
  CHECK(marks.in.bytes == self->own[CLMVI_MARKS].in.bytes);
  uint32_t *lowest = (uint32_t *)marks.in.bytes + first_mark + side;
  *lowest = position < *lowest ? position : *lowest;
}

/* Adds the offset of a position's row, or marks the position and returns false. */
static bool look_up(machine *self, const clmvi_step *step, const clmvi_job_walk *job,
                    clmvi_side side, uint32_t position, int64_t *offset) {
  const clmvi_lookup *lookup = &job->lists[side];
  const int64_t row = row_at(self, step, lookup, lookup->buffer, position);
  if (row < 0)
    mark(self, step, job->marks_buffer, job->first_mark, side, position);
  else
    *offset += row * lookup->row_stride;
  return row >= 0;
}

uint32_t *repeat_flag(machine *self, const place *workspace, clmvi_side access) {
  CHECK(workspace->in.bytes == self->own[CLMVI_WORKSPACE].in.bytes);
  return (uint32_t *)touch(self, workspace, CLMVI_REPEAT_FLAG, sizeof(uint32_t), access);
}

/* Whether a launch of the usual kernel finds that it must leave its list to the sort. */
static bool is_barred(machine *self, const clmvi_step *step, const clmvi_job_walk *job) {
  if (step->memories[job->gate_buffer] != CLMVI_WORKSPACE)
    return false;
  const place workspace = argument(self, step, job->gate_buffer);
  return *repeat_flag(self, &workspace, CLMVI_SRC) != 0;
}

static void move_listed(machine *self, const clmvi_step *step, const clmvi_job_walk *job,
                        uint32_t chunk, const place sides[2], int64_t offsets[2], int64_t bytes) {
  const uint32_t position = job->first_position + chunk / job->period.value % job->positions.value;
  const bool good = look_up(self, step, job, CLMVI_DST, position, &offsets[CLMVI_DST]);
  uint32_t members[2] = {0, 1};
  if (job->groups.exist)
    read_table(self, members, job->groups.starts + position * sizeof *members, sizeof members);
  for (uint32_t k = members[0]; k < members[1]; k++) {
    uint32_t source = position;
    if (job->groups.exist)
      read_table(self, &source, job->groups.order + k * sizeof source, sizeof source);
    int64_t rows[2] = {offsets[CLMVI_DST], offsets[CLMVI_SRC]};
    if (look_up(self, step, job, CLMVI_SRC, source, &rows[CLMVI_SRC]) && good &&
        !is_barred(self, step, job))
      move_run(self, sides, rows, bytes, job->form);
  }
}

/* What a GPU assumes of the start of a run and of every step from there. */
static void check_alignment(const clmvi_job_walk *job, const place sides[2],
                            const int64_t offsets[2]) {
  const int64_t lanes = CLMVI_LANES_OF(job->form);
  const int64_t words[2] = {job->form ? lanes * CLMVI_DST_SIZE(job->form) : job->walk.word,
                            job->form ? lanes * CLMVI_SRC_SIZE(job->form) : job->walk.word};
  for (int side = 0; side < 2 && !(job->form & CLMVI_MISALIGNED); side++)
    CHECK(misalignment(&sides[side], offsets[side], words[side]) == 0 &&
          job->lists[side].row_stride % words[side] == 0);
  CHECK(!is_copy(job->form) || job->walk.run % words[CLMVI_DST] == 0);
}

void locate(const clmvi_walk *walk, uint32_t chunk, int64_t offsets[2]) {
  offsets[CLMVI_DST] = walk->dst;
  offsets[CLMVI_SRC] = walk->src;
  uint32_t rest = chunk / walk->chunks_per_run.value;
  for (const clmvi_walk_axis *axis = walk->axes; axis < walk->axes + walk->rank; axis++) {
    offsets[CLMVI_DST] += rest % axis->length.value * axis->dst_stride;
    offsets[CLMVI_SRC] += rest % axis->length.value * axis->src_stride;
    rest /= axis->length.value;
  }
}

static void move_packing(machine *self, const clmvi_step *step) {
  const clmvi_packing *packing = &step->parameters.packing;
  const clmvi_walk *walk = &packing->walk;
  const place sides[2] = {argument(self, step, 0), argument(self, step, 1)};
  CHECK(step->groups * walk->chunks_per_group >= walk->chunks);
  for (uint32_t chunk = 0; chunk < walk->chunks; chunk++) {
    int64_t line[2];
    locate(walk, chunk, line);
    const int64_t start = (int64_t)(chunk % walk->chunks_per_run.value) * walk->chunk_bytes -
                          misalignment(&sides[CLMVI_DST], line[CLMVI_DST], walk->chunk_bytes);
    for (int64_t at = clmvi_max(start, 0); at < clmvi_min(start + walk->chunk_bytes, walk->run);
         at += walk->word) {
      const int64_t gaps = at / walk->word / packing->words.value * packing->gap;
      const int64_t offsets[2] = {line[CLMVI_DST] + at, line[CLMVI_SRC] + at + gaps};
      for (int side = 0; side < 2; side++)
        CHECK(misalignment(&sides[side], offsets[side], walk->word) == 0);
      move_run(self, sides, offsets, walk->word, 0);
    }
  }
}

/* The chunks of one group. A plain walk is a job without a form. */
static void move_piece(machine *self, const clmvi_step *step, const clmvi_job_walk *job,
                       uint32_t first) {
  const clmvi_walk *walk = &job->walk;
  const bool gpu = !clmvi_is_cpu(&self->schedule->facts);
  const place sides[2] = {argument(self, step, walk->dst_buffer),
                          argument(self, step, walk->src_buffer)};
  for (uint32_t chunk = first; chunk < walk->chunks && chunk - first < walk->chunks_per_group;
       chunk++) {
    int64_t offsets[2];
    locate(walk, chunk, offsets);
    int64_t start = (int64_t)(chunk % walk->chunks_per_run.value) * walk->chunk_bytes;
    if (gpu)
      check_alignment(job, sides, offsets);
    if (gpu && !job->form && walk->chunk_bytes != walk->word)
      start -= misalignment(&sides[CLMVI_DST], offsets[CLMVI_DST], CLMVI_VECTOR);
    const int64_t end = clmvi_min(start + walk->chunk_bytes, walk->run);
    start = clmvi_max(start, 0);
    offsets[CLMVI_DST] += start;
    offsets[CLMVI_SRC] +=
        job->form ? start / CLMVI_DST_SIZE(job->form) * CLMVI_SRC_SIZE(job->form) : start;
    task++;
    if (job->listed)
      move_listed(self, step, job, chunk, sides, offsets, end - start);
    else if (start < end)
      move_run(self, sides, offsets, end - start, job->form);
  }
}

static void move_table(machine *self, const clmvi_step *step) {
  const clmvi_boxes *boxes = &step->parameters.boxes;
  CHECK(step->memories[0] == CLMVI_CONSTANTS);
  CHECK(step->groups * clmvi_max(boxes->pieces_per_group, 1) >= boxes->piece_count);
  for (uint32_t i = 0; i < boxes->piece_count; i++) {
    clmvi_piece piece;
    read_table(self, &piece, boxes->pieces + i * sizeof piece, sizeof piece);
    clmvi_job_walk job = {0};
    char *entry = step->route == CLMV_ROUTE_COMPUTE ? (char *)&job : (char *)&job.walk;
    read_table(self, entry, piece.walk * INT64_C(16), (size_t)((char *)job.walk.axes - entry));
    CHECK(job.walk.rank <= CLMVI_KERNEL_AXES);
    read_table(self, entry, piece.walk * INT64_C(16),
               (size_t)((char *)(job.walk.axes + job.walk.rank) - entry));
    move_piece(self, step, &job, piece.first_chunk);
  }
}

static void move_field(machine *self, const clmvi_step *step, const clmvi_field *field) {
  const clmvi_records *records = &step->parameters.records;
  const clmvi_side side = step->variant.values[0] ? CLMVI_DST : CLMVI_SRC, other = !side;
  CHECK(field->position + field->bytes <= records->extent && records->extent <= records->stride);
  CHECK(records->tiles_per_row.value * records->per_tile >= records->per_row);
  place sides[2];
  sides[side] = argument(self, step, 1);
  sides[other] = argument(self, step, field->buffer);
  clmvi_box box = {.run = field->bytes, .rank = 2};
  box.axes[0].length = records->per_row;
  box.axes[1].length = records->tiles / records->tiles_per_row.value;
  box.offset[side] = records->offset + field->position;
  box.offset[other] = field->offset;
  box.axes[0].stride[side] = records->stride;
  box.axes[0].stride[other] = field->stride;
  box.axes[1].stride[side] = records->row_stride;
  box.axes[1].stride[other] = field->row_stride;
  move_box(self, sides, &box, 0);
}

static void move_records(machine *self, const clmvi_step *step) {
  const clmvi_records *records = &step->parameters.records;
  CHECK(step->groups * clmvi_max(records->tiles_per_group, 1) >= records->tiles);
  uint32_t payload = 0;
  for (uint32_t i = 0; i < records->field_count; i++) {
    clmvi_field field;
    read_table(self, &field, records->fields + i * sizeof field, sizeof field);
    move_field(self, step, &field);
    payload += field.bytes;
  }
  /* Staged records are written whole. */
  CHECK(!step->variant.values[0] || !records->staged || payload == records->stride);
}

static void launch(machine *self, const clmvi_step *step) {
  const clmvi_facts *facts = &self->schedule->facts;
  CHECK(step->groups > 0 && step->group_size > 0 && step->group_size <= (size_t)facts->group_size);
  CHECK(step->local_bytes <= (size_t)facts->local_bytes);
  CHECK(step->memory_count <= step->buffer_count);
  CHECK(step->parameter_bytes + (step->buffer_count + 1) * sizeof(cl_mem) <=
        (size_t)facts->argument_bytes);
  if (step->purpose) {
    prepare_list(self, step);
  } else if (step->in_list_order) {
    fold_entries(self, step);
  } else if (step->route == CLMV_ROUTE_TILE) {
    move_box(self, (place[]){argument(self, step, 0), argument(self, step, 1)}, &step->box,
             step->form);
  } else if (step->route == CLMV_ROUTE_RECORDS) {
    move_records(self, step);
  } else if (step->parameter_bytes == sizeof(clmvi_boxes)) {
    move_table(self, step);
  } else if (step->parameter_bytes == sizeof(clmvi_packing)) {
    move_packing(self, step);
  } else {
    clmvi_job_walk job = step->parameters.job;
    if (step->route != CLMV_ROUTE_COMPUTE) {
      job = (clmvi_job_walk){.walk = step->parameters.walk};
      job.walk.src_buffer = 1;
    }
    CHECK(job.walk.chunks <= 2 * facts->max_launch_words);
    for (uint32_t group = 0; group < step->groups; group++)
      move_piece(self, step, &job, group * job.walk.chunks_per_group);
  }
}

/* ---- Steps ---- */

static void run_tasks(machine *self, clmvi_range tasks) {
  const clmvi_schedule *schedule = self->schedule;
  start_stage(self, HOST);
  int64_t shares = 0;
  for (size_t i = tasks.first; i < tasks.end; i++) {
    const clmvi_task *next = &schedule->tasks.items[i];
    CHECK(next->first_share == shares);
    shares += next->partition.cells;
    for (int64_t cell = 0; cell < next->partition.cells; cell++)
      for (size_t box = next->boxes.first; box < next->boxes.end; box++) {
        const clmvi_box part =
            clmvi_partition_cell(&next->partition, &schedule->task_boxes.items[box], cell);
        copy_box(self, &part, true, true);
      }
  }
}

static void run_command(machine *self, const clmvi_step *step) {
  self->actor = step->kind == CLMVI_STEP_KERNEL ? KERNEL
                : step->kind == CLMVI_STEP_WIRE ? HOST
                                                : DRIVER;
  if (step->kind == CLMVI_STEP_KERNEL) {
    launch(self, step);
  } else if (step->kind == CLMVI_STEP_WIRE) {
    CHECK(clmvi_wire_fits(&step->box));
    copy_box(self, &step->box, step->device == CLMVI_SRC, step->device == CLMVI_DST);
  } else {
    CHECK(step->kind == CLMVI_STEP_DRIVER_COPY && step->box.rank == 0);
    copy_box(self, &step->box, false, false);
  }
}

static void run_commands(machine *self, clmvi_range steps) {
  start_stage(self, DRIVER);
  for (size_t i = steps.first; i < steps.end; i++)
    run_command(self, &self->schedule->steps.items[i]);
}

static void spoil(const place *at) { memset(at->in.bytes, 0xa5, (size_t)at->bounds.high); }

static void run_pipeline(machine *self, const clmvi_step *step) {
  const clmvi_schedule *schedule = self->schedule;
  CHECK(schedule->ring.slots >=
        clmvi_min(CLMVI_RING_SLOTS, (int64_t)(step->parts.end - step->parts.first)));
  for (size_t i = step->parts.first; i < step->parts.end; i++) {
    const clmvi_chunk *chunk = &schedule->chunks.items[i];
    const bool uploads = step->device == CLMVI_DST;
    spoil(&self->own[CLMVI_HOST_SLOT]);
    spoil(&self->own[CLMVI_DEVICE_SLOT]);
    if (uploads)
      run_tasks(self, chunk->tasks);
    run_commands(self, uploads ? chunk->wires : chunk->kernels);
    run_commands(self, uploads ? chunk->kernels : chunk->wires);
    if (!uploads)
      run_tasks(self, chunk->tasks);
  }
}

static void run_mapped(machine *self, const clmvi_step *step) {
  const place slot = self->own[CLMVI_HOST_SLOT];
  place mapped = place_of(self, step->box.memory[step->device], false);
  CHECK(step->span.low >= 0 && step->span.high <= mapped.bounds.high);
  mapped.origin += step->span.low;
  mapped.bounds.high = step->span.high - step->span.low;
  CHECK(self->schedule->facts.maps_in_place || step->bytes == mapped.bounds.high);
  self->own[CLMVI_HOST_SLOT] = mapped;
  run_tasks(self, step->parts);
  self->own[CLMVI_HOST_SLOT] = slot;
}

static void write_back(machine *self, const clmvi_step *step) {
  const clmvi_listed_rows *rows = &step->rows;
  CHECK(rows->index_size == sizeof(int32_t));
  for (int64_t i = 0; i < rows->count; i++) {
    int32_t row = 0;
    read_table(self, &row, rows->list + i * rows->index_size, sizeof row);
    clmvi_box box = step->box;
    for (int side = 0; side < 2; side++)
      box.offset[side] += row * rows->strides[side];
    /* One thread does them all, so a row may come twice. */
    start_stage(self, HOST);
    self->step_start = self->stage_start;
    if (row >= 0)
      copy_box(self, &box, true, true);
  }
}

static void shift(machine *self, const clmvi_box *box) {
  const place dst = place_of(self, box->memory[CLMVI_DST], true),
              src = place_of(self, box->memory[CLMVI_SRC], true);
  CHECK(box->rank == 0);
  task++;
  const unsigned char *from = touch(self, &src, box->offset[CLMVI_SRC], box->run, CLMVI_SRC);
  memmove(touch(self, &dst, box->offset[CLMVI_DST], box->run, CLMVI_DST), from, (size_t)box->run);
}

static void run_step(machine *self, const clmvi_step *step) {
  start_stage(self, HOST);
  self->step_start = self->stage_start;
  switch (step->kind) {
  case CLMVI_STEP_PIPELINE:
    run_pipeline(self, step);
    break;
  case CLMVI_STEP_MAPPED:
    run_mapped(self, step);
    break;
  case CLMVI_STEP_HOST_COPY:
    run_tasks(self, step->parts);
    break;
  case CLMVI_STEP_HOST_ROWS:
    write_back(self, step);
    break;
  case CLMVI_STEP_HOST_SHIFT:
    shift(self, &step->box);
    break;
  default:
    run_command(self, step);
  }
}

static place temporary(int64_t bytes, bool is_slot) {
  uint64_t *tasks = allocate(2 * bytes * sizeof *tasks);
  const place made = {
      {allocate(bytes), tasks, tasks + bytes}, .bounds.high = bytes, .is_slot = is_slot};
  spoil(&made);
  return made;
}

void interpret(const clmvi_schedule *schedule, uint32_t *marks) {
  const clmvi_bytes *constants = &schedule->constants;
  CHECK(clmvi_max(schedule->ring.host_bytes, schedule->ring.device_bytes) <=
        clmvi_slot_limit(&schedule->facts));
  machine self = {.schedule = schedule,
                  .own = {[CLMVI_CONSTANTS] = {.in.bytes = (unsigned char *)constants->items,
                                               .bounds.high = (int64_t)constants->count},
                          [CLMVI_SCRATCH] = temporary(schedule->scratch_bytes, false),
                          [CLMVI_WORKSPACE] = temporary(schedule->workspace_bytes, false),
                          [CLMVI_MARKS] = {.in.bytes = (unsigned char *)marks},
                          [CLMVI_HOST_SCRATCH] = temporary(schedule->host_scratch_bytes, false),
                          [CLMVI_DEVICE_SLOT] = temporary(schedule->ring.device_bytes, true),
                          [CLMVI_HOST_SLOT] = temporary(schedule->ring.host_bytes, true)}};
  for (size_t i = 0; i < schedule->steps.count; i += 1 + schedule->steps.items[i].inner_steps)
    run_step(&self, &schedule->steps.items[i]);
  for (int i = 0; i < CLMVI_OWN_MEMORIES; i++)
    if (self.own[i].in.writers) {
      free(self.own[i].in.bytes);
      free(self.own[i].in.writers);
    }
}
