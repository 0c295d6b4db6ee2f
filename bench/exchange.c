/* The whole exchanges of the suite halo:
 *     mpirun -n 2 clmove-exchange [--device NAME] [--case TEXT] [--quick] [--json] [--stand-ins]
 * Every rank has a block of the case's size. The next block along a split axis is the next rank's,
 * and the other axes wrap.
 *
 * Processes that share a GPU take turns on it, and each turn costs more than a small exchange. With
 * --stand-ins, rank 0 has the device to itself. The others run on a CPU, and while the clock runs
 * they only send and receive. */
#include "bench/halo/halo_rig.h"
#include "bench/harness/report.h"

#include <clmove/clmove_mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { PHASES = 3, MIN_REPEATS = 3, MAX_REPEATS = 101, LARGE_REPEATS = 5, MAX_RANKS = 64 };

/* Each entrant is repeated for about this long. */
static const double SECONDS = 0.1;

/* Bytes a second that any CPU copies. */
static const double SLOW_COPY = 3e9;

typedef struct exchange {
  halo_rig fields;
  clmv_halo distant; /* has no mailboxes, as if the ranks were on different machines */
  int rank, ranks;
  char *send, *receive; /* pinned */
  /* Where each rank's doubles start, for the regions and then for each phase of the faces. */
  int sent[1 + PHASES][MAX_RANKS + 1], received[1 + PHASES][MAX_RANKS + 1];
} exchange;

static void swap(const exchange *self, const int *sent, const int *received) {
  MPI_Request requests[2 * MAX_RANKS];
  MPI_Status statuses[2 * MAX_RANKS];
  int count = 0;
  for (int rank = 0; rank < self->ranks; rank++)
    if (received[rank + 1] > received[rank])
      MPI_Irecv((double *)self->receive + received[rank], received[rank + 1] - received[rank],
                MPI_DOUBLE, rank, 0, MPI_COMM_WORLD, &requests[count++]);
  for (int rank = 0; rank < self->ranks; rank++)
    if (sent[rank + 1] > sent[rank])
      MPI_Isend((double *)self->send + sent[rank], sent[rank + 1] - sent[rank], MPI_DOUBLE, rank, 0,
                MPI_COMM_WORLD, &requests[count++]);
  MPI_Waitall(count, requests, statuses);
}

static void transfer(const exchange *self, const regions *list, int phase, bool reads) {
  cl_command_queue queue = self->fields.on->on.queue;
  for (const region *part = list->items; part < list->items + list->count; part++) {
    if (part->phase != phase || self->fields.ranks[part->direction] < 0)
      continue;
    const corner packed = packed_corner(part, NULL, reads ? part->sent_at : part->received_at);
    const rect cells = rect_of(part, reads ? &part->src : &part->dst);
    const rect host = rect_of(part, &packed);
    if (reads)
      MUST(clEnqueueReadBufferRect(queue, part->src.buffer, CL_FALSE, cells.origin, host.origin,
                                   cells.size, cells.row, cells.slice, host.row, host.slice,
                                   self->send, 0, NULL, NULL));
    else
      MUST(clEnqueueWriteBufferRect(queue, part->dst.buffer, CL_FALSE, cells.origin, host.origin,
                                    cells.size, cells.row, cells.slice, host.row, host.slice,
                                    self->receive, 0, NULL, NULL));
  }
}

static void run_phase(const exchange *self, const regions *list, int phase, int layout) {
  transfer(self, list, phase, true);
  if (self->sent[layout][self->ranks] > 0)
    MUST(clFinish(self->fields.on->on.queue));
  copy_regions(&self->fields, list, phase);
  MUST(clFlush(self->fields.on->on.queue));
  swap(self, self->sent[layout], self->received[layout]);
  transfer(self, list, phase, false);
}

static void run_regions(const exchange *self) { run_phase(self, &self->fields.regions, 0, 0); }

static void run_faces(const exchange *self) {
  for (int phase = 0; phase < PHASES; phase++)
    run_phase(self, &self->fields.faces, phase, 1 + phase);
}

static void run_update(const exchange *self) {
  MUST(clmv_enqueue_halo_update(self->fields.halo, self->fields.on->on.queue, NULL, 0, NULL, NULL));
}

static void run_begin(const exchange *self) {
  MUST(clmv_enqueue_halo_begin(self->fields.halo, self->fields.on->on.queue, NULL, 0, NULL, NULL));
}

static void run_end(const exchange *self) {
  MUST(clmv_enqueue_halo_end(self->fields.halo, self->fields.on->on.queue, 0, NULL, NULL));
}

static void run_halves(const exchange *self) {
  run_begin(self);
  run_end(self);
}

static void begin_distant(const exchange *self) {
  MUST(clmv_enqueue_halo_begin(self->distant, self->fields.on->on.queue, NULL, 0, NULL, NULL));
}

static void end_distant(const exchange *self) {
  MUST(clmv_enqueue_halo_end(self->distant, self->fields.on->on.queue, 0, NULL, NULL));
}

static void run_distant(const exchange *self) {
  MUST(clmv_enqueue_halo_update(self->distant, self->fields.on->on.queue, NULL, 0, NULL, NULL));
}

static void run_packs(const exchange *self) {
  cl_command_queue queue = self->fields.on->on.queue;
  MUST(clmv_enqueue_halo_pack(self->fields.halo, queue, NULL, CLMV_STAGE_UPDATE, 0, NULL, NULL));
  MUST(clmv_enqueue_halo_unpack(self->fields.halo, queue, NULL, CLMV_STAGE_UPDATE, 0, NULL, NULL));
}

static void run_link(const exchange *self) {
  cl_command_queue queue = self->fields.on->on.queue;
  const clmv_halo_info *info = &self->fields.info;
  MUST(clEnqueueReadBuffer(queue, info->send_buffer, CL_FALSE, 0, info->send_bytes, self->send, 0,
                           NULL, NULL));
  MUST(clFinish(queue));
  MUST(clEnqueueWriteBuffer(queue, info->receive_buffer, CL_FALSE, 0, info->receive_bytes,
                            self->receive, 0, NULL, NULL));
}

/* MPI alone, on messages as large as clmove's. It is slower on data that has just crossed the link,
 * so every rank runs that first. */
static void run_mpi(const exchange *self) {
  int ends[MAX_RANKS + 1] = {0};
  for (size_t i = 0; i < self->fields.info.messages; i++) {
    clmv_halo_message next = {.struct_size = sizeof next};
    MUST(clmv_halo_get_message(self->fields.halo, NULL, CLMV_STAGE_UPDATE, i, &next));
    for (int rank = next.rank; rank < self->ranks; rank++)
      ends[rank + 1] = (int)((next.send_offset + next.send_bytes) / sizeof(double));
  }
  swap(self, ends, ends);
}

typedef void runner(const exchange *self);

static void swap_regions(const exchange *self) { swap(self, self->sent[0], self->received[0]); }

static void swap_faces(const exchange *self) {
  for (int i = 1; i <= PHASES; i++)
    swap(self, self->sent[i], self->received[i]);
}

static void read_regions(const exchange *self) { transfer(self, &self->fields.regions, 0, true); }

static void read_faces(const exchange *self) {
  for (int phase = 0; phase < PHASES; phase++)
    transfer(self, &self->fields.faces, phase, true);
}

typedef struct entrant {
  double *figure;
  runner *run;
  runner *early, *late; /* a stand-in's part before the clock starts, and after */
} entrant;

/* The time of the slowest rank that counts. */
static double time_once(const exchange *self, const entrant *next, bool counts) {
  cl_command_queue queue = self->fields.on->on.queue;
  if (next->early && (!counts || next->run == next->late))
    next->early(self);
  MUST(clFinish(queue));
  /* A download into a mailbox is on the halo's own queue, which cannot be finished from here. */
  if (next->early && !counts)
    busy_wait((double)self->fields.info.send_bytes / SLOW_COPY);
  MPI_Barrier(MPI_COMM_WORLD);
  runner *run = counts ? next->run : next->late;
  const double start = now();
  if (run)
    run(self);
  MUST(clFinish(queue));
  double seconds = counts ? now() - start : 0;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

static cl_uint result_of(const exchange *self, const entrant *next, double *seconds) {
  halo_rig_scramble(&self->fields, self->rank);
  *seconds = time_once(self, next, true);
  return halo_rig_digest(&self->fields);
}

static void race(const exchange *self, row *result) {
  const entrant all[] = {{&result->seconds, run_update, run_begin, run_end},
                         {&result->halves_seconds, run_halves, run_begin, run_end},
                         {&result->by_mpi_seconds, run_distant, begin_distant, end_distant},
                         {&result->baseline_seconds[0], run_regions, read_regions, swap_regions},
                         {&result->baseline_seconds[1], run_faces, read_faces, swap_faces},
                         {&result->pack_seconds, run_packs, NULL, NULL},
                         {&result->link_seconds, run_link, NULL, NULL},
                         {&result->mpi_seconds, run_mpi, run_link, run_mpi}};
  /* The first WHOLE of them make a whole exchange, so their results must agree. */
  enum { COUNT = sizeof all / sizeof *all, WHOLE = 5 };
  const options *given = self->fields.on->given;
  double seconds[COUNT][MAX_REPEATS], spent[COUNT] = {0};
  int repeats[COUNT] = {0};
  int right = true;
  const cl_uint digest = result_of(self, all, &result->first_call_seconds);
  for (int i = 1; i < WHOLE; i++)
    right &= result_of(self, &all[i], seconds[i]) == digest;
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  result->verified = right;

  const bool counts = self->rank == 0 || !given->stand_ins;
  int turns = self->fields.what->large ? LARGE_REPEATS : MAX_REPEATS;
  if (given->quick)
    turns = MIN_REPEATS;
  for (int turn = 0; turn < turns; turn++)
    for (int i = 0; i < COUNT; i++)
      if (turn < MIN_REPEATS || spent[i] < SECONDS) {
        time_once(self, &all[i], counts);
        const double taken = time_once(self, &all[i], counts);
        seconds[i][repeats[i]++] = taken;
        spent[i] += taken;
      }
  for (int i = 0; i < COUNT; i++)
    *all[i].figure = median(seconds[i], (size_t)repeats[i]);
  result->limit_seconds = result->link_seconds;
  result->baseline_names[result->baseline_count++] = "Rect for each region";
  result->baseline_names[result->baseline_count++] = "Rect for each face";
}

/* `split` has a bit for each of the three axes. */
static void place(exchange *self, int split) {
  for (int direction = 0; direction < DIRECTIONS; direction++) {
    int distance = 0;
    bool leaves = false;
    for (int axis = 0; axis < 3; axis++) {
      const int way = split >> axis & 1 ? direction_along(direction, axis) : 0;
      distance += way;
      leaves |= way != 0;
    }
    self->fields.ranks[direction] =
        leaves ? (self->rank + distance + 3 * self->ranks) % self->ranks : -1;
  }
}

static void measure_exchange(rig *on, const halo_case *what, int split, const char *how) {
  char name[MAX_CASE_NAME];
  snprintf(name, sizeof name, "exchange %s, %s", what->name, how);
  if (!rig_wants(on, name))
    return;
  row *result = rig_add_row(on, name);
  exchange self = {.fields = {.on = on, .what = what}};
  halo_rig *fields = &self.fields;
  MPI_Comm_rank(MPI_COMM_WORLD, &self.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &self.ranks);
  place(&self, split);
  halo_rig_open(fields);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = now();
  MUST(clmv_mpi_halo_build(fields->halo, MPI_COMM_WORLD));
  result->plan_seconds = now() - start;
  clmv_context apart = NULL;
  clmv_context_options settings = rig_options(on->given);
  settings.mailbox_bytes = SIZE_MAX;
  MUST(clmv_context_create(on->on.opencl, on->on.id, &settings, &apart));
  self.distant = halo_rig_draft(fields, apart);
  MUST(clmv_mpi_halo_build(self.distant, MPI_COMM_WORLD));
  halo_rig_list(fields, false);
  halo_rig_lay_out(fields, &fields->regions, 0, self.ranks, self.sent[0], self.received[0]);
  for (int phase = 0; phase < PHASES; phase++)
    halo_rig_lay_out(fields, &fields->faces, phase, self.ranks, self.sent[1 + phase],
                     self.received[1 + phase]);
  MUST(clmv_host_alloc(on->on.context, 2 * (size_t)fields->bytes, (void **)&self.send));
  MUST(clmv_host_alloc(on->on.context, 2 * (size_t)fields->bytes, (void **)&self.receive));
  result->bytes = (int64_t)fields->info.send_bytes;
  result->counts_once = true;
  result->launches = fields->info.pack_launches + fields->info.unpack_launches;
  result->halo_bytes = fields->info.device_bytes + fields->info.pinned_bytes;
  race(&self, result);
  MUST(clmv_host_free(on->on.context, self.send));
  MUST(clmv_host_free(on->on.context, self.receive));
  MUST(clmv_halo_release(self.distant));
  MUST(clmv_context_release(apart));
  halo_rig_close(fields);
}

int main(int count, char **arguments) {
  int rank = 0, ranks = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &(int){0});
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks < 2 || ranks > MAX_RANKS)
    die("start 2 to %d ranks, with mpirun", MAX_RANKS);
  options given = options_parse(count, arguments, "dcqji");
  if (given.stand_ins && rank > 0)
    given.device = "cpu";
  rig on;
  rig_open(&on, &given);
  on.suite = "halo";
  for (const halo_case *what = HALO_CASES; what < HALO_CASES + HALO_CASE_COUNT; what++) {
    if (given.quick && what->large)
      continue;
    measure_exchange(&on, what, 1 << (3 - what->axes), "first axis");
    measure_exchange(&on, what, 1 << 2, "last axis");
    measure_exchange(&on, what, (1 << 3) - 1, "every axis");
  }
  if (rank == 0 && given.json)
    report_json(&on);
  if (rank == 0 && !given.json) {
    printf("%d ranks on %s\n", ranks, on.on.name);
    report_table(on.rows, on.row_count);
  }
  rig_check_rows(&on);
  rig_close(&on);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
