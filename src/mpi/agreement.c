/* How all ranks learn whether any has failed, and why.
 *
 * The verdict is one small reduction, which gives the least and the most of some numbers. Only if
 * it shows a failure, a second one brings the reason. Neither needs to know the other's result, so
 * a rank that has failed can start both and leave. */
#include "mpi/agreement.h"

#include <stdio.h>
#include <string.h>

/* The verdict has a pair of words for each number: these two, and then the terms. */
enum { HAS_FAILED, HAS_KEPT, FIRST_TERM };

enum { VERDICT, REASON };

/* How long a release waits for the other ranks to meet a refusal. They may never come, and if they
 * come later, the transport is never freed. */
static const double PATIENCE_SECONDS = 10;

/* The largest complement is that of the least number. */
static void put(int64_t *verdict, int index, int64_t number) {
  verdict[2 * index] = number;
  verdict[2 * index + 1] = ~number;
}

static int64_t most(const int64_t *verdict, int index) { return verdict[2 * index]; }
static int64_t least(const int64_t *verdict, int index) { return ~verdict[2 * index + 1]; }

static int reduce(clmvi_comm *self, int64_t *words, int count, MPI_Request *request) {
  if (self->allows_refusals)
    return MPI_Iallreduce(MPI_IN_PLACE, words, count, MPI_INT64_T, MPI_MAX, self->handle, request);
  return MPI_Allreduce(MPI_IN_PLACE, words, count, MPI_INT64_T, MPI_MAX, self->handle);
}

static const char *name_of_reduce(const clmvi_comm *self) {
  return self->allows_refusals ? "MPI_Iallreduce" : "MPI_Allreduce";
}

static int vote(clmvi_comm *self, cl_int status, const clmvi_terms *terms) {
  int64_t *verdict = self->reductions.verdict;
  const int count = terms ? terms->count : 0;
  put(verdict, HAS_FAILED, status != CL_SUCCESS);
  put(verdict, HAS_KEPT, self->kept.status != CL_SUCCESS);
  for (int term = 0; term < count; term++)
    put(verdict, FIRST_TERM + term, terms->own[term]);
  return reduce(self, verdict, 2 * (FIRST_TERM + count), &self->reductions.requests[VERDICT]);
}

/* Returns this rank's status, which any unreported failure of MPI replaces. */
static cl_int start_verdict(clmvi_comm *self, cl_int status, const clmvi_terms *terms) {
  status = clmvi_comm_report(self, status);
  if (clmvi_comm_succeeds(self, vote(self, status, terms), name_of_reduce(self)))
    return status;
  status = clmvi_comm_report(self, status);
  clmvi_comm_recovers(self, vote(self, status, terms), name_of_reduce(self));
  return status;
}

/* The higher a rank's standing, the better its failure explains the call's: a present one before
 * one that was kept, its own before a neighbour's, and a low rank's first. */
static int64_t standing(const clmvi_comm *self, cl_int status) {
  if (status == CL_SUCCESS && self->kept.status == CL_SUCCESS)
    return 0;
  const bool is_present = status != CL_SUCCESS;
  const bool is_own = !self->is_secondhand;
  const int64_t tier = 2 * is_present + is_own;
  return tier * self->ranks + (self->ranks - self->rank);
}

/* Each word has the standing above 32 bits of the failure, so the largest are all of one rank. */
static void start_reason(clmvi_comm *self, cl_int status) {
  clmvi_failure own = {0};
  if (status != CL_SUCCESS) {
    own.status = status;
    (void)snprintf(own.sentence, sizeof own.sentence, "rank %d: %s", self->rank, clmv_last_error());
  } else {
    own.status = self->kept.status;
    (void)snprintf(own.sentence, sizeof own.sentence,
                   "the previous call failed on some ranks only; rank %d: %.4000s", self->rank,
                   self->kept.sentence);
  }
  const int64_t high_bits = standing(self, status) << 32;
  int64_t *words = self->reductions.reason;
  const int count = sizeof own / sizeof(uint32_t);
  for (int i = 0; i < count; i++) {
    uint32_t part = 0;
    memcpy(&part, (const char *)&own + i * sizeof part, sizeof part);
    words[i] = high_bits | part;
  }
  MPI_Request *request = &self->reductions.requests[REASON];
  if (!clmvi_comm_succeeds(self, reduce(self, words, count, request), name_of_reduce(self)))
    clmvi_comm_recovers(self, reduce(self, words, count, request), name_of_reduce(self));
}

static cl_int read_reason(const clmvi_comm *self) {
  clmvi_failure first;
  for (size_t i = 0; i < sizeof first / sizeof(uint32_t); i++) {
    const uint32_t part = (uint32_t)self->reductions.reason[i];
    memcpy((char *)&first + i * sizeof part, &part, sizeof part);
  }
  return clmvi_fail(first.status, "%s", first.sentence);
}

/* Waits for the reductions that have been started. */
static cl_int await(clmvi_comm *self) {
  for (int i = VERDICT; i <= REASON && !self->broken; i++)
    if (self->reductions.requests[i] != MPI_REQUEST_NULL)
      (void)CLMVI_RETRY(self, MPI_Wait, &self->reductions.requests[i], MPI_STATUS_IGNORE);
  if (self->broken)
    return clmvi_comm_require(self);
  return CL_SUCCESS;
}

/* Every rank knows of the failures so far, or will when it meets this rank's refusal. */
static void forget_failures(clmvi_comm *self) {
  self->kept.status = CL_SUCCESS;
  self->is_secondhand = false;
}

cl_int clmvi_comm_agree(clmvi_comm *self, cl_int status, clmvi_terms *terms) {
  CLMVI_TRY(clmvi_comm_require(self));
  CLMVI_TRY(await(self));
  status = start_verdict(self, status, terms);
  CLMVI_TRY(await(self));
  const int64_t *verdict = self->reductions.verdict;
  for (int term = 0; terms && term < terms->count; term++) {
    terms->least[term] = least(verdict, FIRST_TERM + term);
    terms->most[term] = most(verdict, FIRST_TERM + term);
  }
  /* If every rank has kept a failure, each has reported it already. */
  const bool some_were_not_told = least(verdict, HAS_KEPT) != most(verdict, HAS_KEPT);
  const bool fails = most(verdict, HAS_FAILED) || some_were_not_told;
  if (fails)
    start_reason(self, status);
  forget_failures(self);
  if (!fails)
    return CL_SUCCESS;
  CLMVI_TRY(await(self));
  /* The call fails on all ranks anyway. */
  self->unreported.status = CL_SUCCESS;
  return read_reason(self);
}

void clmvi_comm_refuse(clmvi_comm *self, cl_int status, const clmvi_terms *terms) {
  if (!clmvi_mpi_is_running() || await(self) != CL_SUCCESS)
    return;
  status = start_verdict(self, status, terms);
  if (!self->broken)
    start_reason(self, status);
  forget_failures(self);
  clmvi_say_first("rank %d: ", self->rank);
}

void clmvi_comm_keep_failure(clmvi_comm *self, cl_int status) {
  self->kept.status = status;
  (void)snprintf(self->kept.sentence, sizeof self->kept.sentence, "%s", clmv_last_error());
}

bool clmvi_comm_settle(clmvi_comm *self) {
  if (!self->allows_refusals || !clmvi_mpi_is_running())
    return true;
  MPI_Status unused[2];
  const double end = MPI_Wtime() + PATIENCE_SECONDS;
  int done = 0;
  while (CLMVI_RETRY(self, MPI_Testall, 2, self->reductions.requests, &done, unused))
    if (done || MPI_Wtime() > end)
      break;
  return done;
}

cl_int clmvi_comm_greet(clmvi_comm *self, cl_int status, clmvi_purpose purpose, int root) {
  static const char *const purposes[] = {
      "build a halo", "build a stencil",         "scatter",      "gather",
      "reduce",       "create a redistribution", "create a grid"};
  enum { PURPOSE, ROOT, TERMS };
  clmvi_terms terms = {TERMS, .own = {[PURPOSE] = purpose, [ROOT] = root}};
  CLMVI_TRY(clmvi_comm_agree(self, status, &terms));
  if (clmvi_terms_differ(&terms, PURPOSE))
    return clmvi_fail(CLMV_ERROR_MISMATCH, "some ranks %s, and others %s",
                      purposes[terms.least[PURPOSE]], purposes[terms.most[PURPOSE]]);
  if (clmvi_terms_differ(&terms, ROOT))
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks name different roots, from %d to %d",
                      (int)terms.least[ROOT], (int)terms.most[ROOT]);
  return CL_SUCCESS;
}
