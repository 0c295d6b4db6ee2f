/* Halos on one device. First comes the ring of examples/halo_ring.c: 107,280 floats around a
 * 90 x 150 x 150 float2 array. */
#include "bench/halo/halo_rig.h"
#include "bench/harness/race.h"
#include "bench/harness/suites.h"

#include <stdio.h>

enum { KM = 90, JM = 150, IM = 150 };

/* Visits the ring in the order of the flat buffer. */
static inline void ring_loop(float *dst, const float *src, bool unpack) {
  size_t n = 0;
  for (size_t component = 0; component < 2; component++)
    for (int face = 0; face < 4; face++)
      for (size_t k = 0; k < KM; k++) {
        const size_t starts[] = {0, (size_t)(JM - 1) * IM, IM, 2 * IM - 1};
        const size_t stride = face < 2 ? 2 : 2 * IM;
        const size_t count = face < 2 ? IM : JM - 2;
        size_t cell = 2 * (k * JM * IM + starts[face]) + component;
        for (size_t i = 0; i < count; i++, n++, cell += stride)
          dst[unpack ? cell : n] = src[unpack ? n : cell];
      }
}

static void unpack_loop(const bench_case *what, char *dst, const char *src) {
  (void)what;
  ring_loop((float *)dst, (const float *)src, true);
}

static void pack_loop(const bench_case *what, char *dst, const char *src) {
  (void)what;
  ring_loop((float *)dst, (const float *)src, false);
}

static void measure_ring(rig *on) {
  bench_case what = {"unpack the ring", 8, .baselines = BASELINE_PLAIN | BASELINE_HOST_LOOP,
                     .launch_bound = true, .host_loop = unpack_loop};
  int64_t offset = 0;
  for (int i = 0; i < what.count; i++) {
    clmv_view *face = &what.dst[i];
    const int component = i / 4;
    const bool is_row = i % 4 < 2;
    const bool is_last = i % 2;
    *face = dense_view(sizeof(float), 4, (int64_t[]){KM, JM, IM, 2});
    MUST(clmv_view_select(face, 3, component));
    if (!is_row)
      MUST(clmv_view_slice(face, 1, 1, JM - 2, 1));
    const int axis = is_row ? 1 : 2;
    MUST(clmv_view_select(face, axis, is_last ? face->shape[axis] - 1 : 0));
    what.src[i] = dense_view(sizeof(float), 2, face->shape);
    what.src[i].offset = offset;
    offset += face->shape[0] * face->shape[1] * (int64_t)sizeof(float);
  }
  /* Its eight kernels take long to build. */
  if (on->given->quick)
    what.baselines = BASELINE_HOST_LOOP;
  measure(on, &what);
  swap_sides(&what);
  what.host_loop = pack_loop;
  snprintf(what.name, sizeof what.name, "pack the ring");
  measure(on, &what);
}

typedef enum task { PACK, UNPACK, FILL, TASKS } task;

static void run_pack(const contest *state) {
  MUST(clmv_enqueue_halo_pack(state->halo->halo, state->on->on.queue, NULL, CLMV_STAGE_UPDATE, 0,
                              NULL, NULL));
}

static void run_unpack(const contest *state) {
  MUST(clmv_enqueue_halo_unpack(state->halo->halo, state->on->on.queue, NULL, CLMV_STAGE_UPDATE, 0,
                                NULL, NULL));
}

static void run_update(const contest *state) {
  MUST(clmv_enqueue_halo_update(state->halo->halo, state->on->on.queue, NULL, 0, NULL, NULL));
}

static void run_rects(const contest *state) { copy_regions(state->halo, &state->halo->regions, 0); }

static void run_face_rects(const contest *state) {
  copy_regions(state->halo, &state->halo->faces, 0);
}

static void run_face_kernels(const contest *state) {
  for (int i = 0; i < state->halo->faces.count; i++)
    device_launch(&state->on->on, state->halo->faces.items[i].kernel,
                  state->halo->faces.items[i].shape);
}

static cl_uint result_of(const contest *state, const entrant *next, double *seconds) {
  halo_rig_scramble(state->halo, 0);
  *seconds = time_once(state, next);
  return halo_rig_digest(state->halo);
}

/* The driver's Rect calls say what is right. They cannot mirror, so there the kernels do. */
static bool check_halo(const contest *state, const entrant *next, double *seconds) {
  const halo_rig *self = state->halo;
  const bool only_faces = next->run == run_face_kernels && self->info.messages > 0;
  entrant reference = {.run = only_faces ? run_face_rects : run_rects};
  if (self->mirrors)
    reference.run = run_face_kernels;
  double unused = 0;
  return next->role == LIMIT || next->run == reference.run ||
         result_of(state, next, seconds) == result_of(state, &reference, &unused);
}

/* For packing, each direction has a rank of its own. */
static void measure_task(rig *on, const halo_case *what, task kind) {
  static const char *const verbs[] = {"pack", "unpack", "fill"};
  static contender *const calls[] = {run_pack, run_unpack, run_update};
  char name[MAX_CASE_NAME];
  snprintf(name, sizeof name, "%s %s", verbs[kind], what->name);
  if (!rig_wants(on, name))
    return;
  row *result = rig_add_row(on, name);
  halo_rig self = {.on = on, .what = what, .mirrors = kind == FILL && what->staggered};
  for (int direction = 0; direction < DIRECTIONS; direction++)
    self.ranks[direction] = kind == FILL ? -1 : direction;
  halo_rig_open(&self);
  const double start = now();
  MUST(clmv_halo_build(self.halo));
  result->plan_seconds = now() - start;
  halo_rig_list(&self, kind != FILL);
  result->launches = kind == UNPACK ? self.info.unpack_launches : self.info.pack_launches;
  if (kind != FILL)
    halo_rig_use_buffers(&self, kind == PACK);
  halo_rig_make_kernels(&self);

  const contest state = {.on = on, .bytes = self.bytes, .halo = &self};
  const bool baselines = !on->given->no_baselines;
  rig_reserve(on, (size_t)self.bytes);
  const entrant entrants[] = {
      {true, PLAN, "", .run = calls[kind]},
      {!what->large, LIMIT, "", .run = run_empty_launch},
      {what->large, LIMIT, "", .run = run_copy_buffer},
      {what->large, LIMIT, "", .run = run_copy_kernel},
      {baselines && !self.mirrors, BASELINE, "Rect for each region", .run = run_rects},
      {baselines, BASELINE, "kernel for each face", .run = run_face_kernels},
  };
  race(&state, entrants, sizeof entrants / sizeof *entrants, check_halo, result);
  halo_rig_close(&self);
}

void suite_halo(rig *on) {
  measure_ring(on);
  for (int i = 0; i < HALO_CASE_COUNT; i++)
    for (task kind = 0; kind < TASKS && !(on->given->quick && HALO_CASES[i].large); kind++)
      measure_task(on, &HALO_CASES[i], kind);
}
