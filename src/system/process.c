/* Asks the system about the terminal, and for the memory in use. */
#include "system/process.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

bool clmvi_stderr_is_terminal(void) {
#ifdef _WIN32
  return _isatty(_fileno(stderr));
#else
  return isatty(STDERR_FILENO);
#endif
}

size_t clmvi_resident_bytes(void) {
#ifdef __linux__
  /* The second number of the line counts the resident pages. */
  char line[128] = "";
  char *rest = line;
  FILE *file = fopen("/proc/self/statm", "r");
  if (file && fgets(line, sizeof line, file))
    strtoull(line, &rest, 10);
  if (file)
    fclose(file);
  return strtoull(rest, NULL, 10) * sysconf(_SC_PAGESIZE);
#else
  return 0;
#endif
}

size_t clmvi_heap_bytes(void) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  const struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
#else
  return 0;
#endif
}
