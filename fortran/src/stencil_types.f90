! What the modules remember of a stencil, and its options and params as the library takes them.
module clmove_stencil_types
  use clmove_c
  use clmove_errors
  use clmove_elements
  use clmove_names
  use clmove_views
  use clmove_sections
  implicit none
  private
  public :: clmv_stencil, sized, param, take_param, as_table, remember_table, is_table

  type :: clmv_stencil
    type(c_ptr) :: handle = c_null_ptr
    type(refusal) :: why = refusal() ! of something added; the build reports it again
    integer :: axes = 0
    character(len=:), allocatable :: tables ! the names of the array params, each between blanks
  end type

  type :: param
    integer(c_int) :: type = CLMV_TYPE_OPAQUE
    integer(c_int8_t) :: bytes(8) = 0
  end type

contains

  function sized(options)
    type(clmv_stencil_options), intent(in), optional :: options
    type(clmv_stencil_options) :: sized
    if (present(options)) sized = options
    sized%struct_size = c_sizeof(sized)
  end function

  ! A param has the type of its value, and any logical is a bool.
  subroutine take_param(why, self, name, value)
    type(refusal), intent(inout) :: why
    type(param), intent(out) :: self
    character(len=*), intent(in) :: name
    class(*), intent(in) :: value
    type(element) :: each
    each = element_of(value)
    select type (value)
    type is (logical)
      each = element(CLMV_TYPE_BOOL, 1)
    end select
    self%type = int(each%type, c_int)
    if (each%bytes == clmv_type_size(each%type)) then
      call encode(why, value, each, self%bytes)
    else
      call refuse(why, CLMV_ERROR_TYPE, &
                  'the param "'//trim(name)//'" must be an integer, a real or a logical')
    end if
  end subroutine

  ! The library wants a table dense in C order, which a Fortran array is with its axes reversed. The
  ! body then sees it in array element order.
  function as_table(view) result(table)
    type(clmv_view), intent(in) :: view
    type(clmv_view) :: table
    integer :: dim
    table = clmv_view_permute(view, [(dim, dim=int(view%c%rank), 1, -1)])
  end function

  subroutine remember_table(stencil, name)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: name
    if (.not. allocated(stencil%tables)) stencil%tables = ' '
    stencil%tables = stencil%tables//trim(name)//' '
  end subroutine

  pure logical function is_table(stencil, name)
    type(clmv_stencil), intent(in) :: stencil
    character(len=*), intent(in) :: name
    is_table = allocated(stencil%tables)
    if (is_table) is_table = index(stencil%tables, ' '//trim(name)//' ') > 0
  end function

end module
