! Statuses and their sentences, and the arguments that these modules refuse themselves.
module clmove_errors
  use, intrinsic :: iso_fortran_env, only: error_unit
  use clmove_c
  implicit none
  private
  public :: clmv_last_error, clmv_status_name, clmv_check
  public :: refusal, refuse, is_refused, raised, fails, require_size, require_range
  public :: text, c_string, from_c_string

  ! The first thing that is wrong with a call's arguments. Views and handles keep one for the call
  ! that can report it, which over MPI is one that reaches all ranks.
  type :: refusal
    integer :: status = CL_SUCCESS
    character(len=320) :: sentence = ''
  end type

  interface text
    module procedure text_32, text_64
  end interface

contains

  ! A sentence about this thread's latest failure.
  function clmv_last_error() result(sentence)
    character(len=:), allocatable :: sentence
    sentence = from_c_string(c_clmv_last_error())
  end function

  function clmv_status_name(status) result(name)
    integer, intent(in) :: status
    character(len=:), allocatable :: name
    name = from_c_string(c_clmv_status_name(int(status, c_int32_t)))
  end function

  ! Unless the status is CL_SUCCESS, prints its name and its sentence, and stops the program.
  ! Nothing else in clmove prints or stops.
  subroutine clmv_check(status)
    integer, intent(in) :: status
    if (status == CL_SUCCESS) return
    write (error_unit, '(3a)') clmv_status_name(status), ': ', clmv_last_error()
    flush (error_unit)
    error stop 1
  end subroutine

  pure logical function is_refused(why)
    type(refusal), intent(in) :: why
    is_refused = why%status /= CL_SUCCESS
  end function

  pure subroutine refuse(why, status, sentence)
    type(refusal), intent(inout) :: why
    integer, intent(in) :: status
    character(len=*), intent(in) :: sentence
    if (.not. is_refused(why)) why = refusal(status, sentence)
  end subroutine

  ! Makes the sentence this thread's, and returns the status.
  integer function raised(status, sentence)
    integer, intent(in) :: status
    character(len=*), intent(in) :: sentence
    raised = c_clmv_impl_fortran_refuse(int(status, c_int32_t), c_string(sentence))
  end function

  ! Raises the refusal, if there is one.
  logical function fails(why, status)
    type(refusal), intent(in) :: why
    integer, intent(out) :: status
    fails = is_refused(why)
    status = CL_SUCCESS
    if (fails) status = raised(why%status, why%sentence)
  end function

  pure subroutine require_size(why, name, given, wanted)
    type(refusal), intent(inout) :: why
    character(len=*), intent(in) :: name
    integer, intent(in) :: given, wanted
    if (given == wanted) return
    call refuse(why, CLMV_ERROR_ARGUMENT, &
                'the size of '//name//' is '//text(given)//', and must be '//text(wanted))
  end subroutine

  ! For what counts from 1, such as a dimension or a field.
  pure subroutine require_range(why, name, given, last)
    type(refusal), intent(inout) :: why
    character(len=*), intent(in) :: name
    integer, intent(in) :: given, last
    if (given >= 1 .and. given <= last) return
    call refuse(why, CLMV_ERROR_ARGUMENT, &
                name//' is '//text(given)//', and must be 1 to '//text(last))
  end subroutine

  pure function text_64(number) result(digits)
    integer(c_int64_t), intent(in) :: number
    character(len=:), allocatable :: digits
    character(len=20) :: padded
    write (padded, '(i0)') number
    digits = trim(padded)
  end function

  pure function text_32(number) result(digits)
    integer(c_int32_t), intent(in) :: number
    character(len=:), allocatable :: digits
    digits = text_64(int(number, c_int64_t))
  end function

  pure function c_string(string)
    character(len=*), intent(in) :: string
    character(len=len_trim(string) + 1) :: c_string
    c_string = trim(string)//c_null_char
  end function

  ! NULL gives ''.
  function from_c_string(address) result(string)
    type(c_ptr), intent(in) :: address
    character(len=:), allocatable :: string
    interface
      function strlen(address) bind(C, name='strlen')
        import
        type(c_ptr), value :: address
        integer(c_size_t) :: strlen
      end function
    end interface
    character(kind=c_char), pointer :: letters(:)
    integer :: i
    if (.not. c_associated(address)) then
      string = ''
      return
    end if
    call c_f_pointer(address, letters, [strlen(address)])
    allocate (character(len=size(letters)) :: string)
    do i = 1, size(letters)
      string(i:i) = letters(i)
    end do
  end function

end module
