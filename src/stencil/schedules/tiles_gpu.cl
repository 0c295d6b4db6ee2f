/* Up to CLMV_DEPTH steps in one pass, on overlapping tiles that stay in registers.
 *
 * A group holds a tile of one plane, and streams along z. Each time level has a queue of the planes
 * that its update reads; when a plane arrives, every level makes one and hands it to the next.
 * Without a reach along z no queue is needed, and the steps are a loop.
 *
 * Addresses wrap whatever the rule. Ghosts replace what that brings, in each window, at every step.
 */
#include "../kernels/brick.cl"
#include "../kernels/window.cl"

#include "share.cl"

enum { CLMV_LEVELS = CLMV_RZ > 0 ? CLMV_DEPTH : 1 };

typedef struct clmv_stream {
  const clmv_launch *launch;
  clmv_region region; /* to write */
  int first[3];       /* the index of the brick; along z, of the plane that arrives next */
  /* The wrapped indices of the plane to load next, of its rows and of their vectors. */
  int z;
  int y[CLMV_CY];
  int x[CLMV_VECTORS];
  clmv_brick ahead;                        /* is on its way from memory */
  clmv_brick queues[CLMV_LEVELS][CLMV_WZ]; /* the oldest first */
  __local clmv_word *buffers;
  int turn; /* the offset of the one to use next */
} clmv_stream;

CLMV_INLINE void clmv_assign(clmv_brick *to, const clmv_brick *from) {
  CLMV_EACH (array, CLMV_ARRAYS)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (i, CLMV_CX) {
        to->at[array][0][j][i] = from->at[array][0][j][i];
      }
}

CLMV_INLINE void clmv_load_ahead(clmv_stream *self) {
  CLMV_EACH (array, CLMV_ARRAYS)
    CLMV_EACH (j, CLMV_CY)
      CLMV_EACH (vector, CLMV_VECTORS) {
        clmv_load_vector(
            &self->ahead.at[array][0][j][vector * CLMV_VECTOR_CELLS],
            clmv_address(self->launch, array, false, self->z, self->y[j], self->x[vector]),
            clmv_size(array));
      }
  const bool wraps = self->z + 1 >= self->launch->given.pass.length[CLMVI_Z];
  self->z = wraps ? 0 : self->z + 1;
}

CLMV_INLINE void clmv_make_ghosts(clmv_brick *to, const clmv_brick *from, int array, int side) {
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (i, CLMV_CX) {
      to->at[array][0][j][i] = clmv_ghost(array, CLMVI_Z, side, from->at[array][0][j][i]);
    }
}

/* For the update of plane z. The low ghosts are made once, and the high ones as they arrive. */
CLMV_INLINE void clmv_fill_queue_ghosts(clmv_brick *queue, int z, int length) {
  CLMV_EACH (array, CLMV_ARRAYS)
    CLMV_RANGE (distance, 1, CLMV_RZ + 1) {
      if (distance > clmv_reach(array, CLMVI_Z))
        continue;
      /* Plane z is in the middle of the queue. */
      const int low_source = CLMV_RZ + clmv_mirrored(array, CLMVI_Z, 0, distance);
      const int high_source = 2 * CLMV_RZ - distance - clmv_mirrored(array, CLMVI_Z, 1, distance);
      if (clmv_has_ghosts(array, CLMVI_Z, 0) && z == 0)
        clmv_make_ghosts(&queue[CLMV_RZ - distance], &queue[low_source], array, 0);
      if (clmv_has_ghosts(array, CLMVI_Z, 1) && z + CLMV_RZ == length - 1 + distance)
        clmv_make_ghosts(&queue[2 * CLMV_RZ], &queue[high_source], array, 1);
    }
}

/* Takes a plane of one level, and replaces it by the plane of the next that is CLMV_RZ before it.
 * A `steady` step is far from the ends of z, and one that the pass asks for. */
CLMV_INLINE void clmv_step(clmv_stream *self, clmv_brick *queue, clmv_brick *plane, int level,
                           bool steady) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  const int first[] = {self->first[CLMVI_Z] - (level + 1) * CLMV_RZ, self->first[CLMVI_Y],
                       self->first[CLMVI_X]};
  CLMV_EACH (k, 2 * CLMV_RZ)
    clmv_assign(&queue[k], &queue[k + 1]);
  clmv_assign(&queue[2 * CLMV_RZ], plane);
  if (!steady)
    clmv_fill_queue_ghosts(queue, first[CLMVI_Z], pass->length[CLMVI_Z]);

  const clmv_region needed = clmv_needed(pass, &self->region, pass->steps - 1 - level);
  const bool idle = CLMV_RZ > 0 && !steady &&
                    (level >= pass->steps || !clmv_within(&needed, CLMVI_Z, first[CLMVI_Z]));
  clmv_assign(plane, &queue[CLMV_RZ]);
  /* No barrier is in a branch: some compilers get that wrong. */
  if (idle && CLMV_BUFFER_WORDS == 0)
    return;
  clmv_around window;
  CLMV_EACH (array, CLMV_ARRAYS)
    CLMV_EACH (k, CLMV_WZ)
      CLMV_EACH (j, CLMV_CY)
        CLMV_EACH (i, CLMV_CX) {
          CLMV_WINDOW(&window, array, k - CLMV_RZ, j, i) = queue[k].at[array][0][j][i];
        }
  clmv_complete_window(&window, self->buffers + self->turn, pass, first);
  self->turn = (CLMV_BUFFERS - 1) * CLMV_BUFFER_WORDS - self->turn;
  if (!idle)
    clmv_update_brick(plane, self->launch, &window, first, level, &needed, steady);
}

/* A plane arrives and goes through all levels, and the one that leaves the last is stored. */
CLMV_INLINE void clmv_advance(clmv_stream *self, bool steady) {
  clmv_brick plane;
  clmv_assign(&plane, &self->ahead);
#if CLMV_RZ > 0
  clmv_load_ahead(self);
  CLMV_EACH (level, CLMV_DEPTH)
    clmv_step(self, self->queues[level], &plane, level, steady);
#else
  for (int level = 0; level < self->launch->given.pass.steps; level++)
    clmv_step(self, self->queues[0], &plane, level, steady);
#endif
  const int first[] = {self->first[CLMVI_Z]++ - CLMV_DEPTH * CLMV_RZ, self->first[CLMVI_Y],
                       self->first[CLMVI_X]};
  clmv_store_brick(self->launch, &plane, first, &self->region);
}

/* The arrivals from `start` to `end` are steady at every level. They go CLMV_PERIOD at a time,
 * after which each queue is back in the same registers, and nothing has to be moved. */
CLMV_INLINE void clmv_stream_planes(clmv_stream *self, int last) {
  const clmvi_pass_info *pass = &self->launch->given.pass;
  const int lag = CLMV_DEPTH * CLMV_RZ;
  const int margin = clmv_radius(CLMVI_Z);
  const int *z = &self->first[CLMVI_Z];
  /* A side that wraps is no end. */
  const int start = clmv_frozen(CLMVI_Z, 0) < 0 ? *z : lag + margin;
  int end = last;
  if (pass->steps < CLMV_DEPTH)
    end = *z;
  else if (clmv_frozen(CLMVI_Z, 1) >= 0)
    end = clmv_min(last, pass->length[CLMVI_Z] + CLMV_RZ - margin);
  while (*z < last) {
    if (CLMV_PERIOD > 0 && *z >= start)
      while (*z + CLMV_PERIOD <= end)
        CLMV_EACH (turn, CLMV_PERIOD)
          clmv_advance(self, true);
    if (CLMV_PERIOD == 0 || *z < last)
      clmv_advance(self, false);
  }
}

CLMV_KERNEL(CLMV_ITEMS) {
  __local clmv_word buffers[CLMV_BUFFERS * CLMV_BUFFER_WORDS + 1] __attribute__((aligned(16)));
  const clmv_launch launch = CLMV_LAUNCH;
  const clmvi_pass_info *pass = &launch.given.pass;
  clmv_stream self;
  self.launch = &launch;
  self.buffers = buffers;
  self.turn = 0;
  self.region = clmv_locate(pass, CLMV_RZ > 0 ? pass->planes : 1, self.first);
  self.first[CLMVI_Z] -= pass->steps * CLMV_RZ;
  self.z = clmv_wrapped(self.first[CLMVI_Z], pass->length[CLMVI_Z]);
  CLMV_EACH (j, CLMV_CY)
    self.y[j] = clmv_wrapped(self.first[CLMVI_Y] + j, pass->length[CLMVI_Y]);
  CLMV_EACH (vector, CLMV_VECTORS) {
    self.x[vector] =
        clmv_wrapped(self.first[CLMVI_X] + vector * CLMV_VECTOR_CELLS, pass->length[CLMVI_X]);
  }
  clmv_load_ahead(&self);
#if CLMV_RZ > 0
  CLMV_EACH (level, CLMV_DEPTH)
    CLMV_EACH (k, CLMV_WZ) {
      self.queues[level][k] = (clmv_brick){{{{{0}}}}};
    }
  clmv_stream_planes(&self, self.region.high[CLMVI_Z] + CLMV_DEPTH * CLMV_RZ);
#else
  clmv_advance(&self, false);
#endif
}
