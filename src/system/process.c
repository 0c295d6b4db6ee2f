/* Asks the system about itself, the terminal and the memory in use, and catches its signals. */
#include "system/process.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <io.h>
#else
#include <sys/utsname.h>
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

#if defined(__clang__)
#define COMPILER "clang %d.%d", __clang_major__, __clang_minor__
#elif defined(_MSC_VER)
#define COMPILER "MSVC %d.%d", _MSC_VER / 100, _MSC_VER % 100
#elif defined(__GNUC__)
#define COMPILER "GCC %d.%d", __GNUC__, __GNUC_MINOR__
#else
#define COMPILER "an unknown compiler"
#endif

void clmvi_describe_system(char *text, size_t size) {
  char compiler[32];
  snprintf(compiler, sizeof compiler, COMPILER);
#ifdef _WIN32
  const char *family = getenv("PROCESSOR_ARCHITECTURE");
  snprintf(text, size, "Windows %s, built with %s", family ? family : "", compiler);
#else
  struct utsname names = {0};
  uname(&names);
  snprintf(text, size, "%s %s %s, built with %s", names.sysname, names.release, names.machine,
           compiler);
#endif
}

/* ---- Last words ---- */

/* The next text is prepared in the place that a handler does not read. */
static char last_words[2][16384];
static atomic_int current_words;
static atomic_int is_ending;

/* Safe in the handler of a signal. */
static void write_last_words(void) {
  const char *text = last_words[atomic_load(&current_words)];
#ifdef _WIN32
  _write(1, text, (unsigned)strlen(text));
#else
  for (ssize_t written = 1; *text && written > 0; text += written > 0 ? written : 0)
    written = write(STDOUT_FILENO, text, strlen(text));
#endif
}

static void on_exit_call(void) {
  fflush(stdout);
  write_last_words();
  clmvi_set_last_words("");
}

/* Several threads of a driver may crash at once. The first ends the process when it has written,
 * and the others return to their faults until then. */
static void on_signal(int number) {
  if (atomic_exchange(&is_ending, 1))
    return;
  write_last_words();
  signal(number, SIG_DFL);
  raise(number);
}

/* A signal that the process was told to ignore stays ignored. */
static void catch_signal(int number) {
  if (signal(number, on_signal) == SIG_IGN) {
    signal(number, SIG_IGN);
    return;
  }
#ifndef _WIN32
  /* Unlike signal(), this is sure to keep the handler for the second thread. */
  struct sigaction action = {.sa_handler = on_signal};
  sigemptyset(&action.sa_mask);
  sigaction(number, &action, NULL);
#endif
}

/* SIGFPE is not among them, since PoCL handles it to get past a kernel's division by zero. */
static void catch_endings(void) {
  static const int SIGNALS[] = {SIGSEGV, SIGILL, SIGABRT, SIGINT, SIGTERM};
  for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++)
    catch_signal(SIGNALS[i]);
#ifndef _WIN32
  catch_signal(SIGBUS);
#endif
  atexit(on_exit_call);
}

void clmvi_set_last_words(const char *text) {
  static bool is_catching;
  const int next = 1 - atomic_load(&current_words);
  snprintf(last_words[next], sizeof last_words[next], "%s", text);
  atomic_store(&current_words, next);
  if (!is_catching)
    catch_endings();
  is_catching = true;
}
