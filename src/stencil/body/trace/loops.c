/* The bounds on a loop's trace, and its length for unrolling. */
#include "stencil/body/trace/loops.h"

/* The trace takes a loop turn by turn up to these bounds, which keep it quick. Beyond them it lets
 * what the loop assigns have any value. Higher ones give tighter footprints. */
static const int64_t MAX_TURNS = 5000;
static const int64_t MAX_UNSURE_TURNS = 130;
static const int64_t MAX_LOOP_WORK = 500000;
static const int64_t MAX_WORK = 15000000;
/* A loop earns so much more for each read, so that one through a wide window is taken whole. */
static const int64_t WORK_OF_A_READ = 48;

/* Of the turns that may not happen, so many count in the cost of an update. */
static const int64_t LIKELY_TURNS = 8;

/* A loop that goes through a window or a private array is unrolled, or they could not stay in
 * registers. More reads or nodes than these would take a compiler minutes. */
static const int64_t MAX_UNROLLED_READS = 1000;
static const int64_t MAX_UNROLLED_WORK = 50000;
/* A CPU's compiler does not put cells in vectors while a loop remains, so there any loop of so many
 * nodes is unrolled. With early exits, the time to compile grows much faster than the length. */
static const int64_t SHORT_LOOP_WORK = 8000;
static const int64_t SHORT_BREAKING_LOOP_WORK = 2000;

clmvi_loop_run clmvi_loop_enter(clmvi_trace *self, clmvi_node *node) {
  const clmvi_loop_run loop = {.node = node, .parts = clmvi_loop_parts(node), .outer = *self};
  self->problem->has_loops = true;
  /* The jumps that may have left an outer loop say nothing about this one's turns. */
  if (self->may_break || self->may_continue)
    self->undecided++;
  self->may_break = false;
  self->may_continue = false;
  return loop;
}

static clmvi_length length_of(const clmvi_trace *self, const clmvi_loop_run *loop) {
  const int64_t work = self->work - loop->outer.work;
  const int64_t reads = self->reads - loop->outer.reads;
  if (work > MAX_UNROLLED_WORK || reads > MAX_UNROLLED_READS)
    return CLMVI_TOO_LONG;
  if (work > SHORT_LOOP_WORK || (self->may_break && work > SHORT_BREAKING_LOOP_WORK))
    return CLMVI_LONG;
  return CLMVI_SHORT;
}

void clmvi_loop_leave(clmvi_trace *self, const clmvi_loop_run *loop) {
  clmvi_node *node = loop->node;
  node->length = (clmvi_length)clmvi_max(node->length, length_of(self, loop));
  node->moves = node->moves || loop->moves;
  /* A loop that stays one has the reads of one turn. */
  if (loop->turns > 0 && (node->length >= CLMVI_TOO_LONG || node->is_hinted))
    self->compiled_reads = loop->outer.compiled_reads +
                           (self->compiled_reads - loop->outer.compiled_reads) / loop->turns;
  if (self->may_break)
    clmvi_merge(self, loop->outer.undo_log.count);
  self->undecided = loop->outer.undecided;
  self->may_break = loop->outer.may_break;
  self->may_continue = loop->outer.may_continue;
  self->counts = loop->outer.counts;
}

bool clmvi_loop_is_too_long(const clmvi_trace *self, const clmvi_loop_run *loop) {
  const int64_t most_work = MAX_LOOP_WORK + WORK_OF_A_READ * (self->reads - loop->outer.reads);
  return self->tree->is_unstructured || loop->turns >= MAX_TURNS ||
         loop->unsure_turns >= MAX_UNSURE_TURNS || self->work - loop->outer.work > most_work ||
         self->work > MAX_WORK;
}

void clmvi_loop_widen(clmvi_trace *self, const clmvi_loop_run *loop) {
  loop->node->length = CLMVI_ENDLESS;
  self->may_break = true;
  clmvi_forget(self, loop->parts.body);
  if (loop->parts.increment)
    clmvi_forget(self, loop->parts.increment);
  if (loop->parts.condition)
    clmvi_forget(self, loop->parts.condition);
}

void clmvi_turn_weigh(clmvi_trace *self, clmvi_loop_run *loop) {
  if (self->may_break)
    loop->optional_turns++;
  self->counts = loop->outer.counts && loop->optional_turns <= LIKELY_TURNS;
}

void clmvi_turn_begin(clmvi_trace *self, clmvi_loop_run *loop) {
  loop->mark = self->undo_log.count;
  loop->outer_signature = self->signature;
  self->signature = 0;
}

bool clmvi_turn_end(clmvi_trace *self, clmvi_loop_run *loop) {
  if (loop->turns == 0)
    loop->first_signature = self->signature;
  loop->turns++;
  loop->moves = loop->moves || self->signature != loop->first_signature;
  /* Any odd factor will do, to tell the order of the turns. */
  self->signature += 31 * loop->outer_signature;

  const bool breaks = self->flow == CLMVI_BREAK;
  self->flow = CLMVI_ONWARD;
  if (breaks && !self->may_continue)
    return false;
  if (self->may_continue)
    clmvi_merge(self, loop->mark);
  self->may_break = self->may_break || breaks;
  self->may_continue = false;
  return true;
}
