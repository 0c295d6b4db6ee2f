/* A wave in a basin with reflecting walls, on any number of ranks:  mpirun -n 4 shallow_water
 * Rank 0 then runs it alone, and the two results must have the same bits. */
#include "shallow_water_kernel.h"
#include "support/device.h"

#include <clmove/clmove_mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 61, COLUMNS = 47, STEPS = 200 };

/* The velocities come first, numbered by the axis that they point along. */
enum { V, U, H, FIELDS };

typedef struct basin {
  const device *on;
  cl_kernel accelerate, flow;
  clmv_view fields[FIELDS], next[2];
  clmv_halo halo;
} basin;

/* A wall mirrors everything, and turns the velocity that points into it around. */
static void add_field(basin *self, MPI_Comm comm, int field) {
  clmv_field_options options = clmv_field_uniform(1, CLMV_RULE_SYMMETRIC);
  int64_t shape[] = {ROWS, COLUMNS}, start[2], count[2];
  if (field != H) {
    shape[field]++;
    options.shared[field] = CL_TRUE;
    options.rule[field][0] = options.rule[field][1] = CLMV_RULE_REFLECT;
    options.sign[field][0] = options.sign[field][1] = -1;
  }
  MUST(clmv_mpi_split(comm, shape, options.shared, start, count));
  const int64_t padded[] = {count[0] + 2, count[1] + 2};
  const size_t bytes = (size_t)(padded[0] * padded[1]) * sizeof(float);
  float *zeros = allocate(bytes);
  clmv_view *view = &self->fields[field];
  MUST(clmv_view_buffer(view, device_buffer(self->on, bytes, zeros), sizeof(float), 2, padded,
                        CLMV_ORDER_C));
  view->type = CLMV_TYPE_FLOAT;
  MUST(clmv_halo_add_field(self->halo, view, &options));
  if (field != H) {
    self->next[field] = *view;
    self->next[field].buffer = device_buffer(self->on, bytes, zeros);
  }
  free(zeros);
}

static void launch(const basin *self, cl_kernel kernel, const int64_t *start,
                   const int64_t *count) {
  const size_t offset[] = {(size_t)start[1], (size_t)start[0]},
               items[] = {(size_t)count[1], (size_t)count[0]};
  if (items[0] > 0 && items[1] > 0)
    MUST(clEnqueueNDRangeKernel(self->on->queue, kernel, 2, offset, items, NULL, 0, NULL, NULL));
}

/* Box -1 is the interior, and the others are the rim. */
static void accelerate(const basin *self, int box) {
  for (int field = V; field <= U; field++) {
    const cl_int columns = (cl_int)self->fields[H].shape[1], dy = field == V, dx = field == U;
    int64_t start[2], count[2];
    MUST(box < 0 ? clmv_halo_get_interior(self->halo, field, start, count)
                 : clmv_halo_get_rim(self->halo, field, box / 2, box % 2, start, count));
    SET_ARGUMENTS(self->accelerate, ARGUMENT(self->next[field].buffer),
                  ARGUMENT(self->fields[field].buffer), ARGUMENT(self->fields[H].buffer),
                  ARGUMENT(columns), ARGUMENT(dy), ARGUMENT(dx));
    launch(self, self->accelerate, start, count);
  }
}

static void step(basin *self) {
  MUST(clmv_enqueue_halo_begin(self->halo, self->on->queue, NULL, 0, NULL, NULL));
  accelerate(self, -1);
  MUST(clmv_enqueue_halo_end(self->halo, self->on->queue, 0, NULL, NULL));
  for (int box = 0; box < 4; box++)
    accelerate(self, box);

  MUST(clmv_halo_rebind(self->halo, FIELDS,
                        (const clmv_view *[]){&self->next[V], &self->next[U], NULL}));
  for (int field = V; field <= U; field++) {
    const clmv_view old = self->fields[field];
    self->fields[field] = self->next[field];
    self->next[field] = old;
  }
  const clmv_view *h = &self->fields[H];
  const cl_int columns = (cl_int)h->shape[1];
  SET_ARGUMENTS(self->flow, ARGUMENT(h->buffer), ARGUMENT(self->fields[V].buffer),
                ARGUMENT(self->fields[U].buffer), ARGUMENT(columns));
  launch(self, self->flow, (int64_t[]){1, 1}, (int64_t[]){h->shape[0] - 2, h->shape[1] - 2});
}

/* Takes the heights from rank 0, and brings them back there. */
static void simulate(basin self, MPI_Comm world, float *heights) {
  int ranks = 0, blocks[] = {0, 0};
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_size(world, &ranks);
  MPI_Dims_create(ranks, 2, blocks);
  MPI_Cart_create(world, 2, blocks, (int[]){0, 0}, 0, &comm);
  const clmv_halo_options options = {.struct_size = sizeof options, .faces_only = CL_TRUE};
  MUST(clmv_halo_create(self.on->context, &options, &self.halo));
  for (int field = 0; field < FIELDS; field++)
    add_field(&self, comm, field);
  MUST(clmv_mpi_halo_build(self.halo, comm));

  int64_t start[2], count[2];
  clmv_view grid, owned = self.fields[H];
  MUST(clmv_view_host(&grid, heights, sizeof(float), 2, (int64_t[]){ROWS, COLUMNS}, CLMV_ORDER_C));
  grid.type = CLMV_TYPE_FLOAT;
  MUST(clmv_mpi_split(comm, grid.shape, NULL, start, count));
  for (int axis = 0; axis < 2; axis++)
    MUST(clmv_view_slice(&owned, axis, 1, count[axis], 1));
  MUST(clmv_mpi_scatter(self.on->context, self.on->queue, &owned, &grid, 2, start, 0, comm));
  for (int i = 0; i < STEPS; i++)
    step(&self);
  MUST(clmv_mpi_gather(self.on->context, self.on->queue, &grid, &owned, 2, start, 0, comm));

  MUST(clmv_halo_release(self.halo));
  for (int i = 0; i < FIELDS + 2; i++)
    MUST(clReleaseMemObject(i < FIELDS ? self.fields[i].buffer : self.next[i - FIELDS].buffer));
  MPI_Comm_free(&comm);
}

static double volume_of(const float *heights) {
  double sum = 0;
  for (int i = 0; i < ROWS * COLUMNS; i++)
    sum += heights[i];
  return sum;
}

int main(void) {
  static float together[ROWS * COLUMNS], alone[ROWS * COLUMNS];
  int rank = 0, ranks = 0, wrong = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  device on = device_open(device_choose(NULL), NULL);
  cl_program program = device_build(&on, shallow_water_cl, false, "");
  const basin empty = {
      .on = &on, device_kernel(program, "accelerate"), device_kernel(program, "flow")};

  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      together[y * COLUMNS + x] = expf((float)((y - 20) * (y - 20) + (x - 15) * (x - 15)) / -30);
  memcpy(alone, together, sizeof alone);
  const double volume = volume_of(together);
  simulate(empty, MPI_COMM_WORLD, together);
  if (rank == 0) {
    simulate(empty, MPI_COMM_SELF, alone);
    for (int i = 0; i < ROWS * COLUMNS; i++)
      wrong += together[i] != alone[i];
    const double lost = fabs(volume_of(together) / volume - 1);
    printf("Shallow water on %s, %d steps: %d of %d cells differ between 1 and %d ranks, and the "
           "volume has changed by %.1e of itself\n",
           on.name, STEPS, wrong, ROWS * COLUMNS, ranks, lost);
    wrong += !(lost < 1e-5);
  }
  MUST(clReleaseKernel(empty.accelerate));
  MUST(clReleaseKernel(empty.flow));
  MUST(clReleaseProgram(program));
  device_close(&on);
  MPI_Finalize();
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
