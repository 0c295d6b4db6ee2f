/* `clmove info`: every device, with the facts that planning uses. */
#include "cli/commands.h"
#include "cli/describe.h"

#include <stdio.h>
#include <stdlib.h>

/* Returns whether clmove can use it. */
static bool print_device(cl_device_id id, int index, bool chosen) {
  char name[MAX_NAME] = "";
  MUST(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL));
  char *text = NULL;
  const bool is_usable = describe_device(&text, id);
  printf("\n%d: %s%s\n%s", index, name, chosen ? " (chosen)" : "", text);
  free(text);
  return is_usable;
}

int command_info(const options *given) {
  cl_device_id ids[MAX_DEVICES];
  const int count = device_list(ids);
  cl_device_id chosen = device_choose(given->device);
  printf("clmove %s\n", clmv_version());
  int status = EXIT_SUCCESS;
  for (int i = 0; i < count; i++)
    if (!print_device(ids[i], i, ids[i] == chosen) && ids[i] == chosen)
      status = EXIT_FAILURE;
  return status;
}
