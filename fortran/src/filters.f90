! Stencils from weights, with the one field "u". Along a dimension with n weights, the cell's own is
! number n/2 + 1.
module clmove_filters
  use clmove_c
  use clmove_errors
  use clmove_views
  use clmove_contexts
  use clmove_boundaries
  use clmove_stencil_types
  implicit none
  private
  public :: clmv_stencil_create_from_weights, clmv_stencil_create_from_factors

  ! The weights have the rank of the field.
  interface clmv_stencil_create_from_weights
    module procedure from_weights_1, from_weights_2, from_weights_3
  end interface

contains

  integer function from_weights_1(context, field, weights, stencil, boundary, options) &
    result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_view), intent(in) :: field
    real(c_double), intent(in) :: weights(:)
    type(clmv_stencil), intent(out) :: stencil
    type(clmv_field_options), intent(in), optional :: boundary
    type(clmv_stencil_options), intent(in), optional :: options
    status = from_c_order(context, field, shape(weights), weights, stencil, boundary, options)
  end function

  integer function from_weights_2(context, field, weights, stencil, boundary, options) &
    result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_view), intent(in) :: field
    real(c_double), intent(in) :: weights(:, :)
    type(clmv_stencil), intent(out) :: stencil
    type(clmv_field_options), intent(in), optional :: boundary
    type(clmv_stencil_options), intent(in), optional :: options
    status = from_c_order(context, field, shape(weights), transpose(weights), stencil, boundary, &
                          options)
  end function

  integer function from_weights_3(context, field, weights, stencil, boundary, options) &
    result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_view), intent(in) :: field
    real(c_double), intent(in) :: weights(:, :, :)
    type(clmv_stencil), intent(out) :: stencil
    type(clmv_field_options), intent(in), optional :: boundary
    type(clmv_stencil_options), intent(in), optional :: options
    real(c_double) :: reversed(size(weights, 3), size(weights, 2), size(weights, 1))
    reversed = reshape(weights, shape(reversed), order=[3, 2, 1])
    status = from_c_order(context, field, shape(weights), reversed, stencil, boundary, options)
  end function

  integer function from_c_order(context, field, lengths, weights, stencil, boundary, options) &
    result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_view), intent(in) :: field
    integer, intent(in) :: lengths(:)
    real(c_double), intent(in) :: weights(*)
    type(clmv_stencil), intent(out) :: stencil
    type(clmv_field_options), intent(in), optional :: boundary
    type(clmv_stencil_options), intent(in), optional :: options
    type(field_options), target :: rules
    call take_field(stencil, rules, field, size(lengths), boundary)
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_create_from_weights(context%handle, field%c, rules%c, &
                                                int(lengths, c_int64_t), weights, sized(options), &
                                                stencil%handle)
  end function

  ! A stage for each dimension of the field, with the weights along_1, along_2 and along_3.
  integer function clmv_stencil_create_from_factors(context, field, stencil, along_1, along_2, &
                                                    along_3, boundary, options) result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_view), intent(in) :: field
    type(clmv_stencil), intent(out) :: stencil
    real(c_double), intent(in), optional, target, contiguous :: along_1(:), along_2(:), along_3(:)
    type(clmv_field_options), intent(in), optional :: boundary
    type(clmv_stencil_options), intent(in), optional :: options
    type(field_options), target :: rules
    integer(c_int64_t) :: lengths(CLMV_MAX_STENCIL_AXES)
    type(c_ptr) :: factors(CLMV_MAX_STENCIL_AXES)
    call list_factor(along_1, lengths(1), factors(1))
    call list_factor(along_2, lengths(2), factors(2))
    call list_factor(along_3, lengths(3), factors(3))
    call take_field(stencil, rules, field, &
                    count([present(along_1), present(along_2), present(along_3)]), boundary)
    if (fails(stencil%why, status)) return
    status = c_clmv_stencil_create_from_factors(context%handle, field%c, rules%c, lengths, &
                                                factors, sized(options), stencil%handle)
  end function

  subroutine list_factor(weights, length, address)
    real(c_double), intent(in), optional, target, contiguous :: weights(:)
    integer(c_int64_t), intent(out) :: length
    type(c_ptr), intent(out) :: address
    length = 0
    address = c_null_ptr
    if (present(weights)) length = size(weights)
    if (length > 0) address = c_loc(weights(1))
  end subroutine

  subroutine take_field(stencil, rules, field, axes, boundary)
    type(clmv_stencil), intent(inout) :: stencil
    type(field_options), intent(out), target :: rules
    type(clmv_view), intent(in) :: field
    integer, intent(in) :: axes
    type(clmv_field_options), intent(in), optional :: boundary
    stencil%axes = axes
    call take(stencil%why, field, 'field')
    call take_boundary(stencil%why, rules, field, boundary)
    if (field%c%rank == axes) return
    call refuse(stencil%why, CLMV_ERROR_MISMATCH, 'the field has the rank '//text(field%c%rank)// &
                ', and the weights are for the rank '//text(axes))
  end subroutine

end module
