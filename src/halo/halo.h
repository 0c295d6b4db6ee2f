/* What a stencil uses of halos, beyond their public calls. */
#ifndef CLMVI_HALO_HALO_H
#define CLMVI_HALO_HALO_H

#include "halo/run/recovery.h"
#include "halo/transport/intents.h"

/* For a stencil's halo, before its build: makes a field's messages follow these axes, the slowest
 * first. One rank may then send from a field that has another number than the one that receives. */
void clmvi_halo_order_field(clmv_halo halo, size_t field, const int *order);

/* For a stencil's halo: gives fields other views of their shape, in any layout. One that is NULL
 * stays. The stencil checks that memory, and keeps it alive. */
void clmvi_halo_move_fields(clmv_halo halo, const clmv_view *const *views);

#endif
