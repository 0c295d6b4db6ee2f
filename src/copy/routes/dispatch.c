/* A box goes to the route that it has to take; else to a launch that it shares; else to the first
 * route in the table that is best for it. */
#include "copy/routes/dispatch.h"

#include "copy/routes/table.h"

/* ---- Boxes ---- */

/* The route that a box takes if it is alone. */
static const clmvi_route *best_route(const clmvi_script *script, const clmvi_box *box) {
  const clmvi_route *const *row = clmvi_routes;
  while (!(*row)->fit || (*row)->fit(script, box) != CLMVI_BEST)
    row++;
  return *row;
}

/* The route that a box has to take, because of its buffers' flags or by force; or NULL. */
static const clmvi_route *required_route(const clmvi_script *script, const clmvi_box *box) {
  if (clmvi_forbids_kernels(script, box)) {
    const clmvi_route *const *row = clmvi_routes;
    while (!(*row)->needs_no_kernel)
      row++;
    return *row;
  }
  const clmvi_route *forced = clmvi_route_of(script->facts.route);
  if (forced && forced->fit && forced->fit(script, box) != CLMVI_UNFIT)
    return forced;
  return NULL;
}

/* The best route of a box that is better off alone than in a shared launch; or NULL. */
static const clmvi_route *route_if_large(const clmvi_script *script, const clmvi_box *box) {
  const int64_t bytes = clmvi_box_bytes(box);
  if (bytes < CLMVI_WORTH_A_LAUNCH)
    return NULL;
  const clmvi_route *route = best_route(script, box);
  return bytes >= route->worth_a_launch ? route : NULL;
}

/* Gives a command of its own to each box for which `choose` names a route. */
static cl_int emit_alone(clmvi_script *script, clmvi_box_list *boxes,
                         const clmvi_route *(*choose)(const clmvi_script *, const clmvi_box *)) {
  for (size_t i = 0; i < boxes->count; i++) {
    clmvi_box *box = &boxes->items[i];
    const clmvi_route *route = choose(script, box);
    if (!route)
      continue;
    clmvi_command *command = NULL;
    CLMVI_TRY(clmvi_command_append_pair(script, route->id, box, &command));
    route->prepare(script, command);
    clmvi_mark_emitted(box);
  }
  clmvi_drop_emitted(boxes);
  return CL_SUCCESS;
}

static cl_int offer(clmvi_script *script, clmvi_box_list *boxes, const clmvi_route *route,
                    bool forced) {
  if (!route->fuse)
    return CL_SUCCESS;
  if (!forced && !route->fuses_large_boxes)
    CLMVI_TRY(emit_alone(script, boxes, route_if_large));
  if (boxes->count > 0)
    CLMVI_TRY(route->fuse(script, boxes, forced));
  clmvi_drop_emitted(boxes);
  return CL_SUCCESS;
}

/* Kernels count the words of a launch in 31 bits. */
static cl_int split_large(const clmvi_script *script, clmvi_box_list *boxes) {
  for (size_t i = 0; i < boxes->count; i++)
    while (clmvi_box_bytes(&boxes->items[i]) / clmvi_box_word(script, &boxes->items[i]) >
           script->facts.max_launch_words) {
      clmvi_box halves[2];
      clmvi_box_halve(&boxes->items[i], boxes->items[i].rank - 1, halves);
      boxes->items[i] = halves[0];
      CLMVI_TRY(CLMVI_APPEND(boxes, halves[1]));
    }
  return CL_SUCCESS;
}

cl_int clmvi_boxes_emit(clmvi_script *script, clmvi_box_list *boxes) {
  /* Most lists of most phases are empty. */
  if (boxes->count == 0)
    return CL_SUCCESS;
  CLMVI_TRY(split_large(script, boxes));
  CLMVI_TRY(emit_alone(script, boxes, required_route));
  const clmvi_route *forced = clmvi_route_of(script->facts.route);
  if (forced)
    CLMVI_TRY(offer(script, boxes, forced, true));
  if (!script->one_shot)
    for (int i = 0; i < CLMVI_ROUTE_COUNT && boxes->count > 1; i++)
      CLMVI_TRY(offer(script, boxes, clmvi_routes[i], false));
  return emit_alone(script, boxes, best_route);
}

bool clmvi_routes_would_transpose(const clmvi_script *script, int64_t bytes) {
  for (int i = 0; i < CLMVI_ROUTE_COUNT; i++) {
    const clmvi_route *route = clmvi_routes[i];
    if (route->transposes && (route->id == script->facts.route || bytes >= route->worth_a_launch))
      return true;
  }
  return false;
}

/* ---- Jobs ---- */

/* The route that gives a job a launch of its own; or NULL. */
static const clmvi_route *route_of_job(const clmvi_script *script, const clmvi_job *job,
                                       bool has_company) {
  const clmvi_route *forced = clmvi_route_of(script->facts.route);
  if (forced && forced->fuse_jobs)
    return NULL;
  if (forced && forced->fit_job && forced->fit_job(script, job) != CLMVI_UNFIT)
    return forced;
  for (int i = 0; i < CLMVI_ROUTE_COUNT; i++) {
    const clmvi_route *route = clmvi_routes[i];
    if (!route->fit_job || (has_company && clmvi_job_bytes(job) < route->worth_a_launch))
      continue;
    if (route->fit_job(script, job) == CLMVI_BEST)
      return route;
  }
  return NULL;
}

/* Emits the jobs that get a launch of their own, and keeps the rest in the list. */
static cl_int emit_jobs_alone(clmvi_script *script, clmvi_job_list *jobs, size_t boxes) {
  /* A job whose list may repeat a row never shares a launch. */
  size_t sociable = boxes;
  for (size_t i = 0; i < jobs->count; i++)
    sociable += !jobs->items[i].may_repeat;
  size_t kept = 0;
  for (size_t i = 0; i < jobs->count; i++) {
    const clmvi_job *job = &jobs->items[i];
    const clmvi_route *route = route_of_job(script, job, sociable > 1);
    if (route)
      CLMVI_TRY(route->emit_job(script, job));
    else
      jobs->items[kept++] = *job;
  }
  jobs->count = kept;
  return CL_SUCCESS;
}

cl_int clmvi_jobs_emit(clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes) {
  if (jobs->count == 0)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_jobs_split_large(script, jobs));
  CLMVI_TRY(emit_jobs_alone(script, jobs, boxes->count));
  if (jobs->count == 0)
    return CL_SUCCESS;
  const clmvi_route *const *row = clmvi_routes;
  while (!(*row)->fuse_jobs)
    row++;
  /* Another route that is forced keeps the boxes. */
  clmvi_box_list none = {0};
  const bool may_join = script->facts.route == CLMV_ROUTE_AUTO || script->facts.route == (*row)->id;
  CLMVI_TRY((*row)->fuse_jobs(script, jobs, may_join ? boxes : &none));
  clmvi_drop_emitted(boxes);
  jobs->count = 0;
  return CL_SUCCESS;
}
