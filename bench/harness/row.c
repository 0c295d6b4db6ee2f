/* The names and figures that the reports share. */
#include "bench/harness/row.h"

const char *const PLAN_CALL_NAMES[PLAN_CALLS] = {"add", "build", "rebind", "explain", "release"};

const char *row_route(const row *result) {
  if (result->schedule)
    return result->schedule;
  for (clmv_transfer kind = CLMV_TRANSFER_AUTO; clmv_transfer_name(kind); kind++)
    if (result->transfer_kinds == UINT64_C(1) << kind)
      return clmv_transfer_name(kind);
  for (clmv_route route = CLMV_ROUTE_AUTO; clmv_route_name(route); route++)
    if (result->routes == UINT64_C(1) << route)
      return clmv_route_name(route);
  return result->routes || result->transfer_kinds ? "several" : "-";
}

double row_share(const row *result) { return result->limit_seconds / result->seconds; }

double row_bytes_a_second(const row *result) {
  return (result->counts_once ? 1 : 2) * (double)result->bytes / result->seconds;
}
