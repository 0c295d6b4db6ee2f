! A device with a queue, and arrays on it, for programs that make no OpenCL calls of their own.
module clmove_devices
  use clmove_c
  use clmove_errors
  use clmove_views
  use clmove_contexts
  use clmove_opencl
  implicit none
  private
  public :: clmv_device, clmv_device_open, clmv_device_close, clmv_allocate, clmv_deallocate
  public :: clmv_finish, clmv_wait, clmv_event_release

  integer, parameter :: MAX_DEVICES = 64, MAX_NAME = 256

  type :: clmv_device
    character(len=MAX_NAME) :: name = ''
    type(c_ptr) :: id = c_null_ptr ! cl_device_id
    type(c_ptr) :: opencl = c_null_ptr ! cl_context
    type(c_ptr) :: queue = c_null_ptr ! cl_command_queue, in order
    type(clmv_context) :: context = clmv_context()
  end type

contains

  ! `choice` is 'gpu', 'cpu', an index as `clmove info` prints it, or part of a name. By default it
  ! is the variable CLMOVE_DEVICE, or else 'gpu' if there is one, or else any device. Of those that
  ! match, `turn` takes one, counting from 0 and round again: pass the rank within a machine.
  integer function clmv_device_open(device, choice, turn, options) result(status)
    type(clmv_device), intent(out) :: device
    character(len=*), intent(in), optional :: choice
    integer, intent(in), optional :: turn
    type(clmv_context_options), intent(in), optional :: options
    character(len=MAX_NAME) :: wanted
    integer(c_int32_t) :: made
    integer :: place, ignored
    call get_environment_variable('CLMOVE_DEVICE', wanted)
    if (present(choice)) wanted = choice
    place = 0
    if (present(turn)) place = turn
    status = choose(trim(wanted), place, device%id)
    if (status /= CL_SUCCESS) return
    device%name = name_of(device%id)
    device%opencl = clCreateContext(c_null_ptr, 1_c_int32_t, device%id, c_null_funptr, c_null_ptr, &
                                    made)
    status = checked(made, 'clCreateContext')
    if (status == CL_SUCCESS) then
      device%queue = clCreateCommandQueue(device%opencl, device%id, 0_c_int64_t, made)
      status = checked(made, 'clCreateCommandQueue')
    end if
    if (status == CL_SUCCESS) &
      status = clmv_context_create(device%opencl, device%id, device%context, options)
    if (status /= CL_SUCCESS) ignored = clmv_device_close(device)
  end function

  ! First waits for the queue. A device that is not open is ignored.
  integer function clmv_device_close(device) result(status)
    type(clmv_device), intent(inout) :: device
    integer :: ignored
    status = CL_SUCCESS
    if (c_associated(device%queue)) status = clmv_finish(device%queue)
    ignored = clmv_context_release(device%context)
    if (c_associated(device%queue)) ignored = clReleaseCommandQueue(device%queue)
    if (c_associated(device%opencl)) ignored = clReleaseContext(device%opencl)
    device = clmv_device()
  end function

  ! As allocate: an array in a new buffer, with the arguments of clmv_view_buffer, and no values.
  integer function clmv_allocate(device, view, mold, upper, lower) result(status)
    type(clmv_device), intent(in) :: device
    type(clmv_view), intent(out) :: view
    class(*), intent(in) :: mold
    integer, intent(in), optional :: upper(:), lower(:)
    integer(c_int64_t) :: bytes
    integer(c_int32_t) :: made
    view = clmv_view_buffer(c_null_ptr, mold, upper, lower)
    if (.not. c_associated(device%opencl)) &
      call refuse(view%why, CLMV_ERROR_ARGUMENT, 'the device is not open')
    if (fails(view%why, status)) return
    if (any(view%c%shape(:view%c%rank) == 0)) return
    bytes = view%c%element_size*product(view%c%shape(:view%c%rank))
    view%c%buffer = clCreateBuffer(device%opencl, CL_MEM_READ_WRITE, int(bytes, c_size_t), &
                                   c_null_ptr, made)
    if (made == CL_SUCCESS) return
    call refuse(view%why, int(made), 'no buffer of '//text(bytes)//' bytes on '//device%name)
    status = raised(view%why%status, view%why%sentence)
  end function

  ! Releases the view's buffer, so call it for one view of each. Work that is enqueued, and plans,
  ! halos and stencils, keep the buffer for as long as they need it.
  integer function clmv_deallocate(view) result(status)
    type(clmv_view), intent(inout) :: view
    status = CL_SUCCESS
    if (c_associated(view%c%host)) then
      status = raised(CLMV_ERROR_ARGUMENT, 'view is in host memory, and not in a buffer')
      return
    end if
    if (c_associated(view%c%buffer)) &
      status = checked(clReleaseMemObject(view%c%buffer), 'clReleaseMemObject')
    view = clmv_view()
  end function

  integer function clmv_finish(queue) result(status)
    type(c_ptr), intent(in) :: queue
    status = checked(clFinish(queue), 'clFinish')
  end function

  integer function clmv_wait(events) result(status)
    type(c_ptr), intent(in) :: events(:)
    status = CL_SUCCESS
    if (size(events) == 0) return
    status = checked(clWaitForEvents(size(events, kind=c_int32_t), events), 'clWaitForEvents')
  end function

  ! For each event that a call has given. c_null_ptr is ignored.
  integer function clmv_event_release(event) result(status)
    type(c_ptr), intent(inout) :: event
    status = CL_SUCCESS
    if (c_associated(event)) status = checked(clReleaseEvent(event), 'clReleaseEvent')
    event = c_null_ptr
  end function

  integer function checked(answer, name) result(status)
    integer(c_int32_t), intent(in) :: answer
    character(len=*), intent(in) :: name
    status = answer
    if (status == CL_SUCCESS) return
    status = raised(status, name//' failed with '//clmv_status_name(status))
  end function

  ! ---- Choosing a device, as the clmove program does ----

  integer function choose(choice, turn, id) result(status)
    character(len=*), intent(in) :: choice
    integer, intent(in) :: turn
    type(c_ptr), intent(inout) :: id
    type(c_ptr) :: ids(MAX_DEVICES)
    integer :: total, found
    call list_devices(ids, total)
    if (choice == '') then
      found = keep_matches(ids(:total), 'gpu')
      if (found == 0) found = total
    else
      found = keep_matches(ids(:total), lower_case(choice))
    end if
    status = CL_SUCCESS
    if (found > 0) then
      id = ids(modulo(turn, found) + 1)
    else if (total > 0) then
      status = raised(CL_DEVICE_NOT_FOUND, &
                      'no OpenCL device matches "'//choice//'"; `clmove info` lists them')
    else
      status = raised(CL_DEVICE_NOT_FOUND, 'no OpenCL device was found; install your GPU''s '// &
                      'driver, or PoCL to run on the CPU')
    end if
  end function

  subroutine list_devices(ids, total)
    type(c_ptr), intent(out) :: ids(MAX_DEVICES)
    integer, intent(out) :: total
    type(c_ptr) :: platforms(MAX_DEVICES)
    integer(c_int32_t) :: platform_count, count
    integer :: i
    total = 0
    if (clGetPlatformIDs(int(MAX_DEVICES, c_int32_t), platforms, platform_count) /= CL_SUCCESS) &
      return
    do i = 1, min(int(platform_count), MAX_DEVICES)
      if (total == MAX_DEVICES) return
      if (clGetDeviceIDs(platforms(i), CL_DEVICE_TYPE_ALL, int(MAX_DEVICES - total, c_int32_t), &
                         ids(total + 1:), count) /= CL_SUCCESS) cycle
      total = min(total + int(count), MAX_DEVICES)
    end do
  end subroutine

  ! Moves those that match to the front, and counts them.
  integer function keep_matches(ids, choice) result(found)
    type(c_ptr), intent(inout) :: ids(:)
    character(len=*), intent(in) :: choice
    logical :: matches
    integer :: i
    found = 0
    do i = 1, size(ids)
      if (choice == 'gpu') then
        matches = has_type(ids(i), CL_DEVICE_TYPE_GPU)
      else if (choice == 'cpu') then
        matches = has_type(ids(i), CL_DEVICE_TYPE_CPU)
      else if (is_index(choice)) then
        matches = choice == text(i - 1)
      else
        matches = index(lower_case(name_of(ids(i))), choice) > 0
      end if
      if (.not. matches) cycle
      found = found + 1
      ids(found) = ids(i)
    end do
  end function

  ! A larger number, such as 4090, is part of a name.
  pure logical function is_index(choice)
    character(len=*), intent(in) :: choice
    integer :: i
    is_index = .false.
    do i = 0, MAX_DEVICES - 1
      if (choice == text(i)) is_index = .true.
    end do
  end function

  logical function has_type(id, wanted)
    type(c_ptr), intent(in) :: id
    integer(c_int64_t), intent(in) :: wanted
    integer(c_int64_t), target :: type
    has_type = clGetDeviceInfo(id, CL_DEVICE_TYPE, c_sizeof(wanted), c_loc(type), c_null_ptr) &
               == CL_SUCCESS
    if (has_type) has_type = iand(type, wanted) /= 0
  end function

  character(len=MAX_NAME) function name_of(id) result(name)
    type(c_ptr), intent(in) :: id
    character(kind=c_char), target :: letters(MAX_NAME)
    name = ''
    if (clGetDeviceInfo(id, CL_DEVICE_NAME, int(MAX_NAME, c_size_t), c_loc(letters), c_null_ptr) &
        == CL_SUCCESS) name = from_c_string(c_loc(letters))
  end function

  pure function lower_case(string)
    character(len=*), intent(in) :: string
    character(len=len(string)) :: lower_case
    integer :: i
    lower_case = string
    do i = 1, len(string)
      if (lge(string(i:i), 'A') .and. lle(string(i:i), 'Z')) &
        lower_case(i:i) = achar(iachar(string(i:i)) - iachar('A') + iachar('a'))
    end do
  end function

end module
