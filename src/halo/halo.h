/* What a stencil uses of halos, beyond their public calls. */
#ifndef CLMVI_HALO_HALO_H
#define CLMVI_HALO_HALO_H

#include "halo/run/recovery.h"
#include "halo/transport/intents.h"

#endif
