/* `clmove explain`: builds the plan of one transpose, and prints it. */
#include "check/copy/reference.h"
#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

static void permute(clmv_view *view, const char *text) {
  int64_t given[CLMV_MAX_AXES];
  int axes[CLMV_MAX_AXES];
  if (options_list("axes", text, given) != view->rank)
    die("--axes needs one entry for each of the %d in --shape", view->rank);
  for (int i = 0; i < view->rank; i++) {
    if (given[i] >= view->rank)
      die("--axes must be a permutation of 0 to %d, not %s", view->rank - 1, text);
    axes[i] = (int)given[i];
  }
  MUST(clmv_view_permute(view, axes));
}

int command_explain(const options *given) {
  if (!given->shape)
    die("explain needs --shape, such as --shape 64,128,3");
  int64_t shape[CLMV_MAX_AXES];
  const int rank = options_list("shape", given->shape, shape);
  const size_t element_size = given->element_size ? (size_t)given->element_size : sizeof(float);
  clmv_view dst, src;
  MUST(clmv_view_buffer(&src, NULL, element_size, rank, shape, CLMV_ORDER_C));
  if (given->axes)
    permute(&src, given->axes);
  MUST(clmv_view_buffer(&dst, NULL, element_size, rank, src.shape, CLMV_ORDER_C));

  device on = device_open(device_choose(given->device), NULL);
  const size_t bytes = reference_count(&src) * element_size;
  dst.buffer = device_buffer(&on, bytes ? bytes : 1, NULL);
  src.buffer = device_buffer(&on, bytes ? bytes : 1, NULL);
  const clmv_plan_options forced = {
      .struct_size = sizeof forced, .route = given->route, .device_shape = given->device_shape};
  clmv_plan plan = NULL;
  const char *text = NULL;
  MUST(clmv_plan_create(on.context, &forced, &plan));
  MUST(clmv_plan_add_copy(plan, &dst, &src));
  MUST(clmv_plan_build(plan));
  MUST(clmv_plan_explain(plan, &text));
  printf("%s\n%s", on.name, text);
  MUST(clmv_plan_release(plan));
  MUST(clReleaseMemObject(dst.buffer));
  MUST(clReleaseMemObject(src.buffer));
  device_close(&on);
  return EXIT_SUCCESS;
}
