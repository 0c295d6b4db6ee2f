/* Memory that processes of one machine share by a name. Only Linux gives any. */
#ifndef CLMVI_SYSTEM_SHARED_MEMORY_H
#define CLMVI_SYSTEM_SHARED_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* What a process can make names of. All is zero where there is no shared memory. */
typedef struct clmvi_origin {
  char machine[256]; /* its name, padded with zeros */
  uint64_t process;
  uint64_t nanoseconds; /* since 1970 */
} clmvi_origin;

clmvi_origin clmvi_origin_now(void);

int64_t clmvi_shared_page_bytes(void);

/* The memory named by the two keys, which starts as zeros. NULL if it cannot be had, or would leave
 * less than half of the machine's room for such memory. */
void *clmvi_shared_map(const uint64_t keys[2], size_t bytes);

/* Removes the name. The memory lasts until all have unmapped it. */
void clmvi_shared_unlink(const uint64_t keys[2]);

void clmvi_shared_unmap(void *memory, size_t bytes);

#endif
