/* Brings the tables of points to the device, and launches the kernel of series.cl. */
#include "stencil/points/points.h"

#include "copy/one_shot.h"
#include "kernels.h"
#include "runtime/facts/needs.h"

#include <stdlib.h>

/* ---- Launches ---- */

static const clmvi_source SERIES = {clmvi_series_cl, "clmv_series", {"JOB", "SIZE", "WORD"}};

/* A fixed size of group, since some drivers compile a kernel again for each. */
enum { GROUP = 64 };

_Static_assert(sizeof(clmvi_point_job) + 2 * sizeof(uint64_t) <= CLMVI_LEAST_ARGUMENT_BYTES,
               "a job and two buffers fit any device");

static cl_int launch(const clmvi_points *self, int job, clmv_type type,
                     const clmvi_point_job *given, cl_mem array, clmvi_chain *chain) {
  cl_kernel kernel = self->kernels[job][type - CLMV_TYPE_HALF];
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, 0, sizeof *given, given));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, 1, sizeof(cl_mem), &self->buffer));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, 2, sizeof(cl_mem), &array));
  const size_t global[] = {(size_t)clmvi_round_up(clmvi_max(given->count, 1), (int64_t)self->group),
                           (size_t)clmvi_max(given->steps, 1)};
  const size_t local[] = {self->group, 1};
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueNDRangeKernel, chain->queue, kernel, 2,
                                               NULL, global, local, CLMVI_LINK(chain, false)));
}

static clmv_type type_of_set(clmv_stencil stencil, const clmvi_point_set *set) {
  return stencil->problem.arrays[clmvi_array_of_set(set, &stencil->problem)].type;
}

/* Some rows of a series, and their place in the buffer. */
typedef struct rows {
  clmv_view given;
  clmv_view staged;
} rows;

static rows rows_of(const clmvi_points *self, clmv_stencil stencil, size_t number, int64_t step,
                    int64_t steps) {
  const clmvi_point_set *set = &self->sets.items[number];
  const clmv_type type = clmvi_type_in_body(type_of_set(stencil, set));
  const int64_t size = (int64_t)clmv_type_size(type);
  rows found = {.given = set->series.view,
                .staged = {.struct_size = sizeof found.staged,
                           .buffer = self->buffer,
                           .offset = self->marks.sets[number].rows,
                           .element_size = (size_t)size,
                           .rank = 2,
                           .shape = {steps, set->count},
                           .strides = {set->count * size, size},
                           .type = type}};
  found.given.offset += step * found.given.strides[0];
  found.given.shape[0] = steps;
  return found;
}

static int job_of_set(const clmvi_point_set *set) {
  return set->are_sources ? CLMVI_SPREAD : CLMVI_COLLECT;
}

static cl_int launch_for_set(clmv_stencil stencil, size_t number, int64_t steps,
                             clmvi_chain *chain) {
  const clmvi_points *self = stencil->points;
  const clmvi_point_set *set = &self->sets.items[number];
  const clmvi_point_job given = {.points = self->marks.info,
                                 .count = set->count,
                                 .steps = steps,
                                 .set = self->marks.sets[number]};
  return launch(self, job_of_set(set), type_of_set(stencil, set), &given, self->buffer, chain);
}

/* What all jobs on marks know. They are about all cells that the arrays hold. */
static clmvi_point_job job_on_marks(const clmvi_points *self, const clmvi_problem *problem) {
  const int slowest = problem->order[0];
  int64_t plane_cells = 1;
  for (int i = 1; i < problem->axes; i++)
    plane_cells *= problem->length[problem->order[i]];
  return (clmvi_point_job){
      .points = self->marks.info,
      .count = self->marks.count,
      .steps = 1,
      .places = self->marks.places,
      .marks = self->marks.count,
      .first_cell = (problem->origin[slowest] - self->first_plane) * plane_cells,
      .high = problem->length[slowest] * plane_cells,
      .plane_cells = plane_cells,
      .rows = (clmvi_int)problem->length[clmvi_axis_in_memory_order(problem, CLMVI_Y)],
      .columns = (clmvi_int)problem->length[clmvi_fastest(problem)]};
}

static int64_t directory_words(const clmvi_point_job *job) {
  return job->high / job->columns * clmvi_divide_up(job->columns, CLMVI_MARKS);
}

static int64_t map_bytes(const clmvi_point_job *job) {
  return clmvi_divide_up(job->high / job->plane_cells, CLMVI_MARKS) * job->plane_cells *
         (int64_t)sizeof(cl_uint);
}

double clmvi_points_table_bytes(const clmvi_problem *problem) {
  const clmvi_point_job sizes = job_on_marks(&(clmvi_points){0}, problem);
  return (double)directory_words(&sizes) * sizeof(cl_uint2) + (double)map_bytes(&sizes);
}

cl_int clmvi_points_locate(clmv_stencil stencil, const clmvi_points *self, clmvi_chain *chain) {
  const clmvi_point_job given = job_on_marks(self, &stencil->problem);
  clmvi_point_job words = given;
  words.count = directory_words(&given);
  if (self->has_directory)
    CLMVI_TRY(launch(self, CLMVI_LIST_MARKS, CLMV_TYPE_FLOAT, &words, self->buffer, chain));
  if (!self->has_map)
    return CL_SUCCESS;
  const cl_uint zero = 0;
  CLMVI_TRY(
      clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueFillBuffer, chain->queue, self->buffer, &zero,
                                            sizeof zero, (size_t)given.points.map,
                                            (size_t)map_bytes(&given), CLMVI_LINK(chain, false))));
  return launch(self, CLMVI_MAP_MARKS, CLMV_TYPE_FLOAT, &given, self->buffer, chain);
}

/* ---- Building ---- */

/* The addends, samples and rows of a batch take so many bytes, or this part of a bound on the
 * stencil's memory. Ranks need the same batches, and may differ in that bound. */
static const int64_t BATCH_BYTES = 64 << 20;
static const int64_t BATCH_PARTS = 16;

static int64_t batch_bytes_of(clmv_stencil stencil) {
  const bool is_over_mpi = stencil->problem.has_neighbours && !stencil->leader;
  if (stencil->options.device_bytes == 0 || is_over_mpi)
    return BATCH_BYTES;
  return clmvi_min(BATCH_BYTES, (int64_t)(stencil->options.device_bytes / BATCH_PARTS));
}

int64_t clmvi_points_bound(const clmvi_points *self, clmv_stencil stencil) {
  /* A ring holds a cell up to three times, and a step has a word for each tap and each point. */
  enum { IMAGES = 3, LISTED_BYTES = 12, STEP_BYTES = 8, SET_BYTES = 256 };
  const int probes = clmvi_probes_before(&stencil->problem, stencil->problem.array_count);
  const int64_t mark_bytes = (int64_t)(sizeof(clmvi_long) + probes * sizeof(clmvi_visit));
  int64_t bytes = 0;
  for (size_t i = 0; self && i < self->sets.count; i++) {
    const clmvi_point_set *set = &self->sets.items[i];
    const int64_t taps = (int64_t)set->taps.count;
    bytes +=
        taps * IMAGES * mark_bytes + (taps + set->count) * (LISTED_BYTES + STEP_BYTES) + SET_BYTES;
  }
  return self ? bytes + batch_bytes_of(stencil) : 0;
}

/* Running compiles nothing, so a driver that waits for the first launch gets that now. */
static cl_int build_kernel(clmvi_points *self, clmv_stencil stencil, int job, clmv_type type) {
  cl_kernel *kernel = &self->kernels[job][type - CLMV_TYPE_HALF];
  if (*kernel)
    return CL_SUCCESS;
  const clmvi_variant variant = {
      &SERIES, {job, (int64_t)clmv_type_size(type), clmvi_word(&stencil->problem)}};
  clmvi_program *program = NULL;
  CLMVI_TRY(clmvi_program_get(&stencil->context->programs, &variant, &program));
  CLMVI_TRY(clmvi_program_make_kernel(program, kernel));
  self->group = (size_t)clmvi_min(program->most_items, (int64_t)self->group);
  if (!stencil->facts.compiles_at_launch)
    return CL_SUCCESS;
  clmvi_chain chain = {.in_order = true};
  CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &chain.queue));
  CLMVI_TRY(launch(self, job, type, &(clmvi_point_job){.count = 1}, self->buffer, &chain));
  return CLMVI_CALL(clFinish, chain.queue);
}

/* A block of a team may lie in another cl_context than a series. */
static bool is_foreign(clmv_stencil stencil, const clmvi_point_set *set) {
  return stencil->is_helper && set->series.view.buffer;
}

static cl_int prepare_set(clmvi_points *self, clmv_stencil stencil, size_t number) {
  const clmvi_point_set *set = &self->sets.items[number];
  const int64_t steps = clmvi_min(self->marks.batch, set->series.view.shape[0]);
  const rows both = rows_of(self, stencil, number, 0, steps);
  CLMVI_TRY(build_kernel(self, stencil, job_of_set(set), type_of_set(stencil, set)));
  if (is_foreign(stencil, set))
    return CL_SUCCESS;
  if (set->are_sources)
    return clmvi_copy_prepare(stencil->context, &both.staged, &both.given);
  return clmvi_copy_prepare(stencil->context, &both.given, &both.staged);
}

/* Returns whether some kernel leaves its points to a launch after it. */
static bool find_tables(clmvi_points *self, clmv_stencil stencil) {
  bool needs_visits = !clmvi_is_fused(stencil);
  for (const clmvi_kernel *kernel = stencil->kernels; kernel < stencil->kernels + CLMVI_DUTIES;
       kernel++) {
    if (!kernel->kernel)
      continue;
    const bool visits = clmvi_visits_points(&kernel->sweep, &stencil->problem);
    needs_visits |= !visits;
    self->has_directory |= visits;
    self->has_map |= visits && !clmvi_is_cpu(&stencil->facts) && kernel->sweep.reach[CLMVI_Z] > 0;
  }
  return needs_visits;
}

/* The marks of a belt are for all planes that it ever holds. */
static void stretch_belt(clmvi_problem *problem, clmvi_marking *marking, const clmvi_belt *belt) {
  const int axis = problem->order[0];
  problem->origin[axis] = belt->own.low - belt->sizes.length;
  problem->length[axis] = belt->own.high - belt->own.low + 2 * belt->sizes.length;
  problem->owned.low[axis] = belt->sizes.length;
  problem->owned.high[axis] = problem->length[axis] - belt->sizes.length;
  marking->is_ring[axis] = belt->is_ring;
  marking->depth = belt->step_unit;
}

static cl_int make_marks(clmvi_points *self, clmv_stencil stencil, clmvi_bytes *contents) {
  clmvi_problem problem = stencil->problem;
  clmvi_marking marking = {.problem = &problem,
                           .sets = self->sets.items,
                           .set_count = self->sets.count,
                           .depth = (int)clmvi_max(stencil->kernels[CLMVI_MAIN].sweep.depth, 1),
                           .batch_bytes = batch_bytes_of(stencil)};
  for (int axis = 0; axis < problem.axes && stencil->halo; axis++)
    marking.is_ring[axis] = stencil->transport->periodic[axis] && stencil->neighbours[axis][0];
  if (stencil->belt)
    stretch_belt(&problem, &marking, stencil->belt);
  self->first_plane = problem.origin[problem.order[0]];
  CLMVI_TRY(clmvi_marks_make(&self->marks, contents, &marking));
  const clmvi_point_job sizes = job_on_marks(self, &stencil->problem);
  if (self->has_directory)
    self->marks.info.directory =
        clmvi_marks_append(&self->marks, directory_words(&sizes) * (int64_t)sizeof(cl_uint2));
  if (self->has_map)
    self->marks.info.map = clmvi_marks_append(&self->marks, map_bytes(&sizes));
  return CL_SUCCESS;
}

static cl_int upload_marks(clmvi_points *self, clmv_stencil stencil, cl_command_queue queue) {
  clmvi_bytes contents = {0};
  cl_int status = make_marks(self, stencil, &contents);
  if (status == CL_SUCCESS)
    status = clmvi_buffer_create(&stencil->context->device, CL_MEM_READ_WRITE, self->marks.bytes,
                                 NULL, &self->buffer);
  if (status == CL_SUCCESS)
    status = CLMVI_CALL(clEnqueueWriteBuffer, queue, self->buffer, CL_TRUE, 0, contents.count,
                        contents.items, 0, NULL, NULL);
  free(contents.items);
  return status;
}

cl_int clmvi_points_build(clmvi_points *self, clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_chain chain = {.in_order = true};
  CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &chain.queue));
  self->group = GROUP;
  const bool needs_visits = find_tables(self, stencil);
  CLMVI_TRY(upload_marks(self, stencil, chain.queue));
  for (size_t i = 0; i < self->sets.count; i++)
    CLMVI_TRY(prepare_set(self, stencil, i));
  for (int i = 0; i < problem->field_count && needs_visits; i++)
    if (clmvi_is_probed(&problem->arrays[i]))
      CLMVI_TRY(build_kernel(self, stencil, CLMVI_VISIT, problem->arrays[i].type));
  if (self->has_directory)
    CLMVI_TRY(build_kernel(self, stencil, CLMVI_LIST_MARKS, CLMV_TYPE_FLOAT));
  if (self->has_map)
    CLMVI_TRY(build_kernel(self, stencil, CLMVI_MAP_MARKS, CLMV_TYPE_FLOAT));
  CLMVI_TRY(clmvi_points_locate(stencil, self, &chain));
  return CLMVI_CALL(clFinish, chain.queue);
}

/* ---- A batch ---- */

static cl_int stage_rows(clmv_stencil stencil, size_t number, int64_t steps, clmvi_chain *chain) {
  const rows both = rows_of(stencil->points, stencil, number, stencil->step, steps);
  if (!is_foreign(stencil, &stencil->points->sets.items[number]))
    return clmvi_copy_in_chain(stencil->context, &both.staged, &both.given, false, chain);
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(&stencil->leader->device, &queue));
  return clmv_copy_across(stencil->context, chain->queue, &both.staged, stencil->leader, queue,
                          &both.given, 0, NULL);
}

cl_int clmvi_points_spread(clmv_stencil stencil, int64_t steps, clmvi_chain *chain) {
  const clmvi_points *self = stencil->points;
  for (size_t i = 0; i < self->sets.count; i++) {
    if (!self->sets.items[i].are_sources || self->sets.items[i].count == 0)
      continue;
    CLMVI_TRY(stage_rows(stencil, i, steps, chain));
    CLMVI_TRY(launch_for_set(stencil, i, steps, chain));
  }
  return CL_SUCCESS;
}

clmvi_points_info clmvi_points_at(clmv_stencil stencil, int64_t steps) {
  clmvi_points_info info = stencil->points->marks.info;
  info.addends += steps * info.addend_count * clmvi_word(&stencil->problem);
  info.samples += steps * info.sample_count * clmvi_word(&stencil->problem);
  return info;
}

static clmv_view view_of_range(clmv_stencil stencil, int64_t start, int64_t end) {
  return (clmv_view){.struct_size = sizeof(clmv_view),
                     .buffer = stencil->points->buffer,
                     .offset = start,
                     .element_size = sizeof(uint32_t),
                     .rank = 1,
                     .shape = {(end - start) / (int64_t)sizeof(uint32_t)},
                     .strides = {sizeof(uint32_t)}};
}

clmv_view clmvi_points_addends(clmv_stencil stencil, int64_t steps) {
  return view_of_range(stencil, clmvi_points_at(stencil, 0).addends,
                       clmvi_points_at(stencil, steps).addends);
}

clmv_view clmvi_points_samples(clmv_stencil stencil, int64_t steps) {
  return view_of_range(stencil, clmvi_points_at(stencil, 0).samples,
                       clmvi_points_at(stencil, steps).samples);
}

cl_int clmvi_points_visit(clmv_stencil stencil, int array, const clmv_view *view, int64_t step,
                          clmvi_chain *chain) {
  const clmvi_points *self = stencil->points;
  const clmvi_problem *problem = &stencil->problem;
  clmvi_point_job given = job_on_marks(self, problem);
  if (stencil->belt) {
    const clmvi_planes *planes = &stencil->belt->front.launched;
    given.low = (planes->low - problem->origin[problem->order[0]]) * given.plane_cells;
    given.high = given.low + (planes->high - planes->low) * given.plane_cells;
  }
  if (given.count == 0 || given.low == given.high)
    return CL_SUCCESS;
  given.points = clmvi_points_at(stencil, step);
  given.array = clmvi_place_of(view, clmvi_axis_in_memory_order(problem, CLMVI_Z),
                               clmvi_axis_in_memory_order(problem, CLMVI_Y));
  given.probe = clmvi_probes_before(problem, array);
  given.probes = clmvi_probes_before(problem, problem->array_count);
  return launch(self, CLMVI_VISIT, view->type, &given, view->buffer, chain);
}

cl_int clmvi_points_collect(clmv_stencil stencil, int64_t step, int64_t steps, clmvi_chain *chain) {
  const clmvi_points *self = stencil->points;
  for (size_t i = 0; i < self->sets.count && !stencil->is_helper; i++) {
    if (self->sets.items[i].are_sources || self->sets.items[i].count == 0)
      continue;
    const rows both = rows_of(self, stencil, i, step, steps);
    CLMVI_TRY(launch_for_set(stencil, i, steps, chain));
    CLMVI_TRY(clmvi_copy_in_chain(stencil->context, &both.given, &both.staged, false, chain));
  }
  return CL_SUCCESS;
}
