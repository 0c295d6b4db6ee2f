/* Prints the views of a case for bench/peers. */
#include "bench/harness/work.h"

#include "support/text.h"

#include <inttypes.h>

static void print_numbers(char **out, const char *name, int count, const int64_t *numbers) {
  append(out, ", \"%s\": [", name);
  for (int i = 0; i < count; i++)
    append(out, "%s%" PRId64, i ? ", " : "", numbers[i]);
  append(out, "]");
}

static void print_view(char **out, const char *name, const clmv_view *view, const clmv_view *list) {
  append(out,
         ", \"%s\": {\"host\": %s, \"type\": \"%s\", \"element_size\": %zu, \"offset\": %" PRId64,
         name, view->host ? "true" : "false", clmv_type_name(view->type), view->element_size,
         view->offset);
  print_numbers(out, "shape", view->rank, view->shape);
  print_numbers(out, "strides", view->rank, view->strides);
  append(out, ", \"listed\": %" PRId64 "}", list ? list->shape[0] : 0);
}

char *work_describe(int count, const clmv_view *dst, const clmv_view *src,
                    const clmv_move_options *options) {
  const clmv_move_options how = options ? *options : (clmv_move_options){0};
  char *text = NULL;
  for (int i = 0; i < count; i++) {
    append(&text, "%s{\"operation\": \"%s\"", i ? ", " : "[", clmv_operation_name(how.operation));
    print_view(&text, "dst", &dst[i], how.dst_indices);
    print_view(&text, "src", &src[i], how.src_indices);
    append(&text, "}%s", i < count - 1 ? "" : "]");
  }
  return text;
}
