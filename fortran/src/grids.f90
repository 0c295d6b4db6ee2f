! Cuts a grid into blocks. Ranks and places count from 0, as in MPI, and the grid's points from 1.
module clmove_grids
  use clmove_c
  use clmove_errors
  implicit none
  private
  public :: clmv_split, clmv_split_place

contains

  ! The points first:last of 1:length, which block `part` of `parts` holds.
  integer function clmv_split(length, parts, part, first, last, shared) result(status)
    integer, intent(in) :: length, parts, part
    integer, intent(out) :: first, last
    logical, intent(in), optional :: shared
    integer(c_int64_t) :: start(1), count(1)
    integer(c_int32_t) :: is_shared
    start = 0
    count = 0
    is_shared = CL_FALSE
    if (present(shared)) then
      if (shared) is_shared = CL_TRUE
    end if
    status = c_clmv_split(int(length, c_int64_t), int(parts, c_int), int(part, c_int), is_shared, &
                          start, count)
    first = int(start(1) + 1)
    last = int(start(1) + count(1))
  end function

  ! With CLMV_ORDER_F, ranks count along dimension 1 first. With CLMV_ORDER_C they count as MPI's.
  integer function clmv_split_place(blocks, order, rank, place) result(status)
    integer, intent(in) :: blocks(:), order, rank
    integer, intent(out) :: place(:)
    integer(c_int) :: found(size(blocks))
    type(refusal) :: why
    call require_size(why, 'place', size(place), size(blocks))
    if (fails(why, status)) return
    found = 0
    status = c_clmv_split_place(size(blocks, kind=c_int), int(blocks, c_int), int(order, c_int), &
                                int(rank, c_int), found)
    place = found
  end function

end module
