#include "copy/moves/job.h"

#include "copy/moves/operation.h"
#include "copy/routes/walk/rows.h"
#include "layout/types.h"

#include <string.h>

static int64_t number_size(uint32_t form, clmvi_side side) {
  return !form ? 1 : side == CLMVI_DST ? CLMVI_DST_SIZE(form) : CLMVI_SRC_SIZE(form);
}

/* The axes from `first` on. */
static clmvi_box box_of(const clmvi_move *move, int first, uint32_t form) {
  const clmv_view *dst = &move->views[CLMVI_DST], *src = &move->views[CLMVI_SRC];
  const int64_t to = number_size(form, CLMVI_DST), from = number_size(form, CLMVI_SRC);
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
    const clmv_view *view = &move->views[side], *list = &move->lists[side].view;
    clmvi_lookup *lookup = &job.lists[side];
    lookup->rows = view->shape[0];
    lookup->row_stride = view->shape[0] > 1 ? view->strides[0] : 0;
    if (!list->type)
      continue;
    lookup->offset = list->offset;
    lookup->stride = list->strides[0];
    lookup->wrap = move->lists[side].wraps && clmvi_type_is_signed(list->type) ? lookup->rows : 0;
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

int64_t clmvi_job_numbers(const clmvi_script *script, const clmvi_job *job) {
  const clmvi_box box = clmvi_job_box(job, NULL);
  return clmvi_box_bytes(&box) /
         (job->form ? CLMVI_DST_SIZE(job->form) : clmvi_box_word(script, &box));
}

void clmvi_job_halve(const clmvi_job *job, clmvi_job halves[2]) {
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

static uint32_t plain_form(int64_t word) {
  return CLMVI_FORM((uint32_t)word, (uint32_t)word, (uint32_t)word, CLMVI_COPY);
}

/* A CPU needs no alignment. Its lanes only say whether every run is one number. A plan also
 * takes a short run, such as three floats, as one word. */
static uint32_t cpu_form(const clmvi_job *job, bool one_shot) {
  const int64_t run = job->box.run;
  const bool is_word =
      CLMVI_VECTOR % run == 0 || (!one_shot && run % 4 == 0 && run <= CLMVI_SIZE_BITS);
  const uint32_t form = job->form ? job->form : plain_form(is_word ? run : 1);
  return form | CLMVI_LANES(run == CLMVI_DST_SIZE(form) ? 1 : 2);
}

uint32_t clmvi_job_form(const clmvi_script *script, const clmvi_job *job, bool compiled) {
  if (clmvi_is_cpu(&script->facts))
    return cpu_form(job, script->one_shot);
  if (!job->form) {
    const clmvi_box box = clmvi_job_box(job, NULL);
    return plain_form(clmvi_box_word(script, &box)) | CLMVI_LANES(1);
  }
  const int64_t size = CLMVI_DST_SIZE(job->form),
                lanes = CLMVI_VECTOR / clmvi_max(size, CLMVI_SRC_SIZE(job->form));

  if (compiled && !job->groups.exist && job->box.run >= lanes * size &&
      clmvi_job_is_aligned(script, job, lanes))
    return job->form | CLMVI_LANES(lanes);
  return job->form | CLMVI_LANES(1) | (clmvi_job_is_aligned(script, job, 1) ? 0 : CLMVI_MISALIGNED);
}

void clmvi_job_describe(const clmvi_script *script, const clmvi_job *job, uint32_t form,
                        int64_t launch_bytes, clmvi_job_walk *walk) {
  int axis = 0;
  clmvi_box box = clmvi_job_box(job, &axis);
  if (job->listed)
    box.axes[axis].stride[CLMVI_DST] = box.axes[axis].stride[CLMVI_SRC] = 0;
  *walk = (clmvi_job_walk){{job->lists[CLMVI_DST], job->lists[CLMVI_SRC]}, .form = form};
  clmvi_walk_describe(script, &box, false, launch_bytes, &walk->walk);
  if (!clmvi_is_cpu(&script->facts))
    clmvi_walk_cut(&box, CLMVI_LANES_OF(form) * CLMVI_DST_SIZE(form), 0, &walk->walk);
  if (!job->listed)
    return;
  int64_t period = walk->walk.grains_per_run.value;
  for (int i = 0; i < axis; i++)
    period *= box.axes[i].length;
  walk->period = clmvi_divisor_of(period);
  walk->positions = clmvi_divisor_of(job->positions);
  walk->first_position = (uint32_t)job->first_position;
  walk->first_mark = clmvi_job_first_mark(job);
  walk->listed = true;
  walk->groups = job->groups;
}
