! The blocks of a grid on any devices of one process. halos(i), queues(i) and events(i) are those
! of rank i - 1.
module clmove_halo_groups
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_halo_types
  implicit none
  private
  public :: clmv_halo_group, clmv_halo_group_create, clmv_halo_group_release
  public :: clmv_enqueue_halo_group_update, clmv_enqueue_halo_group_accumulate
  public :: clmv_enqueue_halo_group_begin, clmv_enqueue_halo_group_end

  type :: clmv_halo_group
    type(c_ptr) :: handle = c_null_ptr
    integer, private :: blocks = 0, fields = 0
  end type

contains

  integer function clmv_halo_group_create(halos, group) result(status)
    type(clmv_halo), intent(in) :: halos(:)
    type(clmv_halo_group), intent(out) :: group
    type(c_ptr) :: handles(size(halos))
    integer :: i
    do i = 1, size(halos)
      if (fails(halos(i)%why, status)) return
      handles(i) = halos(i)%handle
    end do
    status = c_clmv_halo_group_create(size(halos, kind=c_size_t), handles, group%handle)
    if (status == CL_SUCCESS) group = clmv_halo_group(group%handle, size(halos), &
                                                      field_count(halos(1)))
  end function

  integer function clmv_enqueue_halo_group_update(group, queues, fields, depth, wait_for, &
                                                  events) result(status)
    type(clmv_halo_group), intent(in) :: group
    type(c_ptr), intent(in) :: queues(:)
    integer, intent(in), optional :: fields(:), depth
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target, contiguous :: events(:)
    type(link) :: on
    type(selection), target :: chosen
    type(refusal) :: why
    call take_queues(why, on, group, queues, wait_for, events)
    call take_selection(why, chosen, group%fields, fields, depth)
    if (fails(why, status)) return
    status = c_clmv_enqueue_halo_group_update(group%handle, queues, chosen%c, &
                                              on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_halo_group_begin(group, queues, fields, depth, wait_for, &
                                                 events) result(status)
    type(clmv_halo_group), intent(in) :: group
    type(c_ptr), intent(in) :: queues(:)
    integer, intent(in), optional :: fields(:), depth
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target, contiguous :: events(:)
    type(link) :: on
    type(selection), target :: chosen
    type(refusal) :: why
    call take_queues(why, on, group, queues, wait_for, events)
    call take_selection(why, chosen, group%fields, fields, depth)
    if (fails(why, status)) return
    status = c_clmv_enqueue_halo_group_begin(group%handle, queues, chosen%c, &
                                             on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_halo_group_end(group, queues, wait_for, events) result(status)
    type(clmv_halo_group), intent(in) :: group
    type(c_ptr), intent(in) :: queues(:)
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target, contiguous :: events(:)
    type(link) :: on
    type(refusal) :: why
    call take_queues(why, on, group, queues, wait_for, events)
    if (fails(why, status)) return
    status = c_clmv_enqueue_halo_group_end(group%handle, queues, on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_halo_group_accumulate(group, queues, fields, depth, wait_for, &
                                                      events) result(status)
    type(clmv_halo_group), intent(in) :: group
    type(c_ptr), intent(in) :: queues(:)
    integer, intent(in), optional :: fields(:), depth
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target, contiguous :: events(:)
    type(link) :: on
    type(selection), target :: chosen
    type(refusal) :: why
    call take_queues(why, on, group, queues, wait_for, events)
    call take_selection(why, chosen, group%fields, fields, depth)
    if (fails(why, status)) return
    status = c_clmv_enqueue_halo_group_accumulate(group%handle, queues, chosen%c, &
                                                  on%count, on%wait_list, on%event)
  end function

  integer function clmv_halo_group_release(group) result(status)
    type(clmv_halo_group), intent(inout) :: group
    status = c_clmv_halo_group_release(group%handle)
    group = clmv_halo_group()
  end function

  subroutine take_queues(why, on, group, queues, wait_for, events)
    type(refusal), intent(inout) :: why
    type(link), intent(out) :: on
    type(clmv_halo_group), intent(in) :: group
    type(c_ptr), intent(in) :: queues(:)
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target, contiguous :: events(:)
    on = link_of(wait_for)
    if (group%blocks == 0) call refuse(why, CLMV_ERROR_ARGUMENT, 'group has not been created')
    call require_size(why, 'queues', size(queues), group%blocks)
    if (.not. present(events)) return
    events = c_null_ptr
    call require_size(why, 'events', size(events), group%blocks)
    if (.not. is_refused(why)) on%event = c_loc(events(1))
  end subroutine

end module
