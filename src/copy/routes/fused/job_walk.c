/* Completes the form of a job for a kind of device, and cuts the job into grains. */
#include "copy/routes/fused/job_walk.h"

#include "copy/routes/shared/sizes.h"
#include "copy/routes/walk/walk.h"

#include <stddef.h>
#include <string.h>

static uint32_t plain_form(int64_t word) {
  return CLMVI_FORM((uint32_t)word, (uint32_t)word, (uint32_t)word, CLMVI_COPY);
}

/* A CPU needs no alignment. Its lanes only say whether every run is one number. A plan also
 * takes a short run, such as three floats, as one word. */
static uint32_t cpu_form(const clmvi_job *job, bool one_shot) {
  const int64_t run = job->box.run;
  const bool is_word =
      CLMVI_VECTOR % run == 0 || (!one_shot && run % 4 == 0 && run <= CLMVI_SIZE_BITS);
  uint32_t form = job->form;
  if (!form)
    form = plain_form(is_word ? run : 1);
  const int lanes = run == CLMVI_DST_SIZE(form) ? 1 : 2;
  return form | CLMVI_LANES(lanes);
}

uint32_t clmvi_job_form(const clmvi_script *script, const clmvi_job *job, bool compiled) {
  if (compiled && !job->form && !job->listed)
    return CLMVI_WALK_FORM;
  if (clmvi_is_cpu(&script->facts))
    return cpu_form(job, script->one_shot);
  if (!job->form) {
    const clmvi_box box = clmvi_job_box(job, NULL);
    return plain_form(clmvi_box_word(script, &box)) | CLMVI_LANES(1);
  }
  const int64_t size = CLMVI_DST_SIZE(job->form);
  const int64_t lanes = CLMVI_VECTOR / clmvi_max(size, CLMVI_SRC_SIZE(job->form));
  if (compiled && !job->groups.exist && job->box.run >= lanes * size &&
      clmvi_job_is_aligned(script, job, lanes))
    return job->form | CLMVI_LANES(lanes);
  if (clmvi_job_is_aligned(script, job, 1))
    return job->form | CLMVI_LANES(1);
  return job->form | CLMVI_LANES(1) | CLMVI_MISALIGNED;
}

void clmvi_job_describe(const clmvi_script *script, const clmvi_job *job, uint32_t form,
                        int64_t launch_bytes, clmvi_job_walk *walk) {
  /* The walk is most of the struct, and is set whole below. */
  memset(walk, 0, offsetof(clmvi_job_walk, walk));
  walk->form = form;
  if (form == CLMVI_WALK_FORM) {
    const bool as_rows = clmvi_walk_is_best_as_rows(script, &job->box);
    clmvi_walk_describe(script, &job->box, as_rows, launch_bytes, &walk->walk);
    return;
  }
  int axis = 0;
  clmvi_box box = clmvi_job_box(job, &axis);
  if (job->listed)
    box.axes[axis].stride[CLMVI_DST] = box.axes[axis].stride[CLMVI_SRC] = 0;
  walk->lists[CLMVI_DST] = job->lists[CLMVI_DST];
  walk->lists[CLMVI_SRC] = job->lists[CLMVI_SRC];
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
  walk->first_report = clmvi_job_first_report(job);
  walk->listed = true;
  walk->groups = job->groups;
}
