/* The part of the route generic that packs short runs of 1- or 2-byte words on a GPU. */
#ifndef CLMVI_COPY_PACKING_H
#define CLMVI_COPY_PACKING_H

#include "copy/core/script.h"

bool clmvi_packing_suits(const clmvi_script *script, const clmvi_box *box);

/* Completes a kernel command on such a box. */
void clmvi_packing_prepare(const clmvi_script *script, clmvi_command *command);

#endif
