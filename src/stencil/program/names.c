/* A name is pasted into a kernel's source, so it must be a free identifier there. */
#include "stencil/program/names.h"

#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const char KEYWORDS[] =
    " asm auto break case const constant continue default defined do else enum event_t extern"
    " false for generic global goto if image1d_array_t image1d_buffer_t image1d_t image2d_array_t"
    " image2d_t image3d_t inline intptr_t kernel local pipe private ptrdiff_t read_only read_write"
    " register restrict return sampler_t signed size_t sizeof static struct switch true typedef"
    " typeof uintptr_t union unsigned vec_step void volatile while write_only ";
static const char TYPES[] = " bool char double float half int long short uchar uint ulong ushort ";

bool clmvi_is_among(const char *text, size_t length, const char *words) {
  for (const char *word = words + 1; *word; word = strchr(word, ' ') + 1)
    if (strncmp(word, text, length) == 0 && word[length] == ' ')
      return true;
  return false;
}

int clmvi_array_named(const clmvi_problem *problem, const char *name) {
  for (int i = 0; i < problem->array_count; i++)
    if (strcmp(problem->arrays[i].name, name) == 0)
      return i;
  return -1;
}

int clmvi_param_named(const clmvi_problem *problem, const char *name) {
  for (int i = 0; i < problem->param_count; i++)
    if (strcmp(problem->params[i].name, name) == 0)
      return i;
  return -1;
}

bool clmvi_is_reserved(const char *name, size_t length) {
  size_t stem = 0;
  while (stem < length && !strchr(DIGITS, name[stem]))
    stem++;
  /* A type may have a number of lanes after its stem. */
  return clmvi_is_among(name, length, KEYWORDS) ||
         (clmvi_is_among(name, stem, TYPES) &&
          (stem == length || clmvi_is_among(name + stem, length - stem, " 2 3 4 8 16 ")));
}

/* Whether `name` is `base`, or one of the names that come with that. */
static bool derives(const char *name, const char *base) {
  const size_t length = strlen(base);
  return strncmp(name, base, length) == 0 &&
         (!name[length] || strcmp(name + length, "_next") == 0 ||
          strcmp(name + length, "_at") == 0);
}

const char *clmvi_name_clash(const clmvi_problem *problem, const char *name) {
  for (int i = 0; i < problem->array_count + problem->param_count; i++) {
    const int param = i - problem->array_count;
    const char *other = param < 0 ? problem->arrays[i].name : problem->params[param].name;
    if (derives(name, other) || derives(other, name))
      return other;
  }
  return NULL;
}

/* In any mix of cases. */
static bool begins_with_clmv(const char *name) {
  for (int i = 0; i < 4; i++)
    if (name[i] != "clmv"[i] && name[i] != "CLMV"[i])
      return false;
  return true;
}

cl_int clmvi_name_check(const clmvi_problem *problem, const char *name) {
  CLMVI_TRY(clmvi_require(name, "name"));
  const size_t length = strspn(name, LETTERS DIGITS "_");
  if (name[length] || strspn(name, LETTERS) == 0 || length >= CLMVI_NAME_BYTES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the name is not a letter and up to %d more letters, digits or underscores",
                      CLMVI_NAME_BYTES - 2);
  if (clmvi_is_reserved(name, length))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the name is a word of OpenCL C");
  if (begins_with_clmv(name))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "names that begin with clmv are the library's");
  const char *other = clmvi_name_clash(problem, name);
  if (other)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the name clashes with %s; each NAME also takes NAME_next and NAME_at",
                      other);
  return CL_SUCCESS;
}
