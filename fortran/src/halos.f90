! Making a halo, and asking it.
module clmove_halos
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_views
  use clmove_contexts
  use clmove_boundaries
  use clmove_halo_types
  implicit none
  private
  public :: clmv_halo, clmv_halo_create, clmv_halo_add_field, clmv_halo_set_grid
  public :: clmv_halo_set_neighbour, clmv_halo_build, clmv_halo_get_interior, clmv_halo_get_rim
  public :: clmv_halo_get_info, clmv_halo_get_message, clmv_halo_explain, clmv_halo_release

contains

  integer function clmv_halo_create(context, halo, options) result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_halo), intent(out) :: halo
    type(clmv_halo_options), intent(in), optional :: options
    type(clmv_halo_options) :: chosen
    if (present(options)) chosen = options
    chosen%struct_size = c_sizeof(chosen)
    status = c_clmv_halo_create(context%handle, chosen, halo%handle)
  end function

  ! The view includes the ghosts.
  integer function clmv_halo_add_field(halo, view, options) result(status)
    type(clmv_halo), intent(inout) :: halo
    type(clmv_view), intent(in) :: view
    type(clmv_field_options), intent(in) :: options
    type(field_options), target :: boundary
    type(field_facts) :: added
    call take(halo%why, view, 'view')
    call take_boundary(halo%why, boundary, view, options)
    if (fails(halo%why, status)) return
    status = c_clmv_halo_add_field(halo%handle, view%c, boundary%c)
    if (status /= CL_SUCCESS) return
    added = field_facts(view%c%rank, view%lower(:CLMV_MAX_GRID_AXES))
    if (options%grid_axes > 0) added%grid_axes = options%grid_axes
    if (.not. allocated(halo%fields)) allocate (halo%fields(0))
    halo%fields = [halo%fields, added]
  end function

  ! `order` and `rank` are those of clmv_split_place.
  integer function clmv_halo_set_grid(halo, blocks, order, rank, periodic) result(status)
    type(clmv_halo), intent(inout) :: halo
    integer, intent(in) :: blocks(:), order, rank
    logical, intent(in), optional :: periodic(:)
    integer(c_int32_t) :: wraps(size(blocks))
    call c_flags(halo%why, 'periodic', periodic, size(blocks), wraps)
    if (fails(halo%why, status)) return
    status = c_clmv_halo_set_grid_in_order(halo%handle, size(blocks, kind=c_int), &
                                           int(blocks, c_int), wraps, int(order, c_int), &
                                           int(rank, c_int))
  end function

  integer function clmv_halo_set_neighbour(halo, direction, rank) result(status)
    type(clmv_halo), intent(in) :: halo
    integer, intent(in) :: direction(:), rank
    status = c_clmv_halo_set_neighbour(halo%handle, size(direction, kind=c_int), &
                                       int(direction, c_int), int(rank, c_int))
  end function

  integer function clmv_halo_build(halo) result(status)
    type(clmv_halo), intent(in) :: halo
    if (fails(halo%why, status)) return
    status = c_clmv_halo_build(halo%handle)
  end function

  ! The section first:last, within the bounds of the view that was added. It may be empty.
  integer function clmv_halo_get_interior(halo, field, first, last) result(status)
    type(clmv_halo), intent(in) :: halo
    integer, intent(in) :: field
    integer, intent(out) :: first(:), last(:)
    integer(c_int64_t) :: start(CLMV_MAX_GRID_AXES), count(CLMV_MAX_GRID_AXES)
    if (fails(refusal_of_box(halo, field, size(first), size(last)), status)) return
    status = c_clmv_halo_get_interior(halo%handle, int(field - 1, c_size_t), start, count)
    if (status == CL_SUCCESS) call give_box(halo%fields(field), start, count, first, last)
  end function

  ! Likewise. Side 1 is the low one, and side 2 the high one.
  integer function clmv_halo_get_rim(halo, field, dim, side, first, last) result(status)
    type(clmv_halo), intent(in) :: halo
    integer, intent(in) :: field, dim, side
    integer, intent(out) :: first(:), last(:)
    integer(c_int64_t) :: start(CLMV_MAX_GRID_AXES), count(CLMV_MAX_GRID_AXES)
    type(refusal) :: why
    why = refusal_of_box(halo, field, size(first), size(last))
    call require_range(why, 'dim', dim, size(first))
    call require_range(why, 'side', side, 2)
    if (fails(why, status)) return
    status = c_clmv_halo_get_rim(halo%handle, int(field - 1, c_size_t), int(dim - 1, c_int), &
                                 int(side - 1, c_int), start, count)
    if (status == CL_SUCCESS) call give_box(halo%fields(field), start, count, first, last)
  end function

  pure function refusal_of_box(halo, field, firsts, lasts) result(why)
    type(clmv_halo), intent(in) :: halo
    integer, intent(in) :: field, firsts, lasts
    type(refusal) :: why
    call require_range(why, 'field', field, field_count(halo))
    if (is_refused(why)) return
    call require_size(why, 'first', firsts, halo%fields(field)%grid_axes)
    call require_size(why, 'last', lasts, halo%fields(field)%grid_axes)
  end function

  pure subroutine give_box(field, start, count, first, last)
    type(field_facts), intent(in) :: field
    integer(c_int64_t), intent(in) :: start(:), count(:)
    integer, intent(out) :: first(:), last(:)
    first = int(field%lower(:size(first)) + start(:size(first)))
    last = int(first + count(:size(first)) - 1)
  end subroutine

  integer function clmv_halo_get_info(halo, stage, info, fields, depth) result(status)
    type(clmv_halo), intent(in) :: halo
    integer, intent(in) :: stage
    type(clmv_halo_info), intent(out) :: info
    integer, intent(in), optional :: fields(:), depth
    type(selection), target :: chosen
    type(refusal) :: why
    call take_selection(why, chosen, field_count(halo), fields, depth)
    if (fails(why, status)) return
    info%struct_size = c_sizeof(info)
    status = c_clmv_halo_get_info(halo%handle, chosen%c, int(stage, c_int), info)
  end function

  ! `index` is 1 to info%messages.
  integer function clmv_halo_get_message(halo, stage, index, message, fields, depth) result(status)
    type(clmv_halo), intent(in) :: halo
    integer, intent(in) :: stage, index
    type(clmv_halo_message), intent(out) :: message
    integer, intent(in), optional :: fields(:), depth
    type(selection), target :: chosen
    type(clmv_halo_info) :: info
    type(refusal) :: why
    status = clmv_halo_get_info(halo, stage, info, fields, depth)
    if (status /= CL_SUCCESS) return
    call take_selection(why, chosen, field_count(halo), fields, depth)
    call require_range(why, 'index', index, int(info%messages))
    if (fails(why, status)) return
    message%struct_size = c_sizeof(message)
    status = c_clmv_halo_get_message(halo%handle, chosen%c, int(stage, c_int), &
                                     int(index - 1, c_size_t), message)
  end function

  integer function clmv_halo_explain(halo, words) result(status)
    type(clmv_halo), intent(in) :: halo
    character(len=:), allocatable, intent(out) :: words
    type(c_ptr) :: address
    address = c_null_ptr
    status = c_clmv_halo_explain(halo%handle, address)
    words = from_c_string(address)
  end function

  integer function clmv_halo_release(halo) result(status)
    type(clmv_halo), intent(inout) :: halo
    status = c_clmv_halo_release(halo%handle)
    halo = clmv_halo()
  end function

end module
