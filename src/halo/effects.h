/* A setting that would have no effect is an error. These find such settings.
 *
 * A value or a sign counts as used if it acts on some side of its field. So one setting may be
 * given for all sides, though only some have the rule that needs it. */
#ifndef CLMVI_HALO_EFFECTS_H
#define CLMVI_HALO_EFFECTS_H

#include "halo/block.h"

/* For a field that has been read from `options`. Without `has_ghosts`, as in a stencil, every side
 * may be read beyond. */
cl_int clmvi_field_check_effects(const clmvi_halo_field *field, const clmv_field_options *options,
                                 bool has_ghosts);

/* For a settled block: its widths, its option for corners, and the neighbours that it names. */
cl_int clmvi_block_check_effects(const clmvi_block *block);

/* Blocks may differ in their rules, and what one of them does not use may be meant for another. So
 * a value or a sign is refused only if all blocks have the same hash here, or none uses it. */
int64_t clmvi_block_hash_rules(const clmvi_block *block);

#endif
