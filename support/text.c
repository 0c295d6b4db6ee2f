/* Prints at the end of a text on the heap. */
#include "support/text.h"

#include "support/fatal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void append(char **text, const char *format, ...) {
  va_list values;
  va_start(values, format);
  const size_t room = (size_t)vsnprintf(NULL, 0, format, values) + 1;
  va_end(values);
  const size_t used = *text ? strlen(*text) : 0;
  char *longer = realloc(*text, used + room);
  if (!longer)
    die("no host memory for a text");
  va_start(values, format);
  vsnprintf(longer + used, room, format, values);
  va_end(values);
  *text = longer;
}
