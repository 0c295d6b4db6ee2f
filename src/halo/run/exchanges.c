/* Builds the plans and the requests of an exchange, and keeps the exchanges that were used last. */
#include "halo/run/exchanges.h"

#include "halo/geometry/ghosts.h"
#include "halo/run/ports.h"

#include <stdlib.h>
#include <string.h>

/* Each holds a table on the device and some requests; a program that needs more rebuilds them. */
static const int MAX_EXCHANGES = 64;

static cl_int add_move(clmv_halo halo, clmvi_round *round, const clmvi_ghost_move *move) {
  clmv_plan *plan = &round->plans[move->way];
  if (!*plan)
    CLMVI_TRY(clmv_plan_create(halo->context, &halo->plan_options, plan));
  clmvi_field_set_add(&round->uses[move->way], move->field);
  const clmv_move_options options = {.struct_size = sizeof options, .operation = move->operation};
  cl_int status = CL_SUCCESS;
  if (move->value)
    status = clmv_plan_add_fill(*plan, &move->dst, move->value);
  else
    status = clmv_plan_add_move(*plan, &move->dst, &move->src, &options);
  if (status != CL_SUCCESS)
    clmvi_say_first("field %zu: ", move->field);
  return status;
}

static cl_int make_plans(clmv_halo halo, clmvi_round *round, const clmvi_message_layout *layout,
                         clmvi_ghost_moves *moves) {
  const cl_mem buffers[2] = {halo->ports[CLMVI_SEND].buffer, halo->ports[CLMVI_RECEIVE].buffer};
  CLMVI_TRY(clmvi_ghost_moves_find(layout, buffers, moves));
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
    if (clmvi_mailbox_of(halo, next))
      next->send_bytes = next->receive_bytes = 0;
  }
  return halo->transport->calls->open(halo->transport, round->carried, count,
                                      halo->ports[CLMVI_SEND].pinned.host,
                                      halo->ports[CLMVI_RECEIVE].pinned.host, &round->requests);
}

static cl_int make_round(clmv_halo halo, clmvi_round *round, const clmvi_selection *selection,
                         clmvi_round_kind kind) {
  clmvi_message_layout layout = {.block = &halo->block, .selection = *selection, .kind = kind};
  clmvi_ghost_moves moves = {0};
  cl_int status = clmvi_messages_lay_out(&layout);
  if (status == CL_SUCCESS)
    status = make_plans(halo, round, &layout, &moves);
  round->messages = layout.messages;
  memcpy(round->bytes, layout.bytes, sizeof round->bytes);
  free(layout.offsets);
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
  for (int i = 0; i < exchange->count; i++) {
    const clmvi_round *round = &exchange->rounds[i];
    if (round->requests)
      halo->transport->calls->close(round->requests);
    clmv_plan_release(round->plans[CLMVI_SEND]);
    clmv_plan_release(round->plans[CLMVI_RECEIVE]);
    free(round->messages.items);
    free(round->carried);
  }
  free(exchange);
}

static void drop_oldest_if_full(clmv_halo halo) {
  clmvi_exchange *oldest = NULL;
  int count = 0;
  for (clmvi_exchange *exchange = halo->exchanges; exchange; exchange = exchange->next) {
    count++;
    if (exchange != halo->begun)
      oldest = exchange;
  }
  if (count > MAX_EXCHANGES)
    clmvi_exchange_drop(halo, oldest);
}

static void put_first(clmv_halo halo, clmvi_exchange *exchange) {
  exchange->next = halo->exchanges;
  halo->exchanges = exchange;
}

static cl_int make_exchange(clmv_halo halo, const clmvi_selection *selection,
                            clmvi_round_kind first) {
  clmvi_exchange *made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  made->selection = *selection;
  made->first_kind = first;
  put_first(halo, made);
  const clmvi_round_kind last = first == CLMV_STAGE_UPDATE ? first : CLMV_STAGE_LAST;
  cl_int status = CL_SUCCESS;
  for (clmvi_round_kind kind = first; kind <= last && status == CL_SUCCESS; kind++)
    status = make_round(halo, &made->rounds[made->count++], selection, kind);
  if (status == CL_SUCCESS)
    drop_oldest_if_full(halo);
  else
    clmvi_exchange_drop(halo, made);
  return status;
}

static clmvi_exchange *find(clmv_halo halo, const clmvi_selection *selection,
                            clmvi_round_kind first) {
  for (clmvi_exchange *exchange = halo->exchanges; exchange; exchange = exchange->next)
    if (exchange->first_kind == first &&
        memcmp(&exchange->selection, selection, sizeof *selection) == 0)
      return exchange;
  return NULL;
}

cl_int clmvi_exchange_get(clmv_halo halo, const clmv_halo_selection *given, clmvi_round_kind kind,
                          clmvi_exchange **exchange) {
  if ((unsigned)kind > CLMV_STAGE_LAST)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "stage %d is not one of 0 to %d", (int)kind,
                      CLMV_STAGE_LAST);
  const clmvi_round_kind first = kind == CLMV_STAGE_UPDATE ? kind : CLMV_STAGE_ACCUMULATE;
  clmvi_selection selection;
  CLMVI_TRY(clmvi_selection_read(&selection, &halo->block, given));
  clmvi_exchange *found = find(halo, &selection, first);
  if (found) {
    unlink_exchange(halo, found);
    put_first(halo, found);
  } else {
    CLMVI_TRY(make_exchange(halo, &selection, first));
  }
  *exchange = halo->exchanges;
  return CL_SUCCESS;
}
