/* The suites. Each adds a row to the rig for every case that the options select. */
#ifndef CLMOVE_BENCH_HARNESS_SUITES_H
#define CLMOVE_BENCH_HARNESS_SUITES_H

#include "bench/harness/rig.h"

void suite_transpose(rig *on);
void suite_layout(rig *on);
void suite_rows(rig *on);
void suite_host(rig *on);
void suite_staging(rig *on);
void suite_header(rig *on);
void suite_halo(rig *on);
void suite_indexed(rig *on);
void measure_repeats(rig *on); /* a part of that */
void suite_reductions(rig *on);
void suite_stencil(rig *on);
void suite_applications(rig *on);
void suite_unseen(rig *on);
void suite_scale(rig *on);
void suite_calls(rig *on);
void suite_planning(rig *on);
void suite_soak(rig *on);

#endif
