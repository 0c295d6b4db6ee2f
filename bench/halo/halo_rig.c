#include "bench/halo/halo_rig.h"

#include "bench_kernels.h"

#include <stdlib.h>

const halo_case HALO_CASES[HALO_CASE_COUNT] = {{"3 x 100^3, width 1", 3, 3, 100, 1, false, false},
                                               {"8 x 256^3, width 3", 8, 3, 256, 3, false, true},
                                               {"15 x 960^2, width 2", 15, 2, 960, 2, true, false}};

typedef struct extent {
  int owned, width, shared;
} extent;

static extent extent_of(const halo_case *what, int field, int axis) {
  const int shared = what->staggered && axis > 0 && field >> (axis - 1) & 1;
  return axis < 3 - what->axes ? (extent){1, 0, 0}
                               : (extent){what->side + shared, what->width, shared};
}

static int length_of(const halo_case *what, int field, int axis) {
  const extent along = extent_of(what, field, axis);
  return along.owned + 2 * along.width;
}

static int along(int direction, int axis) {
  return direction / (axis == 0 ? 9 : axis == 1 ? 3 : 1) % 3 - 1;
}

/* A wall mirrors a staggered field about its last point, and negates it. */
static void add_field(const halo_rig *self, clmv_halo halo, int field) {
  const int axes = self->what->axes;
  clmv_field_options rules = clmv_field_uniform(self->what->width, CLMV_RULE_WRAP);
  int64_t shape[3] = {0};
  for (int i = 0; i < axes; i++) {
    const int shared = extent_of(self->what, field, i + 3 - axes).shared;
    shape[i] = length_of(self->what, field, i + 3 - axes);
    rules.shared[i] = (cl_bool)shared;
    for (int side = 0; side < 2 && self->mirrors; side++) {
      rules.rule[i][side] = shared ? CLMV_RULE_REFLECT : CLMV_RULE_SYMMETRIC;
      rules.sign[i][side] = shared ? -1 : 1;
    }
  }
  clmv_view view;
  MUST(clmv_view_buffer(&view, self->buffers[field], sizeof(double), axes, shape, CLMV_ORDER_C));
  view.type = CLMV_TYPE_DOUBLE;
  MUST(clmv_halo_add_field(halo, &view, &rules));
}

static bool exists(const halo_case *what, int direction) {
  return direction != DIRECTIONS / 2 && (what->axes == 3 || along(direction, 0) == 0);
}

clmv_halo halo_rig_draft(const halo_rig *self, clmv_context context) {
  const int axes = self->what->axes;
  clmv_halo halo = NULL;
  MUST(clmv_halo_create(context, NULL, &halo));
  for (int field = 0; field < self->what->fields; field++)
    add_field(self, halo, field);
  for (int i = 0; i < DIRECTIONS; i++) {
    const int direction[] = {along(i, 0), along(i, 1), along(i, 2)};
    if (exists(self->what, i))
      MUST(clmv_halo_set_neighbour(halo, axes, direction + 3 - axes, self->ranks[i]));
  }
  return halo;
}

void halo_rig_open(halo_rig *self) {
  self->program = device_build(&self->on->on, bench_halo_cl, false, "");
  for (int field = 0; field < self->what->fields; field++) {
    self->sizes[field] = sizeof(double);
    for (int axis = 0; axis < 3; axis++)
      self->sizes[field] *= (size_t)length_of(self->what, field, axis);
    self->buffers[field] = device_buffer(&self->on->on, self->sizes[field], NULL);
  }
  self->halo = halo_rig_draft(self, self->on->on.context);
}

void halo_rig_close(halo_rig *self) {
  MUST(clmv_halo_release(self->halo));
  for (int field = 0; field < self->what->fields; field++)
    MUST(clReleaseMemObject(self->buffers[field]));
  for (int i = 0; i < self->faces.count; i++)
    if (self->faces.items[i].kernel)
      MUST(clReleaseKernel(self->faces.items[i].kernel));
  MUST(clReleaseProgram(self->program));
  free(self->regions.items);
  free(self->faces.items);
}

/* The region also has the ghosts of the axes before `phase`. */
static region region_of(const halo_rig *self, int field, int direction, int phase) {
  region box = {.dst.buffer = self->buffers[field], .direction = direction, .phase = phase};
  box.src = box.dst;
  for (int axis = 2, step = 1; axis >= 0; step *= length_of(self->what, field, axis--)) {
    const extent size = extent_of(self->what, field, axis);
    const int way = along(direction, axis), inside = axis < phase ? 0 : size.width;
    const int to = way == 0 ? inside : way < 0 ? 0 : size.width + size.owned;
    int from = to - way * (size.owned - size.shared);
    box.count[axis] = way ? size.width : size.owned + 2 * (size.width - inside);
    box.dst.steps[axis] = box.src.steps[axis] = step;
    if (way && self->mirrors) {
      from = way < 0 ? 2 * size.width - 1 + size.shared : to - 1 - size.shared;
      box.src.steps[axis] = -step;
      box.negated = size.shared;
    }
    box.dst.offset += to * step;
    box.src.offset += from * step;
  }
  return box;
}

static int cells_of(const region *box) { return box->count[0] * box->count[1] * box->count[2]; }

static bool is_face(int direction) {
  return abs(along(direction, 0)) + abs(along(direction, 1)) + abs(along(direction, 2)) == 1;
}

void halo_rig_list(halo_rig *self, bool bare) {
  const int fields = self->what->fields;
  self->info.struct_size = sizeof self->info;
  MUST(clmv_halo_get_info(self->halo, NULL, CLMV_STAGE_UPDATE, &self->info));
  self->regions.items = allocate(sizeof(region) * DIRECTIONS * (size_t)fields);
  self->faces.items = allocate(sizeof(region) * DIRECTIONS * (size_t)fields);
  for (int direction = 0; direction < DIRECTIONS; direction++)
    for (int field = 0; field < fields && exists(self->what, direction); field++) {
      const region box = region_of(self, field, direction, 0);
      self->regions.items[self->regions.count++] = box;
      self->bytes += cells_of(&box) * (int64_t)sizeof(double);
    }
  for (int axis = 0; axis < 3; axis++)
    for (int direction = 0; direction < DIRECTIONS; direction++)
      for (int field = 0; field < fields && exists(self->what, direction); field++)
        if (is_face(direction) && along(direction, axis))
          self->faces.items[self->faces.count++] =
              region_of(self, field, direction, bare ? 0 : axis);
}

/* A region's cells go in the direction opposite to its ghosts. */
void halo_rig_lay_out(const halo_rig *self, const regions *list, int phase, int ranks, int *sent,
                      int *received) {
  sent[0] = received[0] = 0;
  for (int rank = 0; rank < ranks; rank++) {
    sent[rank + 1] = sent[rank];
    received[rank + 1] = received[rank];
    for (int direction = DIRECTIONS - 1; direction >= 0; direction--)
      for (region *box = list->items; box < list->items + list->count; box++) {
        const int doubles = cells_of(box) + cells_of(box) % 2;
        if (box->direction != direction || box->phase != phase)
          continue;
        if (self->ranks[DIRECTIONS - 1 - direction] == rank) {
          box->sent_at = sent[rank + 1];
          sent[rank + 1] += doubles;
        }
        if (self->ranks[direction] == rank) {
          box->received_at = received[rank + 1];
          received[rank + 1] += doubles;
        }
      }
  }
}

corner packed_corner(const region *box, cl_mem buffer, int offset) {
  return (corner){buffer, offset, {box->count[1] * box->count[2], box->count[2], 1}, true};
}

void halo_rig_use_buffers(halo_rig *self, bool packs) {
  int sent[DIRECTIONS + 1], received[DIRECTIONS + 1];
  halo_rig_lay_out(self, &self->regions, 0, DIRECTIONS, sent, received);
  self->faces.count = 0;
  for (region *box = self->regions.items; box < self->regions.items + self->regions.count; box++) {
    if (packs)
      box->dst = packed_corner(box, self->info.send_buffer, box->sent_at);
    else
      box->src = packed_corner(box, self->info.receive_buffer, box->received_at);
    if (is_face(box->direction))
      self->faces.items[self->faces.count++] = *box;
  }
}

static cl_int4 steps_of(const corner *side) {
  return (cl_int4){{side->steps[2], side->steps[1], side->steps[0], side->offset}};
}

void halo_rig_make_kernels(halo_rig *self) {
  for (region *box = self->faces.items; box < self->faces.items + self->faces.count; box++) {
    const cl_int4 to = steps_of(&box->dst), from = steps_of(&box->src),
                  count = {{box->count[2], box->count[1], box->count[0]}};
    const cl_ulong sign = (cl_ulong)box->negated << 63;
    box->kernel = device_kernel(self->program, "copy_face");
    SET_ARGUMENTS(box->kernel, ARGUMENT(box->dst.buffer), ARGUMENT(to), ARGUMENT(box->src.buffer),
                  ARGUMENT(from), ARGUMENT(count), ARGUMENT(sign));
    size_t room = self->on->group;
    for (int i = 0; i < 3; i++) {
      size_t items = 1;
      while (items < (size_t)count.s[i] && items < room && (i < 2 || items < 64))
        items *= 2;
      room /= items;
      box->shape.items[i] = items;
      box->shape.groups[i] = divide_up((size_t)count.s[i], items);
    }
  }
}

rect rect_of(const region *box, const corner *side) {
  const size_t offset = (size_t)side->offset, pitch = (size_t)side->steps[1],
               slice = (size_t)side->steps[0];
  rect found = {
      {offset * sizeof(double)},
      {(size_t)box->count[2] * sizeof(double), (size_t)box->count[1], (size_t)box->count[0]},
      pitch * sizeof(double),
      slice * sizeof(double)};
  if (!side->packed) {
    found.origin[0] = offset % pitch * sizeof(double);
    found.origin[1] = offset % slice / pitch;
    found.origin[2] = offset / slice;
  }
  return found;
}

void copy_regions(const halo_rig *self, const regions *list, int phase) {
  for (const region *box = list->items; box < list->items + list->count; box++) {
    const rect to = rect_of(box, &box->dst), from = rect_of(box, &box->src);
    if (box->phase == phase &&
        (box->dst.packed || box->src.packed || self->ranks[box->direction] < 0))
      MUST(clEnqueueCopyBufferRect(self->on->on.queue, box->src.buffer, box->dst.buffer,
                                   from.origin, to.origin, to.size, from.row, from.slice, to.row,
                                   to.slice, 0, NULL, NULL));
  }
}

/* The fields, and then the halo's two buffers if the baselines use them. Returns the words. */
static cl_ulong memory_of(const halo_rig *self, int index, cl_mem *buffer) {
  const int extra = index - self->what->fields;
  *buffer = extra < 0 ? self->buffers[index]
                      : (extra == 0 ? self->info.send_buffer : self->info.receive_buffer);
  const region *first = self->regions.items;
  if (extra >= 0 && !first->dst.packed && !first->src.packed)
    return 0;
  return (extra < 0 ? self->sizes[index] : self->info.send_bytes) / sizeof(cl_ulong);
}

void halo_rig_scramble(const halo_rig *self, int seed) {
  cl_kernel kernel = device_kernel(self->program, "scramble");
  for (int i = 0; i < self->what->fields + 2; i++) {
    cl_mem buffer = NULL;
    const cl_ulong words = memory_of(self, i, &buffer), salt = (cl_ulong)(seed * 32 + i) << 32;
    SET_ARGUMENTS(kernel, ARGUMENT(buffer), ARGUMENT(words), ARGUMENT(salt));
    rig_launch(self->on, kernel, words + 1, self->on->group);
  }
  MUST(clFinish(self->on->on.queue));
  MUST(clReleaseKernel(kernel));
}

cl_uint halo_rig_digest(const halo_rig *self) {
  cl_uint sum = 0;
  cl_mem total = device_buffer(&self->on->on, sizeof sum, &sum);
  cl_kernel kernel = device_kernel(self->program, "digest");
  for (int i = 0; i < self->what->fields + 2; i++) {
    cl_mem buffer = NULL;
    const cl_ulong words = memory_of(self, i, &buffer), salt = (cl_ulong)i << 32;
    SET_ARGUMENTS(kernel, ARGUMENT(buffer), ARGUMENT(words), ARGUMENT(salt), ARGUMENT(total));
    rig_launch(self->on, kernel, words / 256 + 1, self->on->group);
  }
  device_read(&self->on->on, total, sizeof sum, &sum);
  MUST(clReleaseKernel(kernel));
  MUST(clReleaseMemObject(total));
  return sum;
}
