/* The loops with which one host thread copies a box: in vectors, where the host has them. */
#include "copy/host/host_loops.h"

#include "system/caches.h"
#include "system/integers.h"
#include "system/vectors.h"

#include <string.h>

enum { LINE = 64, VECTOR = CLMVI_VECTOR_BYTES, PREFETCH_BYTES = 2048 };

/* A shorter loop spends its time starting and stopping. */
static const int64_t MIN_LOOP = 8;

/* The two axes that the innermost loops go through. */
typedef struct plane {
  int64_t run;
  clmvi_axis inner, outer;
  bool stream;
} plane;

/* Copies `run` bytes, which are `size` to twice that, as two pieces that may overlap. With a
 * constant size each is one instruction. */
CLMVI_INLINE void copy_run(char *dst, const char *src, int64_t run, int64_t size) {
  memcpy(dst, src, (size_t)size);
  if (run != size)
    memcpy(dst + run - size, src + run - size, (size_t)size);
}

CLMVI_INLINE void copy_runs(const plane *self, char *dst, const char *src, int64_t run,
                            int64_t size) {
  const clmvi_axis inner = self->inner;
  const clmvi_axis outer = self->outer;
  for (int64_t j = 0; j < outer.length; j++) {
    char *to = dst + j * outer.stride[CLMVI_DST];
    const char *from = src + j * outer.stride[CLMVI_SRC];
    CLMVI_UNROLL(4)
    for (int64_t i = 0; i < inner.length; i++)
      copy_run(to + i * inner.stride[CLMVI_DST], from + i * inner.stride[CLMVI_SRC], run, size);
  }
}

CLMVI_INLINE void copy_short_runs(const plane *self, char *dst, const char *src, int64_t size) {
  if (self->run == size)
    copy_runs(self, dst, src, size, size);
  else
    copy_runs(self, dst, src, self->run, size);
}

#ifdef CLMVI_HAS_STREAMING
/* A streaming store writes a line without reading it first, which saves a third of the traffic. */
static void stream_run(char *dst, const char *src, int64_t run) {
  int64_t at = (int64_t)(-(uintptr_t)dst % LINE);
  memcpy(dst, src, (size_t)at);
  for (; at + LINE <= run; at += LINE) {
    /* The hardware does not look beyond the page. */
    clmvi_prefetch(src + clmvi_min(at + PREFETCH_BYTES, run - 1));
    CLMVI_UNROLL(4)
    for (int64_t i = at; i < at + LINE; i += VECTOR)
      clmvi_vector_stream(dst + i, clmvi_vector_load(src + i));
  }
  memcpy(dst + at, src + at, (size_t)(run - at));
}

static void end_streaming(void) { clmvi_end_streaming(); }
#else
static void stream_run(char *dst, const char *src, int64_t run) { memcpy(dst, src, (size_t)run); }

static void end_streaming(void) {}
#endif

#ifdef CLMVI_HAS_VECTORS
/* Transposes a square of n vectors: interleaving its two halves log2(n) times does that. */
CLMVI_INLINE void transpose_square(char *dst, int64_t dst_pitch, const char *src, int64_t src_pitch,
                                   int64_t size) {
  const int64_t n = VECTOR / size;
  clmvi_vector rows[2][VECTOR];
  int now = 0;
  CLMVI_UNROLL(16)
  for (int64_t i = 0; i < n; i++)
    rows[now][i] = clmvi_vector_load(src + i * src_pitch);
  CLMVI_UNROLL(4)
  for (int round = 0; round < clmvi_lowest_bit(n); round++, now = !now)
    CLMVI_UNROLL(8)
  for (int64_t i = 0; i < n / 2; i++)
    clmvi_vectors_interleave(&rows[!now][2 * i], rows[now][i], rows[now][i + n / 2], size);
  CLMVI_UNROLL(16)
  for (int64_t i = 0; i < n; i++)
    clmvi_vector_store(dst + i * dst_pitch, rows[now][i]);
}
#else
CLMVI_INLINE void transpose_square(char *dst, int64_t dst_pitch, const char *src, int64_t src_pitch,
                                   int64_t size) {
  const int64_t n = VECTOR / size;
  copy_runs(&(plane){size, {n, {size, src_pitch}}, {n, {dst_pitch, size}}, false}, dst, src, size,
            size);
}
#endif

/* The last square along each axis moves back to stay whole. */
CLMVI_INLINE void transpose(const plane *self, char *dst, const char *src, int64_t size) {
  const int64_t n = VECTOR / size;
  const int64_t rows = self->inner.length;
  const int64_t columns = self->outer.length;
  const int64_t dst_pitch = self->outer.stride[CLMVI_DST];
  const int64_t src_pitch = self->inner.stride[CLMVI_SRC];
  for (int64_t i = 0; i < rows; i += n) {
    const int64_t row = clmvi_min(i, rows - n);
    /* The rows are too short and too far apart for the hardware to foresee. */
    for (int64_t ahead = row + 16; ahead < clmvi_min(row + 16 + n, rows); ahead++)
      for (int64_t at = 0; at < columns * size; at += LINE)
        clmvi_prefetch(src + ahead * src_pitch + at);
    for (int64_t j = 0; j < columns; j += n) {
      const int64_t column = clmvi_min(j, columns - n);
      transpose_square(dst + column * dst_pitch + row * size, dst_pitch,
                       src + row * src_pitch + column * size, src_pitch, size);
    }
  }
}

CLMVI_INLINE void copy_words(plane self, char *dst, const char *src, int64_t size) {
  if (self.run == size && size < VECTOR && self.inner.stride[CLMVI_DST] == size &&
      self.outer.stride[CLMVI_SRC] == size &&
      clmvi_min(self.inner.length, self.outer.length) * size >= VECTOR) {
    transpose(&self, dst, src, size);
    return;
  }
  if (self.inner.length < MIN_LOOP && self.outer.length > self.inner.length)
    self = (plane){self.run, self.outer, self.inner, false};
  copy_short_runs(&self, dst, src, size);
}

static void copy_plane(const plane *self, char *dst, const char *src) {
  const int64_t run = self->run;
  if (run < 2)
    copy_words(*self, dst, src, 1);
  else if (run < 4)
    copy_words(*self, dst, src, 2);
  else if (run < 8)
    copy_words(*self, dst, src, 4);
  else if (run < 16)
    copy_words(*self, dst, src, 8);
  else if (run < 32)
    copy_words(*self, dst, src, 16);
  else if (run <= 64)
    copy_words(*self, dst, src, 32);
  else if (!self->stream)
    copy_runs(self, dst, src, run, run);
  else
    for (int64_t j = 0; j < self->outer.length; j++)
      for (int64_t i = 0; i < self->inner.length; i++)
        stream_run(dst + j * self->outer.stride[CLMVI_DST] + i * self->inner.stride[CLMVI_DST],
                   src + j * self->outer.stride[CLMVI_SRC] + i * self->inner.stride[CLMVI_SRC],
                   run);
}

/* Goes through the axes from 1 to `axis`, except `skipped`. */
static void copy_planes(const clmvi_box *box, int axis, int skipped, const plane *each, char *dst,
                        const char *src) {
  if (axis == skipped)
    axis--;
  if (axis < 1) {
    copy_plane(each, dst, src);
    return;
  }
  const clmvi_axis *along = &box->axes[axis];
  for (int64_t i = 0; i < along->length; i++)
    copy_planes(box, axis - 1, skipped, each, dst + i * along->stride[CLMVI_DST],
                src + i * along->stride[CLMVI_SRC]);
}

/* The planes are those of axis 0 and of `outer`. */
static void copy_box(const clmvi_box *box, int outer, char *dst, const char *src, bool stream) {
  plane each = {.run = box->run,
                .inner.length = 1,
                .outer.length = 1,
                .stream = stream && box->run >= CLMVI_MIN_HOST_STREAMED_RUN};
  if (box->rank > 0)
    each.inner = box->axes[0];
  if (box->rank > 1)
    each.outer = box->axes[outer];
  copy_planes(box, box->rank - 1, outer, &each, dst + box->offset[CLMVI_DST],
              src + box->offset[CLMVI_SRC]);
  if (each.stream)
    end_streaming();
}

void clmvi_host_walk(const clmvi_box *box, char *dst, const char *src, bool stream) {
  copy_box(box, 1, dst, src, stream);
}

void clmvi_host_tile(const clmvi_box *box, char *dst, const char *src, bool stream) {
  _Alignas(LINE) char block[CLMVI_HOST_TILE_BYTES];
  clmvi_box legs[2];
  int order[CLMVI_BOX_AXES] = {0};
  clmvi_box_split_legs(box, CLMVI_DST, 0, 0, legs);
  clmvi_box_order(&legs[0], CLMVI_SRC, order);
  const int outer = order[0] > 0 ? order[0] : 1;
  /* A dense dst that stays in the cache is as good as the block. */
  if (legs[1].rank == 0 && !stream) {
    copy_box(&legs[0], outer, dst + box->offset[CLMVI_DST], src, false);
    return;
  }
  copy_box(&legs[0], outer, block, src, false);
  clmvi_host_walk(&legs[1], dst, block, stream);
}

void clmvi_host_demote(const char *host, clmvi_span span) {
  for (int64_t at = span.low; at < span.high; at += LINE)
    clmvi_demote(host + at);
}
