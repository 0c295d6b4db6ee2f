/* A pulse in a box with a slow lens, on any number of ranks:  mpirun -n 4 wave [FILE]
 * Rank 0 then runs it alone, the two results must have the same bits, and a slice through the
 * middle goes to wave.png. */
#include "support/device.h"
#include "support/picture.h"

#include <clmove/clmove_mpi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AXES = 3, PLANES = 48, ROWS = 120, COLUMNS = 160, CELLS = PLANES * ROWS * COLUMNS };
enum { STEPS = 210 };
static const int64_t SHAPE[AXES] = {PLANES, ROWS, COLUMNS};

/* The pulse is a source at one point of the whole grid, during the first steps. */
static const char BODY[] =
    "int z = CLMV_INDEX(0) - 24, y = CLMV_INDEX(1) - 60, x = CLMV_INDEX(2) - 30;\n"
    "float speed = y * y + (x - 45) * (x - 45) < 900 ? 0.15f : 0.3f;\n"
    "float phase = (min(CLMV_STEP, 40L) - 20) * 0.05f, bell = 1 - phase * phase;\n"
    "float source = x == 0 && y == 0 && z == 0 ? phase * bell * bell * bell : 0;\n"
    "float around = u(-1,0,0) + u(1,0,0) + u(0,-1,0) + u(0,1,0) + u(0,0,-1) + u(0,0,1);\n"
    "u_next = 2 * u(0,0,0) - old(0,0,0) + speed * (around - 6 * u(0,0,0)) + source;\n"
    "old_next = u(0,0,0);";

/* Rank 0 of `ranks` gets the result. The first axis wraps, and the other sides are walls. */
static void simulate(const device *on, MPI_Comm ranks, float *result) {
  int size = 0, blocks[AXES] = {0};
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_size(ranks, &size);
  MPI_Dims_create(size, AXES, blocks);
  MPI_Cart_create(ranks, AXES, blocks, (int[]){1, 0, 0}, 0, &comm);
  int64_t start[AXES], count[AXES];
  MUST(clmv_mpi_split(comm, SHAPE, NULL, start, count));

  clmv_field_options sides = clmv_field_uniform(0, CLMV_RULE_CONSTANT);
  sides.rule[0][0] = sides.rule[0][1] = CLMV_RULE_WRAP;
  clmv_stencil wave = NULL;
  clmv_view fields[2], whole;
  MUST(clmv_stencil_create(on->context, BODY, AXES, (int[]){1, 1, 1}, NULL, &wave));
  for (int i = 0; i < 2; i++) {
    cl_mem buffer = device_buffer(on, count[0] * count[1] * count[2] * sizeof(float), NULL);
    MUST(clmv_view_buffer(&fields[i], buffer, sizeof(float), AXES, count, CLMV_ORDER_C));
    fields[i].type = CLMV_TYPE_FLOAT;
    MUST(clmv_enqueue_fill(on->context, on->queue, &fields[i], &(float){0}, 0, NULL, NULL));
    MUST(clmv_stencil_add_field(wave, i ? "old" : "u", &fields[i], &sides));
  }
  MUST(clmv_mpi_stencil_build(wave, comm));
  MUST(clmv_enqueue_stencil(wave, on->queue, STEPS, 0, NULL, NULL));

  MUST(clmv_view_host(&whole, result, sizeof(float), AXES, SHAPE, CLMV_ORDER_C));
  whole.type = CLMV_TYPE_FLOAT;
  MUST(clmv_mpi_gather(on->context, on->queue, &whole, fields, AXES, start, 0, comm));
  MUST(clmv_stencil_release(wave));
  MUST(clReleaseMemObject(fields[0].buffer));
  MUST(clReleaseMemObject(fields[1].buffer));
  MPI_Comm_free(&comm);
}

static bool compare(const device *on, const float *together, int ranks, const char *path) {
  float *alone = allocate(CELLS * sizeof(float)), peak = 0;
  simulate(on, MPI_COMM_SELF, alone);
  const bool same = memcmp((const char *)alone, (const char *)together, CELLS * sizeof(float)) == 0;
  for (int i = 0; i < CELLS; i++)
    peak = fmaxf(peak, fabsf(alone[i]));
  picture_write(path, together + PLANES / 2 * ROWS * COLUMNS, ROWS, COLUMNS);
  printf("A wave in three dimensions, %d steps on %s\n%s on 1 and %d ranks, with a peak of %.3f; "
         "see %s\n",
         STEPS, on->name, same ? "the same" : "DIFFERENT", ranks, peak, path);
  free(alone);
  return same && peak > 0 && peak < 1;
}

int main(int count, char **arguments) {
  int rank = 0, ranks = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &(int){0});
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  device on = device_open(device_choose(NULL), NULL);
  float *result = allocate(CELLS * sizeof(float));
  simulate(&on, MPI_COMM_WORLD, result);
  const bool right = rank > 0 || compare(&on, result, ranks, count > 1 ? arguments[1] : "wave.png");
  free(result);
  device_close(&on);
  MPI_Finalize();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
