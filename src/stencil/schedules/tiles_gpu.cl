/* Up to CLMV_DEPTH steps in one pass, on overlapping tiles that stay in registers.
 *
 * A group holds a tile of one plane, and streams along z. Each level has a queue of the planes
 * that its update reads; when a plane arrives, every level makes one and hands it to the next.
 * Without a reach along z no queue is needed, and the steps are a loop. The compiler drops the
 * places of a queue that an array's footprint does not reach.
 *
 * A step completes its windows from the neighbouring work-items. If the kernel CLMV_GATHERS, the
 * first step does so from memory, and needs no overlap. */
#define CLMV_FETCHES_BELOW_REACH 1
#define CLMV_HOLDS_COLUMNS 1
#define CLMV_READS_MEMORY 0
#include "../kernels/brick.cl"
#include "../kernels/fetch.cl"
#include "../kernels/lags.cl"
#include "../kernels/window.cl"

#if CLMV_GATHERS
#include "../kernels/gather.cl"
#endif
#include "share.cl"

#include "arrivals.cl"
#if CLMV_VISITS
#include "points_gpu.cl"
#endif

enum { CLMV_QUEUES = CLMV_RZ > 0 ? CLMV_LEVELS : 1, CLMV_QUEUE_PLANES = 2 * CLMV_RZ + 1 };

typedef struct clmv_stream {
  clmv_region region; /* to write */
  int first[3];       /* the index of the brick; along z, of the plane that arrives next */
  clmv_column_place wrapped;
  clmv_brick ahead;                                  /* is on its way from memory */
  clmv_brick again[CLMV_QUEUES];                     /* and so are these, for the later levels */
  clmv_brick queues[CLMV_QUEUES][CLMV_QUEUE_PLANES]; /* the oldest first */
#if CLMV_GATHERS
  clmv_around gathered;
#endif
#if CLMV_VISITS
  clmv_trail trail;
#endif
  __local clmv_word *buffers;
  int turn; /* the offset of the one to use next */
} clmv_stream;

CLMV_INLINE void clmv_assign(clmv_brick *to, int array, const clmv_brick *from, int source) {
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (i, CLMV_CX) {
      to->at[array][0][j][i] = from->at[source][0][j][i];
    }
}

/* ---- Queues ---- */

CLMV_ARRAY_TABLE(clmv_is_leader, CLMV_ARE_LEADERS)

/* The place at which a plane enters its queue. At the first level, that is as late as can be. */
CLMV_INLINE int clmv_newest(int array, int level) {
  return CLMV_RZ + clmv_lag(level + 1) - clmv_lag(level) - (level == 0 ? clmv_delay(array) : 0);
}

/* The place of the oldest plane that is still read. A leader's is read by its follower. */
CLMV_INLINE int clmv_oldest(int use) {
  return clmv_is_leader(use) && CLMV_DEPTH > 1 ? 0 : CLMV_RZ - clmv_side_reach(use, CLMVI_Z, 0);
}

CLMV_INLINE void clmv_make_ghosts(clmv_brick *to, const clmv_brick *from, int array, int side) {
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (i, CLMV_CX) {
      to->at[array][0][j][i] = clmv_ghost(array, CLMVI_Z, side, from->at[array][0][j][i]);
    }
}

/* For the update of plane z, which is in the middle of the queue. The low ghosts are made once, and
 * the high ones as they arrive. */
CLMV_INLINE void clmv_fill_queue_ghosts(clmv_brick *queue, int use, int newest, int z, int length) {
  const int array = clmv_array_of(use);
  CLMV_RANGE (distance, 1, CLMV_RZ + 1) {
    const int low_source = CLMV_RZ + clmv_mirrored(array, CLMVI_Z, 0, distance);
    const int high_source = newest - distance - clmv_mirrored(array, CLMVI_Z, 1, distance);
    if (clmv_has_ghosts(array, CLMVI_Z, 0) && distance <= clmv_side_reach(use, CLMVI_Z, 0) &&
        z == 0)
      clmv_make_ghosts(&queue[CLMV_RZ - distance], &queue[low_source], array, 0);
    if (clmv_has_ghosts(array, CLMVI_Z, 1) && distance <= clmv_side_reach(use, CLMVI_Z, 1) &&
        z + newest - CLMV_RZ == length - 1 + distance)
      clmv_make_ghosts(&queue[newest], &queue[high_source], array, 1);
  }
}

/* A pointwise input would wait CLMV_RZ planes at each level. To load it again, which the cache
 * serves, takes the registers of only one. */
CLMV_INLINE bool clmv_is_reloaded(int array) {
  return CLMV_RZ > 1 && array >= CLMV_FIELDS && clmv_is_pointwise(array);
}

/* Takes the plane that is `on_its_way`, and asks for plane z. */
CLMV_INLINE void clmv_reload(clmv_brick *to, clmv_brick *on_its_way, const clmv_launch *launch,
                             int array, int z, const clmv_column_place *place) {
  clmv_assign(to, array, on_its_way, array);
  const int plane = clmv_fold_index(array, CLMVI_Z, z, launch->given.pass.length[CLMVI_Z]).index;
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (vector, CLMV_VECTORS) {
      clmv_load_cells(&on_its_way->at[array][0][j][vector * CLMV_VECTOR_CELLS],
                      clmv_address(launch, array, false, plane, place->y[j], place->x[vector]),
                      array);
    }
}

/* Moves an array's queue on by a plane, for the update of plane z. A follower's values need not
 * wait: the plane that it is to read is the oldest in its leader's queue of the level before. */
CLMV_INLINE void clmv_push(clmv_stream *self, const clmv_launch *launch, const clmv_brick *plane,
                           int array, int level, int phase, int z, bool steady) {
  const int use = clmv_use(phase, array);
  clmv_brick *queue = self->queues[level % CLMV_QUEUES];
  const int leader = clmv_renamed_from(array);
  const bool follows = CLMV_RZ > 0 && level > 0 && leader >= 0;
  const bool reloads = level > 0 && clmv_is_reloaded(array);
  const int newest = follows || reloads ? CLMV_RZ : clmv_newest(array, CLMV_RZ > 0 ? level : 0);
  CLMV_EACH (k, 2 * CLMV_RZ) {
    if (k >= clmv_oldest(use) && k < newest)
      clmv_assign(&queue[k], array, &queue[k + 1], array);
  }
  if (follows)
    clmv_assign(&queue[newest], array, &self->queues[level - 1][0], leader);
  else if (reloads)
    clmv_reload(&queue[newest], &self->again[level], launch, array, z + 1, &self->wrapped);
  else
    clmv_assign(&queue[newest], array, plane, array);
  if (!steady && !(CLMV_GATHERS && level == 0))
    clmv_fill_queue_ghosts(queue, use, newest, z, launch->given.pass.length[CLMVI_Z]);
}

CLMV_INLINE void clmv_open_window(clmv_around *window, const clmv_brick *queue, int use,
                                  bool gathers) {
  if (gathers && !clmv_is_queued(use))
    return;
  CLMV_EACH_PLACE (k, clmv_spans, use, CLMVI_Z)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        CLMV_WINDOW(window, use, k, j, i) = queue[CLMV_RZ + k].at[clmv_array_of(use)][0][j][i];
      }
}

/* ---- Steps ---- */

/* The group's tile, which its bricks may begin a little before. */
CLMV_MAKES clmv_region clmv_tile_in_plane(const clmv_stream *self, int z) {
  const int overlaps[] = CLMV_OVERLAPS;
  clmv_region tile = {{z}, {z + 1}};
  CLMV_RANGE (axis, CLMVI_Y, 3) {
    tile.low[axis] = self->region.low[axis] - overlaps[axis];
    tile.high[axis] = tile.low[axis] + CLMV_BY_AXIS(axis, CLMV_I) * clmv_brick_length(axis);
  }
  return tile;
}

/* Takes a plane of one level, and replaces it by the plane of the next that lags behind it.
 * A level beyond the steps of the pass leaves it as it is. A `steady` step is far from the ends of
 * z, and one that the pass asks for. */
CLMV_INLINE void clmv_step(clmv_stream *self, const clmv_launch *launch, clmv_brick *plane,
                           int step, int phase, bool steady) {
  const int level = step * CLMV_PHASES + phase;
  /* In a copy, the compiler soon sees that nothing changes the arguments. */
  const clmv_launch copy = *launch;
  const clmvi_pass_info *pass = &copy.given.pass;
  const clmv_brick *queue = self->queues[level % CLMV_QUEUES];
  const int first[] = {self->first[CLMVI_Z] - clmv_lag(level + 1), self->first[CLMVI_Y],
                       self->first[CLMVI_X]};
  CLMV_EACH_ARRAY(clmv_push(self, launch, plane, array, level, phase, first[CLMVI_Z], steady));
  const int later = pass->steps * CLMV_PHASES - 1 - level;
  const clmv_region needed = clmv_needed(pass, &self->region, later);
#if CLMV_GATHERS
  if (level == 0) {
    /* Before this plane the queues are filling. */
    const int start = self->region.low[CLMVI_Z] - later * CLMV_RZ;
    if (steady || first[CLMVI_Z] >= start) {
      CLMV_EACH_ARRAY(clmv_open_window(&self->gathered, queue, array, true));
      const clmv_region tile = clmv_tile_in_plane(self, first[CLMVI_Z]);
      clmv_gather_spanning(&self->gathered, &copy, first, &tile);
      clmv_update_brick(plane, &copy, &self->gathered, first, step, phase, &needed, steady);
    }
    const int next[] = {first[CLMVI_Z] + 1, first[CLMVI_Y], first[CLMVI_X]};
    if ((steady || next[CLMVI_Z] >= start) &&
        next[CLMVI_Z] < self->region.high[CLMVI_Z] + later * CLMV_RZ)
      clmv_gather_shifted(&self->gathered, &copy, next);
    return;
  }
#endif
  clmv_around window;
  CLMV_EACH_ARRAY(clmv_open_window(&window, queue, clmv_use(phase, array), false));
  const bool is_asked = CLMV_RZ == 0 || steady || later >= 0;
  const bool idle =
      CLMV_RZ > 0 && !steady && (later < 0 || !clmv_within(&needed, CLMVI_Z, first[CLMVI_Z]));
  if (is_asked)
    CLMV_EACH_ARRAY(clmv_assign(plane, array, &queue[CLMV_RZ], array));
  /* No barrier is in a branch: some compilers get that wrong. */
  if (idle && CLMV_BUFFER_WORDS == 0)
    return;
  clmv_complete_window(&window, phase, self->buffers + self->turn, pass, first);
  self->turn = (CLMV_BUFFERS - 1) * CLMV_BUFFER_WORDS - self->turn;
  if (!idle)
    clmv_update_brick(plane, &copy, &window, first, step, phase, &needed, steady);
}

/* The same, and then the points that have their turn. */
CLMV_INLINE void clmv_make_level(clmv_stream *self, const clmv_launch *launch, clmv_brick *plane,
                                 int step, int phase, bool steady) {
  clmv_step(self, launch, plane, step, phase, steady);
#if CLMV_VISITS
  const int lag = clmv_lag(step * CLMV_PHASES + phase + 1);
  if (clmv_visits_any(phase) && clmv_trail_has(&self->trail, lag) &&
      (steady || step < launch->given.pass.steps)) {
    const int first[] = {self->first[CLMVI_Z] - lag, self->first[CLMVI_Y], self->first[CLMVI_X]};
    clmv_visit_brick(plane, launch, &self->trail, &self->wrapped, first, &self->region, step,
                     phase);
  }
#endif
}

/* Asks for the planes that arrive as plane z. */
CLMV_INLINE void clmv_load_ahead(clmv_stream *self, const clmv_launch *launch, int z) {
  const int first[] = {z, self->first[CLMVI_Y], self->first[CLMVI_X]};
  CLMV_EACH_ARRAY(
      clmv_load_arrival(&self->ahead, launch, array, first, &self->wrapped, &self->region));
#if CLMV_VISITS
  clmv_trail_extend(&self->trail, launch, &self->wrapped);
#endif
  const bool wraps = self->wrapped.z + 1 >= launch->given.pass.length[CLMVI_Z];
  self->wrapped.z = wraps ? 0 : self->wrapped.z + 1;
}

/* A plane arrives and goes through all levels, and the one that leaves the last is stored. */
CLMV_INLINE void clmv_advance(clmv_stream *self, const clmv_launch *launch, bool steady) {
  const int steps = steady ? CLMV_DEPTH : launch->given.pass.steps;
  clmv_brick plane;
  CLMV_EACH_ARRAY(clmv_assign(&plane, array, &self->ahead, array));
  /* In a loop over phases no table would fold, and it would be too long to unroll. */
#define CLMV_MAKE_LEVEL(phase) clmv_make_level(self, launch, &plane, step, phase, steady);
#if CLMV_RZ > 0
  clmv_load_ahead(self, launch, self->first[CLMVI_Z] + 1);
  CLMV_EACH (step, CLMV_DEPTH) {
    CLMV_EACH_PHASE(CLMV_MAKE_LEVEL)
  }
#else
  for (int step = 0; step < steps; step++) {
    CLMV_EACH_PHASE(CLMV_MAKE_LEVEL)
  }
#endif
  const int first[] = {self->first[CLMVI_Z]++ - clmv_lag(steps * CLMV_PHASES), self->first[CLMVI_Y],
                       self->first[CLMVI_X]};
  clmv_store_brick(launch, &plane, first, &self->region);
  /* This ends the branches of the stores. If they joined where the loops do, the compiler would no
   * longer know that a wave is at one plane, and would make a second copy of all shuffling code. */
  clmv_settle(self->first[CLMVI_Z]);
}

/* The arrivals from `start` to `end` - 1 are steady at every level. */
typedef struct clmv_stretch {
  int start;
  int end;
} clmv_stretch;

CLMV_MAKES clmv_stretch clmv_find_steady(const clmvi_pass_info *pass, int first, int last) {
  const int margin = clmv_radius(CLMVI_Z);
  /* A gathering step waits until its queues are full. A side that wraps is no end. */
  clmv_stretch steady = {first + CLMV_GATHERS * 2 * CLMV_RZ, last};
  if (clmv_frozen(CLMVI_Z, 0) >= 0)
    steady.start = clmv_max(steady.start, clmv_lag(CLMV_LEVELS) + margin);
  if (pass->steps < CLMV_DEPTH)
    steady.end = first;
  else if (clmv_frozen(CLMVI_Z, 1) >= 0)
    steady.end = clmv_min(last, pass->length[CLMVI_Z] + clmv_lag(1) - margin);
  return steady;
}

CLMV_INLINE void clmv_clear(clmv_brick *brick, int array) {
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (i, CLMV_CX) {
      brick->at[array][0][j][i] = 0;
    }
}

CLMV_INLINE void clmv_clear_queues(clmv_stream *self, int array) {
  clmv_clear(&self->ahead, array);
  CLMV_EACH (level, CLMV_QUEUES) {
    clmv_clear(&self->again[level], array);
    CLMV_EACH (k, CLMV_QUEUE_PLANES)
      clmv_clear(&self->queues[level][k], array);
  }
}

CLMV_KERNEL(CLMV_ITEMS) {
  __local clmv_word buffers[CLMV_BUFFERS * CLMV_BUFFER_WORDS + 1] __attribute__((aligned(16)));
  const clmv_launch launch = CLMV_LAUNCH;
  const clmvi_pass_info *pass = &launch.given.pass;
#if CLMV_SHUFFLES && !CLMV_PTX
  clmv_try_shuffles(&launch);
#endif
  clmv_stream self;
  self.buffers = buffers;
  self.turn = 0;
  self.region = clmv_locate(pass, CLMV_RZ > 0 ? pass->planes : 1, self.first);
#if CLMV_GATHERS && CLMV_DEPTH == 1
  /* This kernel has no barrier. */
  if (self.first[CLMVI_Y] >= self.region.high[CLMVI_Y] ||
      self.first[CLMVI_X] >= self.region.high[CLMVI_X])
    return;
#endif
  self.first[CLMVI_Z] -= pass->steps * CLMV_LEAD_PLANES;
  clmv_place_column(&self.wrapped, self.first, pass->length);
  CLMV_EACH_ARRAY(clmv_clear_queues(&self, array));
#if CLMV_VISITS
  clmv_trail_begin(&self.trail, &launch, &self.wrapped);
#endif
  clmv_load_ahead(&self, &launch, self.first[CLMVI_Z]);
#if CLMV_RZ > 0
  /* Steady arrivals go CLMV_PERIOD at a time, after which each queue is back in the same registers,
   * and nothing has to be moved. In a function of their own, these loops would compile slowly. */
  const int last = self.region.high[CLMVI_Z] + clmv_lag(pass->steps * CLMV_PHASES);
  const clmv_stretch steady = clmv_find_steady(pass, self.first[CLMVI_Z], last);
  while (self.first[CLMVI_Z] < last) {
    if (CLMV_PERIOD > 0 && self.first[CLMVI_Z] >= steady.start)
      while (self.first[CLMVI_Z] + CLMV_PERIOD <= steady.end)
        CLMV_EACH (turn, CLMV_PERIOD)
          clmv_advance(&self, &launch, true);
    if (CLMV_PERIOD == 0 || self.first[CLMVI_Z] < last)
      clmv_advance(&self, &launch, false);
  }
#else
  clmv_advance(&self, &launch, false);
#endif
}
