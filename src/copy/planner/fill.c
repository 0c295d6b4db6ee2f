/* Lays out a fill's pattern, and the boxes that copy from it. */
#include "copy/planner/fill.h"

#include <string.h>

/* Long enough for the rows route to run at full speed, and short enough to stay in the cache. */
static const int64_t PATTERN_BYTES = 4096;

static cl_int make_pattern(clmvi_script *script, clmvi_pattern *pattern, const char *value,
                           int64_t element, int64_t bytes) {
  if (pattern->element == element && pattern->bytes >= bytes &&
      memcmp(script->constants.items + pattern->offset, value, (size_t)element) == 0)
    return CL_SUCCESS;
  *pattern = (clmvi_pattern){.bytes = bytes, .element = element};
  CLMVI_TRY(clmvi_bytes_extend(&script->constants, (size_t)bytes, &pattern->offset));
  char *start = script->constants.items + pattern->offset;
  memcpy(start, value, (size_t)element);
  for (int64_t done = element; done < bytes; done *= 2)
    memcpy(start + done, start, (size_t)clmvi_min(done, bytes - done));
  return CL_SUCCESS;
}

cl_int clmvi_fill_lower(clmvi_script *script, clmvi_pattern *pattern, const clmvi_move *fill,
                        const clmvi_box *box, clmvi_box parts[2], int *count) {
  const int64_t element = (int64_t)fill->views[CLMVI_DST].element_size;
  const int64_t whole_vectors = element * (CLMVI_VECTOR / clmvi_alignment(element, CLMVI_VECTOR));
  const int64_t longest =
      clmvi_round_up(PATTERN_BYTES, element < PATTERN_BYTES ? whole_vectors : element);
  const int64_t piece = clmvi_min(box->run, longest);
  /* One length for all shapes lets one-shot fills find their value in the context's cache. */
  CLMVI_TRY(make_pattern(script, pattern, script->values.items + fill->views[CLMVI_SRC].offset,
                         element, script->one_shot ? longest : piece));

  parts[0] = *box;
  parts[0].offset[CLMVI_SRC] = pattern->offset;
  for (int i = 0; i < box->rank; i++)
    parts[0].axes[i].stride[CLMVI_SRC] = 0;
  parts[1] = parts[0];
  parts[1].run = box->run % piece;
  parts[1].offset[CLMVI_DST] += box->run - parts[1].run;
  parts[0].run = piece;
  parts[0].axes[parts[0].rank++] = (clmvi_axis){box->run / piece, {piece, 0}};
  *count = parts[1].run > 0 ? 2 : 1;
  for (int i = 0; i < *count; i++)
    clmvi_box_simplify(&parts[i]);
  return CL_SUCCESS;
}
