/* The start of a program, which Microsoft's C library has and Wine's lacks. */
#include <process.h>
#include <stdlib.h>

int main(int count, char **arguments);

void mainCRTStartup(void) {
  _configure_narrow_argv(_crt_argv_unexpanded_arguments);
  _initialize_narrow_environment();
  exit(main(__argc, __argv));
}
