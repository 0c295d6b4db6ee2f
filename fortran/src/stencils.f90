! Making a stencil. Its body is OpenCL C, whose offsets are in the order of the array's dimensions:
! u(1,0) is u(i+1,j).
module clmove_stencils
  use clmove_c
  use clmove_errors
  use clmove_names
  use clmove_views
  use clmove_contexts
  use clmove_boundaries
  use clmove_points
  use clmove_stencil_types
  implicit none
  private
  public :: clmv_stencil, clmv_stencil_create, clmv_stencil_add_stage, clmv_stencil_set_functions
  public :: clmv_stencil_add_field, clmv_stencil_add_input, clmv_stencil_add_output
  public :: clmv_stencil_add_temporary, clmv_stencil_add_reduction, clmv_stencil_add_sources
  public :: clmv_stencil_add_receivers, clmv_stencil_add_param, clmv_stencil_add_array_param
  public :: clmv_stencil_build, clmv_stencil_build_across, clmv_stencil_release

contains

  ! A blank body leaves all stages to clmv_stencil_add_stage.
  integer function clmv_stencil_create(context, body, axes, stencil, radius, options) result(status)
    type(clmv_context), intent(in) :: context
    character(len=*), intent(in) :: body
    integer, intent(in) :: axes
    type(clmv_stencil), intent(out) :: stencil
    integer, intent(in), optional :: radius(:)
    type(clmv_stencil_options), intent(in), optional :: options
    character(kind=c_char), allocatable, target :: letters(:)
    integer(c_int), allocatable, target :: reach(:)
    type(c_ptr) :: c_body, c_radius
    c_body = c_null_ptr
    c_radius = c_null_ptr
    if (body /= '') then
      allocate (letters(len_trim(body) + 1))
      letters(:) = transfer(c_string(body), letters)
      c_body = c_loc(letters)
    end if
    if (present(radius)) then
      call require_size(stencil%why, 'radius', size(radius), axes)
      if (fails(stencil%why, status)) return
      allocate (reach(size(radius)))
      reach(:) = int(radius, c_int)
      if (axes > 0) c_radius = c_loc(reach)
    end if
    status = c_clmv_stencil_create(context%handle, c_body, int(axes, c_int), c_radius, &
                                   sized(options), stencil%handle)
    if (status == CL_SUCCESS) stencil%axes = axes
  end function

  ! The stage assigns the cells first:last of the whole grid, which count from 1 and leave out any
  ! ghosts. By default it goes to the grid's ends, and so does a `last` of huge(0).
  integer function clmv_stencil_add_stage(stencil, body, first, last) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: body
    integer, intent(in), optional :: first(:), last(:)
    integer(c_int64_t) :: low(stencil%axes), high(stencil%axes)
    if (present(first)) call require_size(stencil%why, 'first', size(first), stencil%axes)
    if (present(last)) call require_size(stencil%why, 'last', size(last), stencil%axes)
    if (fails(stencil%why, status)) return
    low = 0
    high = CLMV_TO_END
    if (present(first)) low = first - 1_c_int64_t
    if (present(last)) where (last /= huge(0)) high = last
    ! The library would count those from the end.
    if (any(low < 0) .or. any(high < 0)) &
      call refuse(stencil%why, CLMV_ERROR_INDEX, 'the cells of a stage count from 1')
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_stage(stencil%handle, c_string(body), low, high)
  end function

  integer function clmv_stencil_set_functions(stencil, functions) result(status)
    type(clmv_stencil), intent(in) :: stencil
    character(len=*), intent(in) :: functions
    status = c_clmv_stencil_set_functions(stencil%handle, c_string(functions))
  end function

  integer function clmv_stencil_add_field(stencil, name, view, boundary) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: name
    type(clmv_view), intent(in) :: view
    type(clmv_field_options), intent(in), optional :: boundary
    type(field_options), target :: rules
    call take(stencil%why, view, trim(name))
    call take_boundary(stencil%why, rules, view, boundary)
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_field(stencil%handle, c_string(name), view%c, rules%c)
  end function

  integer function clmv_stencil_add_input(stencil, name, view, boundary) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: name
    type(clmv_view), intent(in) :: view
    type(clmv_field_options), intent(in), optional :: boundary
    type(field_options), target :: rules
    call take(stencil%why, view, trim(name))
    call take_boundary(stencil%why, rules, view, boundary)
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_input(stencil%handle, c_string(name), view%c, rules%c)
  end function

  integer function clmv_stencil_add_output(stencil, name, view, boundary) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: name
    type(clmv_view), intent(in) :: view
    type(clmv_field_options), intent(in), optional :: boundary
    type(field_options), target :: rules
    call take(stencil%why, view, trim(name))
    call take_boundary(stencil%why, rules, view, boundary)
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_output(stencil%handle, c_string(name), view%c, rules%c)
  end function

  ! `mold` is a number or a view, and gives the type. A complex one has two components.
  integer function clmv_stencil_add_temporary(stencil, name, mold, components, boundary) &
    result(status)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: name
    class(*), intent(in) :: mold
    integer, intent(in), optional :: components
    type(clmv_field_options), intent(in), optional :: boundary
    type(field_options), target :: rules
    type(clmv_view) :: one
    integer :: count
    one = clmv_view_buffer(c_null_ptr, mold)
    call take(stencil%why, one, trim(name))
    count = 0
    if (one%c%element_size == 2*clmv_type_size(int(one%c%type))) count = 2
    if (present(components)) then
      if (count > 0) call refuse(stencil%why, CLMV_ERROR_ARGUMENT, &
                                 trim(name)//' is complex, and can have no other components')
      count = components
    end if
    call take_boundary(stencil%why, rules, one, boundary, min(count, CLMV_MAX_STENCIL_ARRAYS))
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_temporary(stencil%handle, c_string(name), one%c%type, &
                                          int(count, c_int), rules%c)
  end function

  ! `scalar` is the view that gets the result.
  integer function clmv_stencil_add_reduction(stencil, name, reduction, scalar) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: name
    integer, intent(in) :: reduction
    type(clmv_view), intent(in) :: scalar
    call take(stencil%why, scalar, trim(name))
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_reduction(stencil%handle, c_string(name), int(reduction, c_int), &
                                          scalar%c)
  end function

  integer function clmv_stencil_add_sources(stencil, sources) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    type(clmv_points), intent(in), target :: sources
    type(points), target :: listed
    call take_points(stencil%why, listed, sources, stencil%axes)
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_sources(stencil%handle, listed%c)
  end function

  integer function clmv_stencil_add_receivers(stencil, receivers) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    type(clmv_points), intent(in), target :: receivers
    type(points), target :: listed
    call take_points(stencil%why, listed, receivers, stencil%axes)
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_receivers(stencil%handle, listed%c)
  end function

  integer function clmv_stencil_add_param(stencil, name, value) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: name
    class(*), intent(in) :: value
    type(param), target :: given
    call take_param(stencil%why, given, name, value)
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_add_param(stencil%handle, c_string(name), given%type, &
                                      c_loc(given%bytes))
  end function

  ! A contiguous array in a buffer. The body reads name[k] in array element order, from 0.
  integer function clmv_stencil_add_array_param(stencil, name, view) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    character(len=*), intent(in) :: name
    type(clmv_view), intent(in) :: view
    type(clmv_view) :: table
    call take(stencil%why, view, trim(name))
    if (fails(stencil%why, status)) return
    table = as_table(view)
    status = c_clmv_stencil_add_array_param(stencil%handle, c_string(name), table%c)
    if (status == CL_SUCCESS) call remember_table(stencil, name)
  end function

  integer function clmv_stencil_build(stencil) result(status)
    type(clmv_stencil), intent(in) :: stencil
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_build(stencil%handle)
  end function

  integer function clmv_stencil_build_across(stencil, contexts, shares) result(status)
    type(clmv_stencil), intent(in) :: stencil
    type(clmv_context), intent(in) :: contexts(:)
    real(c_double), intent(in), optional, target, contiguous :: shares(:)
    type(c_ptr) :: handles(size(contexts)), c_shares
    type(refusal) :: why
    why = stencil%why
    c_shares = c_null_ptr
    if (present(shares)) then
      call require_size(why, 'shares', size(shares), size(contexts))
      if (size(shares) > 0) c_shares = c_loc(shares(1))
    end if
    if (fails(why, status)) return
    handles = contexts%handle
    status = c_clmv_stencil_build_across(stencil%handle, size(contexts, kind=c_size_t), handles, &
                                         c_shares)
  end function

  integer function clmv_stencil_release(stencil) result(status)
    type(clmv_stencil), intent(inout) :: stencil
    status = c_clmv_stencil_release(stencil%handle)
    stencil = clmv_stencil()
  end function

end module
