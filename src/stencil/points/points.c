/* Keeps the sets, brings their tables to the device, and launches the kernel of series.cl. */
#include "stencil/points/points.h"

#include "base/hash.h"
#include "copy/one_shot.h"
#include "halo/halo.h"
#include "kernels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- The sets ---- */

cl_int clmvi_points_create(clmvi_points **points) {
  *points = calloc(1, sizeof **points);
  return clmvi_allocated(*points, sizeof **points);
}

void clmvi_points_release(clmvi_points *self) {
  if (!self)
    return;
  for (size_t i = 0; i < self->sets.count; i++)
    clmvi_point_set_release(&self->sets.items[i]);
  free(self->sets.items);
  for (int job = 0; job < CLMVI_POINT_JOBS; job++)
    for (int type = 0; type <= CLMV_TYPE_DOUBLE - CLMV_TYPE_HALF; type++)
      if (self->kernels[job][type])
        clReleaseKernel(self->kernels[job][type]);
  if (self->buffer)
    clReleaseMemObject(self->buffer);
  free(self);
}

static cl_int tell_array(const clmvi_point_set *set, clmv_stencil stencil) {
  clmvi_array *array = &stencil->problem.arrays[clmvi_array_of_set(set, &stencil->problem)];
  bool *has_any = set->are_sources ? &array->has_sources : &array->has_receivers;
  if (stencil->built && !*has_any)
    return clmvi_fail(CLMV_ERROR_REBIND, "the stencil was built without any in %s%s",
                      array->components.count > 1 ? "that component of " : "", array->name);
  *has_any = true;
  return CL_SUCCESS;
}

/* Whether a set is the same points as the one before, in the next component. */
static bool continues(const clmvi_point_set *set, const clmvi_point_set *before) {
  return set->are_sources == before->are_sources && set->list == before->list &&
         set->component == before->component + 1 && strcmp(set->array, before->array) == 0;
}

cl_int clmvi_points_add(clmvi_points *self, clmv_stencil stencil, const clmv_points *given,
                        bool are_sources) {
  if (self->sets.count == CLMV_MAX_POINT_SETS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a stencil has at most %d sets of points",
                      CLMV_MAX_POINT_SETS);
  clmvi_point_set blank = {.are_sources = are_sources};
  int64_t taps = 0;
  for (size_t i = 0; i < self->sets.count; i++) {
    if (self->sets.items[i].are_sources == are_sources)
      blank.number = self->sets.items[i].number + 1;
    taps += (int64_t)self->sets.items[i].taps.count;
  }
  CLMVI_TRY(CLMVI_APPEND(&self->sets, blank));
  clmvi_point_set *set = &self->sets.items[self->sets.count - 1];
  cl_int status = clmvi_point_set_read(set, stencil, given, CLMV_MAX_POINT_CELLS - taps);
  if (set > self->sets.items && continues(set, set - 1))
    set->number--;
  if (status == CL_SUCCESS)
    status = tell_array(set, stencil);
  if (status != CL_SUCCESS)
    clmvi_say_first(CLMVI_SET_FORMAT ": ", CLMVI_SET_NAME(set));
  return status;
}

uint64_t clmvi_points_hash(const clmvi_points *self) {
  uint64_t hash = 0;
  for (size_t i = 0; self && i < self->sets.count; i++) {
    const clmvi_point_set *set = &self->sets.items[i];
    const int64_t numbers[] = {set->are_sources, set->component, set->series.view.shape[0]};
    clmvi_hash_mix(&hash, numbers, sizeof numbers);
    clmvi_hash_mix(&hash, set->array, strlen(set->array));
    clmvi_hash_mix(&hash, set->starts, (size_t)(set->count + 1) * sizeof *set->starts);
    for (size_t j = 0; j < set->taps.count; j++) {
      const clmvi_tap *tap = &set->taps.items[j];
      clmvi_hash_mix(&hash, tap->cell, sizeof tap->cell);
      clmvi_hash_mix(&hash, &tap->weight, sizeof tap->weight);
    }
  }
  return hash;
}

cl_int clmvi_points_place(clmvi_points *self, int axes, const int64_t *whole) {
  for (size_t i = 0; i < self->sets.count; i++)
    CLMVI_TRY(clmvi_point_set_place(&self->sets.items[i], axes, whole));
  return CL_SUCCESS;
}

cl_int clmvi_points_check_run(const clmvi_points *self, int64_t step, int64_t steps) {
  for (size_t i = 0; i < self->sets.count && steps > 0; i++) {
    const clmvi_point_set *set = &self->sets.items[i];
    if (step + steps > set->series.view.shape[0])
      return clmvi_fail(CLMV_ERROR_INDEX,
                        CLMVI_SET_FORMAT ": the run would reach step %" PRId64
                                         ", and the series has %" PRId64 " rows",
                        CLMVI_SET_NAME(set), step + steps - 1, set->series.view.shape[0]);
  }
  return CL_SUCCESS;
}

/* ---- Launches ---- */

static const clmvi_source SERIES = {clmvi_series_cl, "clmv_series", {"JOB", "SIZE", "WORD"}};

/* A fixed size of group, since some drivers compile a kernel again for each. */
enum { GROUP = 64 };

static cl_int launch(const clmvi_points *self, int job, clmv_type type,
                     const clmvi_point_job *given, cl_mem array, clmvi_chain *chain) {
  cl_kernel kernel = self->kernels[job][type - CLMV_TYPE_HALF];
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, 0, sizeof *given, given));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, 1, sizeof(cl_mem), &self->buffer));
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, 2, sizeof(cl_mem), &array));
  const size_t global[] = {(size_t)clmvi_round_up(given->count, (int64_t)self->group),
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

/* ---- Building ---- */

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

static cl_int prepare_set(clmvi_points *self, clmv_stencil stencil, size_t number) {
  const clmvi_point_set *set = &self->sets.items[number];
  const int64_t steps = clmvi_min(self->marks.batch, set->series.view.shape[0]);
  const rows both = rows_of(self, stencil, number, 0, steps);
  CLMVI_TRY(build_kernel(self, stencil, job_of_set(set), type_of_set(stencil, set)));
  if (set->are_sources)
    return clmvi_copy_prepare(stencil->context, &both.staged, &both.given);
  return clmvi_copy_prepare(stencil->context, &both.given, &both.staged);
}

static clmvi_marking marking_for(const clmvi_points *self, clmv_stencil stencil) {
  clmvi_marking marking = {.problem = &stencil->problem,
                           .sets = self->sets.items,
                           .set_count = self->sets.count,
                           .needs_cells = !clmvi_is_fused(stencil),
                           .depth = 1};
  for (const clmvi_kernel *kernel = stencil->kernels; kernel < stencil->kernels + CLMVI_DUTIES;
       kernel++) {
    if (!kernel->kernel)
      continue;
    const bool visits = clmvi_visits_points(&kernel->sweep, &stencil->problem);
    marking.needs_cells |= !visits;
    marking.needs_directory |= visits;
    marking.needs_map |=
        visits && !clmvi_is_cpu(&stencil->facts) && kernel->sweep.reach[CLMVI_Z] > 0;
    marking.depth = (int)clmvi_max(marking.depth, kernel->sweep.depth);
  }
  for (int axis = 0; axis < stencil->problem.axes && stencil->halo; axis++)
    marking.is_ring[axis] =
        stencil->halo->transport->periodic[axis] && stencil->neighbours[axis][0];
  return marking;
}

static cl_int upload_tables(clmvi_points *self, clmv_stencil stencil,
                            const clmvi_marking *marking) {
  clmvi_bytes contents = {0};
  cl_int status = clmvi_marks_make(&self->marks, &contents, marking);
  self->bytes = (int64_t)contents.count;
  if (status == CL_SUCCESS)
    status = clmvi_buffer_create(&stencil->context->device, CL_MEM_READ_WRITE, self->bytes,
                                 contents.items, &self->buffer);
  free(contents.items);
  CLMVI_TRY(status);
  return clmvi_buffer_commit(&stencil->context->device, self->buffer);
}

cl_int clmvi_points_build(clmvi_points *self, clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  self->group = GROUP;
  const clmvi_marking marking = marking_for(self, stencil);
  CLMVI_TRY(upload_tables(self, stencil, &marking));
  for (size_t i = 0; i < self->sets.count; i++)
    CLMVI_TRY(prepare_set(self, stencil, i));
  for (int i = 0; i < problem->field_count && marking.needs_cells; i++)
    if (clmvi_is_probed(&problem->arrays[i]))
      CLMVI_TRY(build_kernel(self, stencil, CLMVI_VISIT, problem->arrays[i].type));
  return CL_SUCCESS;
}

/* ---- A batch ---- */

cl_int clmvi_points_spread(clmv_stencil stencil, int64_t steps, clmvi_chain *chain) {
  const clmvi_points *self = stencil->points;
  for (size_t i = 0; i < self->sets.count; i++) {
    if (!self->sets.items[i].are_sources || self->sets.items[i].count == 0)
      continue;
    const rows both = rows_of(self, stencil, i, stencil->step, steps);
    CLMVI_TRY(clmvi_copy_in_chain(stencil->context, &both.staged, &both.given, false, chain));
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
  if (self->marks.count == 0)
    return CL_SUCCESS;
  const clmvi_point_job given = {
      .points = clmvi_points_at(stencil, step),
      .count = self->marks.count,
      .steps = 1,
      .cells = self->marks.cells,
      .array = clmvi_place_of(view, clmvi_axis_in_memory_order(problem, CLMVI_Z),
                              clmvi_axis_in_memory_order(problem, CLMVI_Y)),
      .probe = clmvi_probes_before(problem, array),
      .probes = clmvi_probes_before(problem, problem->array_count)};
  return launch(self, CLMVI_VISIT, view->type, &given, view->buffer, chain);
}

cl_int clmvi_points_collect(clmv_stencil stencil, int64_t step, int64_t steps, clmvi_chain *chain) {
  const clmvi_points *self = stencil->points;
  for (size_t i = 0; i < self->sets.count; i++) {
    if (self->sets.items[i].are_sources || self->sets.items[i].count == 0)
      continue;
    const rows both = rows_of(self, stencil, i, step, steps);
    CLMVI_TRY(launch_for_set(stencil, i, steps, chain));
    CLMVI_TRY(clmvi_copy_in_chain(stencil->context, &both.given, &both.staged, false, chain));
  }
  return CL_SUCCESS;
}
