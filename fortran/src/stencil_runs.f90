! The calls on a built stencil.
module clmove_stencil_runs
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_views
  use clmove_points
  use clmove_stencil_types
  implicit none
  private
  public :: clmv_enqueue_stencil, clmv_enqueue_stencil_into, clmv_stencil_set_param
  public :: clmv_stencil_set_step, clmv_stencil_rebind, clmv_stencil_rebind_points
  public :: clmv_stencil_get_info, clmv_stencil_explain

contains

  integer function clmv_enqueue_stencil(stencil, queue, steps, wait_for, event) result(status)
    type(clmv_stencil), intent(in) :: stencil
    type(c_ptr), intent(in) :: queue
    integer, intent(in) :: steps
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    on = link_of(wait_for, event)
    status = c_clmv_enqueue_stencil(stencil%handle, queue, int(steps, c_int64_t), &
                                    on%count, on%wait_list, on%event)
  end function

  ! Each list has an entry for every field. One that is absent stands for the fields themselves.
  integer function clmv_enqueue_stencil_into(stencil, queue, steps, dst, src, wait_for, event) &
    result(status)
    type(clmv_stencil), intent(in) :: stencil
    type(c_ptr), intent(in) :: queue
    integer, intent(in) :: steps
    type(clmv_view), intent(in), optional, target :: dst(:), src(:)
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(c_ptr), allocatable, target :: dst_list(:), src_list(:)
    type(c_ptr) :: c_dst, c_src
    type(refusal) :: why
    integer :: count
    if (.not. (present(dst) .or. present(src))) then
      status = clmv_enqueue_stencil(stencil, queue, steps, wait_for, event)
      return
    end if
    on = link_of(wait_for, event)
    if (present(dst) .and. present(src)) call require_size(why, 'src', size(src), size(dst))
    count = 0
    call take_side(dst, 'dst', dst_list, c_dst)
    call take_side(src, 'src', src_list, c_src)
    if (fails_on_all(stencil, why, status)) return
    status = c_clmv_enqueue_stencil_into(stencil%handle, queue, int(steps, c_int64_t), &
                                         int(count, c_size_t), c_dst, c_src, &
                                         on%count, on%wait_list, on%event)
  contains
    subroutine take_side(views, name, list, address)
      type(clmv_view), intent(in), optional, target :: views(:)
      character(len=*), intent(in) :: name
      type(c_ptr), allocatable, intent(out), target :: list(:)
      type(c_ptr), intent(out) :: address
      address = c_null_ptr
      if (.not. present(views)) return
      count = size(views)
      allocate (list(count))
      call take_all(why, views, name, list)
      if (count > 0) address = c_loc(list)
    end subroutine
  end function

  ! The value has the type and the kind that the param was added with.
  integer function clmv_stencil_set_param(stencil, name, value) result(status)
    type(clmv_stencil), intent(in) :: stencil
    character(len=*), intent(in) :: name
    class(*), intent(in) :: value
    type(param), target :: given
    type(refusal) :: why
    call take_param(why, given, name, value)
    if (fails(why, status)) return
    status = c_clmv_stencil_set_param(stencil%handle, c_string(name), given%type, &
                                      c_loc(given%bytes))
  end function

  ! CLMV_STEP of the next step, which is the number of steps that count as made.
  integer function clmv_stencil_set_step(stencil, step) result(status)
    type(clmv_stencil), intent(in) :: stencil
    integer, intent(in) :: step
    status = c_clmv_stencil_set_step(stencil%handle, int(step, c_int64_t))
  end function

  integer function clmv_stencil_rebind(stencil, names, views) result(status)
    type(clmv_stencil), intent(in) :: stencil
    character(len=*), intent(in) :: names(:)
    type(clmv_view), intent(in) :: views(:)
    type(clmv_view), target :: passed(size(views))
    type(c_ptr) :: list(size(views))
    type(strings), target :: c_names
    type(refusal) :: why
    integer :: i
    passed = views
    call require_size(why, 'views', size(views), size(names))
    call take_all(why, passed, 'views', list)
    if (fails_on_all(stencil, why, status)) return
    do i = 1, size(names)
      if (is_table(stencil, names(i))) passed(i) = as_table(views(i))
    end do
    call list_strings(c_names, names)
    status = c_clmv_stencil_rebind(stencil%handle, size(names, kind=c_size_t), c_names%addresses, &
                                   list)
  end function

  ! Replaces both lists. Either may be empty, as [clmv_points ::] is.
  integer function clmv_stencil_rebind_points(stencil, sources, receivers) result(status)
    type(clmv_stencil), intent(in) :: stencil
    type(clmv_points), intent(in), target :: sources(:), receivers(:)
    type(points), target :: c_sources(size(sources)), c_receivers(size(receivers))
    type(c_ptr) :: source_list(size(sources)), receiver_list(size(receivers))
    type(refusal) :: why
    integer :: i
    do i = 1, size(sources)
      call take_points(why, c_sources(i), sources(i), stencil%axes)
      source_list(i) = c_loc(c_sources(i)%c)
    end do
    do i = 1, size(receivers)
      call take_points(why, c_receivers(i), receivers(i), stencil%axes)
      receiver_list(i) = c_loc(c_receivers(i)%c)
    end do
    if (fails_on_all(stencil, why, status)) return
    status = c_clmv_stencil_rebind_points(stencil%handle, size(sources, kind=c_size_t), &
                                          source_list, size(receivers, kind=c_size_t), &
                                          receiver_list)
  end function

  integer function clmv_stencil_get_info(stencil, info) result(status)
    type(clmv_stencil), intent(in) :: stencil
    type(clmv_stencil_info), intent(out) :: info
    info%struct_size = c_sizeof(info)
    status = c_clmv_stencil_get_info(stencil%handle, info)
  end function

  integer function clmv_stencil_explain(stencil, words) result(status)
    type(clmv_stencil), intent(in) :: stencil
    character(len=:), allocatable, intent(out) :: words
    type(c_ptr) :: address
    address = c_null_ptr
    status = c_clmv_stencil_explain(stencil%handle, address)
    words = from_c_string(address)
  end function

  ! As `fails`, in a call that is collective over MPI.
  logical function fails_on_all(stencil, why, status)
    type(clmv_stencil), intent(in) :: stencil
    type(refusal), intent(in) :: why
    integer, intent(out) :: status
    fails_on_all = is_refused(why)
    status = CL_SUCCESS
    if (fails_on_all) status = c_clmv_impl_fortran_stencil_refuse(stencil%handle, &
                                                                  int(why%status, c_int32_t), &
                                                                  c_string(why%sentence))
  end function

end module
