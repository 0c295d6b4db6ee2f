/* Pictures of the examples' results. */
#ifndef CLMOVE_SUPPORT_PICTURE_H
#define CLMOVE_SUPPORT_PICTURE_H

/* Writes a grid as a PNG file, from black for its least value to white for its greatest. */
void picture_write(const char *path, const float *cells, int rows, int columns);

#endif
