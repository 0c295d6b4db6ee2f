/* What a halo does after a failure, so that it can be used again and no other rank waits for it.
 * Hold its lock, except where it says otherwise. */
#ifndef CLMVI_HALO_RUN_RECOVERY_H
#define CLMVI_HALO_RUN_RECOVERY_H

#include "halo/run/traffic.h"

/* After a call that was admitted has failed. No update has then begun, and no command is left that
 * touches host memory or that is on the side queue. */
void clmvi_member_abort(const clmvi_member *member, clmvi_call_kind call);

/* Takes back the receives of an update whose messages no rank will send. */
void clmvi_halo_stop_listening(clmv_halo halo, const clmvi_exchange *update);

/* Takes back the update that has begun, likewise. */
void clmvi_halo_cancel(clmv_halo halo);

/* In place of the rounds that the ranks have agreed to and that are not delivered yet: tells the
 * neighbours of the failure. The commands of the present call have ended. */
void clmvi_halo_give_up_rounds(clmv_halo halo, const clmvi_exchange *exchange);

/* For a stencil that has failed, in place of an update or of the rest of one. It has prepared the
 * selection. This takes the lock. */
void clmvi_halo_give_up(clmv_halo halo, const clmv_halo_selection *selection);

#endif
