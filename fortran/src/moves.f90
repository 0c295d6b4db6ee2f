! One-shot copies, moves and fills.
module clmove_moves
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_views
  use clmove_contexts
  use clmove_move_options
  implicit none
  private
  public :: clmv_enqueue_copy, clmv_enqueue_move, clmv_enqueue_fill, clmv_copy_across

contains

  ! dst = src
  integer function clmv_enqueue_copy(context, queue, dst, src, wait_for, event) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst, src
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take(why, dst, 'dst')
    call take(why, src, 'src')
    if (fails(why, status)) return
    status = c_clmv_enqueue_copy(context%handle, queue, dst%c, src%c, &
                                 on%count, on%wait_list, on%event)
  end function

  ! dst(dst_indices, :) = src(src_indices, :), or another operation. See clmove_move_options.
  integer function clmv_enqueue_move(context, queue, dst, src, operation, dst_indices, &
                                     src_indices, dst_offsets, src_offsets, negative_offsets, &
                                     unique, wait_for, event) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in), optional :: operation, dst_indices(:), src_indices(:)
    type(clmv_view), intent(in), optional :: dst_offsets, src_offsets
    logical, intent(in), optional :: negative_offsets, unique
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(move_options), target :: options
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take_move(why, options, dst, src, operation, dst_indices, src_indices, dst_offsets, &
                   src_offsets, negative_offsets, unique)
    if (fails(why, status)) return
    status = c_clmv_enqueue_move(context%handle, queue, dst%c, src%c, options%c, &
                                 on%count, on%wait_list, on%event)
  end function

  ! dst = value, which is converted to the type of dst.
  integer function clmv_enqueue_fill(context, queue, dst, value, wait_for, event) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst
    class(*), intent(in) :: value
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    integer(c_int8_t), target :: bytes(dst%c%element_size)
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take(why, dst, 'dst')
    call take_element(why, value, dst, bytes)
    if (fails(why, status)) return
    status = c_clmv_enqueue_fill(context%handle, queue, dst%c, c_loc(bytes), &
                                 on%count, on%wait_list, on%event)
  end function

  integer function clmv_copy_across(dst_context, dst_queue, dst, src_context, src_queue, src, &
                                    wait_for) result(status)
    type(clmv_context), intent(in) :: dst_context, src_context
    type(c_ptr), intent(in) :: dst_queue, src_queue
    type(clmv_view), intent(in) :: dst, src
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(link) :: on
    type(refusal) :: why
    on = link_of(wait_for)
    call take(why, dst, 'dst')
    call take(why, src, 'src')
    if (fails(why, status)) return
    status = c_clmv_copy_across(dst_context%handle, dst_queue, dst%c, src_context%handle, &
                                src_queue, src%c, on%count, on%wait_list)
  end function

end module
