/* Appends the launches for lists that may repeat a row. */
#include "copy/routes/repeats/fold.h"

#include "kernels.h"

static const clmvi_source FOLD_GPU = {
    clmvi_fold_gpu_cl, "clmv_fold_entries", {"FORM0", "GROUP", "SUMS"}};
static const clmvi_source FOLD_CPU = {clmvi_fold_cpu_cl, "clmv_fold_entries", {"FORM0"}};

/* As in repeats.cl. */
enum { BUFFERS = 6 };

/* From this many numbers on, the time of a long sum is worth a compile. */
static const int64_t MIN_COMPILED_NUMBERS = 16384;

clmvi_entries clmvi_entries_of(const clmvi_job *job) {
  return (clmvi_entries){{job->lists[CLMVI_DST], job->lists[CLMVI_SRC]},
                         .count = (uint32_t)job->positions,
                         .first_report = clmvi_job_first_report(job)};
}

cl_int clmvi_entries_append(clmvi_script *script, const clmvi_job *job, int64_t groups,
                            clmvi_command **command) {
  const clmvi_box box = clmvi_job_box(job, NULL);
  CLMVI_TRY(clmvi_command_append(script, CLMV_ROUTE_COMPUTE, &box, command));
  const int memories[BUFFERS] = {box.memory[CLMVI_DST],       box.memory[CLMVI_SRC],
                                 job->list_memory[CLMVI_DST], job->list_memory[CLMVI_SRC],
                                 CLMVI_BAD_INDICES,           CLMVI_WORKSPACE};
  memcpy((*command)->memories, memories, sizeof memories);
  (*command)->buffer_count = (*command)->memory_count = BUFFERS;
  (*command)->groups = (size_t)groups;
  return CL_SUCCESS;
}

cl_int clmvi_fold_append(clmvi_script *script, const clmvi_job *job, const clmvi_fold *fold,
                         int64_t groups) {
  const clmvi_facts *facts = &script->facts;
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_entries_append(script, job, groups, &command));
  command->form = job->form;
  command->listed[CLMVI_DST] = command->in_list_order = true;
  command->listed[CLMVI_SRC] = job->lists[CLMVI_SRC].number != 0;
  CLMVI_SET_PARAMETERS(command, *fold);
  const bool compiled = !job->form || clmvi_job_numbers(script, job) >= MIN_COMPILED_NUMBERS;
  const int64_t form = compiled ? fold->form : CLMVI_ANY_FORM;
  if (clmvi_is_cpu(facts))
    command->variant = (clmvi_variant){&FOLD_CPU, {form}};
  else
    command->variant =
        (clmvi_variant){&FOLD_GPU, {form, facts->group_size, CLMVI_READS_DST(fold->form)}};
  return CL_SUCCESS;
}
