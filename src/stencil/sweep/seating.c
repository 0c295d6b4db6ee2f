/* Counts the bytes of a kernel's arguments, and shares them out. */
#include "stencil/sweep/seating.h"

#include "stencil/sweep/parameters.h"

#include <inttypes.h>

enum { POINTER_BYTES = 8 };

/* One for each param and each table's length, and one more, since an array may not be empty. */
static int value_count(const clmvi_problem *problem, bool checks) {
  return problem->param_count + (checks ? clmvi_table_count(problem) : 0) + 1;
}

static int64_t bytes_without_numbers(const clmvi_problem *problem, bool checks) {
  return (int64_t)(sizeof(clmvi_pass_info) +
                   (size_t)clmvi_place_count(problem) * sizeof(clmvi_place) +
                   (size_t)value_count(problem, checks) * sizeof(uint64_t) +
                   clmvi_has_points(problem) * sizeof(clmvi_points_info));
}

int clmvi_value_count(const clmvi_problem *problem) {
  return value_count(problem, problem->checks);
}

int64_t clmvi_record_bytes(const clmvi_problem *problem) {
  const int64_t bytes = bytes_without_numbers(problem, problem->checks);
  if (problem->seating.shared_pointers == 0)
    return bytes;
  return bytes + clmvi_round_up(clmvi_buffer_count(problem), sizeof(uint64_t));
}

int clmvi_pointer_count(const clmvi_problem *problem) {
  const int shared = problem->seating.shared_pointers;
  return shared > 0 ? shared : clmvi_buffer_count(problem);
}

/* A shorter table may make the kernel check later, so the arguments have room for that. */
static bool may_check(const clmvi_problem *problem) {
  return problem->checks || clmvi_table_count(problem) > 0;
}

static int64_t most_buffers(const clmvi_problem *problem) {
  return clmvi_place_count(problem) + clmvi_table_count(problem) + may_check(problem) +
         clmvi_has_points(problem);
}

bool clmvi_has_spare_pointer(const clmvi_problem *problem, int64_t argument_bytes) {
  int64_t first = POINTER_BYTES;
  if (!problem->seating.is_shelved)
    first = bytes_without_numbers(problem, may_check(problem));
  return first + (most_buffers(problem) + 1) * POINTER_BYTES <= argument_bytes;
}

cl_int clmvi_seating_plan(clmvi_problem *problem, int64_t argument_bytes) {
  clmvi_seating *seating = &problem->seating;
  const int tables = clmvi_table_count(problem);
  const int64_t buffers = most_buffers(problem);
  const int64_t bytes =
      bytes_without_numbers(problem, may_check(problem)) + buffers * POINTER_BYTES;
  const int64_t pointers = argument_bytes / POINTER_BYTES - 1; /* beside the shelf's */
  *seating = (clmvi_seating){.is_shelved = bytes > argument_bytes};
  if (buffers <= pointers)
    return CL_SUCCESS;
  const int64_t most_tables =
      pointers - CLMVI_MAX_POOLS - may_check(problem) - clmvi_has_points(problem);
  if (tables > most_tables)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the stencil has %d tables, and the device's %" PRId64
                      " bytes for a kernel's arguments leave room for %" PRId64,
                      tables, argument_bytes, most_tables);
  seating->shared_pointers = (int)pointers;
  seating->seats = (int)most_tables - tables;
  return CL_SUCCESS;
}

/* Every array gets one seat before any field gets a second. */
int clmvi_seats_of(const clmvi_problem *problem, int array) {
  const clmvi_seating *seating = &problem->seating;
  if (seating->shared_pointers == 0)
    return 2;
  return (array < seating->seats) + (problem->array_count + array < seating->seats);
}
