! Contexts, their pinned and shared memory, and what kernel authors ask of them.
module clmove_contexts
  use clmove_c
  use clmove_errors
  use clmove_lists
  implicit none
  private
  public :: clmv_context, clmv_context_create, clmv_context_release, clmv_context_get_info
  public :: clmv_context_check_indices, clmv_host_alloc, clmv_host_free, clmv_svm_wrap
  public :: clmv_kernel_header, clmv_check_layout

  type :: clmv_context
    type(c_ptr) :: handle = c_null_ptr
  end type

contains

  ! For a cl_context and a cl_device_id of the caller's. Otherwise see clmv_device_open.
  integer function clmv_context_create(opencl, device, context, options) result(status)
    type(c_ptr), intent(in) :: opencl, device
    type(clmv_context), intent(out) :: context
    type(clmv_context_options), intent(in), optional :: options
    type(clmv_context_options) :: chosen
    if (present(options)) chosen = options
    chosen%struct_size = c_sizeof(chosen)
    status = c_clmv_context_create(opencl, device, chosen, context%handle)
  end function

  integer function clmv_context_release(context) result(status)
    type(clmv_context), intent(inout) :: context
    status = c_clmv_context_release(context%handle)
    context = clmv_context()
  end function

  integer function clmv_context_get_info(context, info) result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_context_info), intent(out) :: info
    info%struct_size = c_sizeof(info)
    status = c_clmv_context_get_info(context%handle, info)
  end function

  integer function clmv_context_check_indices(context, queue, first) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_bad_index), intent(out), optional :: first
    type(clmv_bad_index) :: found
    found%struct_size = c_sizeof(found)
    status = c_clmv_context_check_indices(context%handle, queue, found)
    if (present(first)) first = found
  end function

  ! c_f_pointer makes an array of the memory.
  integer function clmv_host_alloc(context, bytes, host) result(status)
    type(clmv_context), intent(in) :: context
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(out) :: host
    status = c_clmv_host_alloc(context%handle, bytes, host)
  end function

  integer function clmv_host_free(context, host) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: host
    status = c_clmv_host_free(context%handle, host)
  end function

  ! `opencl` is a cl_context, and `access` has OpenCL's flag if the allocation is read- or
  ! write-only. clmv_deallocate of one view of the buffer releases it.
  integer function clmv_svm_wrap(opencl, allocation, bytes, buffer, access) result(status)
    type(c_ptr), intent(in) :: opencl, allocation
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(out) :: buffer
    integer(c_int64_t), intent(in), optional :: access
    integer(c_int64_t) :: flags
    flags = 0
    if (present(access)) flags = access
    status = c_clmv_svm_wrap(opencl, flags, allocation, bytes, buffer)
  end function

  function clmv_kernel_header() result(header)
    character(len=:), allocatable :: header
    header = from_c_string(c_clmv_kernel_header())
  end function

  ! The host's struct is `mold`, of a derived type. Offsets and sizes are in bytes.
  integer function clmv_check_layout(context, source, type, mold, names, offsets, sizes, options) &
    result(status)
    type(clmv_context), intent(in) :: context
    character(len=*), intent(in) :: source, type, names(:)
    class(*), intent(in) :: mold
    integer, intent(in) :: offsets(:), sizes(:)
    character(len=*), intent(in), optional :: options
    character(len=:), allocatable :: flags
    type(strings), target :: members
    type(refusal) :: why
    call require_size(why, 'offsets', size(offsets), size(names))
    call require_size(why, 'sizes', size(sizes), size(names))
    if (fails(why, status)) return
    flags = ''
    if (present(options)) flags = options
    call list_strings(members, names)
    status = c_clmv_check_layout(context%handle, c_string(source), c_string(flags), &
                                 c_string(type), storage_size(mold, c_size_t)/8, &
                                 size(names, kind=c_size_t), members%addresses, &
                                 int(offsets, c_size_t), int(sizes, c_size_t))
  end function

end module
