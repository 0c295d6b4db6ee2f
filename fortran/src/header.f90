! The C headers in Fortran. fortran/generate.py writes this part, so do not edit it.

! The constants, and the structs that programs use as they are.
module clmove_header
  use, intrinsic :: iso_c_binding
  implicit none

  integer, parameter :: CL_SUCCESS = 0
  integer, parameter :: CL_FALSE = 0
  integer, parameter :: CL_TRUE = 1
  integer, parameter :: CLMV_VERSION_MAJOR = 2
  integer, parameter :: CLMV_VERSION_MINOR = 0
  integer, parameter :: CLMV_VERSION_PATCH = 0
  integer, parameter :: CLMV_MAX_AXES = 16
  integer, parameter :: CLMV_MAX_THREADS = 1024
  integer, parameter :: CLMV_MIN_STAGING_BYTES = 64
  integer, parameter :: CLMV_MAX_INDICES = 2147483647
  integer(c_int64_t), parameter :: CLMV_MAX_REDUCED = 1099511627776_c_int64_t
  integer, parameter :: CLMV_MAX_MOVES = 1000000
  integer, parameter :: CLMV_MAX_GRID_AXES = 4
  integer, parameter :: CLMV_MAX_HALO_FIELDS = 1024
  integer, parameter :: CLMV_MAX_HALO_BOXES = 200000
  integer, parameter :: CLMV_NO_GHOSTS = -1
  integer, parameter :: CLMV_MAX_STENCIL_AXES = 3
  integer, parameter :: CLMV_MAX_STENCIL_LENGTH = 2000000000
  integer, parameter :: CLMV_MAX_STENCIL_RADIUS = 32
  integer, parameter :: CLMV_MAX_STENCIL_DEPTH = 64
  integer, parameter :: CLMV_MAX_STENCIL_ARRAYS = 64
  integer, parameter :: CLMV_MAX_STENCIL_PARAMS = 64
  integer, parameter :: CLMV_MAX_STENCIL_STAGES = 32
  integer, parameter :: CLMV_MAX_STENCIL_DEVICES = 64
  integer, parameter :: CLMV_MAX_COMPONENT_AXES = 3
  integer, parameter :: CLMV_MAX_POINT_SETS = 256
  integer, parameter :: CLMV_MAX_POINT_CELLS = 67108864
  integer(c_int64_t), parameter :: CLMV_TO_END = 9223372036854775807_c_int64_t
  integer, parameter :: CLMV_MAX_MEMBERS = 4096
  integer, parameter :: CLMV_ERROR_ARGUMENT = -9000
  integer, parameter :: CLMV_ERROR_OUT_OF_BOUNDS = -9001
  integer, parameter :: CLMV_ERROR_OVERFLOW = -9002
  integer, parameter :: CLMV_ERROR_MISMATCH = -9003
  integer, parameter :: CLMV_ERROR_SELF_OVERLAP = -9004
  integer, parameter :: CLMV_ERROR_FOREIGN = -9005
  integer, parameter :: CLMV_ERROR_ACCESS = -9006
  integer, parameter :: CLMV_ERROR_STATE = -9007
  integer, parameter :: CLMV_ERROR_REBIND = -9008
  integer, parameter :: CLMV_ERROR_INDEX = -9009
  integer, parameter :: CLMV_ERROR_TYPE = -9010
  integer, parameter :: CLMV_ERROR_MPI = -9011
  integer, parameter :: CLMV_TYPE_OPAQUE = 0
  integer, parameter :: CLMV_TYPE_BOOL = 1
  integer, parameter :: CLMV_TYPE_INT8 = 2
  integer, parameter :: CLMV_TYPE_UINT8 = 3
  integer, parameter :: CLMV_TYPE_INT16 = 4
  integer, parameter :: CLMV_TYPE_UINT16 = 5
  integer, parameter :: CLMV_TYPE_INT32 = 6
  integer, parameter :: CLMV_TYPE_UINT32 = 7
  integer, parameter :: CLMV_TYPE_INT64 = 8
  integer, parameter :: CLMV_TYPE_UINT64 = 9
  integer, parameter :: CLMV_TYPE_HALF = 10
  integer, parameter :: CLMV_TYPE_FLOAT = 11
  integer, parameter :: CLMV_TYPE_DOUBLE = 12
  integer, parameter :: CLMV_ORDER_C = 0
  integer, parameter :: CLMV_ORDER_F = 1
  integer, parameter :: CLMV_ROUTE_AUTO = 0
  integer, parameter :: CLMV_ROUTE_DENSE = 1
  integer, parameter :: CLMV_ROUTE_ROWS = 2
  integer, parameter :: CLMV_ROUTE_TILE = 3
  integer, parameter :: CLMV_ROUTE_RECORDS = 4
  integer, parameter :: CLMV_ROUTE_BOXES = 5
  integer, parameter :: CLMV_ROUTE_GENERIC = 6
  integer, parameter :: CLMV_ROUTE_COMPUTE = 7
  integer, parameter :: CLMV_DEVICE_SHAPE_AUTO = 0
  integer, parameter :: CLMV_DEVICE_SHAPE_GPU = 1
  integer, parameter :: CLMV_DEVICE_SHAPE_CPU = 2
  integer, parameter :: CLMV_TRANSFER_AUTO = 0
  integer, parameter :: CLMV_TRANSFER_PLAIN = 1
  integer, parameter :: CLMV_TRANSFER_RECT = 2
  integer, parameter :: CLMV_TRANSFER_PIPELINE = 3
  integer, parameter :: CLMV_TRANSFER_MAPPED = 4
  integer, parameter :: CLMV_OPERATION_COPY = 0
  integer, parameter :: CLMV_OPERATION_NEGATE = 1
  integer, parameter :: CLMV_OPERATION_ADD = 2
  integer, parameter :: CLMV_OPERATION_SUBTRACT = 3
  integer, parameter :: CLMV_REDUCTION_SUM = 0
  integer, parameter :: CLMV_REDUCTION_MIN = 1
  integer, parameter :: CLMV_REDUCTION_MAX = 2
  integer, parameter :: CLMV_REDUCTION_MAX_ABS = 3
  integer, parameter :: CLMV_RULE_CONSTANT = 0
  integer, parameter :: CLMV_RULE_EDGE = 1
  integer, parameter :: CLMV_RULE_SYMMETRIC = 2
  integer, parameter :: CLMV_RULE_REFLECT = 3
  integer, parameter :: CLMV_RULE_WRAP = 4
  integer, parameter :: CLMV_RULE_KEEP = 5
  integer, parameter :: CLMV_STAGE_UPDATE = 0
  integer, parameter :: CLMV_STAGE_ACCUMULATE = 1
  integer, parameter :: CLMV_STAGE_SHARED = 2
  integer, parameter :: CLMV_STAGE_LAST = 5
  integer, parameter :: CLMV_SCHEDULE_AUTO = 0
  integer, parameter :: CLMV_SCHEDULE_PLAIN = 1
  integer, parameter :: CLMV_SCHEDULE_STREAMED = 2
  integer, parameter :: CLMV_SCHEDULE_RESIDENT = 3
  integer, parameter :: CLMV_SCHEDULE_LOCAL = 4
  integer, parameter :: CLMV_SCHEDULE_GATHERED = 5

  type, bind(C) :: clmv_context_options
    integer(c_size_t) :: struct_size = 0
    integer(c_int) :: route = 0
    integer(c_int) :: device_shape = 0
    integer(c_size_t) :: max_group_size = 0
    integer(c_size_t) :: streaming_bytes = 0
    integer(c_int) :: transfer = 0
    integer(c_size_t) :: threads = 0
    integer(c_size_t) :: staging_bytes = 0
    integer(c_size_t) :: mailbox_bytes = 0
    type(c_ptr) :: predecessor = c_null_ptr
  end type

  type, bind(C) :: clmv_context_info
    integer(c_size_t) :: struct_size = 0
    integer(c_int) :: device_shape = 0
    integer(c_size_t) :: compute_units = 0
    integer(c_size_t) :: group_size = 0
    integer(c_size_t) :: local_bytes = 0
    integer(c_size_t) :: streaming_bytes = 0
    integer(c_size_t) :: programs_built = 0
    integer(c_int32_t) :: shares_host_memory = 0
    integer(c_size_t) :: threads = 0
    integer(c_size_t) :: staging_bytes = 0
    integer(c_size_t) :: host_staging_bytes = 0
    integer(c_size_t) :: device_staging_bytes = 0
    integer(c_int32_t) :: has_double = 0
    integer(c_int32_t) :: checks_indices = 0
  end type

  type, bind(C) :: clmv_bad_index
    integer(c_size_t) :: struct_size = 0
    integer(c_size_t) :: move = 0
    integer(c_int32_t) :: in_dst = 0
    integer(c_size_t) :: position = 0
  end type

  type, bind(C) :: clmv_plan_options
    integer(c_size_t) :: struct_size = 0
    integer(c_int) :: route = 0
    integer(c_int) :: device_shape = 0
    integer(c_int) :: transfer = 0
    integer(c_size_t) :: staging_bytes = 0
  end type

  type, bind(C) :: clmv_plan_info
    integer(c_size_t) :: struct_size = 0
    integer(c_size_t) :: moves = 0
    integer(c_size_t) :: launches = 0
    integer(c_size_t) :: host_steps = 0
    integer(c_size_t) :: temporary_bytes = 0
    integer(c_size_t) :: host_temporary_bytes = 0
    integer(c_int64_t) :: routes = 0
    integer(c_int64_t) :: transfer_kinds = 0
    integer(c_size_t) :: transfers = 0
    integer(c_size_t) :: host_staging_bytes = 0
    integer(c_size_t) :: device_staging_bytes = 0
  end type

  type, bind(C) :: clmv_halo_options
    integer(c_size_t) :: struct_size = 0
    integer(c_int32_t) :: faces_only = 0
    integer(c_int) :: route = 0
    integer(c_int) :: device_shape = 0
  end type

  type, bind(C) :: clmv_halo_info
    integer(c_size_t) :: struct_size = 0
    integer(c_size_t) :: pack_launches = 0
    integer(c_size_t) :: unpack_launches = 0
    integer(c_size_t) :: messages = 0
    type(c_ptr) :: send_buffer = c_null_ptr
    type(c_ptr) :: receive_buffer = c_null_ptr
    integer(c_size_t) :: send_bytes = 0
    integer(c_size_t) :: receive_bytes = 0
    integer(c_size_t) :: device_bytes = 0
    integer(c_size_t) :: pinned_bytes = 0
    integer(c_size_t) :: mailboxes = 0
  end type

  type, bind(C) :: clmv_halo_message
    integer(c_size_t) :: struct_size = 0
    integer(c_int) :: rank = 0
    integer(c_size_t) :: send_offset = 0
    integer(c_size_t) :: send_bytes = 0
    integer(c_size_t) :: receive_offset = 0
    integer(c_size_t) :: receive_bytes = 0
  end type

  type, bind(C) :: clmv_stencil_options
    integer(c_size_t) :: struct_size = 0
    integer(c_int32_t) :: contract = 0
    integer(c_int32_t) :: measure = 0
    integer(c_int) :: schedule = 0
    integer(c_int) :: depth = 0
    integer(c_int64_t) :: tile(CLMV_MAX_STENCIL_AXES) = 0
    integer(c_int64_t) :: item(CLMV_MAX_STENCIL_AXES) = 0
    integer(c_int) :: device_shape = 0
    integer(c_int32_t) :: portable = 0
    integer(c_int32_t) :: in_place = 0
    integer(c_size_t) :: device_bytes = 0
  end type

  type, bind(C) :: clmv_stencil_info
    integer(c_size_t) :: struct_size = 0
    integer(c_int) :: schedule = 0
    integer(c_int) :: depth = 0
    integer(c_int64_t) :: tile(CLMV_MAX_STENCIL_AXES) = 0
    integer(c_int64_t) :: item(CLMV_MAX_STENCIL_AXES) = 0
    integer(c_int64_t) :: step = 0
    real(c_double) :: step_seconds = 0
    integer(c_size_t) :: temporary_bytes = 0
    integer(c_size_t) :: devices = 0
    integer(c_int64_t) :: crossing_steps = 0
    real(c_double) :: transfer_seconds = 0
    integer(c_int32_t) :: is_torn = 0
  end type
end module

! The other structs and all functions, with c_ before their names.
module clmove_c
  use clmove_header
  implicit none

  type, bind(C) :: c_clmv_view
    integer(c_size_t) :: struct_size = 0
    type(c_ptr) :: buffer = c_null_ptr
    type(c_ptr) :: host = c_null_ptr
    integer(c_size_t) :: host_size = 0
    integer(c_int64_t) :: offset = 0
    integer(c_size_t) :: element_size = 0
    integer(c_int) :: rank = 0
    integer(c_int64_t) :: shape(CLMV_MAX_AXES) = 0
    integer(c_int64_t) :: strides(CLMV_MAX_AXES) = 0
    integer(c_int) :: type = 0
    integer(c_int32_t) :: swapped = 0
  end type

  type, bind(C) :: c_clmv_move_options
    integer(c_size_t) :: struct_size = 0
    integer(c_int) :: operation = 0
    type(c_ptr) :: dst_indices = c_null_ptr
    type(c_ptr) :: src_indices = c_null_ptr
    integer(c_int32_t) :: negative_indices = 0
    integer(c_int32_t) :: unique = 0
  end type

  type, bind(C) :: c_clmv_field_options
    integer(c_size_t) :: struct_size = 0
    integer(c_int) :: grid_axes = 0
    integer(c_int64_t) :: width(2, CLMV_MAX_GRID_AXES) = 0
    integer(c_int) :: rule(2, CLMV_MAX_GRID_AXES) = 0
    type(c_ptr) :: value(2, CLMV_MAX_GRID_AXES) = c_null_ptr
    integer(c_int) :: sign(2, CLMV_MAX_GRID_AXES) = 0
    integer(c_int32_t) :: shared(CLMV_MAX_GRID_AXES) = 0
  end type

  type, bind(C) :: c_clmv_halo_selection
    integer(c_size_t) :: struct_size = 0
    integer(c_size_t) :: field_count = 0
    type(c_ptr) :: fields = c_null_ptr
    integer(c_int64_t) :: depth = 0
  end type

  type, bind(C) :: c_clmv_points
    integer(c_size_t) :: struct_size = 0
    type(c_ptr) :: array = c_null_ptr
    integer(c_int) :: component = 0
    integer(c_int64_t) :: count = 0
    type(c_ptr) :: positions = c_null_ptr
    type(c_ptr) :: cells = c_null_ptr
    integer(c_int) :: taps = 0
    type(c_ptr) :: weights = c_null_ptr
    type(c_ptr) :: series = c_null_ptr
  end type

  interface
    function c_clmv_version() result(answer) bind(C,name='clmv_version')
      import
      type(c_ptr) :: answer
    end function
    function c_clmv_last_error() result(answer) bind(C,name='clmv_last_error')
      import
      type(c_ptr) :: answer
    end function
    function c_clmv_status_name(status) result(answer) bind(C,name='clmv_status_name')
      import
      integer(c_int32_t), value :: status
      type(c_ptr) :: answer
    end function
    function c_clmv_type_name(type) result(answer) bind(C,name='clmv_type_name')
      import
      integer(c_int), value :: type
      type(c_ptr) :: answer
    end function
    function c_clmv_type_size(type) result(answer) bind(C,name='clmv_type_size')
      import
      integer(c_int), value :: type
      integer(c_size_t) :: answer
    end function
    function c_clmv_view_init(view, struct_size, buffer, host, element_size, rank, shape, order) &
        result(answer) bind(C,name='clmv_view_init')
      import
      type(c_clmv_view) :: view
      integer(c_size_t), value :: struct_size
      type(c_ptr), value :: buffer
      type(c_ptr), value :: host
      integer(c_size_t), value :: element_size
      integer(c_int), value :: rank
      integer(c_int64_t) :: shape(*)
      integer(c_int), value :: order
      integer(c_int32_t) :: answer
    end function
    function c_clmv_view_slice(view, axis, start, count, step) result(answer) &
        bind(C,name='clmv_view_slice')
      import
      type(c_clmv_view) :: view
      integer(c_int), value :: axis
      integer(c_int64_t), value :: start
      integer(c_int64_t), value :: count
      integer(c_int64_t), value :: step
      integer(c_int32_t) :: answer
    end function
    function c_clmv_view_select(view, axis, index) result(answer) bind(C,name='clmv_view_select')
      import
      type(c_clmv_view) :: view
      integer(c_int), value :: axis
      integer(c_int64_t), value :: index
      integer(c_int32_t) :: answer
    end function
    function c_clmv_view_permute(view, axes) result(answer) bind(C,name='clmv_view_permute')
      import
      type(c_clmv_view) :: view
      integer(c_int) :: axes(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_view_member(view, offset, size) result(answer) bind(C,name='clmv_view_member')
      import
      type(c_clmv_view) :: view
      integer(c_size_t), value :: offset
      integer(c_size_t), value :: size
      integer(c_int32_t) :: answer
    end function
    function c_clmv_view_broadcast(view, rank, shape) result(answer) &
        bind(C,name='clmv_view_broadcast')
      import
      type(c_clmv_view) :: view
      integer(c_int), value :: rank
      integer(c_int64_t) :: shape(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_route_name(route) result(answer) bind(C,name='clmv_route_name')
      import
      integer(c_int), value :: route
      type(c_ptr) :: answer
    end function
    function c_clmv_transfer_name(transfer) result(answer) bind(C,name='clmv_transfer_name')
      import
      integer(c_int), value :: transfer
      type(c_ptr) :: answer
    end function
    function c_clmv_context_create(opencl, device, options, context) result(answer) &
        bind(C,name='clmv_context_create')
      import
      type(c_ptr), value :: opencl
      type(c_ptr), value :: device
      type(clmv_context_options) :: options
      type(c_ptr) :: context
      integer(c_int32_t) :: answer
    end function
    function c_clmv_context_release(context) result(answer) bind(C,name='clmv_context_release')
      import
      type(c_ptr), value :: context
      integer(c_int32_t) :: answer
    end function
    function c_clmv_context_get_info(context, info) result(answer) &
        bind(C,name='clmv_context_get_info')
      import
      type(c_ptr), value :: context
      type(clmv_context_info) :: info
      integer(c_int32_t) :: answer
    end function
    function c_clmv_host_alloc(context, bytes, host) result(answer) bind(C,name='clmv_host_alloc')
      import
      type(c_ptr), value :: context
      integer(c_size_t), value :: bytes
      type(c_ptr) :: host
      integer(c_int32_t) :: answer
    end function
    function c_clmv_host_free(context, host) result(answer) bind(C,name='clmv_host_free')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: host
      integer(c_int32_t) :: answer
    end function
    function c_clmv_svm_wrap(opencl, access, allocation, bytes, buffer) result(answer) &
        bind(C,name='clmv_svm_wrap')
      import
      type(c_ptr), value :: opencl
      integer(c_int64_t), value :: access
      type(c_ptr), value :: allocation
      integer(c_size_t), value :: bytes
      type(c_ptr) :: buffer
      integer(c_int32_t) :: answer
    end function
    function c_clmv_view_svm(view, buffer) result(answer) bind(C,name='clmv_view_svm')
      import
      type(c_clmv_view) :: view
      type(c_ptr), value :: buffer
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_copy(context, queue, dst, src, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_copy')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: dst
      type(c_clmv_view) :: src
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_operation_name(operation) result(answer) bind(C,name='clmv_operation_name')
      import
      integer(c_int), value :: operation
      type(c_ptr) :: answer
    end function
    function c_clmv_enqueue_move(context, queue, dst, src, options, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_move')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: dst
      type(c_clmv_view) :: src
      type(c_clmv_move_options) :: options
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_context_check_indices(context, queue, first) result(answer) &
        bind(C,name='clmv_context_check_indices')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(clmv_bad_index) :: first
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_fill(context, queue, dst, value, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_fill')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: dst
      type(c_ptr), value :: value
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_copy_across(dst_context, dst_queue, dst, src_context, src_queue, src, &
        wait_count, wait_list) result(answer) bind(C,name='clmv_copy_across')
      import
      type(c_ptr), value :: dst_context
      type(c_ptr), value :: dst_queue
      type(c_clmv_view) :: dst
      type(c_ptr), value :: src_context
      type(c_ptr), value :: src_queue
      type(c_clmv_view) :: src
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      integer(c_int32_t) :: answer
    end function
    function c_clmv_reduction_name(reduction) result(answer) bind(C,name='clmv_reduction_name')
      import
      integer(c_int), value :: reduction
      type(c_ptr) :: answer
    end function
    function c_clmv_enqueue_reduce(context, queue, dst, src, reduction, wait_count, wait_list, &
        event) result(answer) bind(C,name='clmv_enqueue_reduce')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: dst
      type(c_clmv_view) :: src
      integer(c_int), value :: reduction
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_dot(context, queue, dst, a, b, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_dot')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: dst
      type(c_clmv_view) :: a
      type(c_clmv_view) :: b
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_create(context, options, plan) result(answer) &
        bind(C,name='clmv_plan_create')
      import
      type(c_ptr), value :: context
      type(clmv_plan_options) :: options
      type(c_ptr) :: plan
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_add_copy(plan, dst, src) result(answer) bind(C,name='clmv_plan_add_copy')
      import
      type(c_ptr), value :: plan
      type(c_clmv_view) :: dst
      type(c_clmv_view) :: src
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_add_move(plan, dst, src, options) result(answer) &
        bind(C,name='clmv_plan_add_move')
      import
      type(c_ptr), value :: plan
      type(c_clmv_view) :: dst
      type(c_clmv_view) :: src
      type(c_clmv_move_options) :: options
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_add_fill(plan, dst, value) result(answer) &
        bind(C,name='clmv_plan_add_fill')
      import
      type(c_ptr), value :: plan
      type(c_clmv_view) :: dst
      type(c_ptr), value :: value
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_build(plan) result(answer) bind(C,name='clmv_plan_build')
      import
      type(c_ptr), value :: plan
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_plan(plan, queue, wait_count, wait_list, event) result(answer) &
        bind(C,name='clmv_enqueue_plan')
      import
      type(c_ptr), value :: plan
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_check_indices(plan, first) result(answer) &
        bind(C,name='clmv_plan_check_indices')
      import
      type(c_ptr), value :: plan
      type(clmv_bad_index) :: first
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_rebind(plan, count, to, from) result(answer) &
        bind(C,name='clmv_plan_rebind')
      import
      type(c_ptr), value :: plan
      integer(c_size_t), value :: count
      type(c_ptr) :: to(*)
      type(c_ptr) :: from(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_get_info(plan, info) result(answer) bind(C,name='clmv_plan_get_info')
      import
      type(c_ptr), value :: plan
      type(clmv_plan_info) :: info
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_explain(plan, text) result(answer) bind(C,name='clmv_plan_explain')
      import
      type(c_ptr), value :: plan
      type(c_ptr) :: text
      integer(c_int32_t) :: answer
    end function
    function c_clmv_plan_release(plan) result(answer) bind(C,name='clmv_plan_release')
      import
      type(c_ptr), value :: plan
      integer(c_int32_t) :: answer
    end function
    function c_clmv_rule_name(rule) result(answer) bind(C,name='clmv_rule_name')
      import
      integer(c_int), value :: rule
      type(c_ptr) :: answer
    end function
    function c_clmv_halo_create(context, options, halo) result(answer) &
        bind(C,name='clmv_halo_create')
      import
      type(c_ptr), value :: context
      type(clmv_halo_options) :: options
      type(c_ptr) :: halo
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_add_field(halo, view, options) result(answer) &
        bind(C,name='clmv_halo_add_field')
      import
      type(c_ptr), value :: halo
      type(c_clmv_view) :: view
      type(c_clmv_field_options) :: options
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_set_grid(halo, axes, blocks, periodic, rank) result(answer) &
        bind(C,name='clmv_halo_set_grid')
      import
      type(c_ptr), value :: halo
      integer(c_int), value :: axes
      integer(c_int) :: blocks(*)
      integer(c_int32_t) :: periodic(*)
      integer(c_int), value :: rank
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_set_neighbour(halo, axes, direction, rank) result(answer) &
        bind(C,name='clmv_halo_set_neighbour')
      import
      type(c_ptr), value :: halo
      integer(c_int), value :: axes
      integer(c_int) :: direction(*)
      integer(c_int), value :: rank
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_build(halo) result(answer) bind(C,name='clmv_halo_build')
      import
      type(c_ptr), value :: halo
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_update(halo, queue, selection, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_halo_update')
      import
      type(c_ptr), value :: halo
      type(c_ptr), value :: queue
      type(c_clmv_halo_selection) :: selection
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_begin(halo, queue, selection, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_halo_begin')
      import
      type(c_ptr), value :: halo
      type(c_ptr), value :: queue
      type(c_clmv_halo_selection) :: selection
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_end(halo, queue, wait_count, wait_list, event) result(answer) &
        bind(C,name='clmv_enqueue_halo_end')
      import
      type(c_ptr), value :: halo
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_accumulate(halo, queue, selection, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_halo_accumulate')
      import
      type(c_ptr), value :: halo
      type(c_ptr), value :: queue
      type(c_clmv_halo_selection) :: selection
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_get_interior(halo, field, start, count) result(answer) &
        bind(C,name='clmv_halo_get_interior')
      import
      type(c_ptr), value :: halo
      integer(c_size_t), value :: field
      integer(c_int64_t) :: start(*)
      integer(c_int64_t) :: count(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_get_rim(halo, field, axis, side, start, count) result(answer) &
        bind(C,name='clmv_halo_get_rim')
      import
      type(c_ptr), value :: halo
      integer(c_size_t), value :: field
      integer(c_int), value :: axis
      integer(c_int), value :: side
      integer(c_int64_t) :: start(*)
      integer(c_int64_t) :: count(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_rebind(halo, count, views) result(answer) bind(C,name='clmv_halo_rebind')
      import
      type(c_ptr), value :: halo
      integer(c_size_t), value :: count
      type(c_ptr) :: views(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_prepare(halo, selection, stage) result(answer) &
        bind(C,name='clmv_halo_prepare')
      import
      type(c_ptr), value :: halo
      type(c_clmv_halo_selection) :: selection
      integer(c_int), value :: stage
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_get_info(halo, selection, stage, info) result(answer) &
        bind(C,name='clmv_halo_get_info')
      import
      type(c_ptr), value :: halo
      type(c_clmv_halo_selection) :: selection
      integer(c_int), value :: stage
      type(clmv_halo_info) :: info
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_get_message(halo, selection, stage, index, message) result(answer) &
        bind(C,name='clmv_halo_get_message')
      import
      type(c_ptr), value :: halo
      type(c_clmv_halo_selection) :: selection
      integer(c_int), value :: stage
      integer(c_size_t), value :: index
      type(clmv_halo_message) :: message
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_pack(halo, queue, selection, stage, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_halo_pack')
      import
      type(c_ptr), value :: halo
      type(c_ptr), value :: queue
      type(c_clmv_halo_selection) :: selection
      integer(c_int), value :: stage
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_unpack(halo, queue, selection, stage, wait_count, wait_list, &
        event) result(answer) bind(C,name='clmv_enqueue_halo_unpack')
      import
      type(c_ptr), value :: halo
      type(c_ptr), value :: queue
      type(c_clmv_halo_selection) :: selection
      integer(c_int), value :: stage
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_explain(halo, text) result(answer) bind(C,name='clmv_halo_explain')
      import
      type(c_ptr), value :: halo
      type(c_ptr) :: text
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_release(halo) result(answer) bind(C,name='clmv_halo_release')
      import
      type(c_ptr), value :: halo
      integer(c_int32_t) :: answer
    end function
    function c_clmv_split(length, parts, part, shared, start, count) result(answer) &
        bind(C,name='clmv_split')
      import
      integer(c_int64_t), value :: length
      integer(c_int), value :: parts
      integer(c_int), value :: part
      integer(c_int32_t), value :: shared
      integer(c_int64_t) :: start(*)
      integer(c_int64_t) :: count(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_split_place(axes, blocks, order, rank, place) result(answer) &
        bind(C,name='clmv_split_place')
      import
      integer(c_int), value :: axes
      integer(c_int) :: blocks(*)
      integer(c_int), value :: order
      integer(c_int), value :: rank
      integer(c_int) :: place(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_set_grid_in_order(halo, axes, blocks, periodic, order, rank) &
        result(answer) bind(C,name='clmv_halo_set_grid_in_order')
      import
      type(c_ptr), value :: halo
      integer(c_int), value :: axes
      integer(c_int) :: blocks(*)
      integer(c_int32_t) :: periodic(*)
      integer(c_int), value :: order
      integer(c_int), value :: rank
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_group_create(count, halos, group) result(answer) &
        bind(C,name='clmv_halo_group_create')
      import
      integer(c_size_t), value :: count
      type(c_ptr) :: halos(*)
      type(c_ptr) :: group
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_group_update(group, queues, selection, wait_count, wait_list, &
        events) result(answer) bind(C,name='clmv_enqueue_halo_group_update')
      import
      type(c_ptr), value :: group
      type(c_ptr) :: queues(*)
      type(c_clmv_halo_selection) :: selection
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: events
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_group_begin(group, queues, selection, wait_count, wait_list, &
        events) result(answer) bind(C,name='clmv_enqueue_halo_group_begin')
      import
      type(c_ptr), value :: group
      type(c_ptr) :: queues(*)
      type(c_clmv_halo_selection) :: selection
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: events
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_group_end(group, queues, wait_count, wait_list, events) &
        result(answer) bind(C,name='clmv_enqueue_halo_group_end')
      import
      type(c_ptr), value :: group
      type(c_ptr) :: queues(*)
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: events
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_halo_group_accumulate(group, queues, selection, wait_count, wait_list, &
        events) result(answer) bind(C,name='clmv_enqueue_halo_group_accumulate')
      import
      type(c_ptr), value :: group
      type(c_ptr) :: queues(*)
      type(c_clmv_halo_selection) :: selection
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: events
      integer(c_int32_t) :: answer
    end function
    function c_clmv_halo_group_release(group) result(answer) &
        bind(C,name='clmv_halo_group_release')
      import
      type(c_ptr), value :: group
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_redistribution(redistribution, queue, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_redistribution')
      import
      type(c_ptr), value :: redistribution
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_redistribution_begin(redistribution, queue, wait_count, wait_list, &
        event) result(answer) bind(C,name='clmv_enqueue_redistribution_begin')
      import
      type(c_ptr), value :: redistribution
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_redistribution_end(redistribution, queue, wait_count, wait_list, &
        event) result(answer) bind(C,name='clmv_enqueue_redistribution_end')
      import
      type(c_ptr), value :: redistribution
      type(c_ptr), value :: queue
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_redistribution_rebind(redistribution, dst, src) result(answer) &
        bind(C,name='clmv_redistribution_rebind')
      import
      type(c_ptr), value :: redistribution
      type(c_ptr), value :: dst
      type(c_ptr), value :: src
      integer(c_int32_t) :: answer
    end function
    function c_clmv_redistribution_explain(redistribution, text) result(answer) &
        bind(C,name='clmv_redistribution_explain')
      import
      type(c_ptr), value :: redistribution
      type(c_ptr) :: text
      integer(c_int32_t) :: answer
    end function
    function c_clmv_redistribution_release(redistribution) result(answer) &
        bind(C,name='clmv_redistribution_release')
      import
      type(c_ptr), value :: redistribution
      integer(c_int32_t) :: answer
    end function
    function c_clmv_schedule_name(schedule) result(answer) bind(C,name='clmv_schedule_name')
      import
      integer(c_int), value :: schedule
      type(c_ptr) :: answer
    end function
    function c_clmv_stencil_create(context, body, axes, radius, options, stencil) result(answer) &
        bind(C,name='clmv_stencil_create')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: body
      integer(c_int), value :: axes
      type(c_ptr), value :: radius
      type(clmv_stencil_options) :: options
      type(c_ptr) :: stencil
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_create_from_weights(context, field, boundary, shape, weights, options, &
        stencil) result(answer) bind(C,name='clmv_stencil_create_from_weights')
      import
      type(c_ptr), value :: context
      type(c_clmv_view) :: field
      type(c_clmv_field_options) :: boundary
      integer(c_int64_t) :: shape(*)
      real(c_double) :: weights(*)
      type(clmv_stencil_options) :: options
      type(c_ptr) :: stencil
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_create_from_factors(context, field, boundary, lengths, factors, &
        options, stencil) result(answer) bind(C,name='clmv_stencil_create_from_factors')
      import
      type(c_ptr), value :: context
      type(c_clmv_view) :: field
      type(c_clmv_field_options) :: boundary
      integer(c_int64_t) :: lengths(*)
      type(c_ptr) :: factors(*)
      type(clmv_stencil_options) :: options
      type(c_ptr) :: stencil
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_stage(stencil, body, low, high) result(answer) &
        bind(C,name='clmv_stencil_add_stage')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: body(*)
      integer(c_int64_t) :: low(*)
      integer(c_int64_t) :: high(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_set_functions(stencil, functions) result(answer) &
        bind(C,name='clmv_stencil_set_functions')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: functions(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_field(stencil, name, view, boundary) result(answer) &
        bind(C,name='clmv_stencil_add_field')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: name(*)
      type(c_clmv_view) :: view
      type(c_clmv_field_options) :: boundary
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_input(stencil, name, view, boundary) result(answer) &
        bind(C,name='clmv_stencil_add_input')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: name(*)
      type(c_clmv_view) :: view
      type(c_clmv_field_options) :: boundary
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_temporary(stencil, name, type, components, boundary) &
        result(answer) bind(C,name='clmv_stencil_add_temporary')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: name(*)
      integer(c_int), value :: type
      integer(c_int), value :: components
      type(c_clmv_field_options) :: boundary
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_output(stencil, name, view, boundary) result(answer) &
        bind(C,name='clmv_stencil_add_output')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: name(*)
      type(c_clmv_view) :: view
      type(c_clmv_field_options) :: boundary
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_reduction(stencil, name, reduction, result) result(answer) &
        bind(C,name='clmv_stencil_add_reduction')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: name(*)
      integer(c_int), value :: reduction
      type(c_clmv_view) :: result
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_sources(stencil, points) result(answer) &
        bind(C,name='clmv_stencil_add_sources')
      import
      type(c_ptr), value :: stencil
      type(c_clmv_points) :: points
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_receivers(stencil, points) result(answer) &
        bind(C,name='clmv_stencil_add_receivers')
      import
      type(c_ptr), value :: stencil
      type(c_clmv_points) :: points
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_param(stencil, name, type, value) result(answer) &
        bind(C,name='clmv_stencil_add_param')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: name(*)
      integer(c_int), value :: type
      type(c_ptr), value :: value
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_add_array_param(stencil, name, view) result(answer) &
        bind(C,name='clmv_stencil_add_array_param')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: name(*)
      type(c_clmv_view) :: view
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_build(stencil) result(answer) bind(C,name='clmv_stencil_build')
      import
      type(c_ptr), value :: stencil
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_build_across(stencil, count, contexts, shares) result(answer) &
        bind(C,name='clmv_stencil_build_across')
      import
      type(c_ptr), value :: stencil
      integer(c_size_t), value :: count
      type(c_ptr) :: contexts(*)
      type(c_ptr), value :: shares
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_stencil(stencil, queue, steps, wait_count, wait_list, event) &
        result(answer) bind(C,name='clmv_enqueue_stencil')
      import
      type(c_ptr), value :: stencil
      type(c_ptr), value :: queue
      integer(c_int64_t), value :: steps
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_enqueue_stencil_into(stencil, queue, steps, count, dst, src, wait_count, &
        wait_list, event) result(answer) bind(C,name='clmv_enqueue_stencil_into')
      import
      type(c_ptr), value :: stencil
      type(c_ptr), value :: queue
      integer(c_int64_t), value :: steps
      integer(c_size_t), value :: count
      type(c_ptr), value :: dst
      type(c_ptr), value :: src
      integer(c_int32_t), value :: wait_count
      type(c_ptr), value :: wait_list
      type(c_ptr), value :: event
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_set_param(stencil, name, type, value) result(answer) &
        bind(C,name='clmv_stencil_set_param')
      import
      type(c_ptr), value :: stencil
      character(kind=c_char) :: name(*)
      integer(c_int), value :: type
      type(c_ptr), value :: value
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_set_step(stencil, step) result(answer) &
        bind(C,name='clmv_stencil_set_step')
      import
      type(c_ptr), value :: stencil
      integer(c_int64_t), value :: step
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_rebind(stencil, count, names, views) result(answer) &
        bind(C,name='clmv_stencil_rebind')
      import
      type(c_ptr), value :: stencil
      integer(c_size_t), value :: count
      type(c_ptr) :: names(*)
      type(c_ptr) :: views(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_rebind_points(stencil, source_count, sources, receiver_count, &
        receivers) result(answer) bind(C,name='clmv_stencil_rebind_points')
      import
      type(c_ptr), value :: stencil
      integer(c_size_t), value :: source_count
      type(c_ptr) :: sources(*)
      integer(c_size_t), value :: receiver_count
      type(c_ptr) :: receivers(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_get_info(stencil, info) result(answer) &
        bind(C,name='clmv_stencil_get_info')
      import
      type(c_ptr), value :: stencil
      type(clmv_stencil_info) :: info
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_explain(stencil, text) result(answer) &
        bind(C,name='clmv_stencil_explain')
      import
      type(c_ptr), value :: stencil
      type(c_ptr) :: text
      integer(c_int32_t) :: answer
    end function
    function c_clmv_stencil_release(stencil) result(answer) bind(C,name='clmv_stencil_release')
      import
      type(c_ptr), value :: stencil
      integer(c_int32_t) :: answer
    end function
    function c_clmv_kernel_header() result(answer) bind(C,name='clmv_kernel_header')
      import
      type(c_ptr) :: answer
    end function
    function c_clmv_check_layout(context, source, options, type, size, member_count, names, &
        offsets, sizes) result(answer) bind(C,name='clmv_check_layout')
      import
      type(c_ptr), value :: context
      character(kind=c_char) :: source(*)
      character(kind=c_char) :: options(*)
      character(kind=c_char) :: type(*)
      integer(c_size_t), value :: size
      integer(c_size_t), value :: member_count
      type(c_ptr) :: names(*)
      integer(c_size_t) :: offsets(*)
      integer(c_size_t) :: sizes(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_refuse(status, sentence) result(answer) &
        bind(C,name='clmv_impl_fortran_refuse')
      import
      integer(c_int32_t), value :: status
      character(kind=c_char) :: sentence(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_halo_refuse(halo, call, status, sentence) result(answer) &
        bind(C,name='clmv_impl_fortran_halo_refuse')
      import
      type(c_ptr), value :: halo
      character(kind=c_char) :: call(*)
      integer(c_int32_t), value :: status
      character(kind=c_char) :: sentence(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_stencil_refuse(stencil, status, sentence) result(answer) &
        bind(C,name='clmv_impl_fortran_stencil_refuse')
      import
      type(c_ptr), value :: stencil
      integer(c_int32_t), value :: status
      character(kind=c_char) :: sentence(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_redistribution_refuse(redistribution, status, sentence) &
        result(answer) bind(C,name='clmv_impl_fortran_redistribution_refuse')
      import
      type(c_ptr), value :: redistribution
      integer(c_int32_t), value :: status
      character(kind=c_char) :: sentence(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_refuse(comm, status, sentence) result(answer) &
        bind(C,name='clmv_impl_fortran_mpi_refuse')
      import
      integer(c_int), value :: comm
      integer(c_int32_t), value :: status
      character(kind=c_char) :: sentence(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_rank(comm) result(answer) &
        bind(C,name='clmv_impl_fortran_mpi_rank')
      import
      integer(c_int), value :: comm
      integer(c_int) :: answer
    end function
    function c_clmv_impl_fortran_mpi_halo_build(halo, comm) result(answer) &
        bind(C,name='clmv_impl_fortran_mpi_halo_build')
      import
      type(c_ptr), value :: halo
      integer(c_int), value :: comm
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_stencil_build(stencil, comm) result(answer) &
        bind(C,name='clmv_impl_fortran_mpi_stencil_build')
      import
      type(c_ptr), value :: stencil
      integer(c_int), value :: comm
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_grid_create(comm, axes, blocks, periodic, order, grid) &
        result(answer) bind(C,name='clmv_impl_fortran_mpi_grid_create')
      import
      integer(c_int), value :: comm
      integer(c_int), value :: axes
      integer(c_int) :: blocks(*)
      integer(c_int32_t) :: periodic(*)
      integer(c_int), value :: order
      integer(c_int) :: grid(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_split(comm, axes, shape, shared, start, count) result(answer) &
        bind(C,name='clmv_impl_fortran_mpi_split')
      import
      integer(c_int), value :: comm
      integer(c_int), value :: axes
      integer(c_int64_t) :: shape(*)
      integer(c_int32_t) :: shared(*)
      integer(c_int64_t) :: start(*)
      integer(c_int64_t) :: count(*)
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_redistribution_create(context, dst, dst_start, src, &
        src_start, comm, redistribution) result(answer) &
        bind(C,name='clmv_impl_fortran_mpi_redistribution_create')
      import
      type(c_ptr), value :: context
      type(c_clmv_view) :: dst
      integer(c_int64_t) :: dst_start(*)
      type(c_clmv_view) :: src
      integer(c_int64_t) :: src_start(*)
      integer(c_int), value :: comm
      type(c_ptr) :: redistribution
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_scatter(context, queue, block, grid, axes, start, root, comm) &
        result(answer) bind(C,name='clmv_impl_fortran_mpi_scatter')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: block
      type(c_clmv_view) :: grid
      integer(c_int), value :: axes
      integer(c_int64_t) :: start(*)
      integer(c_int), value :: root
      integer(c_int), value :: comm
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_gather(context, queue, grid, block, axes, start, root, comm) &
        result(answer) bind(C,name='clmv_impl_fortran_mpi_gather')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: grid
      type(c_clmv_view) :: block
      integer(c_int), value :: axes
      integer(c_int64_t) :: start(*)
      integer(c_int), value :: root
      integer(c_int), value :: comm
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_reduce(context, queue, dst, src, reduction, comm) &
        result(answer) bind(C,name='clmv_impl_fortran_mpi_reduce')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: dst
      type(c_clmv_view) :: src
      integer(c_int), value :: reduction
      integer(c_int), value :: comm
      integer(c_int32_t) :: answer
    end function
    function c_clmv_impl_fortran_mpi_dot(context, queue, dst, a, b, comm) result(answer) &
        bind(C,name='clmv_impl_fortran_mpi_dot')
      import
      type(c_ptr), value :: context
      type(c_ptr), value :: queue
      type(c_clmv_view) :: dst
      type(c_clmv_view) :: a
      type(c_clmv_view) :: b
      integer(c_int), value :: comm
      integer(c_int32_t) :: answer
    end function
  end interface
end module
