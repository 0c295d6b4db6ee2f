! What clmove calls the type of a Fortran value, and such a value as the bytes of an element.
module clmove_elements
  use clmove_c
  use clmove_errors
  use clmove_names
  implicit none
  private
  public :: element, element_of, encode

  ! A complex element is two numbers of its type.
  type :: element
    integer :: type = CLMV_TYPE_OPAQUE
    integer(c_size_t) :: bytes = 0
  end type

  ! Any number of Fortran's, without loss.
  type :: number
    complex(c_double) :: value = 0
    logical :: is_whole = .false.
    integer(c_int64_t) :: whole = 0
  end type

  ! From here on, a double cannot tell neighbouring integers apart.
  real(c_double), parameter :: LAST_WHOLE = 2.0_c_double**53

contains

  ! A default logical is opaque, since each compiler has its own bits for .true.
  function element_of(mold) result(self)
    class(*), intent(in) :: mold
    type(element) :: self
    self%bytes = storage_size(mold, c_size_t)/8
    select type (mold)
    type is (logical(c_bool))
      self%type = CLMV_TYPE_BOOL
    type is (integer(c_int8_t))
      self%type = CLMV_TYPE_INT8
    type is (integer(c_int16_t))
      self%type = CLMV_TYPE_INT16
    type is (integer(c_int32_t))
      self%type = CLMV_TYPE_INT32
    type is (integer(c_int64_t))
      self%type = CLMV_TYPE_INT64
    type is (real(c_float))
      self%type = CLMV_TYPE_FLOAT
    type is (complex(c_float))
      self%type = CLMV_TYPE_FLOAT
    type is (real(c_double))
      self%type = CLMV_TYPE_DOUBLE
    type is (complex(c_double))
      self%type = CLMV_TYPE_DOUBLE
    end select
  end function

  ! Converts as an assignment would, but refuses a value that would change by more than rounding.
  ! An opaque element takes the bits of a value of its size that is no number.
  subroutine encode(why, value, wanted, bytes)
    type(refusal), intent(inout) :: why
    class(*), intent(in) :: value
    type(element), intent(in) :: wanted
    integer(c_int8_t), intent(out) :: bytes(wanted%bytes)
    type(element) :: given
    type(number) :: found
    bytes = 0
    if (wanted%type == CLMV_TYPE_OPAQUE) then
      given = element_of(value)
      if (given%type == CLMV_TYPE_OPAQUE .and. given%bytes == wanted%bytes) then
        bytes = transfer(value, bytes, size(bytes))
      else
        call refuse(why, CLMV_ERROR_TYPE, 'value does not have the type of the elements')
      end if
    else if (read_number(value, wanted%type == CLMV_TYPE_BOOL, found)) then
      call encode_number(why, found, wanted%type, bytes)
    else
      call refuse(why, CLMV_ERROR_TYPE, 'value is not a number of a kind that clmove has')
    end if
  end subroutine

  logical function read_number(value, takes_logicals, self) result(is_number)
    class(*), intent(in) :: value
    logical, intent(in) :: takes_logicals
    type(number), intent(out) :: self
    is_number = .true.
    select type (value)
    type is (logical)
      self = of_integer(merge(1_c_int64_t, 0_c_int64_t, value))
      is_number = takes_logicals
    type is (logical(c_bool))
      self = of_integer(merge(1_c_int64_t, 0_c_int64_t, value))
      is_number = takes_logicals
    type is (integer(c_int8_t))
      self = of_integer(int(value, c_int64_t))
    type is (integer(c_int16_t))
      self = of_integer(int(value, c_int64_t))
    type is (integer(c_int32_t))
      self = of_integer(int(value, c_int64_t))
    type is (integer(c_int64_t))
      self = of_integer(value)
    type is (real(c_float))
      self = of_complex(cmplx(value, kind=c_double))
    type is (real(c_double))
      self = of_complex(cmplx(value, kind=c_double))
    type is (complex(c_float))
      self = of_complex(cmplx(value, kind=c_double))
    type is (complex(c_double))
      self = of_complex(value)
    class default
      is_number = .false.
    end select
  end function

  type(number) function of_integer(whole)
    integer(c_int64_t), intent(in) :: whole
    of_integer = number(cmplx(whole, kind=c_double), .true., whole)
  end function

  type(number) function of_complex(value) result(self)
    complex(c_double), intent(in) :: value
    self%value = value
    if (abs(real(value)) < LAST_WHOLE) self%is_whole = is_zero(real(value) - aint(real(value)))
    if (self%is_whole) self%whole = int(real(value), c_int64_t)
  end function

  logical function is_zero(x)
    real(c_double), intent(in) :: x
    is_zero = abs(x) <= 0
  end function

  subroutine encode_number(why, given, type, bytes)
    type(refusal), intent(inout) :: why
    type(number), intent(in) :: given
    integer, intent(in) :: type
    integer(c_int8_t), intent(inout) :: bytes(:)
    logical :: is_real
    integer :: each
    each = clmv_type_size(type)
    is_real = type == CLMV_TYPE_FLOAT .or. type == CLMV_TYPE_DOUBLE
    if (is_real .and. size(bytes) == 2*each) then
      call encode_real(why, real(given%value), bytes(:each))
      call encode_real(why, aimag(given%value), bytes(each + 1:))
    else if (size(bytes) /= each .or. type == CLMV_TYPE_HALF) then
      call refuse(why, CLMV_ERROR_TYPE, 'value cannot be converted: Fortran has no such elements')
    else if (.not. is_zero(aimag(given%value))) then
      call refuse(why, CLMV_ERROR_TYPE, 'value is complex, and the elements are not')
    else if (is_real) then
      call encode_real(why, real(given%value), bytes)
    else if (given%is_whole .and. holds(type, 8*each, given%whole)) then
      bytes = low_bytes(given%whole, each)
    else
      call refuse(why, CLMV_ERROR_TYPE, 'the type '//clmv_type_name(type)//' cannot hold value')
    end if
  end subroutine

  subroutine encode_real(why, x, bytes)
    type(refusal), intent(inout) :: why
    real(c_double), intent(in) :: x
    integer(c_int8_t), intent(inout) :: bytes(:)
    if (size(bytes) == storage_size(x)/8) then
      bytes = transfer(x, bytes)
    else if (abs(x) > huge(1.0_c_float) .and. abs(x) <= huge(x)) then
      call refuse(why, CLMV_ERROR_TYPE, 'the type float cannot hold value')
    else
      bytes = transfer(real(x, c_float), bytes)
    end if
  end subroutine

  pure logical function holds(type, bits, whole)
    integer, intent(in) :: type, bits
    integer(c_int64_t), intent(in) :: whole
    select case (type)
    case (CLMV_TYPE_BOOL)
      holds = whole == 0 .or. whole == 1
    case (CLMV_TYPE_UINT8, CLMV_TYPE_UINT16, CLMV_TYPE_UINT32, CLMV_TYPE_UINT64)
      holds = shiftr(whole, min(bits, 63)) == 0
    case default
      holds = shifta(whole, bits - 1) == 0 .or. shifta(whole, bits - 1) == -1
    end select
  end function

  ! In the host's byte order.
  pure function low_bytes(whole, count) result(bytes)
    integer(c_int64_t), intent(in) :: whole
    integer, intent(in) :: count
    integer(c_int8_t) :: bytes(count), all(8)
    all = transfer(whole, all)
    if (transfer(1_c_int64_t, 0_c_int8_t) == 1) then
      bytes = all(:count)
    else
      bytes = all(size(all) - count + 1:)
    end if
  end function

end module
