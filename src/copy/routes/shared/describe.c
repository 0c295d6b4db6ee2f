/* Puts a command into words. */
#include "copy/routes/shared/describe.h"

#include "copy/moves/operation.h"

#include <inttypes.h>

static const char *const OWN_MEMORIES[CLMVI_OWN_MEMORIES] = {
    [CLMVI_CONSTANTS] = "the fill value", [CLMVI_SCRATCH] = "a temporary",
    [CLMVI_HOST_SCRATCH] = "a temporary", [CLMVI_DEVICE_SLOT] = "device staging",
    [CLMVI_HOST_SLOT] = "host staging",
};

cl_int clmvi_describe_tuple(clmvi_bytes *text, const char *label, const int64_t *values, int rank) {
  CLMVI_TRY(clmvi_bytes_print(text, "%s (", label));
  for (int i = rank - 1; i >= 0; i--)
    CLMVI_TRY(clmvi_bytes_print(text, "%" PRId64 "%s", values[i], i > 0 ? ", " : ""));
  return clmvi_bytes_print(text, ")");
}

static cl_int print_box(clmvi_bytes *text, const clmvi_box *box) {
  if (box->rank == 0)
    return clmvi_bytes_print(text, "%" PRId64 " contiguous bytes", box->run);
  int64_t lengths[CLMVI_BOX_AXES] = {0};
  int64_t dst[CLMVI_BOX_AXES] = {0};
  int64_t src[CLMVI_BOX_AXES] = {0};
  for (int i = 0; i < box->rank; i++) {
    lengths[i] = box->axes[i].length;
    dst[i] = box->axes[i].stride[CLMVI_DST];
    src[i] = box->axes[i].stride[CLMVI_SRC];
  }
  CLMVI_TRY(clmvi_describe_tuple(text, "shape", lengths, box->rank));
  CLMVI_TRY(clmvi_bytes_print(text, " of %" PRId64 "-byte runs", box->run));
  CLMVI_TRY(clmvi_describe_tuple(text, ", dst strides", dst, box->rank));
  return clmvi_describe_tuple(text, ", src strides", src, box->rank);
}

static const char *selection_of(const clmvi_command *command) {
  if (command->listed[CLMVI_DST] && command->listed[CLMVI_SRC])
    return ", gathered and scattered";
  if (command->listed[CLMVI_DST])
    return ", scattered";
  return command->listed[CLMVI_SRC] ? ", gathered" : "";
}

cl_int clmvi_describe_move(clmvi_bytes *text, const clmvi_command *command) {
  if (command->box_count > 1)
    CLMVI_TRY(clmvi_bytes_print(text, "%zu moves, the first with ", command->box_count));
  CLMVI_TRY(print_box(text, &command->box));
  CLMVI_TRY(clmvi_bytes_print(text, "%s", selection_of(command)));
  if (command->in_list_order)
    CLMVI_TRY(clmvi_bytes_print(text, " in the order of the list"));
  if (command->form) {
    CLMVI_TRY(clmvi_bytes_print(text, ", "));
    CLMVI_TRY(clmvi_form_print(text, command->form));
  }
  const int *memory = command->box.memory;
  if (memory[CLMVI_SRC] < CLMVI_OWN_MEMORIES)
    CLMVI_TRY(clmvi_bytes_print(text, ", from %s", OWN_MEMORIES[memory[CLMVI_SRC]]));
  if (memory[CLMVI_DST] < CLMVI_OWN_MEMORIES)
    CLMVI_TRY(clmvi_bytes_print(text, ", to %s", OWN_MEMORIES[memory[CLMVI_DST]]));
  return clmvi_bytes_print(text, "\n");
}

cl_int clmvi_describe_groups(clmvi_bytes *text, const clmvi_command *command) {
  return clmvi_bytes_print(text, "   %zu x %zu work-items", command->groups, command->group_size);
}

cl_int clmvi_describe_kernel(clmvi_bytes *text, const clmvi_command *command) {
  if (command->local_bytes > 0)
    CLMVI_TRY(clmvi_bytes_print(text, ", %zu local bytes", command->local_bytes));
  const clmvi_source *source = command->variant.source;
  CLMVI_TRY(clmvi_bytes_print(text, ", kernel %s", source->kernel));
  for (int i = 0; i < CLMVI_MAX_MACROS && source->macros[i]; i++) {
    const int64_t value = command->variant.values[i];
    if (value != 0)
      CLMVI_TRY(clmvi_bytes_print(text, " %s=%" PRId64, source->macros[i], value));
  }
  return clmvi_bytes_print(text, "\n");
}

cl_int clmvi_describe_launch(clmvi_bytes *text, const clmvi_command *command) {
  CLMVI_TRY(clmvi_describe_move(text, command));
  CLMVI_TRY(clmvi_describe_groups(text, command));
  return clmvi_describe_kernel(text, command);
}
