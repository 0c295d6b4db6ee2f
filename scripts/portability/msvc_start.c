/* The start of a program, which Microsoft's C library has and Wine's lacks. */
#include <process.h>
#include <stdlib.h>

int main(int count, char **arguments);

/* Wine's headers declare atexit() as an import, and its library exports it under another name. */
static int register_at_exit(void (*function)(void)) { return _crt_atexit(function); }
int (*const __imp_atexit)(void (*)(void)) = register_at_exit;

void mainCRTStartup(void) {
  _configure_narrow_argv(_crt_argv_unexpanded_arguments);
  _initialize_narrow_environment();
  exit(main(__argc, __argv));
}
