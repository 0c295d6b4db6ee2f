/* What the host tells the kernels of the route records. See core/parameters.h. */
#ifndef CLMVI_COPY_RECORDS_PARAMETERS_H
#define CLMVI_COPY_RECORDS_PARAMETERS_H

#include "../../core/parameters.h"

typedef struct clmvi_field {
  int64_t offset, stride, row_stride; /* of the separate array */
  uint32_t buffer;
  uint32_t position, bytes; /* in the record */
  uint32_t word;
  clmvi_divisor words;
} clmvi_field;

/* Rows of records, each cut into tiles. The records are in buffer 1. */
typedef struct clmvi_records {
  int64_t offset, row_stride;
  int64_t fields; /* the offset of the clmvi_field array in the table */
  clmvi_divisor tiles_per_row;
  uint32_t tiles, tiles_per_group;
  uint32_t per_row, per_tile; /* records */
  uint32_t stride;
  uint32_t extent; /* from the start of the first field to the end of the last */
  uint32_t field_count;
  uint32_t staged; /* whether tiles pass through local memory */
} clmvi_records;

#endif
