/* The version of the library, as text. */
#include <clmove/clmove.h>

#define TEXT(number) #number
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *clmv_version(void) {
  return VERSION(CLMV_VERSION_MAJOR, CLMV_VERSION_MINOR, CLMV_VERSION_PATCH);
}
