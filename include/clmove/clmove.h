/* clmove: strided and permuted copies, halo exchange and stencils for OpenCL programs.
 *
 * A view describes an array in a buffer or in host memory. A move copies one view to another of
 * the same shape, and may select rows, convert, negate or add on the way. A plan is a list of moves
 * that is analysed once and run often. With a clmv_context, this uploads a matrix and transposes
 * it:
 *
 *     clmv_view dst, src;
 *     clmv_view_host(&src, matrix, sizeof(float), 2, (int64_t[]){rows, columns}, CLMV_ORDER_C);
 *     clmv_view_buffer(&dst, buffer, sizeof(float), 2, (int64_t[]){rows, columns}, CLMV_ORDER_F);
 *     clmv_enqueue_copy(context, queue, &dst, &src, 0, NULL, NULL);
 *
 * Throughout:
 * - Calls return CL_SUCCESS, an OpenCL error or a CLMV_ERROR_*; clmv_last_error() says why.
 *   Arguments are checked before anything is written.
 * - Structs begin with struct_size. Set it to their sizeof; a zero in any other field is the
 *   default, and so is a NULL pointer to options.
 * - Contexts, and built plans, halos and stencils, may be used from many threads at once.
 * - A program that follows the docs keeps working with later versions, unless CHANGELOG.md gives a
 *   step to upgrade it; a new major version needs it compiled again. Anything else may change, such
 *   as routes, schedules and the words of errors.
 *
 * SPDX-License-Identifier: MIT */
#ifndef CLMOVE_CLMOVE_H
#define CLMOVE_CLMOVE_H

#include <stddef.h>
#include <stdint.h>

/* What cl.h would choose, without its message. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A DLL takes its exports from a list, and its callers need no declaration of their own. */
#if defined(__GNUC__) && !defined(_WIN32)
#define CLMV_API __attribute__((visibility("default")))
#else
#define CLMV_API
#endif

#define CLMV_VERSION_MAJOR 2
#define CLMV_VERSION_MINOR 0
#define CLMV_VERSION_PATCH 0

/* The version of the library that is loaded, as "major.minor.patch". */
CLMV_API const char *clmv_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

enum {
  CLMV_ERROR_ARGUMENT = -9000,      /* a null pointer, or a value outside its range */
  CLMV_ERROR_OUT_OF_BOUNDS = -9001, /* a view leaves its memory, or a slice its axis */
  CLMV_ERROR_OVERFLOW = -9002,      /* a size or an offset exceeds 2^60 bytes */
  CLMV_ERROR_MISMATCH = -9003,      /* two views, two structs or two neighbours disagree */
  CLMV_ERROR_SELF_OVERLAP = -9004,  /* two elements of a destination may share a byte */
  CLMV_ERROR_FOREIGN = -9005,       /* an object belongs to another context or device */
  CLMV_ERROR_ACCESS = -9006,        /* a buffer's flags forbid the move */
  CLMV_ERROR_STATE = -9007,         /* a call is out of turn, or a plan's pinned memory is freed */
  CLMV_ERROR_REBIND = -9008,        /* the new memory would void the plan */
  CLMV_ERROR_INDEX = -9009,         /* an entry of an index list is outside its axis */
  CLMV_ERROR_TYPE = -9010,          /* a view's type, or the device, does not allow the operation */
  CLMV_ERROR_MPI = -9011            /* MPI has failed, or is not running */
};

/* A sentence about this thread's latest failure, valid until its next one. */
CLMV_API const char *clmv_last_error(void);

/* The name of a clmove or OpenCL status, such as "CLMV_ERROR_OVERFLOW". */
CLMV_API const char *clmv_status_name(cl_int status);

/* ---- Views ----------------------------------------------------------------------------------- */

#define CLMV_MAX_AXES 16

typedef enum clmv_type {
  CLMV_TYPE_OPAQUE = 0, /* bits, which can only be copied */
  CLMV_TYPE_BOOL = 1,   /* one byte: read as 0 or not 0, and computed as 0 or 1 */
  CLMV_TYPE_INT8 = 2,
  CLMV_TYPE_UINT8 = 3,
  CLMV_TYPE_INT16 = 4,
  CLMV_TYPE_UINT16 = 5,
  CLMV_TYPE_INT32 = 6,
  CLMV_TYPE_UINT32 = 7,
  CLMV_TYPE_INT64 = 8,
  CLMV_TYPE_UINT64 = 9,
  CLMV_TYPE_HALF = 10,
  CLMV_TYPE_FLOAT = 11,
  CLMV_TYPE_DOUBLE = 12
} clmv_type;

/* The type's name in lower case, such as "uint8", or NULL if there is no such type. */
CLMV_API const char *clmv_type_name(clmv_type type);

/* The bytes of one number, or 0 if the type is opaque or there is no such type. */
CLMV_API size_t clmv_type_size(clmv_type type);

/* Element (i, j, ...) is the element_size bytes at offset + i * strides[0] + j * strides[1] + ...
 * Nothing needs to be aligned. A view owns nothing: copy it by assignment and edit it freely. */
typedef struct clmv_view {
  size_t struct_size;
  cl_mem buffer;    /* the memory is this buffer or sub-buffer, */
  void *host;       /* or this host pointer; a view without elements needs neither */
  size_t host_size; /* bytes from host onwards, to check bounds against; 0 if unknown */
  int64_t offset;   /* bytes */
  size_t element_size;
  int rank;                       /* 0 (one element) to CLMV_MAX_AXES */
  int64_t shape[CLMV_MAX_AXES];   /* elements */
  int64_t strides[CLMV_MAX_AXES]; /* bytes; may be negative, and zero in a source */
  /* Set this to convert, negate or add. An element may be several numbers, such as a float4. */
  clmv_type type;
  cl_bool swapped; /* the bytes of each number are in the reverse of the usual order */
} clmv_view;

typedef enum clmv_order {
  CLMV_ORDER_C = 0, /* the last axis is contiguous */
  CLMV_ORDER_F = 1  /* the first axis is contiguous, as in Fortran */
} clmv_order;

/* What the next two functions call; bindings to other languages call it directly. */
CLMV_API cl_int clmv_view_init(clmv_view *view, size_t struct_size, cl_mem buffer, const void *host,
                               size_t element_size, int rank, const int64_t *shape,
                               clmv_order order);

/* A dense array at the start of a buffer. */
static inline cl_int clmv_view_buffer(clmv_view *view, cl_mem buffer, size_t element_size, int rank,
                                      const int64_t *shape, clmv_order order) {
  return clmv_view_init(view, sizeof *view, buffer, NULL, element_size, rank, shape, order);
}

/* A dense array in host memory, which is written only if the view is used as a destination. */
static inline cl_int clmv_view_host(clmv_view *view, const void *host, size_t element_size,
                                    int rank, const int64_t *shape, clmv_order order) {
  return clmv_view_init(view, sizeof *view, NULL, host, element_size, rank, shape, order);
}

/* The helpers below change a view in place, and leave it alone when they fail. */

/* Keeps the `count` indices start, start + step, ... of an axis. A negative step runs backwards. */
CLMV_API cl_int clmv_view_slice(clmv_view *view, int axis, int64_t start, int64_t count,
                                int64_t step);

/* Keeps one index of an axis and removes the axis. */
CLMV_API cl_int clmv_view_select(clmv_view *view, int axis, int64_t index);

/* Axis i becomes the former axis axes[i], as in numpy.transpose. */
CLMV_API cl_int clmv_view_permute(clmv_view *view, const int *axes);

/* Keeps `size` bytes of each element, from `offset` on: pass a struct field's offsetof and size. */
CLMV_API cl_int clmv_view_member(clmv_view *view, size_t offset, size_t size);

/* Repeats a view to a shape by NumPy's broadcasting rules, with zero strides. */
CLMV_API cl_int clmv_view_broadcast(clmv_view *view, int rank, const int64_t *shape);

/* ---- Contexts -------------------------------------------------------------------------------- */

/* The compiled kernels, staging memory and threads for one device of one cl_context. */
typedef struct clmv_context_s *clmv_context;

/* The kernel families. A forced route takes every move that it can express, and the others take
 * the route that they would have taken anyway. Forcing is for tests and measurements. */
typedef enum clmv_route {
  CLMV_ROUTE_AUTO = 0,
  CLMV_ROUTE_DENSE = 1,   /* one contiguous range, by the driver's own copy */
  CLMV_ROUTE_ROWS = 2,    /* contiguous rows, in vectors whatever their alignment */
  CLMV_ROUTE_TILE = 3,    /* transposes, and several small axes at once, through a tile on chip */
  CLMV_ROUTE_RECORDS = 4, /* an array of structs to or from separate arrays, in one pass */
  CLMV_ROUTE_BOXES = 5,   /* many moves in one launch */
  CLMV_ROUTE_GENERIC = 6, /* any copy, word by word */
  CLMV_ROUTE_COMPUTE = 7 /* index lists, conversion and arithmetic, with small copies beside them */
} clmv_route;

/* The route's name in lower case, such as "tile", or NULL if there is no such route. */
CLMV_API const char *clmv_route_name(clmv_route route);

/* Every family has kernels of both shapes, and both are correct on every device. */
typedef enum clmv_device_shape {
  CLMV_DEVICE_SHAPE_AUTO = 0,
  CLMV_DEVICE_SHAPE_GPU = 1, /* work-groups, coalesced access, local memory */
  CLMV_DEVICE_SHAPE_CPU = 2  /* one work-item for each cache-sized block */
} clmv_device_shape;

/* The ways between the host and a buffer. Forcing one works as it does for routes. */
typedef enum clmv_transfer {
  CLMV_TRANSFER_AUTO = 0,
  CLMV_TRANSFER_PLAIN = 1,    /* one contiguous range, by the driver's own read or write */
  CLMV_TRANSFER_RECT = 2,     /* rows at a pitch, by the driver's Rect call */
  CLMV_TRANSFER_PIPELINE = 3, /* anything, in chunks through the context's staging memory */
  CLMV_TRANSFER_MAPPED = 4    /* by host threads, straight to or from the mapped buffer */
} clmv_transfer;

/* The transfer's name in lower case, such as "rect", or NULL if there is no such transfer. */
CLMV_API const char *clmv_transfer_name(clmv_transfer transfer);

#define CLMV_MAX_THREADS 1024
#define CLMV_MIN_STAGING_BYTES 64

typedef struct clmv_context_options {
  size_t struct_size;
  clmv_route route;               /* for one-shot calls, and the default for plans */
  clmv_device_shape device_shape; /* likewise */
  size_t max_group_size;          /* work-items; lowers the device's limit */
  size_t streaming_bytes;         /* a CPU writes moves this large past its caches */
  clmv_transfer transfer;         /* for one-shot calls, and the default for plans */
  /* The threads that copy host memory, the caller's included. By default there is one for each core
   * that the process may use, up to 32. */
  size_t threads;
  /* The bound on pinned staging memory, and again on the device's. By default 64 MiB. */
  size_t staging_bytes;
  /* MPI ranks of one machine pass a halo's messages of this size or more through memory that they
   * share. By default 32 KiB, and never between two CPUs. SIZE_MAX leaves them all to MPI. */
  size_t mailbox_bytes;
  /* A context of the same device that this one replaces, to change these options. A call on either
   * raises the bad indices of both. It may be released at any time. */
  clmv_context predecessor;
} clmv_context_options;

/* `device` may be NULL if `opencl` has only one. `opencl` is retained until the release. */
CLMV_API cl_int clmv_context_create(cl_context opencl, cl_device_id device,
                                    const clmv_context_options *options, clmv_context *context);

/* Safe with work in flight. What the context owns goes when its last plan is released too, and that
 * includes any memory from clmv_host_alloc that is not freed yet. NULL is ignored. */
CLMV_API cl_int clmv_context_release(clmv_context context);

typedef struct clmv_context_info {
  size_t struct_size;
  clmv_device_shape device_shape;
  size_t compute_units;
  size_t group_size;      /* work-items in a group of the GPU shape */
  size_t local_bytes;     /* local memory that a group may use */
  size_t streaming_bytes; /* see clmv_context_options */
  size_t programs_built;  /* so far */
  cl_bool shares_host_memory;
  size_t threads, staging_bytes;                   /* see clmv_context_options */
  size_t host_staging_bytes, device_staging_bytes; /* reserved so far */
  cl_bool has_double;                              /* the device can compute with doubles */
  /* A bad index may yet be raised: some plan or stencil checks indices on the device, or such
   * work has not been looked at since its end. */
  cl_bool checks_indices;
} clmv_context_info;

/* The facts that planning uses. Set info->struct_size first. */
CLMV_API cl_int clmv_context_get_info(clmv_context context, clmv_context_info *info);

/* ---- Pinned memory --------------------------------------------------------------------------- */

/* Host memory that the device reads and writes directly. Views of it need no marking. A plain copy
 * between it and a buffer does not block if both sides are one contiguous range in the same order:
 * wait for its event before touching the memory. Allocating is slow, so keep what you allocate. */
CLMV_API cl_int clmv_host_alloc(clmv_context context, size_t bytes, void **host);

/* First waits for clmove's transfers of it, and for one that had no event, for all that is on its
 * queue. NULL is ignored. */
CLMV_API cl_int clmv_host_free(clmv_context context, void *host);

/* ---- Shared virtual memory ------------------------------------------------------------------- */

/* A buffer whose storage is an SVM allocation, coarse- or fine-grained. `allocation` is the very
 * pointer that clSVMAlloc returned, `bytes` at most its size, and `access` the CL_MEM_READ_ONLY or
 * CL_MEM_WRITE_ONLY that it was made with, or 0. Refused unless the driver confirms that this is
 * SVM of `opencl`. Wrap an allocation once, and make no sub-buffers. Before clSVMFree, wait for the
 * work on it, and release the buffer with clReleaseMemObject, and the plans, halos and stencils
 * that hold it. */
CLMV_API cl_int clmv_svm_wrap(cl_context opencl, cl_mem_flags access, void *allocation,
                              size_t bytes, cl_mem *buffer);

/* Turns a host view of a pointer anywhere in that allocation into a view of `buffer`, or leaves it
 * alone and fails. The device then works on the memory where it lies, and calls do not block. */
CLMV_API cl_int clmv_view_svm(clmv_view *view, cl_mem buffer);

/* ---- One-shot moves -------------------------------------------------------------------------- */

/* dst[...] = src, between any two memories. The views may overlap: src is read first. No byte
 * outside the elements of dst is written. If both views have a type, the numbers are converted as
 * by NumPy's astype; otherwise the bits are copied.
 *
 * Between buffers the call does not block, nor for a plain, dense transfer of pinned memory. With
 * any other host view it waits for the wait list (and the earlier commands of an in-order queue),
 * and returns when it is done with the host memory. `event`, if not NULL, covers the whole move,
 * also on an out-of-order queue. */
CLMV_API cl_int clmv_enqueue_copy(clmv_context context, cl_command_queue queue,
                                  const clmv_view *dst, const clmv_view *src, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event);

typedef enum clmv_operation {
  CLMV_OPERATION_COPY = 0,    /* dst[i] = src[j] */
  CLMV_OPERATION_NEGATE = 1,  /* dst[i] = -src[j] */
  CLMV_OPERATION_ADD = 2,     /* numpy.add.at(dst, i, src[j]), in the order of the list */
  CLMV_OPERATION_SUBTRACT = 3 /* numpy.subtract.at(dst, i, src[j]), likewise */
} clmv_operation;

/* The operation's name in lower case, such as "add", or NULL if there is no such operation. */
CLMV_API const char *clmv_operation_name(clmv_operation operation);

#define CLMV_MAX_INDICES INT32_MAX

/* An index list is a view of any integer type and any shape. It selects rows along the first axis
 * of its side, whose place the list's axes then take, as in NumPy. If both sides have one, their
 * shapes are equal. A position in a list is counted in C order.
 *
 * dst_indices may repeat a row: the result is that of moving the rows one after another, so the
 * last copy stays, and sums are made in the order of the list.
 *
 * A list in host memory is checked and copied by the call that takes it. A list in a buffer is read
 * by each run, and an index there that is outside its axis skips its row: see clmv_bad_index. */
typedef struct clmv_move_options {
  size_t struct_size;
  clmv_operation operation;                   /* all but a copy need a type in both views */
  const clmv_view *dst_indices, *src_indices; /* NULL for all rows in order */
  cl_bool negative_indices;                   /* -1 is the last row, and not a bad index */
  /* Promises that dst_indices repeats no row, which spares a list in a buffer the time and memory
   * of finding out. If it does repeat one, that row gets any of several values; a list on the host
   * is refused. */
  cl_bool unique;
} clmv_move_options;

/* clmv_enqueue_copy with index lists or an operation. They run on the device, so a host view passes
 * through a temporary there. If a list is in a buffer and dst on the host, all of dst is written,
 * and the rows that are left out get their old values. The call waits for a host list too. */
CLMV_API cl_int clmv_enqueue_move(clmv_context context, cl_command_queue queue,
                                  const clmv_view *dst, const clmv_view *src,
                                  const clmv_move_options *options, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event);

/* An index in a buffer that is outside its axis touches no memory: its row is skipped. One call
 * then returns CLMV_ERROR_INDEX, and no event:
 * - the call itself if it blocks, after it has done the rest of its work;
 * - or else a later call on the context that does not block, which then does nothing;
 * - or at the latest, the next call that blocks and writes to the host, after its work.
 *
 * The checks below ask at once, and say which entry was the first. */
typedef struct clmv_bad_index {
  size_t struct_size;
  size_t move;     /* counted from 0 in its plan */
  cl_bool in_dst;  /* the list is dst_indices, and not src_indices */
  size_t position; /* in the list */
} clmv_bad_index;

/* Finishes the queue, unless it is NULL. Returns CLMV_ERROR_INDEX, and fills in `first` unless that
 * is NULL, if completed work of the context has met a bad index that no call has returned yet. */
CLMV_API cl_int clmv_context_check_indices(clmv_context context, cl_command_queue queue,
                                           clmv_bad_index *first);

/* Sets every element to the dst->element_size bytes at `value`, which are read during the call. */
CLMV_API cl_int clmv_enqueue_fill(clmv_context context, cl_command_queue queue,
                                  const clmv_view *dst, const void *value, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event);

/* dst[...] = src, where each side has its own context and queue, of any devices and platforms. It
 * waits for the earlier commands of in-order queues and for the wait list, whose events may belong
 * to either cl_context, and returns when the copy is complete. */
CLMV_API cl_int clmv_copy_across(clmv_context dst_context, cl_command_queue dst_queue,
                                 const clmv_view *dst, clmv_context src_context,
                                 cl_command_queue src_queue, const clmv_view *src,
                                 cl_uint wait_count, const cl_event *wait_list);

/* ---- Reductions ------------------------------------------------------------------------------ */

typedef enum clmv_reduction {
  CLMV_REDUCTION_SUM = 0,
  CLMV_REDUCTION_MIN = 1,
  CLMV_REDUCTION_MAX = 2,
  CLMV_REDUCTION_MAX_ABS = 3 /* the greatest absolute value */
} clmv_reduction;

/* The reduction's name in lower case, such as "max_abs", or NULL if there is no such reduction. */
CLMV_API const char *clmv_reduction_name(clmv_reduction reduction);

#define CLMV_MAX_REDUCED (INT64_C(1) << 40) /* the numbers of a view */

/* The reverse of a broadcast: the axes of dst stand for the last ones of src, and each axis of src
 * is reduced where dst has none or has the length 1. So a dst of rank 0 gets one result for all of
 * src. Both views need a type. They may be in any memory, and may overlap.
 *
 * A sum of reals is exact until it is rounded to the type of dst, so its bits do not depend on the
 * layout or the device. Integers are summed in 64 bits, which wrap. A NaN gives a NaN.
 *
 * Between buffers the call does not block. Otherwise it returns when it is done with the host's
 * memory. */
CLMV_API cl_int clmv_enqueue_reduce(clmv_context context, cl_command_queue queue,
                                    const clmv_view *dst, const clmv_view *src,
                                    clmv_reduction reduction, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event);

/* Likewise for the sum of a * b. The two have the same shape, and may differ in type. */
CLMV_API cl_int clmv_enqueue_dot(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                                 const clmv_view *a, const clmv_view *b, cl_uint wait_count,
                                 const cl_event *wait_list, cl_event *event);

/* ---- Plans ----------------------------------------------------------------------------------- */

/* Create a plan, add its moves, build it, and enqueue it as often as needed. The result is that of
 * making the moves one after another; moves that are independent share launches. */
typedef struct clmv_plan_s *clmv_plan;

#define CLMV_MAX_MOVES 1000000

typedef struct clmv_plan_options {
  size_t struct_size;
  clmv_route route;
  clmv_device_shape device_shape;
  clmv_transfer transfer;
  size_t staging_bytes; /* lowers the context's bound for this plan */
} clmv_plan_options;

CLMV_API cl_int clmv_plan_create(clmv_context context, const clmv_plan_options *options,
                                 clmv_plan *plan);

/* Check a move and append it. A failure is final, and the build reports it again. The plan copies
 * the views and the value and retains the buffers. Host memory must stay valid for every run. */
CLMV_API cl_int clmv_plan_add_copy(clmv_plan plan, const clmv_view *dst, const clmv_view *src);
CLMV_API cl_int clmv_plan_add_move(clmv_plan plan, const clmv_view *dst, const clmv_view *src,
                                   const clmv_move_options *options);
CLMV_API cl_int clmv_plan_add_fill(clmv_plan plan, const clmv_view *dst, const void *value);

/* Chooses the routes, compiles the kernels and reserves the temporary and staging memory. */
CLMV_API cl_int clmv_plan_build(clmv_plan plan);

/* Blocks as clmv_enqueue_copy does. The runs of one plan execute in the order of the calls, also on
 * different queues: for that, the plan retains the queue of its latest run. A run that leaves an
 * in-order queue waits for all that is on that queue by then. */
CLMV_API cl_int clmv_enqueue_plan(clmv_plan plan, cl_command_queue queue, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event);

/* Like clmv_context_check_indices, for the runs of this plan alone. It waits for them, and
 * finishes the queue of the latest if that is in order. New runs of the plan block meanwhile. */
CLMV_API cl_int clmv_plan_check_indices(clmv_plan plan, clmv_bad_index *first);

/* For later runs, every move on the memory of from[i] uses the memory of to[i]. All pairs take
 * effect at once, so two buffers can be swapped. The views of a pair may differ only in their
 * memory and their offset. CLMV_ERROR_REBIND, with the plan unchanged, if that memory is of another
 * kind (buffer, pinned, other host memory), too small or has stricter flags; and unless an offset
 * changes, also if it is less aligned, or overlaps where the old memory did not.
 *
 * If offsets change, the plan's views that lie in from[i] shift with it, and the others keep their
 * offsets. One that lies only partly in it, or in two that part, is refused. The call then plans
 * again, and may compile and allocate as a build does. */
CLMV_API cl_int clmv_plan_rebind(clmv_plan plan, size_t count, const clmv_view *const *to,
                                 const clmv_view *const *from);

typedef struct clmv_plan_info {
  size_t struct_size;
  size_t moves;
  size_t launches;             /* kernels and device-to-device copies in a run */
  size_t host_steps;           /* uploads, downloads and host copies; a pipeline counts as one */
  size_t temporary_bytes;      /* on the device */
  size_t host_temporary_bytes; /* for host moves whose sides overlap */
  uint64_t routes;             /* bit r is set if a launch takes the clmv_route r */
  uint64_t transfer_kinds;     /* bit t is set if a step takes the clmv_transfer t */
  size_t transfers;            /* the driver's read and write commands in a run */
  size_t host_staging_bytes, device_staging_bytes; /* of the context's, that a run uses */
} clmv_plan_info;

/* Set info->struct_size first. */
CLMV_API cl_int clmv_plan_get_info(clmv_plan plan, clmv_plan_info *info);

/* Describes each step of a built plan, for people to read. The text belongs to the plan and lasts
 * until its release, or a rebinding to other offsets. */
CLMV_API cl_int clmv_plan_explain(clmv_plan plan, const char **text);

/* Safe with runs in flight. NULL is ignored. */
CLMV_API cl_int clmv_plan_release(clmv_plan plan);

/* ---- Halos ----------------------------------------------------------------------------------- */

/* A halo fills the ghost cells around one block of a grid, from its neighbours and by boundary
 * rules. Create it, add its fields, say where the block lies if there are others, and build it:
 * alone with clmv_halo_build, in one process with clmv_halo_group_create, or over MPI with
 * clmv_mpi_halo_build. A failure before that is final, and the build reports it again.
 *
 * The calls on one halo execute in order, as the runs of a plan do. With fields in host memory they
 * also block as a plan would, whatever is said below. */
typedef struct clmv_halo_s *clmv_halo;

#define CLMV_MAX_GRID_AXES 4
#define CLMV_MAX_HALO_FIELDS 1024
#define CLMV_MAX_HALO_BOXES 200000

/* What lies outside the grid, named as in numpy.pad. An index is folded by the rule of the side
 * that it crosses until it is inside or meets a constant; at a corner, the highest axis first. */
typedef enum clmv_rule {
  CLMV_RULE_CONSTANT = 0,  /* v v [1 2 3 4] v v */
  CLMV_RULE_EDGE = 1,      /* 1 1 [1 2 3 4] 4 4 */
  CLMV_RULE_SYMMETRIC = 2, /* 2 1 [1 2 3 4] 4 3 */
  CLMV_RULE_REFLECT = 3,   /* 3 2 [1 2 3 4] 3 2; on a length of 1 it is CLMV_RULE_EDGE */
  CLMV_RULE_WRAP = 4,      /* 3 4 [1 2 3 4] 1 2; on both sides of an axis, or neither */
  CLMV_RULE_KEEP = 5       /* a halo leaves the ghosts alone, and a stencil the outer layers */
} clmv_rule;

/* The rule's name in lower case, such as "wrap", or NULL if there is no such rule. */
CLMV_API const char *clmv_rule_name(clmv_rule rule);

typedef struct clmv_halo_options {
  size_t struct_size;
  cl_bool faces_only; /* a ghost that is outside the block on two axes is not written */
  clmv_route route;
  clmv_device_shape device_shape;
} clmv_halo_options;

CLMV_API cl_int clmv_halo_create(clmv_context context, const clmv_halo_options *options,
                                 clmv_halo *halo);

/* Pairs are the low and the high side of a grid axis. A side with a neighbour takes its ghosts from
 * there. A value other than zero bytes, or a sign of -1, is refused if it acts on no side. */
typedef struct clmv_field_options {
  size_t struct_size;
  int grid_axes; /* the view's first axes, by default all; the others are components */
  int64_t width[CLMV_MAX_GRID_AXES][2];
  clmv_rule rule[CLMV_MAX_GRID_AXES][2];
  const void *value[CLMV_MAX_GRID_AXES][2]; /* one element; NULL for zero bytes */
  /* -1 negates each fold by CLMV_RULE_SYMMETRIC or CLMV_RULE_REFLECT, and needs a view with a
   * signed type. 0 and 1 do not. */
  int sign[CLMV_MAX_GRID_AXES][2];
  /* Staggered: neighbours both hold the point between them. An update neither sends nor writes it,
   * and CLMV_RULE_WRAP has a period of one less than the length. */
  cl_bool shared[CLMV_MAX_GRID_AXES];
} clmv_field_options;

/* The same width and rule on every side. */
static inline clmv_field_options clmv_field_uniform(int64_t width, clmv_rule rule) {
#ifdef __cplusplus
  clmv_field_options options = {};
#else
  clmv_field_options options = {0};
#endif
  options.struct_size = sizeof options;
  for (int i = 0; i < 2 * CLMV_MAX_GRID_AXES; i++) {
    options.width[i / 2][i % 2] = width;
    options.rule[i / 2][i % 2] = rule;
  }
  return options;
}

/* `view` includes the ghosts, and is refused if it overlaps another field. Fields are numbered from
 * 0 in the order of these calls. `options` has the widths, so it cannot be NULL. The halo copies
 * the view and the values, and retains the buffer. */
CLMV_API cl_int clmv_halo_add_field(clmv_halo halo, const clmv_view *view,
                                    const clmv_field_options *options);

/* The grid has blocks[a] blocks along axis a, which are ranked in C order, and this is block
 * `rank`. `periodic` may be NULL. The build fails unless every field wraps on the periodic axes,
 * and on no other. */
CLMV_API cl_int clmv_halo_set_grid(clmv_halo halo, int axes, const int *blocks,
                                   const cl_bool *periodic, int rank);

/* Or names one neighbour. `direction` has -1, 0 or 1 for each axis, and a negative rank is none.
 * Unless the halo has faces only, the edges and corners between named faces need names too. */
CLMV_API cl_int clmv_halo_set_neighbour(clmv_halo halo, int axes, const int *direction, int rank);

/* Builds the kernels and reserves the memory for an update of all fields. If the halo has
 * neighbours, the caller carries the messages: see clmv_enqueue_halo_pack. Every build refuses a
 * halo with neither ghosts nor shared points, and settings that cannot act. */
CLMV_API cl_int clmv_halo_build(clmv_halo halo);

#define CLMV_NO_GHOSTS (-1)

/* Part of a halo, for one call; NULL is all of it. Over MPI, ranks that differ all fail. */
typedef struct clmv_halo_selection {
  size_t struct_size;
  size_t field_count;
  const size_t *fields; /* NULL, with a count of 0, for all */
  int64_t depth;        /* layers, up to the largest width; 0 for all, or CLMV_NO_GHOSTS */
} clmv_halo_selection;

/* Fills the ghosts. Without neighbours this does not block. With them it returns when the messages
 * have arrived, and the event covers their unpacking. */
CLMV_API cl_int clmv_enqueue_halo_update(clmv_halo halo, cl_command_queue queue,
                                         const clmv_halo_selection *selection, cl_uint wait_count,
                                         const cl_event *wait_list, cl_event *event);

/* An update in two halves, so that work on the interior overlaps the transfer. The first does not
 * block. It reads the cells, which later commands may write, and fills the ghosts that need no
 * neighbour. The second fills the others. */
CLMV_API cl_int clmv_enqueue_halo_begin(clmv_halo halo, cl_command_queue queue,
                                        const clmv_halo_selection *selection, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *event);
CLMV_API cl_int clmv_enqueue_halo_end(clmv_halo halo, cl_command_queue queue, cl_uint wait_count,
                                      const cl_event *wait_list, cl_event *event);

/* The reverse of an update: adds each ghost, with its sign, to the cell that it would be filled
 * from, in the same order on every run. The ghosts stay as they are. Then every holder of a shared
 * point gets the sum over its holders. The fields need a type. */
CLMV_API cl_int clmv_enqueue_halo_accumulate(clmv_halo halo, cl_command_queue queue,
                                             const clmv_halo_selection *selection,
                                             cl_uint wait_count, const cl_event *wait_list,
                                             cl_event *event);

/* The owned cells that are at least a halo's width from the ghosts, as `count` indices of the
 * field's view from `start` on, for each grid axis. A count may be 0. */
CLMV_API cl_int clmv_halo_get_interior(clmv_halo halo, size_t field, int64_t *start,
                                       int64_t *count);

/* The other owned cells are in one box for each side (0 or 1) of each axis. They do not overlap. */
CLMV_API cl_int clmv_halo_get_rim(clmv_halo halo, size_t field, int axis, int side, int64_t *start,
                                  int64_t *count);

/* Gives every field other memory or another offset for later calls, as clmv_plan_rebind does.
 * `views` has one entry for each field, which is NULL if the field stays. Over MPI it is
 * collective. */
CLMV_API cl_int clmv_halo_rebind(clmv_halo halo, size_t count, const clmv_view *const *views);

/* One round of messages. An update is one stage. An accumulation is all the others, in order. */
typedef enum clmv_stage {
  CLMV_STAGE_UPDATE = 0,
  CLMV_STAGE_ACCUMULATE = 1,
  CLMV_STAGE_SHARED = 2, /* plus an axis: the sums of the points that are shared along it */
  CLMV_STAGE_LAST = CLMV_STAGE_SHARED + CLMV_MAX_GRID_AXES - 1
} clmv_stage;

/* The first call with a new selection, and the first accumulation, may build kernels and allocate.
 * This does that beforehand. A halo keeps the 64 that it used last. */
CLMV_API cl_int clmv_halo_prepare(clmv_halo halo, const clmv_halo_selection *selection,
                                  clmv_stage stage);

typedef struct clmv_halo_info {
  size_t struct_size;
  size_t pack_launches, unpack_launches;
  size_t messages;                    /* one for each rank that is a neighbour */
  cl_mem send_buffer, receive_buffer; /* the halo's own, for all its life; NULL without messages */
  size_t send_bytes, receive_bytes;   /* that the stage uses, from the start of each */
  size_t device_bytes, pinned_bytes;  /* that the halo holds for messages */
  size_t mailboxes; /* messages that pass through shared memory: see clmv_context_options */
} clmv_halo_info;

/* Set info->struct_size first. */
CLMV_API cl_int clmv_halo_get_info(clmv_halo halo, const clmv_halo_selection *selection,
                                   clmv_stage stage, clmv_halo_info *info);

/* What goes to one rank and comes from it, as ranges of the two buffers. A range may be empty. */
typedef struct clmv_halo_message {
  size_t struct_size;
  int rank;
  size_t send_offset, send_bytes, receive_offset, receive_bytes;
} clmv_halo_message;

/* Set message->struct_size first. */
CLMV_API cl_int clmv_halo_get_message(clmv_halo halo, const clmv_halo_selection *selection,
                                      clmv_stage stage, size_t index, clmv_halo_message *message);

/* For a transport of your own: pack, carry each message to its rank's receive buffer, and unpack.
 * Packing also does all that needs no neighbour. The halo never sees the other end, so it is up to
 * the caller that the fields of all ranks agree in their widths, types and staggering, and in the
 * order of their axes in memory. */
CLMV_API cl_int clmv_enqueue_halo_pack(clmv_halo halo, cl_command_queue queue,
                                       const clmv_halo_selection *selection, clmv_stage stage,
                                       cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *event);
CLMV_API cl_int clmv_enqueue_halo_unpack(clmv_halo halo, cl_command_queue queue,
                                         const clmv_halo_selection *selection, clmv_stage stage,
                                         cl_uint wait_count, const cl_event *wait_list,
                                         cl_event *event);

/* Describes an update of all fields, for people to read. The text lasts until the release, or a
 * rebinding to other offsets. */
CLMV_API cl_int clmv_halo_explain(clmv_halo halo, const char **text);

/* Safe with calls in flight, but waits for those whose messages pass through the host. NULL is
 * ignored. */
CLMV_API cl_int clmv_halo_release(clmv_halo halo);

/* Cuts `length` points into `parts` blocks that differ by one at most, the larger first. If
 * `shared`, neighbours both hold the point between them. With too few points for all, the last
 * blocks are empty, and start at `length`. */
CLMV_API cl_int clmv_split(int64_t length, int parts, int part, cl_bool shared, int64_t *start,
                           int64_t *count);

/* Block `rank` of a grid is part place[a] of the blocks[a] along axis a. Ranks count with the last
 * axis fastest in CLMV_ORDER_C, as MPI's do, and with the first in CLMV_ORDER_F. */
CLMV_API cl_int clmv_split_place(int axes, const int *blocks, clmv_order order, int rank,
                                 int *place);

/* clmv_halo_set_grid, for blocks that are ranked in either order. */
CLMV_API cl_int clmv_halo_set_grid_in_order(clmv_halo halo, int axes, const int *blocks,
                                            const cl_bool *periodic, clmv_order order, int rank);

/* ---- Groups of halos ------------------------------------------------------------------------- */

/* The blocks of a grid on any devices and contexts of one process. */
typedef struct clmv_halo_group_s *clmv_halo_group;

/* Builds the halos, whose ranks are their places in the list, and retains them. Prepare, rebind and
 * query them one by one as before. Halos that overlap are refused, here or by the next call after a
 * rebinding. So is a call that gives different queues to halos of one buffer. */
CLMV_API cl_int clmv_halo_group_create(size_t count, const clmv_halo *halos,
                                       clmv_halo_group *group);

/* As for one halo, with a queue for each and, unless `events` is NULL, an event for each. A halo
 * waits for those events of the wait list that belong to its cl_context. If all have the same
 * cl_context, messages go from device to device, and no call blocks. */
CLMV_API cl_int clmv_enqueue_halo_group_update(clmv_halo_group group,
                                               const cl_command_queue *queues,
                                               const clmv_halo_selection *selection,
                                               cl_uint wait_count, const cl_event *wait_list,
                                               cl_event *events);
CLMV_API cl_int clmv_enqueue_halo_group_begin(clmv_halo_group group, const cl_command_queue *queues,
                                              const clmv_halo_selection *selection,
                                              cl_uint wait_count, const cl_event *wait_list,
                                              cl_event *events);
CLMV_API cl_int clmv_enqueue_halo_group_end(clmv_halo_group group, const cl_command_queue *queues,
                                            cl_uint wait_count, const cl_event *wait_list,
                                            cl_event *events);
CLMV_API cl_int clmv_enqueue_halo_group_accumulate(clmv_halo_group group,
                                                   const cl_command_queue *queues,
                                                   const clmv_halo_selection *selection,
                                                   cl_uint wait_count, const cl_event *wait_list,
                                                   cl_event *events);

/* NULL is ignored. */
CLMV_API cl_int clmv_halo_group_release(clmv_halo_group group);

/* ---- Redistributions ------------------------------------------------------------------------- */

/* A redistribution takes a grid from one set of blocks to another, over the ranks of MPI: see
 * clmv_mpi_redistribution_create. All calls on it but the explanation are collective. */
typedef struct clmv_redistribution_s *clmv_redistribution;

/* Fills this rank's dst. It waits for the wait list and the earlier commands of an in-order queue,
 * and returns when all ranks are done. It fails on all or on none. */
CLMV_API cl_int clmv_enqueue_redistribution(clmv_redistribution redistribution,
                                            cl_command_queue queue, cl_uint wait_count,
                                            const cl_event *wait_list, cl_event *event);

/* The same in two halves. The first waits for no command. What is enqueued between them runs beside
 * the transfer, and must neither write src nor use dst. */
CLMV_API cl_int clmv_enqueue_redistribution_begin(clmv_redistribution redistribution,
                                                  cl_command_queue queue, cl_uint wait_count,
                                                  const cl_event *wait_list, cl_event *event);
CLMV_API cl_int clmv_enqueue_redistribution_end(clmv_redistribution redistribution,
                                                cl_command_queue queue, cl_uint wait_count,
                                                const cl_event *wait_list, cl_event *event);

/* For later runs: other views of the same shapes and type, in any memory and layout. One that is
 * NULL stays. */
CLMV_API cl_int clmv_redistribution_rebind(clmv_redistribution redistribution, const clmv_view *dst,
                                           const clmv_view *src);

/* Describes this rank's messages, for people to read. The text lasts until the next rebinding. */
CLMV_API cl_int clmv_redistribution_explain(clmv_redistribution redistribution, const char **text);

/* NULL is ignored. */
CLMV_API cl_int clmv_redistribution_release(clmv_redistribution redistribution);

/* ---- Stencils -------------------------------------------------------------------------------- */

/* A stencil advances some arrays by many time steps, several in each pass through memory. Create it
 * from the update of one cell, add what that names, and build it: alone with clmv_stencil_build, on
 * several devices with clmv_stencil_build_across, or over MPI with clmv_mpi_stencil_build. A
 * failure to add something is final, and the build reports it again. Its runs execute in order, as
 * those of a plan do. */
typedef struct clmv_stencil_s *clmv_stencil;

#define CLMV_MAX_STENCIL_AXES 3
#define CLMV_MAX_STENCIL_LENGTH 2000000000 /* cells along an axis, and in a plane of three axes */
#define CLMV_MAX_STENCIL_RADIUS 32
#define CLMV_MAX_STENCIL_DEPTH 64
#define CLMV_MAX_STENCIL_ARRAYS 64 /* of all kinds; each component and each reduction is one */
#define CLMV_MAX_STENCIL_PARAMS 64
#define CLMV_MAX_STENCIL_STAGES 32
#define CLMV_MAX_STENCIL_DEVICES 64
#define CLMV_MAX_COMPONENT_AXES 3
#define CLMV_MAX_POINT_SETS 256        /* of sources and of receivers together */
#define CLMV_MAX_POINT_CELLS (1 << 26) /* that the points of all those touch, with repeats */

/* All give the same bits. */
typedef enum clmv_schedule {
  CLMV_SCHEDULE_AUTO = 0,
  CLMV_SCHEDULE_PLAIN = 1,    /* one step a pass, straight from memory; any grid */
  CLMV_SCHEDULE_STREAMED = 2, /* tiles move along the slowest axis; 2 or 3 axes */
  CLMV_SCHEDULE_RESIDENT = 3, /* a whole tile stays on chip; 1 or 2 axes */
  CLMV_SCHEDULE_LOCAL = 4,    /* one step a pass, through local memory; for very many reads */
  CLMV_SCHEDULE_GATHERED = 5  /* streamed, with a first step that reads through the caches */
} clmv_schedule;

/* The schedule's name in lower case, such as "plain", or NULL if there is no such schedule. */
CLMV_API const char *clmv_schedule_name(clmv_schedule schedule);

typedef struct clmv_stencil_options {
  size_t struct_size;
  cl_bool contract; /* a * b + c may become an fma, so that the bits depend on the schedule */
  /* The build times a dozen schedules on the arrays, however small these are and however long it
   * takes. So they must be ready by then. Without it, a build never touches them. */
  cl_bool measure;
  /* The rest pins a choice. Where the grid or the device rules one of these two out, the stencil
   * takes another schedule or a lesser depth. */
  clmv_schedule schedule;
  int depth; /* steps in a pass */
  /* By axis: the cells of a group with their overlap, and of a work-item. Along the axis that it
   * streams, a tile is the cells that it writes. The build fails if it cannot have these. A short
   * fastest axis that is left at 0 runs as part of the next, whose sizes count the cells of both.
   */
  int64_t tile[CLMV_MAX_STENCIL_AXES], item[CLMV_MAX_STENCIL_AXES];
  clmv_device_shape device_shape;
  cl_bool portable; /* no shuffles, and no code that is for NVIDIA's GPUs */
  /* Each step overwrites the fields where they lie, and the depth is 1. It gives way to other pins
   * that rule it out, to slabs, and to neighbours unless the fields have ghosts. */
  cl_bool in_place;
  /* The bound on the memory that the stencil takes on a device. A grid that needs more goes through
   * the device in slabs. By default only one with arrays on the host does, beyond 85% of a GPU's
   * memory or half of a CPU's. */
  size_t device_bytes;
} clmv_stencil_options;

/* `body` is OpenCL C statements for one cell, in UTF-8:
 *
 *     u_next = u(0,0) + k * (u(-1,0) + u(1,0) + u(0,-1) + u(0,1) - 4 * u(0,0));
 *
 * It is the first stage of a step, or NULL if clmv_stencil_add_stage is to give all. Some stage
 * assigns NAME_next for every field, which converts as a move does. A path that does not leaves
 * the cell as it is. NAME(...) reads a field or an input at constant offsets, and NAME_at(...) at
 * any integers. CLMV_STEP is the number of the step, and CLMV_INDEX(axis) that of the cell in the
 * whole grid.
 *
 * Offsets are at most radius[axis] from 0. With a NULL `radius`, that is the body's farthest offset
 * on each axis, and at least 1. A read beyond it, or outside an array param, fails the build where
 * the body shows it. Otherwise it is a CLMV_ERROR_INDEX: from the run before anything is written
 * where that can be foreseen, or else as a bad index, and then the fields hold no result. */
CLMV_API cl_int clmv_stencil_create(clmv_context context, const char *body, int axes,
                                    const int *radius, const clmv_stencil_options *options,
                                    clmv_stencil *stencil);

/* Creates a stencil and adds its one field, "u". Each cell becomes the sum of its neighbours times
 * `weights`, which are in C order. `shape` has a length of 1 to 65 for each axis of the field, and
 * the cell's own weight has the index length / 2. Products and sums have the field's type, and zero
 * weights are left out. */
CLMV_API cl_int clmv_stencil_create_from_weights(clmv_context context, const clmv_view *field,
                                                 const clmv_field_options *boundary,
                                                 const int64_t *shape, const double *weights,
                                                 const clmv_stencil_options *options,
                                                 clmv_stencil *stencil);

/* The same with a stage for each axis, which sums along it. factors[axis] has lengths[axis]
 * weights. */
CLMV_API cl_int clmv_stencil_create_from_factors(clmv_context context, const clmv_view *field,
                                                 const clmv_field_options *boundary,
                                                 const int64_t *lengths,
                                                 const double *const *factors,
                                                 const clmv_stencil_options *options,
                                                 clmv_stencil *stencil);

#define CLMV_TO_END INT64_MAX

/* Appends a stage to the step. Its reads see the arrays as the earlier stages have left them. It
 * assigns only the cells from low[axis] to high[axis] - 1 of the whole grid. A negative index
 * counts from the end of its axis, CLMV_TO_END is that end, and a NULL list is the ends of all
 * axes. */
CLMV_API cl_int clmv_stencil_add_stage(clmv_stencil stencil, const char *body, const int64_t *low,
                                       const int64_t *high);

/* OpenCL C functions, types and macros for all stages. A function takes and returns values, and
 * names no array or param. */
CLMV_API cl_int clmv_stencil_set_functions(clmv_stencil stencil, const char *functions);

/* A field advances, and an input is only read. Their views have a type and the shape of the grid;
 * but an input with the length 1 on an axis is repeated along it. `boundary` has the rules, values
 * and signs, as from clmv_field_uniform(0, rule). The stencil copies all that, and retains the
 * buffer.
 *
 * Further axes of a view are components, and so are the numbers of an element that has several. On
 * a grid of two axes, h(0, 1, k) then reads component k, and h_next[k] writes it.
 *
 * If `boundary` has widths, this view and any that takes its place include so many ghosts. Over MPI
 * the stencil then fills those that face a neighbour, also an input's, and uses the array where it
 * lies. Their contents are never needed, and the rules alone say what lies beyond the grid. */
CLMV_API cl_int clmv_stencil_add_field(clmv_stencil stencil, const char *name,
                                       const clmv_view *view, const clmv_field_options *boundary);
CLMV_API cl_int clmv_stencil_add_input(clmv_stencil stencil, const char *name,
                                       const clmv_view *view, const clmv_field_options *boundary);

/* Each step makes a temporary afresh: a stage assigns it, and later ones read it. It is 0 where
 * nothing assigns it, and takes CLMV_RULE_KEEP as CLMV_RULE_EDGE. `components` is 0 for a plain
 * number. Otherwise a value of `boundary` has so many numbers. */
CLMV_API cl_int clmv_stencil_add_temporary(clmv_stencil stencil, const char *name, clmv_type type,
                                           int components, const clmv_field_options *boundary);

/* An output is a temporary that the last step of each run stores in a view. */
CLMV_API cl_int clmv_stencil_add_output(clmv_stencil stencil, const char *name,
                                        const clmv_view *view, const clmv_field_options *boundary);

/* After each run, `result` holds the reduction of what its last step has assigned to NAME_next, on
 * all ranks. It is a view of one number, whose type the terms have too. */
CLMV_API cl_int clmv_stencil_add_reduction(clmv_stencil stencil, const char *name,
                                           clmv_reduction reduction, const clmv_view *result);

/* Points of the whole grid at which values enter an array, or are recorded. Over MPI every rank
 * gives all points. */
typedef struct clmv_points {
  size_t struct_size;
  const char *array; /* a field, an output or a temporary of reals, which has been added */
  int component;     /* in C order; 0 if it has none */
  int64_t count;
  /* Either positions[count][axes], in cells. Those between cells are interpolated multilinearly. */
  const double *positions;
  /* Or cells[count][taps][axes]. */
  const int64_t *cells;
  int taps;                /* 0 means 1 */
  const double *weights;   /* [count][taps], or for positions [count]. Without them all are 1. */
  const clmv_view *series; /* reals of the shape (steps, count), whose row is CLMV_STEP */
} clmv_points;

/* A source adds weight * value to its cells after the last stage that writes the array, in the
 * order of these calls, of the points and of their taps. A receiver stores the sum of weight * cell
 * at the end of each step. Both compute in the type that a body sees.
 *
 * The stencil copies the lists, and retains the series' buffer. A point outside the grid fails the
 * build with CLMV_ERROR_INDEX, and so does a run beyond a series, before it writes anything. */
CLMV_API cl_int clmv_stencil_add_sources(clmv_stencil stencil, const clmv_points *points);
CLMV_API cl_int clmv_stencil_add_receivers(clmv_stencil stencil, const clmv_points *points);

/* The body sees a constant with the number at `value`. */
CLMV_API cl_int clmv_stencil_add_param(clmv_stencil stencil, const char *name, clmv_type type,
                                       const void *value);

/* The body sees a __global const pointer to a view of a buffer, which is dense and in C order. If
 * the view has no axes, the body sees its number as a constant. */
CLMV_API cl_int clmv_stencil_add_array_param(clmv_stencil stencil, const char *name,
                                             const clmv_view *view);

/* Chooses the schedule, compiles the kernel and reserves a second copy of each field. A mistake in
 * the body is a CL_BUILD_PROGRAM_FAILURE, whose sentence shows the line. */
CLMV_API cl_int clmv_stencil_build(clmv_stencil stencil);

/* In place of clmv_stencil_build, for a grid whose arrays are all on the host: splits it over the
 * devices of `count` contexts, of any cl_contexts. The first is the stencil's own, to which the
 * queues of its runs and any other buffers belong. Device i gets a part of the grid in proportion
 * to shares[i]. If `shares` is NULL, it gets one in proportion to its speed. */
CLMV_API cl_int clmv_stencil_build_across(clmv_stencil stencil, size_t count,
                                          const clmv_context *contexts, const double *shares);

/* Makes `steps` steps, and leaves the result in the fields. This does not block, unless the stencil
 * has arrays on the host, slabs, or neighbours over MPI. If a device or a transfer fails, the
 * sentence says which step the arrays on the host hold, or that they hold none. */
CLMV_API cl_int clmv_enqueue_stencil(clmv_stencil stencil, cl_command_queue queue, int64_t steps,
                                     cl_uint wait_count, const cl_event *wait_list,
                                     cl_event *event);

/* The same from `src` to `dst`, which have an entry for each of the `count` fields, in the order in
 * which those were added. A NULL entry or list stands for the field itself. A dst may be its src,
 * and overlaps nothing else. A src that is not also a dst stays as it is. */
CLMV_API cl_int clmv_enqueue_stencil_into(clmv_stencil stencil, cl_command_queue queue,
                                          int64_t steps, size_t count, const clmv_view *const *dst,
                                          const clmv_view *const *src, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *event);

/* For later runs. The type stays. */
CLMV_API cl_int clmv_stencil_set_param(clmv_stencil stencil, const char *name, clmv_type type,
                                       const void *value);

/* Sets CLMV_STEP of the next step, which otherwise counts from 0 across runs. */
CLMV_API cl_int clmv_stencil_set_step(clmv_stencil stencil, int64_t step);

/* Gives arrays, the results of reductions and array params other memory for later runs, all at
 * once. The types stay, and so do the shapes of the arrays. CLMV_ERROR_REBIND, with the stencil
 * unchanged, if the kernel could use an array where it lay, and cannot use the new one; but with a
 * short fastest axis it allocates a copy. CLMV_ERROR_INDEX likewise if every run would read outside
 * a new array param. A shorter one may take a new build. Over MPI it is collective. */
CLMV_API cl_int clmv_stencil_rebind(clmv_stencil stencil, size_t count, const char *const *names,
                                    const clmv_view *const *views);

/* Replaces all sources and receivers for later runs. Only an array or a component that had sources
 * at the build can get any, and likewise receivers. Over MPI it is collective. */
CLMV_API cl_int clmv_stencil_rebind_points(clmv_stencil stencil, size_t source_count,
                                           const clmv_points *const *sources, size_t receiver_count,
                                           const clmv_points *const *receivers);

typedef struct clmv_stencil_info {
  size_t struct_size;
  clmv_schedule schedule; /* these four can be pinned as they are */
  int depth;
  int64_t tile[CLMV_MAX_STENCIL_AXES], item[CLMV_MAX_STENCIL_AXES];
  int64_t step;            /* CLMV_STEP of the next one */
  double step_seconds;     /* in a long run; a rough estimate, unless it was timed */
  size_t temporary_bytes;  /* on the device; of several, on the one that has most */
  size_t devices;          /* fewer than were given, if the grid is too short for all */
  int64_t crossing_steps;  /* for each trip of the slabs over the link; 0 if the grid fits */
  double transfer_seconds; /* roughly, that each run takes to copy arrays in and out */
  /* A failed run has left no whole step. Setting the step clears it, and so does a later run that
   * succeeds. */
  cl_bool is_torn;
} clmv_stencil_info;

/* Set info->struct_size first. */
CLMV_API cl_int clmv_stencil_get_info(clmv_stencil stencil, clmv_stencil_info *info);

/* Describes the schedule, for people to read. The text lasts until the release. */
CLMV_API cl_int clmv_stencil_explain(clmv_stencil stencil, const char **text);

/* Safe with runs in flight. NULL is ignored. */
CLMV_API cl_int clmv_stencil_release(clmv_stencil stencil);

/* ---- For kernel authors ---------------------------------------------------------------------- */

/* The text of clmove/kernel.h, to put before a kernel's source. It is never freed. */
CLMV_API const char *clmv_kernel_header(void);

#define CLMV_MAX_MEMBERS 4096

/* Checks that the device lays a struct out as the host does. It builds `source`, which defines
 * `type`, with `options` (or NULL), and blocks until it knows. The host's struct has `size` bytes,
 * and member i is called names[i] and has sizes[i] bytes at offsets[i].
 *
 * `type` is a name, alone or after "struct " or "union ". A member may be nested, as in "inner.x"
 * or "rows[1].x". Three numbers on the host match a 3-vector, which is as large as four.
 * CLMV_ERROR_MISMATCH names the first member that differs; a type or member that the source lacks
 * is a CL_BUILD_PROGRAM_FAILURE, with the compiler's words. */
CLMV_API cl_int clmv_check_layout(clmv_context context, const char *source, const char *options,
                                  const char *type, size_t size, size_t member_count,
                                  const char *const *names, const size_t *offsets,
                                  const size_t *sizes);

#ifdef __cplusplus
}
#endif

#endif
