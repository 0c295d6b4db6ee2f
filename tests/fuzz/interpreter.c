/* Does on the host what each command of a plan would do on a device, and checks its accesses. */
#include "interpreter.h"

#include "check/copy/reference_numbers.h"
#include "copy/host/wire.h"
#include "copy/moves/operation.h"
#include "copy/routes/fused/parameters.h"
#include "copy/routes/records/parameters.h"
#include "machine.h"
#include "support/device.h"

#include <stdlib.h>
#include <string.h>

uint64_t task;

static void start_leg(machine *self, actor next) {
  self->leg_start = task += 2;
  self->actor = next;
}

static place place_of(const machine *self, int index, bool on_host) {
  CHECK(index >= 0 && (size_t)index < self->script->memories.count);
  if (index < CLMVI_OWN_MEMORIES) {
    CHECK(index == CLMVI_CONSTANTS ||
          on_host == (index == CLMVI_HOST_SCRATCH || index == CLMVI_HOST_SLOT));
    return self->own[index];
  }
  const clmvi_memory *memory = &self->script->memories.items[index];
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
  const uint64_t start = at->is_slot ? self->leg_start : self->command_start;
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

place argument(const machine *self, const clmvi_command *command, uint32_t index) {
  CHECK(index < (uint32_t)command->memory_count);
  return place_of(self, command->memories[index], false);
}

int64_t row_at(machine *self, const clmvi_command *command, const clmvi_lookup *lookup,
               uint32_t buffer, uint32_t position) {
  int64_t row = position;
  if (lookup->number) {
    const place list = argument(self, command, buffer);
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

void mark(const machine *self, const clmvi_command *command, uint32_t buffer, uint32_t first_report,
          clmvi_side side, uint32_t position) {
  if (first_report == CLMVI_NO_BAD_INDEX)
    return;
  const place bad_indices = argument(self, command, buffer);
  CHECK(bad_indices.in.bytes == self->own[CLMVI_BAD_INDICES].in.bytes);
  uint32_t *lowest = (uint32_t *)bad_indices.in.bytes + first_report + side;
  *lowest = position < *lowest ? position : *lowest;
}

/* Adds the offset of a position's row, or marks the position and returns false. */
static bool look_up(machine *self, const clmvi_command *command, const clmvi_job_walk *job,
                    clmvi_side side, uint32_t position, int64_t *offset) {
  const clmvi_lookup *lookup = &job->lists[side];
  const int64_t row = row_at(self, command, lookup, lookup->buffer, position);
  if (row < 0)
    mark(self, command, job->bad_indices_buffer, job->first_report, side, position);
  else
    *offset += row * lookup->row_stride;
  return row >= 0;
}

uint32_t *repeat_flag(machine *self, const place *workspace, clmvi_side access) {
  CHECK(workspace->in.bytes == self->own[CLMVI_WORKSPACE].in.bytes);
  return (uint32_t *)touch(self, workspace, CLMVI_REPEAT_FLAG, sizeof(uint32_t), access);
}

/* Whether a launch of the usual kernel finds that it must leave its list to the sort. */
static bool is_barred(machine *self, const clmvi_command *command, const clmvi_job_walk *job) {
  if (command->memories[job->gate_buffer] != CLMVI_WORKSPACE)
    return false;
  const place workspace = argument(self, command, job->gate_buffer);
  return *repeat_flag(self, &workspace, CLMVI_SRC) != 0;
}

static void move_listed(machine *self, const clmvi_command *command, const clmvi_job_walk *job,
                        uint32_t grain, const place sides[2], int64_t offsets[2], int64_t bytes) {
  const uint32_t position = job->first_position + grain / job->period.value % job->positions.value;
  const bool good = look_up(self, command, job, CLMVI_DST, position, &offsets[CLMVI_DST]);
  uint32_t members[2] = {0, 1};
  if (job->groups.exist)
    read_table(self, members, job->groups.starts + position * sizeof *members, sizeof members);
  for (uint32_t k = members[0]; k < members[1]; k++) {
    uint32_t source = position;
    if (job->groups.exist)
      read_table(self, &source, job->groups.order + k * sizeof source, sizeof source);
    int64_t rows[2] = {offsets[CLMVI_DST], offsets[CLMVI_SRC]};
    if (look_up(self, command, job, CLMVI_SRC, source, &rows[CLMVI_SRC]) && good &&
        !is_barred(self, command, job))
      move_run(self, sides, rows, bytes, job->form);
  }
}

/* What a GPU assumes of the start of a run and of every stride from there. */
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

void locate(const clmvi_walk *walk, uint32_t grain, int64_t offsets[2]) {
  offsets[CLMVI_DST] = walk->dst;
  offsets[CLMVI_SRC] = walk->src;
  uint32_t rest = grain / walk->grains_per_run.value;
  for (const clmvi_walk_axis *axis = walk->axes; axis < walk->axes + walk->rank; axis++) {
    offsets[CLMVI_DST] += rest % axis->length.value * axis->dst_stride;
    offsets[CLMVI_SRC] += rest % axis->length.value * axis->src_stride;
    rest /= axis->length.value;
  }
}

static void move_packing(machine *self, const clmvi_command *command) {
  const clmvi_packing *packing = PARAMETERS(clmvi_packing, command);
  const clmvi_walk *walk = &packing->walk;
  const place sides[2] = {argument(self, command, 0), argument(self, command, 1)};
  CHECK(command->groups * walk->grains_per_group >= walk->grains);
  for (uint32_t grain = 0; grain < walk->grains; grain++) {
    int64_t line[2];
    locate(walk, grain, line);
    const int64_t start = (int64_t)(grain % walk->grains_per_run.value) * walk->grain_bytes -
                          misalignment(&sides[CLMVI_DST], line[CLMVI_DST], walk->grain_bytes);
    for (int64_t at = clmvi_max(start, 0); at < clmvi_min(start + walk->grain_bytes, walk->run);
         at += walk->word) {
      const int64_t gaps = at / walk->word / packing->words.value * packing->gap;
      const int64_t offsets[2] = {line[CLMVI_DST] + at, line[CLMVI_SRC] + at + gaps};
      for (int side = 0; side < 2; side++)
        CHECK(misalignment(&sides[side], offsets[side], walk->word) == 0);
      move_run(self, sides, offsets, walk->word, 0);
    }
  }
}

/* Here a plain walk is a job without a form. */
static void forget_walk_form(clmvi_job_walk *job) {
  if (job->form == CLMVI_WALK_FORM)
    job->form = 0;
}

/* The grains of one group. */
static void move_piece(machine *self, const clmvi_command *command, const clmvi_job_walk *job,
                       uint32_t first) {
  const clmvi_walk *walk = &job->walk;
  const bool gpu = !clmvi_is_cpu(&self->script->facts);
  const place sides[2] = {argument(self, command, walk->dst_buffer),
                          argument(self, command, walk->src_buffer)};
  for (uint32_t grain = first; grain < walk->grains && grain - first < walk->grains_per_group;
       grain++) {
    int64_t offsets[2];
    locate(walk, grain, offsets);
    int64_t start = (int64_t)(grain % walk->grains_per_run.value) * walk->grain_bytes;
    if (gpu)
      check_alignment(job, sides, offsets);
    if (gpu && !job->form && walk->grain_bytes != walk->word)
      start -= misalignment(&sides[CLMVI_DST], offsets[CLMVI_DST], CLMVI_VECTOR);
    const int64_t end = clmvi_min(start + walk->grain_bytes, walk->run);
    start = clmvi_max(start, 0);
    offsets[CLMVI_DST] += start;
    offsets[CLMVI_SRC] +=
        job->form ? start / CLMVI_DST_SIZE(job->form) * CLMVI_SRC_SIZE(job->form) : start;
    task++;
    if (job->listed)
      move_listed(self, command, job, grain, sides, offsets, end - start);
    else if (start < end)
      move_run(self, sides, offsets, end - start, job->form);
  }
}

static void move_table(machine *self, const clmvi_command *command) {
  const clmvi_fused *fused = PARAMETERS(clmvi_fused, command);
  CHECK(command->memories[0] == CLMVI_CONSTANTS);
  CHECK(command->groups * clmvi_max(fused->pieces_per_group, 1) >= fused->piece_count);
  for (uint32_t i = 0; i < fused->piece_count; i++) {
    clmvi_piece piece;
    read_table(self, &piece, fused->pieces + i * sizeof piece, sizeof piece);
    clmvi_job_walk job = {0};
    char *entry = (char *)&job;
    read_table(self, entry, piece.walk * INT64_C(16), (size_t)((char *)job.walk.axes - entry));
    CHECK(job.walk.rank <= CLMVI_KERNEL_AXES);
    read_table(self, entry, piece.walk * INT64_C(16),
               (size_t)((char *)(job.walk.axes + job.walk.rank) - entry));
    forget_walk_form(&job);
    move_piece(self, command, &job, piece.first_grain);
  }
}

static void move_field(machine *self, const clmvi_command *command, const clmvi_field *field) {
  const clmvi_records *records = PARAMETERS(clmvi_records, command);
  const clmvi_side side = command->variant.values[0] ? CLMVI_DST : CLMVI_SRC, other = !side;
  CHECK(field->position + field->bytes <= records->extent && records->extent <= records->stride);
  CHECK(records->tiles_per_row.value * records->per_tile >= records->per_row);
  place sides[2];
  sides[side] = argument(self, command, 1);
  sides[other] = argument(self, command, field->buffer);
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

static void move_records(machine *self, const clmvi_command *command) {
  const clmvi_records *records = PARAMETERS(clmvi_records, command);
  CHECK(command->groups * clmvi_max(records->tiles_per_group, 1) >= records->tiles);
  uint32_t payload = 0;
  for (uint32_t i = 0; i < records->field_count; i++) {
    clmvi_field field;
    read_table(self, &field, records->fields + i * sizeof field, sizeof field);
    move_field(self, command, &field);
    payload += field.bytes;
  }
  /* Staged records are written whole. */
  CHECK(!command->variant.values[0] || !records->staged || payload == records->stride);
}

static void launch(machine *self, const clmvi_command *command) {
  const clmvi_facts *facts = &self->script->facts;
  CHECK(command->groups > 0 && command->group_size > 0 &&
        command->group_size <= (size_t)facts->group_size);
  CHECK(command->local_bytes <= (size_t)facts->local_bytes);
  CHECK(command->memory_count <= command->buffer_count);
  CHECK(command->parameter_bytes + (command->buffer_count + 1) * sizeof(cl_mem) <=
        (size_t)facts->argument_bytes);
  if (command->purpose) {
    prepare_list(self, command);
  } else if (command->in_list_order) {
    fold_entries(self, command);
  } else if (command->route == CLMV_ROUTE_TILE) {
    move_box(self, (place[]){argument(self, command, 0), argument(self, command, 1)}, &command->box,
             command->form);
  } else if (command->route == CLMV_ROUTE_RECORDS) {
    move_records(self, command);
  } else if (command->parameter_bytes == sizeof(clmvi_fused)) {
    move_table(self, command);
  } else if (command->parameter_bytes == sizeof(clmvi_packing)) {
    move_packing(self, command);
  } else {
    clmvi_job_walk job = *PARAMETERS(clmvi_job_walk, command);
    if (command->parameter_bytes == sizeof(clmvi_walk)) {
      job = (clmvi_job_walk){.walk = *PARAMETERS(clmvi_walk, command)};
      job.walk.src_buffer = 1;
    }
    forget_walk_form(&job);
    CHECK(job.walk.grains <= 2 * facts->max_launch_words);
    for (uint32_t group = 0; group < command->groups; group++)
      move_piece(self, command, &job, group * job.walk.grains_per_group);
  }
}

/* ---- Commands ---- */

static void run_tasks(machine *self, clmvi_slice tasks) {
  const clmvi_script *script = self->script;
  start_leg(self, HOST);
  int64_t shares = 0;
  for (size_t i = tasks.first; i < tasks.end; i++) {
    const clmvi_task *next = &script->tasks.items[i];
    CHECK(next->first_share == shares);
    shares += next->partition.cells;
    for (int64_t cell = 0; cell < next->partition.cells; cell++)
      for (size_t box = next->boxes.first; box < next->boxes.end; box++) {
        const clmvi_box part =
            clmvi_partition_cell(&next->partition, &script->task_boxes.items[box], cell);
        copy_box(self, &part, true, true);
      }
  }
}

static void enqueue(machine *self, const clmvi_command *command) {
  if (command->kind == CLMVI_COMMAND_KERNEL) {
    self->actor = KERNEL;
    launch(self, command);
  } else if (command->kind == CLMVI_COMMAND_WIRE) {
    self->actor = HOST;
    CHECK(clmvi_wire_fits(&command->box));
    copy_box(self, &command->box, command->device == CLMVI_SRC, command->device == CLMVI_DST);
  } else {
    self->actor = DRIVER;
    CHECK(command->kind == CLMVI_COMMAND_DRIVER_COPY && command->box.rank == 0);
    copy_box(self, &command->box, false, false);
  }
}

static void run_commands(machine *self, clmvi_slice commands) {
  start_leg(self, DRIVER);
  for (size_t i = commands.first; i < commands.end; i++)
    enqueue(self, &self->script->commands.items[i]);
}

static void spoil(const place *at) { memset(at->in.bytes, 0xa5, (size_t)at->bounds.high); }

static void run_pipeline(machine *self, const clmvi_command *command) {
  const clmvi_script *script = self->script;
  CHECK(script->ring.slots >=
        clmvi_min(CLMVI_RING_SLOTS, (int64_t)(command->parts.end - command->parts.first)));
  for (size_t i = command->parts.first; i < command->parts.end; i++) {
    const clmvi_chunk *chunk = &script->chunks.items[i];
    const bool uploads = command->device == CLMVI_DST;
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

static void run_mapped(machine *self, const clmvi_command *command) {
  const place slot = self->own[CLMVI_HOST_SLOT];
  place mapped = place_of(self, command->box.memory[command->device], false);
  CHECK(command->span.low >= 0 && command->span.high <= mapped.bounds.high);
  mapped.origin += command->span.low;
  mapped.bounds.high = command->span.high - command->span.low;
  CHECK(self->script->facts.maps_in_place || command->bytes == mapped.bounds.high);
  self->own[CLMVI_HOST_SLOT] = mapped;
  run_tasks(self, command->parts);
  self->own[CLMVI_HOST_SLOT] = slot;
}

static void write_back(machine *self, const clmvi_command *command) {
  const clmvi_listed_rows *rows = &command->rows;
  CHECK(rows->index_size == sizeof(int32_t));
  for (int64_t i = 0; i < rows->count; i++) {
    int32_t row = 0;
    read_table(self, &row, rows->list + i * rows->index_size, sizeof row);
    clmvi_box box = command->box;
    for (int side = 0; side < 2; side++)
      box.offset[side] += row * rows->strides[side];
    /* One thread does them all, so a row may come twice. */
    start_leg(self, HOST);
    self->command_start = self->leg_start;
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

static void run_command(machine *self, const clmvi_command *command) {
  start_leg(self, HOST);
  self->command_start = self->leg_start;
  switch (command->kind) {
  case CLMVI_COMMAND_PIPELINE:
    run_pipeline(self, command);
    break;
  case CLMVI_COMMAND_MAPPED:
    run_mapped(self, command);
    break;
  case CLMVI_COMMAND_HOST_COPY:
    run_tasks(self, command->parts);
    break;
  case CLMVI_COMMAND_HOST_ROWS:
    write_back(self, command);
    break;
  case CLMVI_COMMAND_HOST_SHIFT:
    shift(self, &command->box);
    break;
  default:
    enqueue(self, command);
  }
}

static place temporary(int64_t bytes, bool is_slot) {
  uint64_t *tasks = allocate(2 * bytes * sizeof *tasks);
  const place made = {
      {allocate(bytes), tasks, tasks + bytes}, .bounds.high = bytes, .is_slot = is_slot};
  spoil(&made);
  return made;
}

void interpret(const clmvi_script *script, uint32_t *bad_indices) {
  const clmvi_bytes *constants = &script->constants;
  CHECK(clmvi_max(script->ring.host_bytes, script->ring.device_bytes) <=
        clmvi_slot_limit(&script->facts));
  machine self = {.script = script,
                  .own = {[CLMVI_CONSTANTS] = {.in.bytes = (unsigned char *)constants->items,
                                               .bounds.high = (int64_t)constants->count},
                          [CLMVI_SCRATCH] = temporary(script->scratch_bytes, false),
                          [CLMVI_WORKSPACE] = temporary(script->workspace_bytes, false),
                          [CLMVI_BAD_INDICES] = {.in.bytes = (unsigned char *)bad_indices},
                          [CLMVI_HOST_SCRATCH] = temporary(script->host_scratch_bytes, false),
                          [CLMVI_DEVICE_SLOT] = temporary(script->ring.device_bytes, true),
                          [CLMVI_HOST_SLOT] = temporary(script->ring.host_bytes, true)}};
  for (size_t i = 0; i < script->commands.count; i += 1 + script->commands.items[i].inner_commands)
    run_command(&self, &script->commands.items[i]);
  for (int i = 0; i < CLMVI_OWN_MEMORIES; i++)
    if (self.own[i].in.writers) {
      free(self.own[i].in.bytes);
      free(self.own[i].in.writers);
    }
}
