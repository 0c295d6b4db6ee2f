/* The rows are stored without compression, so that the examples need no library for it. */
#include "support/picture.h"

#include "support/device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned char *put_number(unsigned char *to, uint32_t number) {
  for (int shift = 24; shift >= 0; shift -= 8)
    *to++ = (unsigned char)(number >> shift);
  return to;
}

/* Puts the length and the type before the data from `start` + 8 to `end`, and the CRC after it. */
static unsigned char *close_chunk(unsigned char *start, const char type[4], unsigned char *end) {
  memcpy(put_number(start, (uint32_t)(end - start - 8)), type, 4);
  uint32_t crc = ~0U;
  for (const unsigned char *byte = start + 4; byte < end; byte++) {
    crc ^= *byte;
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return put_number(end, ~crc);
}

/* A zlib stream with a block for each row, which begins with a filter of 0. */
static unsigned char *put_rows(unsigned char *to, const float *cells, int rows, int columns) {
  float least = cells[0], greatest = cells[0];
  for (int i = 0; i < rows * columns; i++) {
    least = fminf(least, cells[i]);
    greatest = fmaxf(greatest, cells[i]);
  }
  const int length = 1 + 3 * columns;
  uint32_t low = 1, high = 0;
  *to++ = 0x78;
  *to++ = 1;
  for (int row = 0; row < rows; row++) {
    const int header[] = {row == rows - 1, length, length >> 8, ~length, ~length >> 8};
    for (int i = 0; i < 5; i++)
      *to++ = (unsigned char)header[i];
    for (int i = -1; i < length - 1; i++) {
      /* Red rises first, then green, then blue. */
      const float share = i < 0 ? 0 : (cells[row * columns + i / 3] - least) / (greatest - least);
      *to = i < 0 ? 0 : (unsigned char)(255 * fminf(fmaxf(3 * share - (float)(i % 3), 0), 1));
      low = (low + *to++) % 65521;
      high = (high + low) % 65521;
    }
  }
  return put_number(to, high << 16 | low);
}

void picture_write(const char *path, const float *cells, int rows, int columns) {
  unsigned char *bytes = allocate((size_t)rows * (6 + 3 * columns) + 128), *end = bytes;
  end = put_number(put_number(end, 0x89504e47), 0x0d0a1a0a);
  /* 8 bits for each of red, green and blue. */
  end = close_chunk(end, "IHDR",
                    put_number(put_number(put_number(end + 8, columns), rows), 0x08020000) + 1);
  end = close_chunk(end, "IDAT", put_rows(end + 8, cells, rows, columns));
  end = close_chunk(end, "IEND", end + 8);
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(bytes, end - bytes, 1, file) != 1 || fclose(file) != 0)
    die("cannot write %s", path);
  free(bytes);
}
