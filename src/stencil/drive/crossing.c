/* While one slab takes its steps, the one before leaves, and another thread uploads the next.
 * Between slabs, the belt gives to one tray, slides on, and takes from the other. */
#include "stencil/drive/crossing.h"

#include "copy/one_shot.h"
#include "runtime/crew.h"
#include "stencil/drive/reductions.h"
#include "stencil/drive/trays.h"
#include "stencil/points/points.h"
#include "stencil/run/layout.h"

typedef struct crossing {
  clmvi_step_batch *batch;
  clmv_stencil stencil;
  clmvi_belt *belt;
  const clmvi_gait *gait;
  int axis;
  int64_t lag;          /* of the planes that leave */
  clmvi_planes coming;  /* which are due in one tray */
  clmvi_planes leaving; /* which are in the other */
  cl_event is_free[2];  /* by direction: the belt is done with the tray */
} crossing;

static int64_t lag_of(const clmvi_step_batch *batch) {
  const clmvi_belt_costs *costs = &batch->stencil->belt->costs;
  return clmvi_divide_up(batch->steps, costs->depth) * costs->lag + costs->last_lag;
}

cl_int clmvi_crossing_open(clmvi_step_batch *batch) {
  clmv_stencil stencil = batch->stencil;
  clmvi_belt *belt = stencil->belt;
  const clmvi_planes grid = {0, stencil->problem.whole[stencil->problem.order[0]]};
  const clmvi_planes widened = {belt->own.low - lag_of(batch), belt->own.high + lag_of(batch)};
  clmvi_front *front = &belt->front;
  front->crossing = belt->is_ring ? widened : clmvi_planes_within(widened, grid);
  front->is_open[0] = belt->is_ring || widened.low > grid.low;
  front->is_open[1] = belt->is_ring || widened.high < grid.high;
  /* The transfers have queues of their own. */
  CLMVI_TRY(clmvi_chain_wait(&batch->chain, true));
  return clmvi_ends_save(batch);
}

/* ---- Between slabs ---- */

/* Planes of the grid in a view of the belt. */
static clmv_view on_belt(const crossing *self, const clmv_view *view, clmvi_planes planes) {
  const int64_t origin = self->stencil->problem.origin[self->axis];
  return clmvi_view_of_planes(self->stencil, *view, planes.low - origin, planes.high - planes.low);
}

static cl_int copy(const crossing *self, clmv_view to, clmv_view from) {
  clmvi_views_drop_repeats(&to, &from);
  return clmvi_copy_in_chain(self->stencil->context, &to, &from, false, &self->batch->chain);
}

/* In pieces, none of which overlaps its own source. */
static cl_int slide_copy(const crossing *self, const clmv_view *view, clmvi_planes kept,
                         int64_t by) {
  for (int64_t low = kept.low; low < kept.high; low += by) {
    const clmvi_planes piece = clmvi_planes_within((clmvi_planes){low, low + by}, kept);
    CLMVI_TRY(copy(self, on_belt(self, view, (clmvi_planes){piece.low - by, piece.high - by}),
                   on_belt(self, view, piece)));
  }
  return CL_SUCCESS;
}

/* The slab comes to the front of the belt, unless that would take the belt beyond the grid: a
 * kernel applies the rules at its ends. */
static cl_int slide(const crossing *self) {
  clmv_stencil stencil = self->stencil;
  clmvi_problem *problem = &stencil->problem;
  const clmvi_belt *belt = self->belt;
  const clmvi_planes *slab = &belt->front.slab;
  int64_t origin = slab->high + belt->costs.guard - belt->sizes.length;
  if (!belt->is_ring)
    origin = clmvi_max(clmvi_min(origin, problem->whole[self->axis] - belt->sizes.length), 0);
  const clmvi_planes kept = clmvi_planes_within(
      (clmvi_planes){slab->low - self->lag - belt->costs.reach, slab->low}, belt->front.crossing);
  const int64_t by = origin - problem->origin[self->axis];
  for (int i = 0; i < problem->array_count && by > 0; i++)
    for (const clmv_view *view = stencil->storage[i].copies; view < stencil->storage[i].copies + 2;
         view++)
      if (view->buffer && clmvi_rides(stencil, i))
        CLMVI_TRY(slide_copy(self, view, kept, by));
  problem->origin[self->axis] = origin;
  for (int i = 0; i < stencil->solos.count; i++)
    stencil->solos.items[i].part->problem.origin[self->axis] = origin;
  return CL_SUCCESS;
}

/* The planes of the slab that is so many after the present one. */
static clmvi_planes arriving(const crossing *self, int64_t later) {
  const clmvi_front *front = &self->belt->front;
  const int64_t by = later * self->belt->sizes.slab;
  return clmvi_planes_within((clmvi_planes){front->slab.low + by, front->slab.high + by},
                             front->crossing);
}

static cl_int take_slab(crossing *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_planes planes = arriving(self, 0);
  const int64_t count = planes.high - planes.low;
  for (int i = 0; i < stencil->problem.array_count && count > 0; i++) {
    const clmv_view *tray = &self->belt->trays[i][CLMVI_IN];
    if (tray->buffer)
      CLMVI_TRY(copy(self, on_belt(self, self->batch->start[i], planes),
                     clmvi_view_of_planes(stencil, *tray, 0, count)));
  }
  return clmvi_chain_share(&self->batch->chain, &self->is_free[CLMVI_IN]);
}

static cl_int give_slab(crossing *self) {
  clmv_stencil stencil = self->stencil;
  clmvi_step_batch *batch = self->batch;
  const clmvi_planes *slab = &self->belt->front.slab;
  const clmvi_planes planes = self->leaving = clmvi_planes_within(
      (clmvi_planes){slab->low - self->lag, slab->high - self->lag}, self->belt->own);
  const int64_t count = planes.high - planes.low;
  for (int i = 0; i < clmvi_delivered_count(batch) && count > 0; i++)
    CLMVI_TRY(copy(self, clmvi_view_of_planes(stencil, self->belt->trays[i][CLMVI_OUT], 0, count),
                   on_belt(self, batch->finish[i], planes)));
  CLMVI_TRY(clmvi_chain_share(&batch->chain, &self->is_free[CLMVI_OUT]));
  if (!batch->stores_outputs || count == 0)
    return CL_SUCCESS;
  clmvi_region cells = stencil->problem.owned;
  cells.low[self->axis] = planes.low - stencil->problem.origin[self->axis];
  cells.high[self->axis] = cells.low[self->axis] + count;
  return clmvi_reductions_add(stencil, &cells, &batch->chain);
}

/* ---- A slab ---- */

static cl_int make_steps(crossing *self) {
  clmvi_chain *chain = &self->batch->chain;
  self->belt->front.lag = self->belt->front.reach = 0;
  if (self->stencil->points)
    CLMVI_TRY(clmvi_points_locate(self->stencil, self->stencil->points, chain));
  CLMVI_TRY(self->gait->step(self->batch));
  return CLMVI_CALL(clFlush, chain->queue);
}

static cl_int await_tray(const crossing *self, int direction) {
  if (!self->is_free[direction])
    return CL_SUCCESS;
  return clmvi_opencl(clmvi_event_wait(self->is_free[direction]), "clWaitForEvents");
}

static cl_int download(crossing *self) {
  CLMVI_TRY(await_tray(self, CLMVI_OUT));
  return clmvi_trays_download(self->batch, self->leaving);
}

/* Leaves the belt ready for the next slab. */
static cl_int advance(crossing *self) {
  clmvi_planes *slab = &self->belt->front.slab;
  CLMVI_TRY(make_steps(self));
  CLMVI_TRY(download(self));
  CLMVI_TRY(give_slab(self));
  *slab = (clmvi_planes){slab->high, slab->high + self->belt->sizes.slab};
  CLMVI_TRY(slide(self));
  return CLMVI_CALL(clFlush, self->batch->chain.queue);
}

/* The two chores of a slab. */
static cl_int perform(void *closure, int chore) {
  crossing *self = closure;
  if (chore == 0)
    return advance(self);
  CLMVI_TRY(await_tray(self, CLMVI_IN));
  return clmvi_trays_upload(self->batch, self->coming);
}

/* OpenCL leaves it undefined to read a buffer while another queue writes it. */
static bool can_overlap(const clmvi_step_batch *batch) {
  for (int i = 0; i < clmvi_delivered_count(batch); i++)
    if (batch->dst[i].view.buffer)
      return false;
  return !clmvi_is_simulator(&batch->stencil->facts);
}

static cl_int make_slab(crossing *self) {
  CLMVI_TRY(take_slab(self));
  self->coming = arriving(self, 1);
  if (can_overlap(self->batch))
    return clmvi_crew_run(2, perform, self);
  CLMVI_TRY(perform(self, 0));
  return perform(self, 1);
}

static cl_int make_slabs(crossing *self) {
  clmvi_front *front = &self->belt->front;
  front->slab = (clmvi_planes){front->crossing.low, front->crossing.low + self->belt->sizes.slab};
  CLMVI_TRY(slide(self));
  CLMVI_TRY(clmvi_trays_upload(self->batch, arriving(self, 0)));
  while (front->slab.low - self->lag < self->belt->own.high)
    CLMVI_TRY(make_slab(self));
  return download(self);
}

cl_int clmvi_crossing_make(clmvi_step_batch *batch, const clmvi_gait *gait) {
  clmv_stencil stencil = batch->stencil;
  crossing self = {.batch = batch,
                   .stencil = stencil,
                   .belt = stencil->belt,
                   .gait = gait,
                   .axis = stencil->problem.order[0],
                   .lag = lag_of(batch)};
  cl_int status = clmvi_kept_cells_deliver(batch);
  if (status == CL_SUCCESS)
    status = make_slabs(&self);
  for (int direction = 0; direction < 2; direction++)
    if (self.is_free[direction])
      clReleaseEvent(self.is_free[direction]);
  return status;
}
