/* The loops with which one host thread copies a box: with SSE2 on x86, and plain C elsewhere. */
#include "copy/host/host_loops.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

enum { LINE = 64, VECTOR = 16, PREFETCH_BYTES = 2048 };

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
INLINE void copy_run(char *dst, const char *src, int64_t run, int64_t size) {
  memcpy(dst, src, (size_t)size);
  if (run != size)
    memcpy(dst + run - size, src + run - size, (size_t)size);
}

INLINE void copy_runs(const plane *self, char *dst, const char *src, int64_t run, int64_t size) {
  const clmvi_axis inner = self->inner;
  const clmvi_axis outer = self->outer;
  for (int64_t j = 0; j < outer.length; j++) {
    char *to = dst + j * outer.stride[CLMVI_DST];
    const char *from = src + j * outer.stride[CLMVI_SRC];
#pragma GCC unroll 4
    for (int64_t i = 0; i < inner.length; i++)
      copy_run(to + i * inner.stride[CLMVI_DST], from + i * inner.stride[CLMVI_SRC], run, size);
  }
}

INLINE void copy_short_runs(const plane *self, char *dst, const char *src, int64_t size) {
  if (self->run == size)
    copy_runs(self, dst, src, size, size);
  else
    copy_runs(self, dst, src, self->run, size);
}

#ifdef __SSE2__
/* A streaming store writes a line without reading it first, which saves a third of the traffic. */
static void stream_run(char *dst, const char *src, int64_t run) {
  int64_t at = (int64_t)(-(uintptr_t)dst % LINE);
  memcpy(dst, src, (size_t)at);
  for (; at + LINE <= run; at += LINE) {
    /* The hardware does not look beyond the page. */
    __builtin_prefetch(src + clmvi_min(at + PREFETCH_BYTES, run - 1), 0, 2);
#pragma GCC unroll 4
    for (int64_t i = at; i < at + LINE; i += VECTOR)
      _mm_stream_si128((__m128i *)(dst + i), _mm_loadu_si128((const __m128i *)(src + i)));
  }
  memcpy(dst + at, src + at, (size_t)(run - at));
}

static void end_streaming(void) { _mm_sfence(); }

/* CLDEMOTE, in bytes for old assemblers. It does nothing on a processor that lacks it. */
static void demote(const char *line) {
  __asm__ volatile(".byte 0x0f, 0x1c, 0x07" : : "D"(line) : "memory");
}

INLINE void interleave(__m128i *pair, __m128i a, __m128i b, int64_t size) {
  switch (size) {
  case 1:
    pair[0] = _mm_unpacklo_epi8(a, b);
    pair[1] = _mm_unpackhi_epi8(a, b);
    break;
  case 2:
    pair[0] = _mm_unpacklo_epi16(a, b);
    pair[1] = _mm_unpackhi_epi16(a, b);
    break;
  case 4:
    pair[0] = _mm_unpacklo_epi32(a, b);
    pair[1] = _mm_unpackhi_epi32(a, b);
    break;
  default:
    pair[0] = _mm_unpacklo_epi64(a, b);
    pair[1] = _mm_unpackhi_epi64(a, b);
    break;
  }
}

/* Transposes a square of n vectors: interleaving its two halves log2(n) times does that. */
INLINE void transpose_square(char *dst, int64_t dst_pitch, const char *src, int64_t src_pitch,
                             int64_t size) {
  const int64_t n = VECTOR / size;
  __m128i rows[2][VECTOR];
  int now = 0;
#pragma GCC unroll 16
  for (int64_t i = 0; i < n; i++)
    rows[now][i] = _mm_loadu_si128((const __m128i *)(src + i * src_pitch));
#pragma GCC unroll 4
  for (int round = 0; round < __builtin_ctzll(n); round++, now = !now)
#pragma GCC unroll 8
    for (int64_t i = 0; i < n / 2; i++)
      interleave(&rows[!now][2 * i], rows[now][i], rows[now][i + n / 2], size);
#pragma GCC unroll 16
  for (int64_t i = 0; i < n; i++)
    _mm_storeu_si128((__m128i *)(dst + i * dst_pitch), rows[now][i]);
}
#else
static void stream_run(char *dst, const char *src, int64_t run) { memcpy(dst, src, (size_t)run); }

static void end_streaming(void) {}

static void demote(const char *line) { (void)line; }

INLINE void transpose_square(char *dst, int64_t dst_pitch, const char *src, int64_t src_pitch,
                             int64_t size) {
  const int64_t n = VECTOR / size;
  copy_runs(&(plane){size, {n, {size, src_pitch}}, {n, {dst_pitch, size}}, false}, dst, src, size,
            size);
}
#endif

/* The last square along each axis moves back to stay whole. */
INLINE void transpose(const plane *self, char *dst, const char *src, int64_t size) {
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
        __builtin_prefetch(src + ahead * src_pitch + at, 0, 2);
    for (int64_t j = 0; j < columns; j += n) {
      const int64_t column = clmvi_min(j, columns - n);
      transpose_square(dst + column * dst_pitch + row * size, dst_pitch,
                       src + row * src_pitch + column * size, src_pitch, size);
    }
  }
}

INLINE void copy_words(plane self, char *dst, const char *src, int64_t size) {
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
    demote(host + at);
}
