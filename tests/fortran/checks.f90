! What the Fortran tests share: a device, assertions, and the way to and from the device.
module checks
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use clmove
  implicit none

  integer, parameter :: dp = c_double
  type(clmv_device) :: on

contains

  subroutine expect(is_true, what)
    logical, intent(in) :: is_true
    character(len=*), intent(in) :: what
    if (is_true) return
    write (error_unit, '(2a)') 'FAILED: ', what
    error stop 1
  end subroutine

  subroutine ok(status)
    integer, intent(in) :: status
    call clmv_check(status)
  end subroutine

  subroutine refused(status, wanted, words)
    integer, intent(in) :: status, wanted
    character(len=*), intent(in) :: words
    character(len=:), allocatable :: sentence
    sentence = clmv_last_error()
    call expect(status == wanted .and. index(sentence, words) > 0, 'wanted "'//words// &
                '", and got '//clmv_status_name(status)//': '//sentence)
  end subroutine

  integer function try_copy(dst, src)
    type(clmv_view), intent(in) :: dst, src
    try_copy = clmv_enqueue_copy(on%context, on%queue, dst, src)
  end function

  subroutine copy(dst, src)
    type(clmv_view), intent(in) :: dst, src
    call ok(try_copy(dst, src))
  end subroutine

  ! An array on the device with the same type, bounds and values.
  function uploaded(host) result(view)
    type(clmv_view), intent(in) :: host
    type(clmv_view) :: view
    call ok(clmv_allocate(on, view, host))
    call copy(view, host)
  end function

  ! Whole numbers that all differ, so that sums are exact and no mix-up is hidden.
  pure function numbered(rows, columns) result(a)
    integer, intent(in) :: rows, columns
    real(dp) :: a(rows, columns)
    integer :: i
    a = reshape([(real(mod(37*i, 1009), dp), i=1, rows*columns)], [rows, columns])
  end function

  elemental logical function same(a, b)
    real(dp), intent(in) :: a, b
    same = abs(a - b) <= 0
  end function

  ! Whether a view of two dimensions, in any memory, has these values.
  logical function holds(view, wanted)
    type(clmv_view), intent(in) :: view
    real(dp), intent(in) :: wanted(:, :)
    real(dp), target :: found(size(wanted, 1), size(wanted, 2))
    call copy(clmv_view_host(found), view)
    holds = all(same(found, wanted))
  end function

end module
