/* Gives a program's stages, arrays and points to the library. */
#include "bench/programs/by_clmove.h"

#include <stdlib.h>

static clmv_view view_of(const program *what, int array, cl_mem buffer) {
  const program_array *own = &what->arrays[array];
  int64_t shape[CLMV_MAX_STENCIL_AXES];
  for (int axis = 0; axis < what->axes; axis++)
    shape[axis] = own->is_profile && axis != own->axis ? 1 : what->shape[axis];
  clmv_view view;
  MUST(clmv_view_buffer(&view, buffer, clmv_type_size(own->type), what->axes, shape, CLMV_ORDER_C));
  view.type = own->type;
  return view;
}

static clmv_view view_of_floats(cl_mem buffer, int rank, const int64_t *shape) {
  clmv_view view;
  MUST(clmv_view_buffer(&view, buffer, sizeof(float), rank, shape, CLMV_ORDER_C));
  view.type = CLMV_TYPE_FLOAT;
  return view;
}

/* BOUNDARY_VALUE as a number of the type. */
static const void *boundary_value(clmv_type type) {
  static const cl_uchar as_uchar = BOUNDARY_VALUE;
  static const cl_ushort as_ushort = BOUNDARY_VALUE;
  static const cl_int as_int = BOUNDARY_VALUE;
  static const cl_half as_half = 0x3c00;
  static const cl_float as_float = BOUNDARY_VALUE;
  static const cl_double as_double = BOUNDARY_VALUE;
  static const void *const values[] = {
      [CLMV_TYPE_UINT8] = &as_uchar, [CLMV_TYPE_UINT16] = &as_ushort,
      [CLMV_TYPE_INT32] = &as_int,   [CLMV_TYPE_HALF] = &as_half,
      [CLMV_TYPE_FLOAT] = &as_float, [CLMV_TYPE_DOUBLE] = &as_double};
  return values[type];
}

static clmv_field_options boundary_of(const program *what, clmv_type type) {
  clmv_field_options boundary = {.struct_size = sizeof boundary};
  for (int axis = 0; axis < what->axes; axis++)
    for (int side = 0; side < 2; side++) {
      boundary.rule[axis][side] = what->rules[axis];
      if (what->rules[axis] == CLMV_RULE_CONSTANT)
        boundary.value[axis][side] = boundary_value(type);
    }
  return boundary;
}

static void add_components(clmv_stencil stencil, const program_state *state) {
  const program *what = state->what;
  const clmv_field_options boundary = boundary_of(what, CLMV_TYPE_FLOAT);
  clmv_view view = view_of(what, 0, state->components);
  for (int i = 0; i < what->array_count; i++)
    view.shape[view.rank] += what->arrays[i].role != INPUT;
  view.strides[view.rank++] = (int64_t)component_bytes(what);
  MUST(clmv_stencil_add_field(stencil, "f", &view, &boundary));
}

static void add_array(clmv_stencil stencil, const program_state *state, int index) {
  const program_array *array = &state->what->arrays[index];
  const clmv_field_options boundary = boundary_of(state->what, array->type);
  const clmv_view view = view_of(state->what, index, state->arrays[index]);
  const clmv_view result = view_of_floats(state->maximum, 0, NULL);
  if (array->role == INPUT)
    MUST(clmv_stencil_add_input(stencil, array->name, &view, &boundary));
  else if (array->role == OUTPUT)
    MUST(clmv_stencil_add_output(stencil, array->name, &view, &boundary));
  else if (array->role == TEMPORARY)
    MUST(clmv_stencil_add_temporary(stencil, array->name, array->type, 0, &boundary));
  else if (array->role == TERMS)
    MUST(clmv_stencil_add_reduction(stencil, array->name, CLMV_REDUCTION_MAX, &result));
  else if (!state->components)
    MUST(clmv_stencil_add_field(stencil, array->name, &view, &boundary));
}

static void add_stage(clmv_stencil stencil, const program *what, const program_stage *stage) {
  char *body = NULL;
  for (int axis = 0; axis < what->axes && stage->colour; axis++)
    append(&body, "%sCLMV_INDEX(%d)", axis > 0 ? " + " : "if ((", axis);
  if (stage->colour)
    append(&body, ") %% 2 == %d) {\n%s}", stage->colour - 1, stage->body);
  MUST(clmv_stencil_add_stage(stencil, body ? body : stage->body,
                              stage->has_region ? stage->low : NULL,
                              stage->has_region ? stage->high : NULL));
  free(body);
}

static void add_points(clmv_stencil stencil, const program *what, const program_points *own,
                       cl_int (*add)(clmv_stencil, const clmv_points *)) {
  if (own->count == 0)
    return;
  const clmv_view series = view_of_floats(own->series, 2, (int64_t[]){what->steps, own->count});
  const clmv_points points = {sizeof points, what->arrays->name, .count = own->count,
                              .cells = own->cells, .series = &series};
  MUST(add(stencil, &points));
}

cl_int clmove_build(clmv_stencil *stencil, const program_state *state, const device *on,
                    const clmv_stencil_options *pins) {
  const program *what = state->what;
  const char *body = what->fused_body ? what->fused_body : what->components_body;
  const cl_int status =
      clmv_stencil_create(on->context, body, what->axes, what->radius, pins, stencil);
  if (status != CL_SUCCESS)
    return status;
  for (int i = 0; i < what->stage_count && !body; i++)
    add_stage(*stencil, what, &what->stages[i]);
  if (state->components)
    add_components(*stencil, state);
  for (int i = 0; i < what->array_count; i++)
    add_array(*stencil, state, i);
  add_points(*stencil, what, &state->sources, clmv_stencil_add_sources);
  add_points(*stencil, what, &state->receivers, clmv_stencil_add_receivers);
  return clmv_stencil_build(*stencil);
}

static void run_into_out(clmv_stencil stencil, const program_state *state, const device *on) {
  const program *what = state->what;
  clmv_view views[MAX_PROGRAM_ARRAYS];
  const clmv_view *outs[MAX_PROGRAM_ARRAYS];
  size_t count = 0;
  for (int i = 0; i < what->array_count; i++)
    if (what->arrays[i].role != INPUT) {
      views[count] = view_of(what, i, state->seconds[i]);
      outs[count] = &views[count];
      count++;
    }
  MUST(
      clmv_enqueue_stencil_into(stencil, on->queue, what->steps, count, outs, NULL, 0, NULL, NULL));
}

void clmove_run(clmv_stencil stencil, const program_state *state, const device *on) {
  const program *what = state->what;
  if (what->into_out) {
    run_into_out(stencil, state, on);
    return;
  }
  MUST(clmv_stencil_set_step(stencil, 0));
  for (int64_t left = what->steps, steps = 0; left > 0; left -= steps) {
    steps = what->every > 0 && what->every < left ? what->every : left;
    MUST(clmv_enqueue_stencil(stencil, on->queue, steps, 0, NULL, NULL));
    float maximum = 0;
    if (program_terms(what) >= 0)
      device_read(on, state->maximum, sizeof maximum, &maximum);
  }
}
