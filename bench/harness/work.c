/* Prints the views of a case for bench/peers. */
#include "bench/harness/work.h"

#include "support/fatal.h"

#include <inttypes.h>
#include <stdio.h>

static void print_numbers(FILE *out, const char *name, int count, const int64_t *numbers) {
  fprintf(out, ", \"%s\": [", name);
  for (int i = 0; i < count; i++)
    fprintf(out, "%s%" PRId64, i ? ", " : "", numbers[i]);
  fputc(']', out);
}

static void print_view(FILE *out, const char *name, const clmv_view *view, const clmv_view *list) {
  fprintf(out,
          ", \"%s\": {\"host\": %s, \"type\": \"%s\", \"element_size\": %zu, \"offset\": %" PRId64,
          name, view->host ? "true" : "false", clmv_type_name(view->type), view->element_size,
          view->offset);
  print_numbers(out, "shape", view->rank, view->shape);
  print_numbers(out, "strides", view->rank, view->strides);
  fprintf(out, ", \"listed\": %" PRId64 "}", list ? list->shape[0] : 0);
}

char *work_describe(int count, const clmv_view *dst, const clmv_view *src,
                    const clmv_move_options *options) {
  const clmv_move_options how = options ? *options : (clmv_move_options){0};
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out)
    die("out of memory");
  for (int i = 0; i < count; i++) {
    fprintf(out, "%s{\"operation\": \"%s\"", i ? ", " : "[", clmv_operation_name(how.operation));
    print_view(out, "dst", &dst[i], how.dst_indices);
    print_view(out, "src", &src[i], how.src_indices);
    fputs(i < count - 1 ? "}" : "}]", out);
  }
  fclose(out);
  return text;
}
