/* What the libraries that stand between a program and OpenCL share. They define _GNU_SOURCE. */
#ifndef CLMOVE_TESTS_PROGRAMS_PRELOAD_H
#define CLMOVE_TESTS_PROGRAMS_PRELOAD_H

#include <clmove/clmove.h>
#include <dlfcn.h>

/* The loader's own function. */
#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

#endif
