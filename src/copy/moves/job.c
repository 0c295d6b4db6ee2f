/* Brings a job into canonical form, measures it, and halves it. */
#include "copy/moves/job.h"

#include "copy/moves/operation.h"
#include "layout/types.h"

#include <string.h>

/* A kernel for any form takes longer for each number, and spares small moves a compile for each
 * form. From this many numbers for a CPU, or for each unit of a GPU, the forms are compiled in. */
static const int64_t MIN_COMPILED_NUMBERS = 2048;
/* One-shot calls may never come back to a pair of types. */
static const int64_t MIN_COMPILED_ONE_SHOT_NUMBERS = 32768;

static int64_t number_size(uint32_t form, clmvi_side side) {
  if (!form)
    return 1;
  return side == CLMVI_DST ? CLMVI_DST_SIZE(form) : CLMVI_SRC_SIZE(form);
}

/* The axes from `first` on. */
static clmvi_box box_of(const clmvi_move *move, int first, uint32_t form) {
  const clmv_view *dst = &move->views[CLMVI_DST];
  const clmv_view *src = &move->views[CLMVI_SRC];
  const int64_t to = number_size(form, CLMVI_DST);
  const int64_t from = number_size(form, CLMVI_SRC);
  /* The sides differ in what is contiguous, so the run starts as an axis. */
  clmvi_box box = {{move->memory[CLMVI_DST], move->memory[CLMVI_SRC]},
                   {dst->offset, src->offset},
                   .rank = 1,
                   .axes = {{(int64_t)dst->element_size / to, {to, from}}}};
  for (int i = first; i < dst->rank; i++)
    box.axes[box.rank++] = (clmvi_axis){dst->shape[i], {dst->strides[i], src->strides[i]}};
  clmvi_box_simplify(&box);
  box.run = to;
  if (box.rank > 0 && box.axes[0].stride[CLMVI_DST] == to &&
      box.axes[0].stride[CLMVI_SRC] == from) {
    box.run *= box.axes[0].length;
    memmove(box.axes, box.axes + 1, (size_t)--box.rank * sizeof *box.axes);
  }
  return box;
}

clmvi_job clmvi_job_from_move(const clmvi_move *move) {
  const uint32_t form = clmvi_form_of(move);
  clmvi_job job = {box_of(move, move->lists != NULL, form), form, .positions = 1};
  if (!move->lists)
    return job;
  job.listed = true;
  job.groups = move->lists[CLMVI_DST].groups;
  job.checked = clmvi_has_device_list(move);
  job.move = move->number;
  /* The list of dst comes last, since it is the shorter if it is grouped. */
  for (int side = CLMVI_SRC; side >= CLMVI_DST; side--) {
    const clmv_view *view = &move->views[side];
    const clmv_view *list = &move->lists[side].view;
    clmvi_lookup *lookup = &job.lists[side];
    lookup->rows = view->shape[0];
    if (view->shape[0] > 1)
      lookup->row_stride = view->strides[0];
    if (!list->type)
      continue;
    lookup->offset = list->offset;
    lookup->stride = list->strides[0];
    if (move->lists[side].wraps && clmvi_type_is_signed(list->type))
      lookup->wrap = lookup->rows;
    lookup->number = clmvi_number_of(list);
    job.list_memory[side] = move->lists[side].memory;
    job.positions = list->shape[0];
  }
  job.may_repeat = move->lists[CLMVI_DST].may_repeat && job.positions > 1;
  return job;
}

clmvi_box clmvi_job_box(const clmvi_job *job, int *axis) {
  clmvi_box box = job->box;
  if (!job->listed)
    return box;
  const clmvi_axis positions = {
      job->positions, {job->lists[CLMVI_DST].row_stride, job->lists[CLMVI_SRC].row_stride}};
  int at = box.rank++;
  for (; at > 0 && box.axes[at - 1].stride[CLMVI_DST] > clmvi_abs(positions.stride[CLMVI_DST]);
       at--)
    box.axes[at] = box.axes[at - 1];
  box.axes[at] = positions;
  if (axis)
    *axis = at;
  return box;
}

static int64_t numbers_in(const clmvi_script *script, const clmvi_box *box, uint32_t form) {
  const int64_t size = form ? CLMVI_DST_SIZE(form) : clmvi_box_word(script, box);
  return clmvi_box_bytes(box) / size;
}

int64_t clmvi_job_numbers(const clmvi_script *script, const clmvi_job *job) {
  if (!job->listed)
    return numbers_in(script, &job->box, job->form);
  const clmvi_box box = clmvi_job_box(job, NULL);
  return numbers_in(script, &box, job->form);
}

static void halve(const clmvi_job *job, clmvi_job halves[2]) {
  if (job->positions == 1) {
    clmvi_job_halve_rows(job, halves);
    return;
  }
  halves[0] = halves[1] = *job;
  halves[0].positions /= 2;
  halves[1].positions -= halves[0].positions;
  halves[1].first_position += halves[0].positions;
}

void clmvi_job_halve_rows(const clmvi_job *job, clmvi_job halves[2]) {
  halves[0] = halves[1] = *job;
  int axis = job->box.rank - 1;
  while (axis >= 0 && job->box.axes[axis].length == 1)
    axis--;
  const clmvi_axis numbers = {
      job->box.run / number_size(job->form, CLMVI_DST),
      {number_size(job->form, CLMVI_DST), number_size(job->form, CLMVI_SRC)}};
  const clmvi_axis *cut = axis < 0 ? &numbers : &job->box.axes[axis];
  const int64_t lengths[2] = {clmvi_aligned_half(cut->length),
                              cut->length - clmvi_aligned_half(cut->length)};
  for (int half = 0; half < 2; half++)
    if (axis < 0)
      halves[half].box.run = lengths[half] * cut->stride[CLMVI_DST];
    else
      halves[half].box.axes[axis].length = lengths[half];
  for (int side = 0; side < 2; side++)
    halves[1].box.offset[side] += lengths[0] * cut->stride[side];
}

bool clmvi_job_is_aligned(const clmvi_script *script, const clmvi_job *job, int64_t lanes) {
  clmvi_box box = clmvi_job_box(job, NULL);
  box.run = 0;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    if (clmvi_box_alignment(&box, side, clmvi_memory_of(script, &box, side)->buffer.alignment) <
        lanes * number_size(job->form, side))
      return false;
  return true;
}

bool clmvi_jobs_have_numbers(const clmvi_script *script, const clmvi_job *jobs, size_t count,
                             int64_t least) {
  for (size_t i = 0; i < count && least > 0; i++)
    least -= clmvi_job_numbers(script, &jobs[i]);
  return least <= 0;
}

bool clmvi_jobs_are_large(const clmvi_script *script, const clmvi_job *jobs, size_t count) {
  const clmvi_facts *facts = &script->facts;
  int64_t least = MIN_COMPILED_NUMBERS;
  if (!clmvi_is_cpu(facts))
    least *= facts->compute_units;
  if (script->one_shot && jobs->form)
    least = clmvi_max(least, MIN_COMPILED_ONE_SHOT_NUMBERS);
  return clmvi_jobs_have_numbers(script, jobs, count, least);
}

cl_int clmvi_jobs_split_large(const clmvi_script *script, clmvi_job_list *jobs) {
  for (size_t i = 0; i < jobs->count; i++)
    while (!jobs->items[i].may_repeat &&
           clmvi_job_numbers(script, &jobs->items[i]) > script->facts.max_launch_words) {
      clmvi_job halves[2];
      halve(&jobs->items[i], halves);
      jobs->items[i] = halves[0];
      CLMVI_TRY(CLMVI_APPEND(jobs, halves[1]));
    }
  return CL_SUCCESS;
}
