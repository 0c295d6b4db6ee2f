/* The names of fields, inputs and params, and the words that they may not be. */
#ifndef CLMVI_STENCIL_PROGRAM_NAMES_H
#define CLMVI_STENCIL_PROGRAM_NAMES_H

#include "stencil/program/problem.h"

/* Checks a name for a new field, input or param, before it enters a kernel's source. */
cl_int clmvi_name_check(const clmvi_problem *problem, const char *name);

/* The name of an array or a param that takes this one too, or NULL. */
const char *clmvi_name_clash(const clmvi_problem *problem, const char *name);

/* The number of the array or the param with this name, or -1. */
int clmvi_array_named(const clmvi_problem *problem, const char *name);
int clmvi_param_named(const clmvi_problem *problem, const char *name);

/* Whether `length` characters are one of some words, each of which has a space on both sides. */
bool clmvi_is_among(const char *text, size_t length, const char *words);

/* Whether they are a keyword or a type of OpenCL C. */
bool clmvi_is_reserved(const char *text, size_t length);

#endif
