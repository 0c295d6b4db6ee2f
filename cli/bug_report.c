/* Gathers the report as the selftest goes on. Before each trial the report as it would then end
 * becomes the process's last words, since nothing can be formatted after a crash. */
#include "cli/bug_report.h"

#include "cli/describe.h"
#include "src/system/process.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int index_of(cl_device_id id) {
  cl_device_id ids[MAX_DEVICES];
  const int count = device_list(ids);
  int index = 0;
  while (index < count - 1 && ids[index] != id)
    index++;
  return index;
}

static char *command_of(const options *given, cl_device_id id) {
  char *command = NULL;
  append(&command, "clmove selftest --device %d", index_of(id));
  if (given->route != CLMV_ROUTE_AUTO)
    append(&command, " --route %s", clmv_route_name(given->route));
  if (given->device_shape != CLMV_DEVICE_SHAPE_AUTO)
    append(&command, " --device-shape %s",
           given->device_shape == CLMV_DEVICE_SHAPE_CPU ? "cpu" : "gpu");
  return command;
}

/* Double quotes suit the shells of Windows too. */
static void append_command(char **text, const char *label, const char *command,
                           trial_range trials) {
  append(text, LABEL "%s", label, command);
  if (trials.group)
    append(text, " --case \"%s\"", trials.group);
  append(text, " --seed %" PRIu64 " --trials %" PRId64 "\n", trials.seed, trials.count);
}

/* All but the verdict. */
static char *text_so_far(const bug_report *self) {
  char *text = NULL;
  append(&text, "%s" LABEL "%d of %d groups\n%s", self->head, "right",
         self->groups - self->failed_groups, self->groups, self->findings ? self->findings : "");
  return text;
}

void bug_report_open(bug_report *self, const options *given, cl_device_id id, trial_range all) {
  *self = (bug_report){.command = command_of(given, id)};
  char name[MAX_NAME] = "";
  char system[MAX_NAME] = "";
  MUST(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL));
  clmvi_describe_system(system, sizeof system);
  append(&self->head, "\nFor a bug report, paste these lines and any error above them:\n");
  append(&self->head, LABEL "%s\n", "clmove", clmv_version());
  append(&self->head, LABEL "%s\n", "system", system);
  append(&self->head, LABEL "%s\n", "device", name);
  describe_device(&self->head, id);
  append_command(&self->head, "command", self->command, all);
  bug_report_expect(self, all);
}

void bug_report_expect(const bug_report *self, trial_range next) {
  char *text = text_so_far(self);
  append(&text, LABEL "%s\n", "stopped in", next.group ? next.group : "the opening of the device");
  append_command(&text, "repeat with", self->command, next);
  append(&text, "FAILED\n");
  clmvi_set_last_words(text);
  free(text);
}

void bug_report_add_group(bug_report *self, int64_t wrong, trial_range first_wrong) {
  self->groups++;
  if (wrong == 0)
    return;
  self->failed_groups++;
  append(&self->findings, LABEL "%" PRId64 " of \"%s\"\n", "wrong", wrong, first_wrong.group);
  append_command(&self->findings, "repeat with", self->command, first_wrong);
}

void bug_report_add_share(bug_report *self, const char *name, double share, double bytes_a_second) {
  append(&self->findings, LABEL "%.2f at %.1f GB/s: %s\n", "share of limit", share,
         1e-9 * bytes_a_second, name);
}

bool bug_report_close(bug_report *self) {
  clmvi_set_last_words("");
  char *text = text_so_far(self);
  if (self->groups > 0)
    printf("%s%s\n", text, self->failed_groups ? "FAILED" : "passed");
  free(text);
  free(self->head);
  free(self->command);
  free(self->findings);
  return self->failed_groups == 0;
}
