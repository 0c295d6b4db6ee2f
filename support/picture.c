/* Writes PNG files. The rows are stored without compression, so that the examples need no library
 * for it. */
#include "support/picture.h"

#include "support/fatal.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A PNG file is a list of chunks. Each begins with its length and its type. */
enum { CHUNK_HEADER = 8 };

static unsigned char *put_number(unsigned char *to, uint32_t number) {
  for (int shift = 24; shift >= 0; shift -= 8)
    *to++ = (unsigned char)(number >> shift);
  return to;
}

/* Puts the length and the type before the data from `start` + CHUNK_HEADER to `end`, and the CRC
 * after it. */
static unsigned char *close_chunk(unsigned char *start, const char type[4], unsigned char *end) {
  memcpy(put_number(start, (uint32_t)(end - start - CHUNK_HEADER)), type, 4);
  uint32_t crc = ~0U;
  for (const unsigned char *byte = start + 4; byte < end; byte++) {
    crc ^= *byte;
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return put_number(end, ~crc);
}

/* The two sums of zlib's checksum. */
typedef struct adler {
  uint32_t low, high;
} adler;

static unsigned char *put_summed(unsigned char *to, unsigned char byte, adler *sum) {
  sum->low = (sum->low + byte) % 65521;
  sum->high = (sum->high + sum->low) % 65521;
  *to = byte;
  return to + 1;
}

/* As `share` goes from 0 to 1, red rises first, then green, then blue. */
static unsigned char brightness(float share, int colour) {
  return (unsigned char)(255 * fminf(fmaxf(3 * share - (float)colour, 0), 1));
}

/* A zlib stream with a stored block for each row, which begins with a filter of 0. */
static unsigned char *put_rows(unsigned char *to, const float *cells, int rows, int columns) {
  float least = cells[0], greatest = cells[0];
  for (int i = 0; i < rows * columns; i++) {
    least = fminf(least, cells[i]);
    greatest = fmaxf(greatest, cells[i]);
  }
  const int length = 1 + 3 * columns;
  adler sum = {.low = 1};
  *to++ = 0x78;
  *to++ = 1;
  for (int row = 0; row < rows; row++) {
    const bool is_last = row == rows - 1;
    const int header[] = {is_last, length, length >> 8, ~length, ~length >> 8};
    for (int i = 0; i < 5; i++)
      *to++ = (unsigned char)header[i];
    to = put_summed(to, 0, &sum);
    for (int column = 0; column < columns; column++) {
      const float share = (cells[row * columns + column] - least) / (greatest - least);
      for (int colour = 0; colour < 3; colour++)
        to = put_summed(to, brightness(share, colour), &sum);
    }
  }
  return put_number(to, sum.high << 16 | sum.low);
}

static unsigned char *put_format(unsigned char *to, int rows, int columns) {
  /* 8 bits for each of red, green and blue; the usual compression and filters; no interlacing. */
  static const unsigned char FORMAT[] = {8, 2, 0, 0, 0};
  to = put_number(to, columns);
  to = put_number(to, rows);
  memcpy(to, FORMAT, sizeof FORMAT);
  return to + sizeof FORMAT;
}

void picture_write(const char *path, const float *cells, int rows, int columns) {
  static const unsigned char SIGNATURE[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
  unsigned char *bytes = allocate((size_t)rows * (6 + 3 * columns) + 128);
  memcpy(bytes, SIGNATURE, sizeof SIGNATURE);
  unsigned char *end = bytes + sizeof SIGNATURE;
  end = close_chunk(end, "IHDR", put_format(end + CHUNK_HEADER, rows, columns));
  end = close_chunk(end, "IDAT", put_rows(end + CHUNK_HEADER, cells, rows, columns));
  end = close_chunk(end, "IEND", end + CHUNK_HEADER);
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(bytes, end - bytes, 1, file) != 1 || fclose(file) != 0)
    die("cannot write %s", path);
  free(bytes);
}
