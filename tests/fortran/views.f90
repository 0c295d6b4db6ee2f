! Views of host arrays and of buffers mean what Fortran's sections mean.
module test_views
  use checks
  implicit none

  type, bind(C) :: particle
    real(dp) :: x
    integer(c_int) :: id
  end type

contains

  subroutine run_view_tests()
    call host_sections_are_used_where_they_lie()
    call each_type_keeps_its_bits()
    call each_rank_has_its_strides()
    call views_have_bounds_and_sections()
    call members_are_views()
    call a_temporary_is_never_viewed()
    call a_wrong_view_is_reported_by_its_call()
  end subroutine

  subroutine host_sections_are_used_where_they_lie()
    real(dp), target :: a(-2:9, 0:6), b(12, 7)
    real(dp) :: wanted(12, 7)
    type(clmv_view) :: kept
    a = numbered(12, 7)
    b = -1
    wanted = b
    wanted(1:12:3, 7:1:-2) = a(9:0:-3, 1:4)
    call copy(clmv_view_host(b(1:12:3, 7:1:-2)), clmv_view_host(a(9:0:-3, 1:4)))
    call expect(all(same(b, wanted)), 'strided and reversed sections')
    wanted(2:, :) = wanted(:11, :)
    call copy(clmv_view_host(b(2:, :)), clmv_view_host(b(:11, :)))
    call expect(all(same(b, wanted)), 'sections that overlap')
    call copy(clmv_view_host(b(3:2, :)), clmv_view_host(a(5:4, :)))
    call expect(all(same(b, wanted)), 'empty sections')
    kept = clmv_view_host(a(8:2:-2, 3:3))
    a = a + 1
    call expect(holds(kept, a(8:2:-2, 3:3)), 'a view sees later assignments')
  end subroutine

  subroutine each_type_keeps_its_bits()
    integer(c_int8_t), target :: i8(4) = int([1, -2, 3, -4], c_int8_t)
    integer(c_int16_t), target :: i16(4)
    integer(c_int32_t), target :: i32(4)
    integer(c_int64_t), target :: i64(4)
    real(c_float), target :: single(4)
    real(dp), target :: double(4)
    complex(c_float), target :: narrow(2) = [(1, 2), (3, 4)]
    complex(dp), target :: wide(2)
    logical, target :: flags(4) = [.true., .false., .false., .true.]
    logical(c_bool), target :: bools(4)
    call copy(clmv_view_host(i16), clmv_view_host(i8(4:1:-1)))
    call copy(clmv_view_host(i32), clmv_view_host(i16))
    call copy(clmv_view_host(i64), clmv_view_host(i32))
    call copy(clmv_view_host(single), clmv_view_host(i64))
    call copy(clmv_view_host(double), clmv_view_host(single))
    call expect(all(same(double, real(i8(4:1:-1), dp))), 'integers and reals convert')
    call copy(clmv_view_host(wide), clmv_view_host(narrow(2:1:-1)))
    call expect(all(abs(wide - narrow(2:1:-1)) <= 0), 'complex numbers convert')
    call copy(clmv_view_host(flags(3:4)), clmv_view_host(flags(1:2)))
    call expect(all(flags .eqv. [.true., .false., .true., .false.]), 'logicals are copied')
    i32(2) = 0
    call copy(clmv_view_host(bools), clmv_view_host(i32))
    call expect(all(logical(bools) .eqv. i32 /= 0), 'logical(c_bool) is a bool')
    call copy(clmv_view_host(i32), clmv_view_retype(clmv_view_host(i8), CLMV_TYPE_UINT8))
    call expect(all(i32 == [1, 254, 3, 252]), 'a type that Fortran lacks')
  end subroutine

  subroutine each_rank_has_its_strides()
    integer, target :: a(3, 2, 3, 2, 3, 2, 3), b(3, 2, 3, 2, 3, 2, 3), wanted(3, 2, 3, 2, 3, 2, 3)
    integer :: i
    a = reshape([(i, i=1, size(a))], shape(a))
    b = 0
    call copy(clmv_view_host(b(:2, :, :, :, :, :, :)), &
              clmv_view_host(a(::2, :, 3:1:-1, :, :, :, :)))
    call copy(clmv_view_host(b(3, :, :, :, :, :, :2)), clmv_view_host(a(1, :, :, :, :, :, 3:1:-2)))
    call copy(clmv_view_host(b(3, :, :, :, :, :, 3)), clmv_view_host(a(2, :, :, :, :, 2:1:-1, 1)))
    wanted(:2, :, :, :, :, :, :) = a(::2, :, 3:1:-1, :, :, :, :)
    wanted(3, :, :, :, :, :, :2) = a(1, :, :, :, :, :, 3:1:-2)
    wanted(3, :, :, :, :, :, 3) = a(2, :, :, :, :, 2:1:-1, 1)
    call expect(all(b == wanted), 'ranks 5 to 7')
    call copy(clmv_view_host(b(:, :, :, :, 1, 1, 1)), clmv_view_host(a(2, 1, :, :, :, :, 3)))
    call copy(clmv_view_host(b(1, 1, 1, 1, :, :, :)), clmv_view_host(a(:, 2, 1, :, 2, 1, 3:1:-1)))
    call copy(clmv_view_host(b(2, 2, 2, 2, 2, 2, 2)), clmv_view_host(a(3, 1, 3, 1, 3, 1, 3)))
    wanted(:, :, :, :, 1, 1, 1) = a(2, 1, :, :, :, :, 3)
    wanted(1, 1, 1, 1, :, :, :) = a(:, 2, 1, :, 2, 1, 3:1:-1)
    wanted(2, 2, 2, 2, 2, 2, 2) = a(3, 1, 3, 1, 3, 1, 3)
    call expect(all(b == wanted), 'ranks 0, 3 and 4')
  end subroutine

  subroutine views_have_bounds_and_sections()
    real(dp), target :: a(-2:9, 0:6)
    type(clmv_view) :: u, part
    a = numbered(12, 7)
    u = uploaded(clmv_view_host(a))
    call expect(all(clmv_lbound(u) == lbound(a) .and. clmv_ubound(u) == ubound(a)), 'bounds')
    part = clmv_view_section(u, [8, 1], [-2, 6], [-3, 2])
    call expect(holds(part, a(8:-2:-3, 1:6:2)), 'a section')
    call expect(all(clmv_lbound(part) == 1 .and. clmv_shape(part) == [4, 3]), 'its bounds')
    part = clmv_view_section(clmv_view_rebase(part, [10, 20]), [11, 21], [12, 22])
    call expect(holds(part, a(5:2:-3, 3:5:2)), 'a section of it, by other bounds')
    call expect(holds(clmv_view_section(u, [20, 0], [19, 6]), a(1:0, :)), 'an empty section')
    call expect(holds(clmv_view_permute(u, [2, 1]), transpose(a)), 'a transpose')
    call expect(holds(clmv_view_spread(clmv_view_select(u, 1, -1), 2, 3), spread(a(-1, :), 2, 3)), &
                'a row, spread along dimension 2')
    call expect(holds(clmv_view_spread(clmv_view_select(u, 2, 0), 1, 2), spread(a(:, 0), 1, 2)), &
                'a column, spread along dimension 1')
    part = clmv_view_buffer(u%c%buffer, 0.0_dp, [11, 3], [0, 2], offset=12*8_c_size_t)
    call expect(holds(part, a(:, 1:2)), 'a view of the caller''s buffer')
    call ok(clmv_deallocate(u))
    call refused(try_copy(u, part), CLMV_ERROR_ARGUMENT, 'dst has not been made a view')
  end subroutine

  subroutine members_are_views()
    type(particle), target :: particles(3)
    complex(dp), target :: z(2, 2)
    integer, target :: ids(3)
    type(clmv_view) :: all_of_them
    particles = [particle(0.5, 7), particle(1.5, 8), particle(2.5, 9)]
    all_of_them = clmv_view_address(c_loc(particles), particles(1), [3])
    call copy(clmv_view_host(ids), clmv_view_member(all_of_them, 8, 0_c_int))
    call expect(all(ids == particles%id), 'a component')
    call ok(clmv_enqueue_fill(on%context, on%queue, all_of_them, particle(4, 5)))
    call expect(all(same(particles%x, 4.0_dp) .and. particles%id == 5), 'a derived type as a value')
    call ok(clmv_check_layout(on%context, 'typedef struct { double x; int id; } p;', 'p', &
                              particles(1), ['x ', 'id'], [0, 8], [8, 4]))
    z = cmplx(0, numbered(2, 2), dp)
    call expect(holds(clmv_view_member(clmv_view_host(z), 8, 0.0_dp), aimag(z)), 'imaginary parts')
  end subroutine

  ! The compiler refuses other temporaries: see temporaries.sh.
  subroutine a_temporary_is_never_viewed()
    real(dp), target :: a(0:3, 0:1), out(4, 2)
    real(dp), allocatable, target :: absent(:, :)
    complex(dp), target :: z(4, 2)
    integer :: status
    a = numbered(4, 2)
    call refused(try_copy(clmv_view_host(out), clmv_view_host(a)), CLMV_ERROR_ARGUMENT, &
                 'src: all lower bounds are 0')
    call expect(holds(clmv_view_section(clmv_view_host(a(:, :), lbound(a)), [0, 1], [2, 1]), &
                      a(0:2, 1:1)), 'what that sentence advises')
    call refused(try_copy(clmv_view_host(absent), clmv_view_host(out)), CLMV_ERROR_ARGUMENT, &
                 'dst: the variable is not allocated')
    z = cmplx(0, a, dp)
    out = 0
    status = try_copy(clmv_view_host(out), clmv_view_host(z%im))
    if (status /= CL_SUCCESS) call refused(status, CLMV_ERROR_ARGUMENT, 'this compiler misplaces')
    call expect(all(same(out, merge(a, 0.0_dp, status == CL_SUCCESS))), 'z%im is right, or refused')
  end subroutine

  subroutine a_wrong_view_is_reported_by_its_call()
    real(dp), target :: a(-2:9, 3)
    type(clmv_view) :: v, none
    a = 1
    v = clmv_view_host(a)
    call wrong(clmv_view_permute(clmv_view_section(v, [-3, 1], [9, 3]), [2, 1]), &
               CLMV_ERROR_OUT_OF_BOUNDS, &
               'src: the index -3 of dimension 1 is outside the bounds -2:9')
    call wrong(clmv_view_section(v, [1, 1], [9, 5], [1, 2]), CLMV_ERROR_OUT_OF_BOUNDS, 'index 5')
    call wrong(clmv_view_section(v, [1], [9, 3]), CLMV_ERROR_ARGUMENT, 'size of first is 1')
    call wrong(clmv_view_section(v, [1, 1], [9, 3], [1, 0]), CLMV_ERROR_ARGUMENT, &
               'dimension 2 is 0')
    call wrong(clmv_view_select(v, 0, 1), CLMV_ERROR_ARGUMENT, 'dim is 0, and must be 1 to 2')
    call wrong(clmv_view_select(v, 2, 0), CLMV_ERROR_OUT_OF_BOUNDS, 'the bounds 1:3')
    call wrong(clmv_view_permute(v, [1, 0]), CLMV_ERROR_ARGUMENT, 'dims lacks 2')
    call wrong(clmv_view_spread(v, 4, 1), CLMV_ERROR_ARGUMENT, 'dim is 4')
    call wrong(clmv_view_member(v, 6, 0), CLMV_ERROR_OUT_OF_BOUNDS, 'leaves an element of 8 bytes')
    call wrong(clmv_view_retype(v, CLMV_TYPE_HALF), CLMV_ERROR_TYPE, 'not a number of 8 bytes')
    call wrong(clmv_view_host(a, [1]), CLMV_ERROR_ARGUMENT, 'size of lower is 1')
    call wrong(clmv_view_select(none, 1, 1), CLMV_ERROR_ARGUMENT, 'has not been made')
    call wrong(clmv_view_host(a(:, :2)), CLMV_ERROR_MISMATCH, 'the shapes differ')
    call refused(clmv_allocate(on, none, 0, spread(1, 1, 17)), CLMV_ERROR_ARGUMENT, 'rank is 17')
    call refused(clmv_deallocate(v), CLMV_ERROR_ARGUMENT, 'in host memory')
  contains
    subroutine wrong(src, status, words)
      type(clmv_view), intent(in) :: src
      integer, intent(in) :: status
      character(len=*), intent(in) :: words
      call refused(try_copy(v, src), status, words)
    end subroutine
  end subroutine

end module
