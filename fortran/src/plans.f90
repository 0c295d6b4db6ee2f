! Plans: moves that are analysed once and run often.
module clmove_plans
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_views
  use clmove_contexts
  use clmove_move_options
  implicit none
  private
  public :: clmv_plan, clmv_plan_create, clmv_plan_add_copy, clmv_plan_add_move, clmv_plan_add_fill
  public :: clmv_plan_build, clmv_enqueue_plan, clmv_plan_check_indices, clmv_plan_rebind
  public :: clmv_plan_get_info, clmv_plan_explain, clmv_plan_release

  type :: clmv_plan
    type(c_ptr) :: handle = c_null_ptr
    type(refusal), private :: why = refusal() ! of something added; the build reports it again
  end type

contains

  integer function clmv_plan_create(context, plan, options) result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_plan), intent(out) :: plan
    type(clmv_plan_options), intent(in), optional :: options
    type(clmv_plan_options) :: chosen
    if (present(options)) chosen = options
    chosen%struct_size = c_sizeof(chosen)
    status = c_clmv_plan_create(context%handle, chosen, plan%handle)
  end function

  integer function clmv_plan_add_copy(plan, dst, src) result(status)
    type(clmv_plan), intent(inout) :: plan
    type(clmv_view), intent(in) :: dst, src
    call take(plan%why, dst, 'dst')
    call take(plan%why, src, 'src')
    if (fails(plan%why, status)) return
    status = c_clmv_plan_add_copy(plan%handle, dst%c, src%c)
  end function

  integer function clmv_plan_add_move(plan, dst, src, operation, dst_indices, src_indices, &
                                      dst_offsets, src_offsets, negative_offsets, unique) &
    result(status)
    type(clmv_plan), intent(inout) :: plan
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in), optional :: operation, dst_indices(:), src_indices(:)
    type(clmv_view), intent(in), optional :: dst_offsets, src_offsets
    logical, intent(in), optional :: negative_offsets, unique
    type(move_options), target :: options
    call take_move(plan%why, options, dst, src, operation, dst_indices, src_indices, dst_offsets, &
                   src_offsets, negative_offsets, unique)
    if (fails(plan%why, status)) return
    status = c_clmv_plan_add_move(plan%handle, dst%c, src%c, options%c)
  end function

  integer function clmv_plan_add_fill(plan, dst, value) result(status)
    type(clmv_plan), intent(inout) :: plan
    type(clmv_view), intent(in) :: dst
    class(*), intent(in) :: value
    integer(c_int8_t), target :: bytes(dst%c%element_size)
    call take(plan%why, dst, 'dst')
    call take_element(plan%why, value, dst, bytes)
    if (fails(plan%why, status)) return
    status = c_clmv_plan_add_fill(plan%handle, dst%c, c_loc(bytes))
  end function

  integer function clmv_plan_build(plan) result(status)
    type(clmv_plan), intent(in) :: plan
    if (fails(plan%why, status)) return
    status = c_clmv_plan_build(plan%handle)
  end function

  integer function clmv_enqueue_plan(plan, queue, wait_for, event) result(status)
    type(clmv_plan), intent(in) :: plan
    type(c_ptr), intent(in) :: queue
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    on = link_of(wait_for, event)
    status = c_clmv_enqueue_plan(plan%handle, queue, on%count, on%wait_list, on%event)
  end function

  integer function clmv_plan_check_indices(plan, first) result(status)
    type(clmv_plan), intent(in) :: plan
    type(clmv_bad_index), intent(out), optional :: first
    type(clmv_bad_index) :: found
    found%struct_size = c_sizeof(found)
    status = c_clmv_plan_check_indices(plan%handle, found)
    if (present(first)) first = found
  end function

  integer function clmv_plan_rebind(plan, to, from) result(status)
    type(clmv_plan), intent(in) :: plan
    type(clmv_view), intent(in), target :: to(:), from(:)
    type(c_ptr) :: to_list(size(to)), from_list(size(from))
    type(refusal) :: why
    call require_size(why, 'from', size(from), size(to))
    call take_all(why, to, 'to', to_list)
    call take_all(why, from, 'from', from_list)
    if (fails(why, status)) return
    status = c_clmv_plan_rebind(plan%handle, size(to, kind=c_size_t), to_list, from_list)
  end function

  integer function clmv_plan_get_info(plan, info) result(status)
    type(clmv_plan), intent(in) :: plan
    type(clmv_plan_info), intent(out) :: info
    info%struct_size = c_sizeof(info)
    status = c_clmv_plan_get_info(plan%handle, info)
  end function

  integer function clmv_plan_explain(plan, words) result(status)
    type(clmv_plan), intent(in) :: plan
    character(len=:), allocatable, intent(out) :: words
    type(c_ptr) :: address
    address = c_null_ptr
    status = c_clmv_plan_explain(plan%handle, address)
    words = from_c_string(address)
  end function

  integer function clmv_plan_release(plan) result(status)
    type(clmv_plan), intent(inout) :: plan
    status = c_clmv_plan_release(plan%handle)
    plan = clmv_plan()
  end function

end module
