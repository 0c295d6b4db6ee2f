/* A small time loop, for the scenarios of one rank and of two. A step adds to each cell of u its
 * right neighbour, through a temporary; a source adds 100 to the cell 1, and the cell 0 is
 * recorded. */
#ifndef CLMOVE_TESTS_FAULTS_LOOPS_H
#define CLMOVE_TESTS_FAULTS_LOOPS_H

#include "scenarios.h"

#include <string.h>

/* A line with the bits of floats. */
static inline line as_floats(line numbers) {
  for (int i = 0; i < numbers.length; i++) {
    const float number = (float)numbers.cells[i];
    memcpy(&numbers.cells[i], &number, sizeof number);
  }
  return numbers;
}

static inline memory *new_floats(place where, line numbers) {
  memory *made = new_line(where, as_floats(numbers));
  made->view.type = CLMV_TYPE_FLOAT;
  return made;
}

typedef struct small_loop {
  memory *u, *copy, *peak, *wavelet, *trace;
  clmv_view result, series[2];
  clmv_points source, receiver;
} small_loop;

/* It has rows for two steps. */
static inline void open_loop(small_loop *self, const scenario *what, line u) {
  static const int64_t cells[] = {1, 0};
  *self = (small_loop){
      new_floats(what->dst, u), new_floats(what->dst, u), new_floats(what->src, LINE(0)),
      .wavelet = new_floats(what->src, LINE(100, 100)), .trace = new_floats(what->src, LINE(0, 0))};
  self->result = self->peak->view;
  self->result.rank = 0;
  self->series[0] = self->wavelet->view;
  self->series[1] = self->trace->view;
  for (int i = 0; i < 2; i++)
    self->series[i].shape[self->series[i].rank++] = 1;
  self->source = (clmv_points){sizeof self->source, "u", .count = 1, .cells = &cells[0],
                               .series = &self->series[0]};
  self->receiver = (clmv_points){sizeof self->receiver, "u", .count = 1, .cells = &cells[1],
                                 .series = &self->series[1]};
}

/* A failure is final, so the build reports it. */
static inline void describe_loop(const small_loop *self, clmv_stencil stencil) {
  const clmv_field_options wraps = clmv_field_uniform(0, CLMV_RULE_WRAP);
  clmv_stencil_set_functions(stencil, "float sum(float a, float b) { return a + b; }");
  clmv_stencil_add_stage(stencil, "t_next = u(0);", (int64_t[]){0}, NULL);
  clmv_stencil_add_stage(stencil, "u_next = sum(u(0), t(1));", NULL, NULL);
  clmv_stencil_add_stage(stencil, "copy_next = peak_next = u(0);", NULL, NULL);
  clmv_stencil_add_field(stencil, "u", &self->u->view, &wraps);
  clmv_stencil_add_temporary(stencil, "t", CLMV_TYPE_FLOAT, 0, &wraps);
  clmv_stencil_add_output(stencil, "copy", &self->copy->view, &wraps);
  clmv_stencil_add_reduction(stencil, "peak", CLMV_REDUCTION_MAX, &self->result);
  clmv_stencil_add_sources(stencil, &self->source);
  clmv_stencil_add_receivers(stencil, &self->receiver);
}

static inline cl_int rebind_loop(const small_loop *self, clmv_stencil stencil) {
  return clmv_stencil_rebind_points(stencil, 1, (const clmv_points *[]){&self->source}, 1,
                                    (const clmv_points *[]){&self->receiver});
}

#endif
