! The calls on a built halo. `fields` and `depth` choose a part of it, and by default it is all.
module clmove_halo_runs
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_views
  use clmove_halo_types
  implicit none
  private
  public :: clmv_enqueue_halo_update, clmv_enqueue_halo_begin, clmv_enqueue_halo_end
  public :: clmv_enqueue_halo_accumulate, clmv_enqueue_halo_pack, clmv_enqueue_halo_unpack
  public :: clmv_halo_prepare, clmv_halo_rebind

contains

  integer function clmv_enqueue_halo_update(halo, queue, fields, depth, wait_for, event) &
    result(status)
    type(clmv_halo), intent(in) :: halo
    type(c_ptr), intent(in) :: queue
    integer, intent(in), optional :: fields(:), depth
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(selection), target :: chosen
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take_selection(why, chosen, field_count(halo), fields, depth)
    if (fails_on_all(halo, '', why, status)) return
    status = c_clmv_enqueue_halo_update(halo%handle, queue, chosen%c, &
                                        on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_halo_begin(halo, queue, fields, depth, wait_for, event) &
    result(status)
    type(clmv_halo), intent(in) :: halo
    type(c_ptr), intent(in) :: queue
    integer, intent(in), optional :: fields(:), depth
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(selection), target :: chosen
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take_selection(why, chosen, field_count(halo), fields, depth)
    if (fails_on_all(halo, 'begin', why, status)) return
    status = c_clmv_enqueue_halo_begin(halo%handle, queue, chosen%c, &
                                       on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_halo_end(halo, queue, wait_for, event) result(status)
    type(clmv_halo), intent(in) :: halo
    type(c_ptr), intent(in) :: queue
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    on = link_of(wait_for, event)
    status = c_clmv_enqueue_halo_end(halo%handle, queue, on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_halo_accumulate(halo, queue, fields, depth, wait_for, event) &
    result(status)
    type(clmv_halo), intent(in) :: halo
    type(c_ptr), intent(in) :: queue
    integer, intent(in), optional :: fields(:), depth
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(selection), target :: chosen
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take_selection(why, chosen, field_count(halo), fields, depth)
    if (fails_on_all(halo, '', why, status)) return
    status = c_clmv_enqueue_halo_accumulate(halo%handle, queue, chosen%c, &
                                            on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_halo_pack(halo, queue, stage, fields, depth, wait_for, event) &
    result(status)
    type(clmv_halo), intent(in) :: halo
    type(c_ptr), intent(in) :: queue
    integer, intent(in) :: stage
    integer, intent(in), optional :: fields(:), depth
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(selection), target :: chosen
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take_selection(why, chosen, field_count(halo), fields, depth)
    if (fails(why, status)) return
    status = c_clmv_enqueue_halo_pack(halo%handle, queue, chosen%c, int(stage, c_int), &
                                      on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_halo_unpack(halo, queue, stage, fields, depth, wait_for, event) &
    result(status)
    type(clmv_halo), intent(in) :: halo
    type(c_ptr), intent(in) :: queue
    integer, intent(in) :: stage
    integer, intent(in), optional :: fields(:), depth
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(selection), target :: chosen
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take_selection(why, chosen, field_count(halo), fields, depth)
    if (fails(why, status)) return
    status = c_clmv_enqueue_halo_unpack(halo%handle, queue, chosen%c, int(stage, c_int), &
                                        on%count, on%wait_list, on%event)
  end function

  integer function clmv_halo_prepare(halo, stage, fields, depth) result(status)
    type(clmv_halo), intent(in) :: halo
    integer, intent(in) :: stage
    integer, intent(in), optional :: fields(:), depth
    type(selection), target :: chosen
    type(refusal) :: why
    call take_selection(why, chosen, field_count(halo), fields, depth)
    if (fails(why, status)) return
    status = c_clmv_halo_prepare(halo%handle, chosen%c, int(stage, c_int))
  end function

  ! `views` has an entry for each field, also for those that stay.
  integer function clmv_halo_rebind(halo, views) result(status)
    type(clmv_halo), intent(in) :: halo
    type(clmv_view), intent(in), target :: views(:)
    type(c_ptr) :: list(size(views))
    type(refusal) :: why
    call take_all(why, views, 'views', list)
    if (fails_on_all(halo, '', why, status)) return
    status = c_clmv_halo_rebind(halo%handle, size(views, kind=c_size_t), list)
  end function

  ! As `fails`, in a call that is collective over MPI.
  logical function fails_on_all(halo, call, why, status)
    type(clmv_halo), intent(in) :: halo
    character(len=*), intent(in) :: call
    type(refusal), intent(in) :: why
    integer, intent(out) :: status
    fails_on_all = is_refused(why)
    status = CL_SUCCESS
    if (fails_on_all) status = c_clmv_impl_fortran_halo_refuse(halo%handle, c_string(call), &
                                                               int(why%status, c_int32_t), &
                                                               c_string(why%sentence))
  end function

end module
