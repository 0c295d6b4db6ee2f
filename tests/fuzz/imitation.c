/* The made-up device's memories, and the OpenCL calls that stand in for a driver's. */
#include "imitation.h"

#include "check/copy/layouts.h"

#include <stdlib.h>
#include <string.h>

block blocks[BLOCKS];
region regions[MAX_REGIONS];

static struct clmv_context_s context = {.references = 1,
                                        .allocations.lock = PTHREAD_MUTEX_INITIALIZER};

static clmvi_facts take_facts(input *from) {
  static const int64_t staging[] = {64 << 20, 64 << 20, 4096, 1000, 256, CLMV_MIN_STAGING_BYTES};
  clmvi_facts facts = {.has_double = true, .argument_bytes = 1024};
  facts.shape = take_one_in(from, 2) ? CLMV_DEVICE_SHAPE_CPU : CLMV_DEVICE_SHAPE_GPU;
  facts.route = (clmv_route)(take_one_in(from, 2) ? take_below(from, CLMVI_ROUTE_COUNT + 1) : 0);
  facts.transfer = (clmv_transfer)take_below(from, CLMV_TRANSFER_MAPPED + 1);
  facts.compute_units = take_one_in(from, 2) ? 100 : 1;
  facts.largest_group = facts.group_size = 256 >> take_below(from, 9);
  facts.local_bytes = take_one_in(from, 2) ? 1 << 20 : 31 << 10;
  facts.gpu = clmvi_usual_gpu(facts.local_bytes);
  facts.streaming_bytes = take_one_in(from, 2) ? 1 : 8 << 20;
  facts.max_buffer_bytes = take_one_in(from, 4) ? 1024 : 1 << 30;
  facts.max_launch_words = take_one_in(from, 4) ? 64 + take_below(from, 256) : INT32_MAX / 2;
  facts.staging_bytes = TAKE_FROM(from, staging);
  facts.threads = take_one_in(from, 2) ? 32 : 1;
  facts.shares_host_memory = take_one_in(from, 2);
  facts.maps_in_place = facts.shares_host_memory && take_one_in(from, 2);
  return facts;
}

/* A sub-buffer keeps the flags of its parent, if that has any. */
static cl_mem_flags take_flags(input *from, cl_mem_flags flags) {
  static const cl_mem_flags kernels[] = {0, CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY};
  static const cl_mem_flags host[] = {0, CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY,
                                      CL_MEM_HOST_WRITE_ONLY};
  if (flags || !take_one_in(from, 4))
    return flags;
  flags = TAKE_FROM(from, kernels);
  return flags | TAKE_FROM(from, host);
}

static void take_regions(input *from) {
  for (int i = 0; i < BLOCKS; i++) {
    regions[i] = (region){.block = i, .size = BLOCK_BYTES};
    if (i >= PAGEABLE)
      continue;
    regions[i].flags = take_flags(from, 0);
    regions[i].misalignment = take_one_in(from, 8) ? take_below(from, CLMVI_VECTOR) : 0;
  }
  const int chosen = BLOCKS + (int)take_below(from, 5);
  int count = BLOCKS;
  for (; count < chosen; count++) {
    region *part = &regions[count];
    *part = regions[take_below(from, BLOCKS)];
    part->origin =
        (part->block < PAGEABLE ? 32 : 29) * take_below(from, take_one_in(from, 2) ? 4 : 256);
    part->size = clmvi_min(BLOCK_BYTES - part->origin, 32 * (256 - take_below(from, 256)));
    part->flags = part->block < PAGEABLE ? take_flags(from, part->flags) : 0;
  }
  /* More than a launch can take. */
  const int64_t size = BLOCK_BYTES / 64, last = take_below(from, BLOCKS);
  for (; count < MAX_REGIONS; count++) {
    regions[count] = regions[last];
    regions[count].origin = count * size;
    regions[count].size = size;
  }
}

clmv_context imitation_start(input *from) {
  static unsigned char noise[BLOCKS][BLOCK_BYTES];
  static uint64_t tasks[BLOCKS][2][BLOCK_BYTES];
  static clmvi_allocation pinned;
  if (!pinned.pinned.host) {
    random_bytes(&(uint64_t){0}, noise, sizeof noise);
    for (int i = 0; i < BLOCKS; i++)
      blocks[i] = (block){malloc(BLOCK_BYTES), tasks[i][0], tasks[i][1]};
    pinned.pinned = (clmvi_pinned){.host = (char *)blocks[PINNED].bytes, .size = BLOCK_BYTES};
    context.allocations.list.items = &pinned;
    context.allocations.list.count = 1;
  }
  for (int i = 0; i < BLOCKS; i++)
    memcpy(blocks[i].bytes, noise[i], BLOCK_BYTES);
  context.device.facts = take_facts(from);
  take_regions(from);
  return &context;
}

void imitation_bind(clmv_view *view, const region *to) {
  view->buffer = to->block < PAGEABLE ? (cl_mem)to : NULL;
  view->host = view->buffer ? NULL : blocks[to->block].bytes + to->origin;
  view->host_size = view->buffer ? 0 : (size_t)to->size;
}

#define ANSWER(type, answer) (*(type *)value = (type)(answer), CL_SUCCESS)

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t size, void *value,
                          size_t *written) {
  const region *self = (const region *)buffer, *root = &regions[self->block];
  CHECK(size > 0 && !written);
  switch (name) {
  case CL_MEM_CONTEXT:
    return ANSWER(cl_context, context.device.opencl);
  case CL_MEM_TYPE:
    return ANSWER(cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
  case CL_MEM_SIZE:
    return ANSWER(size_t, self->size);
  case CL_MEM_FLAGS:
    return ANSWER(cl_mem_flags, self->flags | (self->misalignment ? CL_MEM_USE_HOST_PTR : 0));
  case CL_MEM_ASSOCIATED_MEMOBJECT:
    return ANSWER(cl_mem, self == root ? NULL : root);
  case CL_MEM_OFFSET:
    return ANSWER(size_t, self->origin);
  case CL_MEM_MAP_COUNT:
    return ANSWER(cl_uint, 0);
  default:
    /* An address that is never followed, and lies apart from every other block. */
    CHECK(name == CL_MEM_HOST_PTR);
    return ANSWER(uintptr_t,
                  (self->block + 1) * 2 * BLOCK_BYTES + self->origin + self->misalignment);
  }
}

cl_int clRetainMemObject(cl_mem buffer) {
  ((region *)buffer)->references++;
  return CL_SUCCESS;
}

cl_int clReleaseMemObject(cl_mem buffer) {
  CHECK(((region *)buffer)->references > 0);
  ((region *)buffer)->references--;
  return CL_SUCCESS;
}
