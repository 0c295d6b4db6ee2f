/* The program's main() up to its commands, on any arguments. It must either hand a command what the
 * arguments say, or refuse them with a sentence. */
#include "cli/commands.h"
#include "input.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = 16, MAX_TEXT = 512 };

int program_main(int count, char **arguments);

static char *arguments[MAX_ARGUMENTS + 1];
static int argument_count;
static char sentence[2 * MAX_TEXT];
static jmp_buf refusal;

void fuzz_fail(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: %s is false; the sentence is \"%s\", for", file, line, condition,
          sentence);
  for (int i = 0; i < argument_count; i++)
    fprintf(stderr, " '%s'", arguments[i]);
  fputc('\n', stderr);
  abort();
}

void die(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vsnprintf(sentence, sizeof sentence, format, rest);
  va_end(rest);
  longjmp(refusal, 1);
}

/* Whether `value` is that of the option `name`. */
static bool was_given(const char *name, const char *value, bool is_number) {
  for (int i = 1; arguments[i]; i++) {
    const char *word = arguments[i];
    const size_t length = strcspn(word, "=");
    if (length != strlen(name) || strncmp(word, name, length) != 0)
      continue;
    const char *found = word[length] ? word + length + 1 : arguments[i + 1];
    while (found && is_number && *found == '0')
      found++;
    if (!value || (found && strcmp(found, value) == 0))
      return true;
  }
  return false;
}

static void check_text(const char *name, const char *value) {
  CHECK(!value || was_given(name, value, false));
}

static void check_number(const char *name, int64_t value) {
  char digits[32];
  snprintf(digits, sizeof digits, "%" PRId64, value);
  CHECK(value == 0 || (value > 0 && was_given(name, digits, true)));
}

/* Reads the list again, digit by digit. */
static void check_list(const char *name, const char *text) {
  int64_t values[CLMV_MAX_AXES];
  const int count = text ? options_list(name, text, values) : 0;
  for (int i = 0; i < count; i++, text++) {
    int64_t value = 0;
    CHECK(*text >= '0' && *text <= '9');
    for (; *text >= '0' && *text <= '9'; text++)
      value = 10 * value + (*text - '0');
    CHECK(value == values[i] && *text == (i == count - 1 ? '\0' : ','));
  }
}

static int check_options(const options *given) {
  check_text("--device", given->device);
  check_text("--suite", given->suite);
  check_text("--case", given->match);
  check_text("--shape", given->shape);
  check_text("--sweeps", given->sweeps);
  check_text("--axes", given->axes);
  check_text("--route", given->route ? clmv_route_name(given->route) : NULL);
  check_text("--transfer", given->transfer ? clmv_transfer_name(given->transfer) : NULL);
  check_text("--device-shape", (const char *[]){NULL, "gpu", "cpu"}[given->device_shape]);
  check_number("--elem", given->element_size);
  check_number("--seed", given->seed);
  check_number("--trials", given->trials);
  check_number("--threads", given->threads);
  check_number("--steps", given->steps);
  CHECK(given->shard == 0 || (given->shard > 0 && given->shard < given->shards));
  CHECK(!given->build_only || was_given("--build-only", NULL, false));
  CHECK(!given->explain || was_given("--explain", NULL, false));
  CHECK(!given->quick || was_given("--quick", NULL, false));
  CHECK(!given->json || was_given("--json", NULL, false));
  CHECK(!given->no_baselines || was_given("--no-baselines", NULL, false));
  check_list("shape", given->shape);
  check_list("axes", given->axes);
  return EXIT_SUCCESS;
}

int command_info(const options *given) {
  CHECK(!given->shape && !given->suite && !given->trials && !given->route);
  return check_options(given);
}

int command_explain(const options *given) {
  CHECK(!given->suite && !given->trials);
  return check_options(given);
}

int command_selftest(const options *given) {
  CHECK(!given->shape && !given->suite);
  return check_options(given);
}

int command_bench(const options *given) {
  CHECK(!given->axes && !given->element_size);
  return check_options(given);
}

/* A sentence that blames an option must name one. */
static void check_refusal(void) {
  static const char unknown[] = "unknown option ";
  CHECK(*sentence);
  CHECK(strncmp(sentence, unknown, strlen(unknown)) != 0 || sentence[strlen(unknown)] == '-');
}

/* The arguments are the input's words, after a command unless the first byte says otherwise. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static char program[] = "clmove", commands[][16] = {"info", "explain", "selftest", "bench"};
  static char text[MAX_TEXT + 1];
  input from = {data, size < MAX_TEXT ? size : MAX_TEXT};
  const int64_t command = take_below(&from, 5);
  memcpy(text, from.data, from.size);
  text[from.size] = *sentence = '\0';
  argument_count = 0;
  arguments[argument_count++] = program;
  if (command < 4)
    arguments[argument_count++] = commands[command];
  const int first = argument_count;
  for (const char *word = text; argument_count < MAX_ARGUMENTS && word <= text + from.size;) {
    const size_t length = strcspn(word, " ");
    arguments[argument_count++] = strndup(word, length);
    word += length + 1;
  }
  arguments[argument_count] = NULL;

  if (setjmp(refusal) == 0)
    program_main(argument_count, arguments);
  else
    check_refusal();
  for (int i = first; i < argument_count; i++)
    free(arguments[i]);
  return 0;
}
