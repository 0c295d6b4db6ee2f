/* Checks on the names that a user gives, before they enter kernel source. */
#ifndef CLMVI_AUTHORS_NAMES_H
#define CLMVI_AUTHORS_NAMES_H

#include <stdbool.h>

/* An identifier, alone or after "struct " or "union ". */
bool clmvi_is_type_name(const char *text);

/* An identifier, then any number of ".identifier" and "[digits]". */
bool clmvi_is_member_path(const char *text);

#endif
