/* A script in numbers and in words. */
#ifndef CLMVI_COPY_EXPLAIN_H
#define CLMVI_COPY_EXPLAIN_H

#include "copy/core/script.h"

/* Fills in what clmv_plan_get_info tells. */
clmv_plan_info clmvi_script_info(const clmvi_script *script);

cl_int clmvi_script_explain(const clmvi_script *script, clmvi_bytes *text);

#endif
