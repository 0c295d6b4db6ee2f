/* `clmove info`: every device, with the facts that planning uses. */
#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

static void print_device(cl_device_id id, int index, bool chosen) {
  device opened = device_open(id, NULL);
  char version[MAX_NAME] = "", driver[MAX_NAME] = "";
  cl_ulong largest = 0;
  clmv_context_info info = {.struct_size = sizeof info};
  MUST(clGetDeviceInfo(id, CL_DEVICE_VERSION, sizeof version, version, NULL));
  MUST(clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof driver, driver, NULL));
  MUST(clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL));
  MUST(clmv_context_get_info(opened.context, &info));
  const bool cpu = info.device_shape == CLMV_DEVICE_SHAPE_CPU;
  printf("\n%d: %s%s\n", index, opened.name, chosen ? " (chosen)" : "");
  printf("   version         %s, driver %s\n", version, driver);
  printf("   device shape    %s\n", cpu ? "CPU" : "GPU");
  printf("   compute units   %zu\n", info.compute_units);
  if (cpu)
    printf("   streams from    %zu KiB\n", info.streaming_bytes >> 10);
  else
    printf("   group size      %zu\n", info.group_size);
  printf("   local memory    %zu KiB usable\n", info.local_bytes >> 10);
  printf("   largest buffer  %llu MiB\n", (unsigned long long)largest >> 20);
  printf("   fp64            %s\n", info.has_double ? "yes" : "no");
  printf("   host memory     %s\n", info.shares_host_memory ? "shared" : "over a link");
  printf("   host threads    %zu\n", info.threads);
  printf("   staging         up to %zu MiB\n", info.staging_bytes >> 20);
  device_close(&opened);
}

int command_info(const options *given) {
  cl_device_id ids[MAX_DEVICES];
  const int count = device_list(ids);
  cl_device_id chosen = device_choose(given->device);
  printf("clmove %s\n", clmv_version());
  for (int i = 0; i < count; i++)
    print_device(ids[i], i, ids[i] == chosen);
  return EXIT_SUCCESS;
}
