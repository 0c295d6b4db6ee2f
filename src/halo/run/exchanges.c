/* The plans and requests for each selection that a halo has been called with. */
#include "halo/geometry/ghosts.h"
#include "halo/run/state.h"

#include <stdlib.h>
#include <string.h>

/* Each holds a table on the device and some requests; a program that needs more rebuilds them. */
static const int MAX_EXCHANGES = 64;

static cl_int add_move(clmv_halo halo, clmvi_round *round, const clmvi_ghost_move *move) {
  clmv_plan *plan = &round->plans[move->way];
  if (!*plan)
    CLMVI_TRY(clmv_plan_create(halo->context, &halo->plan_options, plan));
  round->uses[move->way].fields[move->field / 64] |= UINT64_C(1) << move->field % 64;
  const clmv_move_options options = {.struct_size = sizeof options, .operation = move->operation};
  const cl_int status = move->value ? clmv_plan_add_fill(*plan, &move->dst, move->value)
                                    : clmv_plan_add_move(*plan, &move->dst, &move->src, &options);
  if (status != CL_SUCCESS)
    clmvi_say_first("field %zu: ", move->field);
  return status;
}

static cl_int make_plans(clmv_halo halo, clmvi_round *round, const clmvi_post *post,
                         clmvi_ghost_moves *moves) {
  const cl_mem buffers[2] = {halo->ports[CLMVI_SEND].buffer, halo->ports[CLMVI_RECEIVE].buffer};
  CLMVI_TRY(clmvi_ghost_moves_find(post, buffers, moves));
  for (size_t i = 0; i < moves->count; i++)
    CLMVI_TRY(add_move(halo, round, &moves->items[i]));
  for (clmvi_way way = CLMVI_SEND; way <= CLMVI_RECEIVE; way++)
    if (round->plans[way])
      CLMVI_TRY(clmv_plan_build(round->plans[way]));
  return CL_SUCCESS;
}

static cl_int open_requests(clmv_halo halo, clmvi_round *round) {
  const size_t count = round->messages.count;
  round->carried = malloc(count * sizeof *round->carried);
  CLMVI_TRY(clmvi_allocated(round->carried, count * sizeof *round->carried));
  for (size_t i = 0; i < count; i++) {
    clmv_halo_message *next = &round->carried[i];
    *next = round->messages.items[i];
    if (clmvi_halo_mailbox(halo, next))
      next->send_bytes = next->receive_bytes = 0;
  }
  return halo->transport->calls->open(halo->transport, round->carried, count,
                                      halo->ports[CLMVI_SEND].pinned.host,
                                      halo->ports[CLMVI_RECEIVE].pinned.host, &round->requests);
}

static cl_int make_round(clmv_halo halo, clmvi_round *round) {
  clmvi_post post = {.block = &halo->block, .choice = round->choice, .stage = round->stage};
  clmvi_ghost_moves moves = {0};
  cl_int status = clmvi_post_lay_out(&post);
  if (status == CL_SUCCESS)
    status = make_plans(halo, round, &post, &moves);
  round->messages = post.messages;
  memcpy(round->bytes, post.bytes, sizeof round->bytes);
  free(post.offsets);
  free(moves.items);
  if (status != CL_SUCCESS || !halo->transport || round->messages.count == 0)
    return status;
  return open_requests(halo, round);
}

static void unlink_exchange(clmv_halo halo, const clmvi_exchange *exchange) {
  clmvi_exchange **place = &halo->exchanges;
  while (*place != exchange)
    place = &(*place)->next;
  *place = exchange->next;
}

void clmvi_exchange_drop(clmv_halo halo, clmvi_exchange *exchange) {
  unlink_exchange(halo, exchange);
  for (clmvi_round *round = exchange->rounds; round < exchange->rounds + exchange->count; round++) {
    if (round->requests)
      halo->transport->calls->close(round->requests);
    clmv_plan_release(round->plans[CLMVI_SEND]);
    clmv_plan_release(round->plans[CLMVI_RECEIVE]);
    free(round->messages.items);
    free(round->carried);
  }
  free(exchange);
}

static void make_room(clmv_halo halo) {
  clmvi_exchange *oldest = NULL;
  int count = 0;
  for (clmvi_exchange *next = halo->exchanges; next; next = next->next, count++)
    oldest = next == halo->begun ? oldest : next;
  if (count > MAX_EXCHANGES)
    clmvi_exchange_drop(halo, oldest);
}

static cl_int make_exchange(clmv_halo halo, const clmvi_choice *choice, clmv_stage first) {
  clmvi_exchange *made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  made->next = halo->exchanges;
  halo->exchanges = made;
  const clmv_stage last = first == CLMV_STAGE_UPDATE ? first : CLMV_STAGE_LAST;
  cl_int status = CL_SUCCESS;
  for (clmv_stage stage = first; stage <= last && status == CL_SUCCESS; stage++) {
    clmvi_round *round = &made->rounds[made->count++];
    round->choice = *choice;
    round->stage = stage;
    status = make_round(halo, round);
  }
  if (status == CL_SUCCESS)
    make_room(halo);
  else
    clmvi_exchange_drop(halo, made);
  return status;
}

cl_int clmvi_exchange_get(clmv_halo halo, const clmv_halo_selection *selection, clmv_stage stage,
                          clmvi_exchange **exchange) {
  if ((unsigned)stage > CLMV_STAGE_LAST)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "stage %d is not one of 0 to %d", (int)stage,
                      CLMV_STAGE_LAST);
  const clmv_stage first = stage == CLMV_STAGE_UPDATE ? stage : CLMV_STAGE_ACCUMULATE;
  clmvi_choice choice;
  CLMVI_TRY(clmvi_choice_read(&choice, &halo->block, selection));
  clmvi_exchange *found = halo->exchanges;
  while (found && (found->rounds[0].stage != first ||
                   memcmp(&found->rounds[0].choice, &choice, sizeof choice) != 0))
    found = found->next;
  if (found) {
    unlink_exchange(halo, found);
    found->next = halo->exchanges;
    halo->exchanges = found;
  } else {
    CLMVI_TRY(make_exchange(halo, &choice, first));
  }
  *exchange = halo->exchanges;
  return CL_SUCCESS;
}
