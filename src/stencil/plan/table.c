/* The only list of the schedules. Each row is defined in its schedule's file in schedules/. */
#include "stencil/plan/table.h"

extern const clmvi_schedule_row clmvi_schedule_plain;
extern const clmvi_schedule_row clmvi_schedule_plain_cpu;
extern const clmvi_schedule_row clmvi_schedule_streamed_gpu;
extern const clmvi_schedule_row clmvi_schedule_streamed_cpu;
extern const clmvi_schedule_row clmvi_schedule_resident_gpu;
extern const clmvi_schedule_row clmvi_schedule_resident_cpu;
extern const clmvi_schedule_row clmvi_schedule_local;
extern const clmvi_schedule_row clmvi_schedule_gathered;

const clmvi_schedule_row *const clmvi_schedule_rows[] = {
    &clmvi_schedule_plain,        &clmvi_schedule_plain_cpu,    &clmvi_schedule_streamed_gpu,
    &clmvi_schedule_streamed_cpu, &clmvi_schedule_resident_gpu, &clmvi_schedule_resident_cpu,
    &clmvi_schedule_local,        &clmvi_schedule_gathered,     NULL,
};

const char *clmv_schedule_name(clmv_schedule schedule) {
  if (schedule == CLMV_SCHEDULE_AUTO)
    return "auto";
  for (const clmvi_schedule_row *const *row = clmvi_schedule_rows; *row; row++)
    if ((*row)->id == schedule)
      return (*row)->name;
  return NULL;
}
