/* Prints the macros that the kernels of several schedules need. */
#include "stencil/kernels/macros.h"

#include "layout/types.h"
#include "reduce/request.h"
#include "stencil/program/tallies.h"
#include "stencil/sweep/bricks.h"
#include "stencil/sweep/seating.h"

#include <inttypes.h>
#include <string.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(text, __VA_ARGS__))

cl_int clmvi_define_number(clmvi_bytes *text, const char *name, int64_t value) {
  return clmvi_bytes_print(text, "#define CLMV_%s %" PRId64 "\n", name, value);
}

cl_int clmvi_define_text(clmvi_bytes *text, const char *name, const char *value) {
  return clmvi_bytes_print(text, "#define CLMV_%s %s\n", name, value);
}

cl_int clmvi_define_by_axis(clmvi_bytes *text, const char *stem, const int64_t *values) {
  for (int axis = 0; axis < 3; axis++)
    PRINT("#define CLMV_%s%c %" PRId64 "\n", stem, "ZYX"[axis], values[axis]);
  return CL_SUCCESS;
}

/* By their bits, which the kernel's table converts to its own type. */
cl_int clmvi_define_list(clmvi_bytes *text, const char *name, const clmvi_macro_list *list) {
  PRINT("#define CLMV_%s {", name);
  for (int i = 0; i < list->count; i++)
    PRINT("%" PRIu64 "UL, ", (uint64_t)list->values[i]);
  return clmvi_bytes_print(text, "}\n");
}

/* The list has as many entries for each of so many rows. If they are the same for all, one row is
 * printed. */
static cl_int define_rows(clmvi_bytes *text, int rows, const char *name, clmvi_macro_list *list) {
  const int entries = list->count / rows;
  const size_t later_bytes = (size_t)(list->count - entries) * sizeof *list->values;
  if (memcmp(list->values, list->values + entries, later_bytes) == 0)
    list->count = entries;
  return clmvi_define_list(text, name, list);
}

static cl_int define_by_array(clmvi_bytes *text, const clmvi_problem *problem, const char *name,
                              clmvi_macro_list *list) {
  return define_rows(text, problem->array_count, name, list);
}

cl_int clmvi_define_by_use(clmvi_bytes *text, const clmvi_problem *problem, const char *name,
                           clmvi_macro_list *list) {
  return define_rows(text, clmvi_use_count(problem), name, list);
}

/* ---- For every kernel ---- */

static cl_int define_device(clmvi_bytes *text, const clmvi_sweep *sweep, const clmvi_facts *facts) {
  /* A CPU that stands in for a GPU would take minutes to unroll a brick. */
  const bool unrolls =
      !facts->is_cpu_device || (clmvi_is_cpu(facts) && clmvi_product(sweep->brick) == 1);
  CLMVI_TRY(clmvi_define_number(text, "SIMULATED", clmvi_is_simulator(facts)));
  CLMVI_TRY(clmvi_define_number(text, "IN_VECTORS", sweep->schedule->vectorises));
  CLMVI_TRY(clmvi_define_number(text, "PTX", sweep->ptx));
  CLMVI_TRY(clmvi_define_number(text, "FOLDS_LATE", facts->gpu.folds_late));
  CLMVI_TRY(clmvi_define_number(text, "ON_GPU", !facts->is_cpu_device));
  return clmvi_define_number(text, "UNROLLS", unrolls);
}

static cl_int define_buffers(clmvi_bytes *text, const clmvi_problem *problem) {
  CLMVI_TRY(clmvi_define_number(text, "ARRAYS", problem->array_count));
  CLMVI_TRY(clmvi_define_number(text, "FIELDS", problem->field_count));
  CLMVI_TRY(clmvi_define_text(text, "WORD", clmvi_word(problem) == 8 ? "ulong" : "uint"));
  PRINT("#define CLMV_REPEAT(statement, end)");
  for (int i = 0; i < problem->array_count; i++)
    PRINT(" CLMV_WITH(%d, statement, end)", i);
  PRINT("\n#define CLMV_SHELVED %d", problem->seating.is_shelved);
  PRINT("\n#define CLMV_SHARES_POINTERS %d", problem->seating.shared_pointers > 0);
  PRINT("\n#define CLMV_EACH_POINTER(EACH)");
  for (int i = 0; i < clmvi_pointer_count(problem); i++)
    PRINT(" EACH(%d)", i);
  return clmvi_bytes_print(text, "\n");
}

static cl_int define_arrays(clmvi_bytes *text, const clmvi_problem *problem) {
  clmvi_macro_list sizes = {0};
  clmvi_macro_list reals = {0};
  clmvi_macro_list roles = {0};
  clmvi_macro_list flat = {0};
  clmvi_macro_list leaders = {0};
  clmvi_macro_list culprits = {0};
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    clmvi_macro_list_add(&sizes, clmvi_array_size(array));
    clmvi_macro_list_add(&reals, clmvi_type_is_real(array->type));
    clmvi_macro_list_add(&roles, array->role);
    clmvi_macro_list_add(&flat, array->is_flat);
    clmvi_macro_list_add(&leaders, clmvi_renamed_from(problem, i));
    clmvi_macro_list_add(&culprits, array->number);
  }
  CLMVI_TRY(define_by_array(text, problem, "SIZES", &sizes));
  CLMVI_TRY(define_by_array(text, problem, "REALS", &reals));
  CLMVI_TRY(define_by_array(text, problem, "ROLES", &roles));
  CLMVI_TRY(define_by_array(text, problem, "ARE_FLAT", &flat));
  CLMVI_TRY(define_by_array(text, problem, "CULPRITS", &culprits));
  return define_by_array(text, problem, "LEADERS", &leaders);
}

/* See tallies.cl. */
static cl_int define_tallies(clmvi_bytes *text, const clmvi_problem *problem) {
  clmvi_macro_list words = {0};
  clmvi_macro_list operations = {0};
  clmvi_macro_list kinds = {0};
  bool has_longs = false;
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_array *array = &problem->arrays[i];
    const bool is_tallied = clmvi_is_tallied(problem, i);
    clmvi_macro_list_add(&words, is_tallied ? clmvi_tally_words(array) : 0);
    clmvi_macro_list_add(&operations, array->reduction);
    clmvi_macro_list_add(&kinds, clmvi_reduce_kind(array->type));
    has_longs |= is_tallied && clmvi_takes_long_atomics(array);
  }
  const int first = clmvi_count_up_to(problem, CLMVI_OUTPUT);
  CLMVI_TRY(clmvi_define_number(text, "FIRST_TERMS", first));
  CLMVI_TRY(
      clmvi_define_number(text, "REDUCTIONS", clmvi_count_up_to(problem, CLMVI_TERMS) - first));
  CLMVI_TRY(define_by_array(text, problem, "TOTAL_WORDS", &words));
  CLMVI_TRY(define_by_array(text, problem, "OPERATIONS", &operations));
  CLMVI_TRY(define_by_array(text, problem, "KINDS", &kinds));
  CLMVI_TRY(clmvi_define_number(text, "TALLIES", problem->tallies));
  return clmvi_define_number(text, "TALLIES_LONGS", has_longs);
}

static cl_int define_uses(clmvi_bytes *text, const clmvi_problem *problem) {
  clmvi_macro_list are_read = {0};
  clmvi_macro_list stars = {0};
  clmvi_macro_list written = {0};
  clmvi_macro_list certain = {0};
  for (int use = 0; use < clmvi_use_count(problem); use++) {
    clmvi_macro_list_add(&are_read, clmvi_footprint_of(problem, use)->is_read);
    clmvi_macro_list_add(&stars, clmvi_footprint_of(problem, use)->star);
    clmvi_macro_list_add(&written, problem->writes[use].is_written);
    clmvi_macro_list_add(&certain, problem->writes[use].is_certain);
  }
  PRINT("#define CLMV_PHASES %d\n#define CLMV_EACH_PHASE(EACH)", clmvi_phase_count(problem));
  for (int phase = 0; phase < clmvi_phase_count(problem); phase++)
    PRINT(" EACH(%d)", phase);
  PRINT("\n");
  CLMVI_TRY(clmvi_define_by_use(text, problem, "ARE_READ", &are_read));
  CLMVI_TRY(clmvi_define_by_use(text, problem, "STARS", &stars));
  CLMVI_TRY(clmvi_define_by_use(text, problem, "ARE_WRITTEN", &written));
  return clmvi_define_by_use(text, problem, "CERTAIN", &certain);
}

/* See visits.cl. */
static cl_int define_points(clmvi_bytes *text, const clmvi_sweep *sweep,
                            const clmvi_problem *problem) {
  clmvi_macro_list numbers = {0};
  int probes = 0;
  for (int i = 0; i < problem->array_count; i++)
    clmvi_macro_list_add(&numbers, clmvi_is_probed(&problem->arrays[i]) ? probes++ : -1);
  CLMVI_TRY(clmvi_define_number(text, "PROBES", probes));
  CLMVI_TRY(clmvi_define_number(text, "VISITS", clmvi_visits_points(sweep, problem)));
  if (!clmvi_visits_points(sweep, problem))
    return CL_SUCCESS;
  clmvi_macro_list adds = {.count = clmvi_use_count(problem)};
  clmvi_macro_list samples = {.count = clmvi_use_count(problem)};
  clmvi_macro_list any = {.count = clmvi_phase_count(problem)};
  for (int phase = 0; phase < any.count; phase++)
    for (int i = 0; i < problem->array_count; i++) {
      const int use = clmvi_use(problem, phase, i);
      adds.values[use] = problem->arrays[i].has_sources && problem->writes[use].is_last;
      samples.values[use] = problem->arrays[i].has_receivers && phase == problem->later_phases;
      any.values[phase] |= adds.values[use] | samples.values[use];
    }
  CLMVI_TRY(define_by_array(text, problem, "PROBE_NUMBERS", &numbers));
  CLMVI_TRY(clmvi_define_by_use(text, problem, "ADDS", &adds));
  CLMVI_TRY(clmvi_define_by_use(text, problem, "SAMPLES", &samples));
  return clmvi_define_list(text, "VISITS_ANY", &any);
}

/* See step/confines.h. A side of a box that is one of the grid needs no test. */
static cl_int define_confines(clmvi_bytes *text, const clmvi_sweep *sweep,
                              const clmvi_problem *problem) {
  PRINT("#define CLMV_EACH_BOX(EACH)");
  for (int stage = 0; stage < problem->stage_count; stage++) {
    const clmvi_region *box = &problem->boxes[stage];
    uint64_t fields = 0;
    for (int i = 0; i < problem->field_count; i++)
      fields |= (uint64_t)(problem->arrays[i].confines >> stage & 1) << i;
    if (fields == 0)
      continue;
    PRINT(" EACH(%#" PRIx64 "UL", fields);
    for (int i = 0; i < 3; i++) {
      const int axis = sweep->axis[i];
      const bool is_open = axis == CLMVI_NO_AXIS || box->high[axis] == problem->whole[axis];
      PRINT(", %" PRId64 ", %" PRId64, box->low[axis], is_open ? INT32_MAX : box->high[axis]);
    }
    PRINT(")");
  }
  return clmvi_bytes_print(text, "\n");
}

static cl_int define_boundaries(clmvi_bytes *text, const clmvi_sweep *sweep,
                                const clmvi_problem *problem) {
  clmvi_macro_list rules = {0};
  clmvi_macro_list negates = {0};
  clmvi_macro_list constants = {0};
  for (int i = 0; i < problem->array_count; i++)
    for (int axis = 0; axis < 3; axis++)
      for (int side = 0; side < 2; side++) {
        const clmvi_array *array = &problem->arrays[i];
        const int user_axis = sweep->axis[axis];
        clmvi_macro_list_add(&rules, array->rule[user_axis][side]);
        clmvi_macro_list_add(&negates, array->negates[user_axis][side]);
        clmvi_macro_list_add(&constants, (int64_t)array->constant[user_axis][side]);
      }
  CLMVI_TRY(define_by_array(text, problem, "RULES", &rules));
  CLMVI_TRY(define_by_array(text, problem, "NEGATES", &negates));
  return define_by_array(text, problem, "CONSTANTS", &constants);
}

static cl_int define_footprints(clmvi_bytes *text, const clmvi_sweep *sweep,
                                const clmvi_problem *problem) {
  clmvi_macro_list offsets = {0};
  clmvi_macro_list reaches = {0};
  for (int i = 0; i < clmvi_use_count(problem); i++) {
    const clmvi_footprint *footprint = clmvi_footprint_of(problem, i);
    for (int axis = 0; axis < 3; axis++) {
      clmvi_macro_list_add(&offsets, footprint->low[sweep->axis[axis]]);
      clmvi_macro_list_add(&offsets, footprint->high[sweep->axis[axis]]);
      for (int side = 0; side < 2; side++)
        clmvi_macro_list_add(&reaches, clmvi_array_side_reach(sweep, problem, i, axis, side));
    }
  }
  CLMVI_TRY(clmvi_define_by_use(text, problem, "OFFSETS", &offsets));
  return clmvi_define_by_use(text, problem, "REACHES", &reaches);
}

static cl_int define_params(clmvi_bytes *text, const clmvi_problem *problem) {
  CLMVI_TRY(clmvi_define_number(text, "PARAMS", problem->param_count));
  CLMVI_TRY(clmvi_define_number(text, "TABLES", clmvi_table_count(problem)));
  CLMVI_TRY(clmvi_define_number(text, "CHECKS", problem->checks));
  PRINT("#define CLMV_EACH_TABLE(EACH)");
  int table = 0;
  for (int i = 0; i < problem->param_count; i++)
    if (problem->params[i].is_array)
      PRINT(" EACH(%d, %d, %zu)", i, table++, clmv_type_size(problem->params[i].type));
  return clmvi_bytes_print(text, "\n");
}

static cl_int define_spreads(clmvi_bytes *text, const clmvi_sweep *sweep,
                             const clmvi_problem *problem) {
  enum { SIDES = 3 * 2 };
  clmvi_macro_list spreads = {.count = SIDES};
  for (int phase = problem->later_phases; phase >= 0; phase--)
    for (int side = 0; side < SIDES; side++)
      clmvi_macro_list_add(&spreads, spreads.values[spreads.count - SIDES] +
                                         clmvi_phase_reach(problem, phase, problem->field_count,
                                                           sweep->axis[side / 2], side % 2));
  return clmvi_define_list(text, "SPREADS", &spreads);
}

static cl_int define_grid(clmvi_bytes *text, const clmvi_sweep *sweep,
                          const clmvi_problem *problem) {
  /* The axis of channels gets none of the kernel's, and so stays CLMV_CHANNEL_AXIS. */
  clmvi_macro_list kernel_axes = {{3, 3, 3}, clmvi_as_written(problem)->axes};
  clmvi_sizes_by_user_axis(sweep, (int64_t[]){CLMVI_Z, CLMVI_Y, CLMVI_X}, kernel_axes.values);
  int64_t reach[3];
  int64_t radius[3];
  clmvi_macro_list frozen = {0};
  for (int axis = 0; axis < 3; axis++) {
    reach[axis] = sweep->reach[axis];
    radius[axis] = problem->radius[sweep->axis[axis]];
    for (int side = 0; side < 2; side++)
      clmvi_macro_list_add(&frozen, clmvi_frozen(problem, sweep->axis[axis], side));
  }
  CLMVI_TRY(clmvi_define_number(text, "AXES", kernel_axes.count));
  CLMVI_TRY(clmvi_define_list(text, "KERNEL_AXES", &kernel_axes));
  CLMVI_TRY(clmvi_define_by_axis(text, "R", reach));
  CLMVI_TRY(clmvi_define_by_axis(text, "RADIUS_", radius));
  CLMVI_TRY(define_spreads(text, sweep, problem));
  return clmvi_define_list(text, "FROZEN", &frozen);
}

/* See channels.cl. */
static cl_int define_channels(clmvi_bytes *text, const clmvi_problem *problem) {
  const clmvi_problem *written = problem->written;
  const int channels = clmvi_channels(problem);
  CLMVI_TRY(clmvi_define_number(text, "CHANNELS", channels));
  if (!written)
    return CL_SUCCESS;
  const int axis = clmvi_channel_axis(problem);
  clmvi_macro_list rules = {0};
  clmvi_macro_list negates = {0};
  clmvi_macro_list constants = {0};
  for (int i = 0; i < problem->array_count; i++)
    for (int side = 0; side < 2; side++) {
      clmvi_macro_list_add(&rules, written->arrays[i].rule[axis][side]);
      clmvi_macro_list_add(&negates, written->arrays[i].negates[axis][side]);
      clmvi_macro_list_add(&constants, (int64_t)written->arrays[i].constant[axis][side]);
    }
  CLMVI_TRY(clmvi_define_list(text, "CHANNEL_RULES", &rules));
  CLMVI_TRY(clmvi_define_list(text, "CHANNEL_NEGATES", &negates));
  CLMVI_TRY(clmvi_define_list(text, "CHANNEL_CONSTANTS", &constants));
  const int reach = written->reach[axis];
  /* Each fold brings a read nearer by the length of a pixel, or if it reflects by one less. */
  CLMVI_TRY(clmvi_define_number(text, "CHANNEL_FOLDS", clmvi_divide_up(reach, channels - 1)));
  CLMVI_TRY(clmvi_define_number(text, "CHANNELS_THAT_LEAVE", clmvi_min(reach, channels)));
  CLMVI_TRY(clmvi_define_number(text, "CHANNEL_RADIUS", written->radius[axis]));
  CLMVI_TRY(clmvi_define_number(text, "LOW_FROZEN_CHANNELS", clmvi_frozen(written, axis, 0)));
  return clmvi_define_number(text, "HIGH_FROZEN_CHANNELS", clmvi_frozen(written, axis, 1));
}

static cl_int define_sweep(clmvi_bytes *text, const clmvi_sweep *sweep,
                           const clmvi_problem *problem) {
  /* How far a tile streams is an argument, so that another length takes no other program. */
  const clmvi_macro_list strides = {{0, sweep->stride[CLMVI_Y], sweep->stride[CLMVI_X]}, 3};
  const clmvi_macro_list overlaps = {{0, sweep->overlap[CLMVI_Y], sweep->overlap[CLMVI_X]}, 3};
  /* With one stride, a product of 64 bits is the same for a whole row, and costs as little. */
  const bool has_two_strides =
      sweep->axis[CLMVI_Z] != CLMVI_NO_AXIS && sweep->axis[CLMVI_Y] != CLMVI_NO_AXIS;
  CLMVI_TRY(clmvi_define_number(text, "COMPACT", problem->is_compact && has_two_strides));
  CLMVI_TRY(clmvi_define_number(text, "GUARDED", problem->guarded));
  CLMVI_TRY(clmvi_define_number(text, "IN_PLACE", sweep->in_place));
  CLMVI_TRY(clmvi_define_number(text, "DROPS_TERMS", clmvi_drops_terms(sweep, problem)));
  CLMVI_TRY(clmvi_define_number(text, "OVERWRITES", sweep->overwrites));
  CLMVI_TRY(clmvi_define_number(text, "SKIPS_FOLLOWERS", clmvi_skips_followers(sweep)));
  CLMVI_TRY(clmvi_define_number(text, "DEPTH", sweep->depth));
  CLMVI_TRY(clmvi_define_list(text, "STRIDES", &strides));
  return clmvi_define_list(text, "OVERLAPS", &overlaps);
}

cl_int clmvi_macros_write(clmvi_bytes *text, const clmvi_problem *problem, const clmvi_sweep *sweep,
                          const clmvi_facts *facts, bool contract) {
  CLMVI_TRY(clmvi_define_number(text, "CONTRACT", contract));
  CLMVI_TRY(define_device(text, sweep, facts));
  CLMVI_TRY(define_buffers(text, problem));
  CLMVI_TRY(define_arrays(text, problem));
  CLMVI_TRY(define_tallies(text, problem));
  CLMVI_TRY(define_uses(text, problem));
  CLMVI_TRY(define_points(text, sweep, problem));
  CLMVI_TRY(define_confines(text, sweep, problem));
  CLMVI_TRY(define_boundaries(text, sweep, problem));
  CLMVI_TRY(define_footprints(text, sweep, problem));
  CLMVI_TRY(define_params(text, problem));
  CLMVI_TRY(define_grid(text, sweep, problem));
  CLMVI_TRY(define_channels(text, problem));
  CLMVI_TRY(define_sweep(text, sweep, problem));
  return sweep->schedule->define_macros(text, sweep, problem, facts);
}

/* ---- For the kernels with bricks ---- */

/* With more reads, a second copy of each would take several times as long to compile. The floor has
 * each only once. */
static const int64_t MOST_DOUBLED_READS = 64;
static const int64_t MOST_DOUBLED_READS_ALONE = 192;

/* The places in their bricks of the first and the last cell of each axis. */
static cl_int define_end_places(clmvi_bytes *text, const clmvi_sweep *sweep,
                                const clmvi_problem *problem) {
  clmvi_macro_list places = {0};
  for (int axis = 0; axis < 3; axis++) {
    const int64_t first = sweep->overlap[axis];
    const int64_t last = first + problem->length[sweep->axis[axis]] - 1;
    clmvi_macro_list_add(&places, first % sweep->brick[axis]);
    clmvi_macro_list_add(&places, last % sweep->brick[axis]);
  }
  return clmvi_define_list(text, "END_PLACES", &places);
}

/* A bit for each field that keeps a side. */
static uint64_t keepers_of(const clmvi_problem *problem, int axis, int side) {
  uint64_t keepers = 0;
  for (int field = 0; field < problem->field_count; field++)
    if (problem->arrays[field].rule[axis][side] == CLMV_RULE_KEEP)
      keepers |= UINT64_C(1) << field;
  return keepers;
}

/* See clmv_side_bit in brick.cl. */
static cl_int define_kept_sides(clmvi_bytes *text, const clmvi_sweep *sweep,
                                const clmvi_problem *problem) {
  uint64_t keepers[3 * 2];
  clmvi_macro_list bits = {.count = 3 * 2};
  clmvi_macro_list kept = {.count = problem->array_count};
  for (int side = 0; side < bits.count; side++) {
    keepers[side] = keepers_of(problem, sweep->axis[side / 2], side % 2);
    int first_alike = 0;
    while (keepers[first_alike] != keepers[side])
      first_alike++;
    bits.values[side] = keepers[side] ? 1 << first_alike : 0;
    for (int field = 0; field < problem->field_count; field++)
      if (keepers[side] >> field & 1)
        kept.values[field] |= bits.values[side];
  }
  bool alike = true;
  for (int field = 0; field < problem->field_count; field++)
    alike = alike && kept.values[field] == kept.values[0];
  CLMVI_TRY(clmvi_define_number(text, "KEEPS_ALIKE", alike));
  CLMVI_TRY(clmvi_define_list(text, "SIDE_BITS", &bits));
  return define_by_array(text, problem, "KEPT_SIDES", &kept);
}

static cl_int print_rows(clmvi_bytes *text, const clmvi_sweep *sweep,
                         const clmvi_footprint *footprint, int array) {
  const int z = sweep->axis[CLMVI_Z];
  const int y = sweep->axis[CLMVI_Y];
  const int64_t planes = sweep->brick[CLMVI_Z];
  const int64_t rows = sweep->brick[CLMVI_Y];
  for (int k = footprint->low[z]; k < planes + footprint->high[z]; k++)
    for (int j = footprint->low[y]; j < rows + footprint->high[y]; j++) {
      const bool is_corner = (k < 0 || k >= planes) && (j < 0 || j >= rows);
      if (!is_corner || !footprint->star)
        PRINT(" EACH(%d, %d, %d)", array, k, j);
    }
  return CL_SUCCESS;
}

cl_int clmvi_define_window(clmvi_bytes *text, const clmvi_sweep *sweep,
                           const clmvi_problem *problem) {
  /* The phases take turns in one window. */
  clmvi_macro_list starts = {.count = clmvi_use_count(problem)};
  int64_t most = 0;
  for (int phase = 0; phase < clmvi_phase_count(problem); phase++) {
    int64_t cells = 0;
    for (int array = 0; array < problem->array_count; array++) {
      const int use = clmvi_use(problem, phase, array);
      starts.values[use] = cells;
      cells += clmvi_bricks_window_cells(sweep, problem, use);
    }
    most = clmvi_max(most, cells);
  }
  CLMVI_TRY(clmvi_define_list(text, "WINDOW_STARTS", &starts));
  return clmvi_define_number(text, "WINDOW_CELLS", most);
}

cl_int clmvi_define_lags(clmvi_bytes *text, const int64_t *lags, int phases) {
  clmvi_macro_list sums = {.count = 1};
  for (int phase = 0; phase < phases; phase++)
    clmvi_macro_list_add(&sums, sums.values[phase] + lags[phase]);
  return clmvi_define_list(text, "LAGS", &sums);
}

cl_int clmvi_define_gathered_rows(clmvi_bytes *text, const clmvi_sweep *sweep,
                                  const clmvi_problem *problem) {
  PRINT("#define CLMV_EACH_ROW(EACH)");
  for (int array = 0; array < problem->array_count; array++)
    if (clmvi_footprint_of(problem, array)->is_read)
      CLMVI_TRY(print_rows(text, sweep, clmvi_footprint_of(problem, array), array));
  return clmvi_bytes_print(text, "\n");
}

cl_int clmvi_define_bricks(clmvi_bytes *text, const clmvi_sweep *sweep,
                           const clmvi_problem *problem) {
  const int64_t bricks_y = clmvi_divide_up(sweep->reach[CLMVI_Y], sweep->brick[CLMVI_Y]);
  const int64_t bricks_x = clmvi_divide_up(sweep->reach[CLMVI_X], sweep->brick[CLMVI_X]);
  CLMVI_TRY(clmvi_define_by_axis(text, "C", sweep->brick));
  CLMVI_TRY(clmvi_define_by_axis(text, "I", sweep->items));
  CLMVI_TRY(define_end_places(text, sweep, problem));
  CLMVI_TRY(define_kept_sides(text, sweep, problem));
  CLMVI_TRY(clmvi_define_number(text, "STRIP", sweep->strip));
  CLMVI_TRY(clmvi_define_number(text, "VECTOR_CELLS", sweep->vector_cells));
  const bool is_floor =
      sweep->schedule->id == CLMV_SCHEDULE_PLAIN && clmvi_product(sweep->brick) == 1;
  const int64_t most_doubled = is_floor ? MOST_DOUBLED_READS_ALONE : MOST_DOUBLED_READS;
  CLMVI_TRY(clmvi_define_number(text, "TWO_WAYS", problem->compiled_reads <= most_doubled));
  CLMVI_TRY(clmvi_define_number(text, "SHORT", clmvi_is_short(problem)));
  CLMVI_TRY(clmvi_define_number(text, "BRICKS_IN_REACH", 1 + clmvi_max(bricks_y, bricks_x)));
  CLMVI_TRY(clmvi_define_number(text, "WIDE", sweep->wide));
  return clmvi_define_text(text, "WIDE_TYPE", clmv_type_name(problem->arrays[0].type));
}
