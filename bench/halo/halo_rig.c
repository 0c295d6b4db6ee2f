/* Makes the fields of a halo case, and does by hand what a halo does: it lists the regions of
 * ghosts, and moves each by a Rect call or by a kernel. */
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
  if (axis < 3 - what->axes)
    return (extent){.owned = 1};
  /* The two low bits of a field's number stagger it along the last two axes. */
  const int shared = what->staggered && axis > 0 && field >> (axis - 1) & 1;
  return (extent){what->side + shared, what->width, shared};
}

static int length_of(const halo_case *what, int field, int axis) {
  const extent along = extent_of(what, field, axis);
  return along.owned + 2 * along.width;
}

int direction_along(int direction, int axis) {
  static const int PLACES[] = {9, 3, 1};
  return direction / PLACES[axis] % 3 - 1;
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
  return direction != DIRECTIONS / 2 && (what->axes == 3 || direction_along(direction, 0) == 0);
}

clmv_halo halo_rig_draft(const halo_rig *self, clmv_context context) {
  const int axes = self->what->axes;
  clmv_halo halo = NULL;
  MUST(clmv_halo_create(context, NULL, &halo));
  for (int field = 0; field < self->what->fields; field++)
    add_field(self, halo, field);
  for (int i = 0; i < DIRECTIONS; i++) {
    const int direction[] = {direction_along(i, 0), direction_along(i, 1), direction_along(i, 2)};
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
  region part = {.dst.buffer = self->buffers[field], .direction = direction, .phase = phase};
  part.src = part.dst;
  int stride = 1;
  for (int axis = 2; axis >= 0; axis--) {
    const extent size = extent_of(self->what, field, axis);
    const int way = direction_along(direction, axis);
    const int inside = axis < phase ? 0 : size.width;
    const int starts[] = {0, inside, size.width + size.owned};
    const int to = starts[way + 1];
    int from = to - way * (size.owned - size.shared);
    part.count[axis] = way ? size.width : size.owned + 2 * (size.width - inside);
    part.dst.strides[axis] = part.src.strides[axis] = stride;
    if (way && self->mirrors) {
      from = way < 0 ? 2 * size.width - 1 + size.shared : to - 1 - size.shared;
      part.src.strides[axis] = -stride;
      part.negated = size.shared;
    }
    part.dst.offset += to * stride;
    part.src.offset += from * stride;
    stride *= length_of(self->what, field, axis);
  }
  return part;
}

static int cells_of(const region *part) { return part->count[0] * part->count[1] * part->count[2]; }

static bool is_face(int direction) {
  return abs(direction_along(direction, 0)) + abs(direction_along(direction, 1)) +
             abs(direction_along(direction, 2)) ==
         1;
}

void halo_rig_list(halo_rig *self, bool bare) {
  const int fields = self->what->fields;
  self->info.struct_size = sizeof self->info;
  MUST(clmv_halo_get_info(self->halo, NULL, CLMV_STAGE_UPDATE, &self->info));
  self->regions.items = allocate(sizeof(region) * DIRECTIONS * (size_t)fields);
  self->faces.items = allocate(sizeof(region) * DIRECTIONS * (size_t)fields);
  for (int direction = 0; direction < DIRECTIONS; direction++)
    for (int field = 0; field < fields && exists(self->what, direction); field++) {
      const region part = region_of(self, field, direction, 0);
      self->regions.items[self->regions.count++] = part;
      self->bytes += cells_of(&part) * (int64_t)sizeof(double);
    }
  for (int axis = 0; axis < 3; axis++)
    for (int direction = 0; direction < DIRECTIONS; direction++)
      for (int field = 0; field < fields && exists(self->what, direction); field++)
        if (is_face(direction) && direction_along(direction, axis))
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
      for (region *part = list->items; part < list->items + list->count; part++) {
        const int doubles = cells_of(part) + cells_of(part) % 2;
        if (part->direction != direction || part->phase != phase)
          continue;
        if (self->ranks[DIRECTIONS - 1 - direction] == rank) {
          part->sent_at = sent[rank + 1];
          sent[rank + 1] += doubles;
        }
        if (self->ranks[direction] == rank) {
          part->received_at = received[rank + 1];
          received[rank + 1] += doubles;
        }
      }
  }
}

corner packed_corner(const region *part, cl_mem buffer, int offset) {
  return (corner){buffer, offset, {part->count[1] * part->count[2], part->count[2], 1}, true};
}

void halo_rig_use_buffers(halo_rig *self, bool packs) {
  int sent[DIRECTIONS + 1], received[DIRECTIONS + 1];
  halo_rig_lay_out(self, &self->regions, 0, DIRECTIONS, sent, received);
  self->faces.count = 0;
  for (region *part = self->regions.items; part < self->regions.items + self->regions.count;
       part++) {
    if (packs)
      part->dst = packed_corner(part, self->info.send_buffer, part->sent_at);
    else
      part->src = packed_corner(part, self->info.receive_buffer, part->received_at);
    if (is_face(part->direction))
      self->faces.items[self->faces.count++] = *part;
  }
}

static cl_int4 strides_of(const corner *side) {
  return (cl_int4){{side->strides[2], side->strides[1], side->strides[0], side->offset}};
}

void halo_rig_make_kernels(halo_rig *self) {
  for (region *part = self->faces.items; part < self->faces.items + self->faces.count; part++) {
    const cl_int4 to = strides_of(&part->dst);
    const cl_int4 from = strides_of(&part->src);
    const cl_int4 count = {{part->count[2], part->count[1], part->count[0]}};
    const cl_ulong sign = (cl_ulong)part->negated << 63;
    part->kernel = device_kernel(self->program, "copy_face");
    SET_ARGUMENTS(part->kernel, ARGUMENT(part->dst.buffer), ARGUMENT(to),
                  ARGUMENT(part->src.buffer), ARGUMENT(from), ARGUMENT(count), ARGUMENT(sign));
    size_t room = self->on->group;
    for (int i = 0; i < 3; i++) {
      size_t items = 1;
      while (items < (size_t)count.s[i] && items < room && (i < 2 || items < 64))
        items *= 2;
      room /= items;
      part->shape.items[i] = items;
      part->shape.groups[i] = divide_up((size_t)count.s[i], items);
    }
  }
}

rect rect_of(const region *part, const corner *side) {
  const size_t offset = (size_t)side->offset;
  const size_t pitch = (size_t)side->strides[1];
  const size_t slice = (size_t)side->strides[0];
  rect found = {
      {offset * sizeof(double)},
      {(size_t)part->count[2] * sizeof(double), (size_t)part->count[1], (size_t)part->count[0]},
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
  for (const region *part = list->items; part < list->items + list->count; part++) {
    const rect to = rect_of(part, &part->dst), from = rect_of(part, &part->src);
    if (part->phase == phase &&
        (part->dst.packed || part->src.packed || self->ranks[part->direction] < 0))
      MUST(clEnqueueCopyBufferRect(self->on->on.queue, part->src.buffer, part->dst.buffer,
                                   from.origin, to.origin, to.size, from.row, from.slice, to.row,
                                   to.slice, 0, NULL, NULL));
  }
}

/* The fields, and then the halo's two buffers if the baselines use them. Returns the words. */
static cl_ulong memory_of(const halo_rig *self, int index, cl_mem *buffer) {
  if (index < self->what->fields) {
    *buffer = self->buffers[index];
    return self->sizes[index] / sizeof(cl_ulong);
  }
  *buffer = index == self->what->fields ? self->info.send_buffer : self->info.receive_buffer;
  const region *first = self->regions.items;
  return first->dst.packed || first->src.packed ? self->info.send_bytes / sizeof(cl_ulong) : 0;
}

void halo_rig_scramble(const halo_rig *self, int seed) {
  cl_kernel kernel = device_kernel(self->program, "scramble");
  for (int i = 0; i < self->what->fields + 2; i++) {
    cl_mem buffer = NULL;
    const cl_ulong words = memory_of(self, i, &buffer);
    const cl_ulong salt = (cl_ulong)(seed * 32 + i) << 32;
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
    const cl_ulong words = memory_of(self, i, &buffer);
    const cl_ulong salt = (cl_ulong)i << 32;
    SET_ARGUMENTS(kernel, ARGUMENT(buffer), ARGUMENT(words), ARGUMENT(salt), ARGUMENT(total));
    rig_launch(self->on, kernel, words / 256 + 1, self->on->group);
  }
  device_read(&self->on->on, total, sizeof sum, &sum);
  MUST(clReleaseKernel(kernel));
  MUST(clReleaseMemObject(total));
  return sum;
}
