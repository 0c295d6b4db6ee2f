! Devices, moves, plans and reductions, against Fortran's array assignments and intrinsics.
module test_moves
  use checks
  implicit none

contains

  subroutine run_move_tests()
    call a_device_is_chosen_and_described()
    call a_fill_converts_its_value()
    call indices_are_vector_subscripts()
    call a_plan_runs_and_is_rebound()
    call a_plan_keeps_a_refusal_for_its_build()
    call pinned_memory_moves_with_events()
    call shared_memory_is_used_where_it_lies()
    call reductions_are_the_intrinsics()
  end subroutine

  subroutine a_device_is_chosen_and_described()
    type(clmv_device) :: other
    type(clmv_context_info) :: info
    type(clmv_view) :: here, there
    real(dp), target :: a(3, 2)
    call refused(clmv_device_open(other, 'no such thing'), -1, 'matches "no such thing"')
    call refused(clmv_allocate(other, there, 0), CLMV_ERROR_ARGUMENT, 'not open')
    call refused(clmv_device_open(other, options=clmv_context_options(route=99)), &
                 CLMV_ERROR_ARGUMENT, '99')
    call ok(clmv_device_open(other, on%name(2:), turn=5, options=clmv_context_options(threads=3)))
    call ok(clmv_context_get_info(other%context, info))
    call expect(info%threads == 3 .and. other%name == on%name, 'options, and a device by name')
    a = numbered(3, 2)
    here = uploaded(clmv_view_host(a))
    call ok(clmv_allocate(other, there, here))
    call ok(clmv_copy_across(other%context, other%queue, there, on%context, on%queue, here))
    a = 0
    call ok(clmv_enqueue_copy(other%context, other%queue, clmv_view_host(a), there))
    call expect(all(same(a, numbered(3, 2))), 'a copy across contexts')
    call ok(clmv_deallocate(there))
    call ok(clmv_device_close(other))
    call ok(clmv_device_close(other))
    call expect(clmv_rule_name(CLMV_RULE_WRAP)//clmv_type_name(-1) == 'wrap', 'names')
    call expect(index(clmv_kernel_header(), 'clmv_') > 0, 'the kernel header')
    call expect(index(clmv_version(), achar(iachar('0') + CLMV_VERSION_MAJOR)//'.') == 1, 'version')
  end subroutine

  subroutine a_fill_converts_its_value()
    real(dp), target :: x(3)
    real(c_float), target :: single
    complex(c_float), target :: z
    integer(c_int8_t), target :: byte
    integer(c_int64_t), target :: long
    logical, target :: flag
    x = 0
    call ok(fill(clmv_view_host(x(::2)), 7))
    call expect(all(same(x, [7.0_dp, 0.0_dp, 7.0_dp])), 'an integer into doubles')
    call ok(fill(clmv_view_host(single), 0.1_dp))
    call expect(same(real(single, dp), real(real(0.1_dp, c_float), dp)), 'a double into a float')
    call ok(fill(clmv_view_host(z), (1.0_dp, -2.0_dp)))
    call expect(abs(z - (1, -2)) <= 0, 'a complex number')
    call ok(fill(clmv_view_host(z), 3))
    call expect(abs(z - 3) <= 0, 'an integer into a complex number')
    call ok(fill(clmv_view_host(long), huge(long) - 1))
    call expect(long == huge(long) - 1, 'an integer that no double holds')
    call ok(fill(clmv_view_retype(clmv_view_host(byte), CLMV_TYPE_UINT8), 255))
    call expect(byte == -1, 'an unsigned integer')
    call ok(fill(clmv_view_host(byte), -128.0))
    flag = .false.
    call ok(fill(clmv_view_host(flag), .true.))
    call refused(fill(clmv_view_host(byte), 128), CLMV_ERROR_TYPE, 'int8 cannot hold')
    call refused(fill(clmv_view_host(byte), 0.5), CLMV_ERROR_TYPE, 'int8 cannot hold')
    call refused(fill(clmv_view_retype(clmv_view_host(long), CLMV_TYPE_UINT64), -1), &
                 CLMV_ERROR_TYPE, 'uint64 cannot hold')
    call refused(fill(clmv_view_host(single), 1e300_dp), CLMV_ERROR_TYPE, 'float cannot hold')
    call refused(fill(clmv_view_host(x), (0, 1)), CLMV_ERROR_TYPE, 'value is complex')
    call refused(fill(clmv_view_host(x), .true.), CLMV_ERROR_TYPE, 'not a number')
    call refused(fill(clmv_view_host(flag), 0), CLMV_ERROR_TYPE, 'does not have the type')
    call expect(flag .and. byte + 1 == -127, 'a refusal writes nothing')
  contains
    integer function fill(dst, value)
      type(clmv_view), intent(in) :: dst
      class(*), intent(in) :: value
      fill = clmv_enqueue_fill(on%context, on%queue, dst, value)
    end function
  end subroutine

  subroutine indices_are_vector_subscripts()
    real(dp), target :: a(-1:4, 2), b(3, 2)
    integer, target :: offsets(3) = [5, 0, -2]
    type(clmv_view) :: u, v, list
    type(clmv_bad_index) :: bad
    a = numbered(6, 2)
    b = 1
    u = uploaded(clmv_view_host(a))
    v = uploaded(clmv_view_host(b))
    call ok(clmv_enqueue_move(on%context, on%queue, v, u, CLMV_OPERATION_ADD, &
                              dst_indices=[3, 1], src_indices=[-1, 4], unique=.true.))
    b([3, 1], :) = b([3, 1], :) + a([-1, 4], :)
    call expect(holds(v, b), 'indices within the bounds')
    call refused(clmv_enqueue_move(on%context, on%queue, v, u, src_indices=[1, 5, 2]), &
                 CLMV_ERROR_INDEX, 'src_indices: the index 5 of dimension 1 is outside the bounds')
    list = uploaded(clmv_view_host(offsets))
    call ok(clmv_enqueue_move(on%context, on%queue, v, u, src_offsets=list, &
                              negative_offsets=.true.))
    call expect(holds(v, a([4, -1, 3], :)), 'offsets count from 0')
    call ok(clmv_enqueue_move(on%context, on%queue, v, u, src_offsets=list))
    call refused(clmv_context_check_indices(on%context, on%queue, bad), CLMV_ERROR_INDEX, 'src')
    call expect(bad%position == 2, 'the bad index')
    call refused(clmv_enqueue_move(on%context, on%queue, v, u, src_indices=[1], src_offsets=list), &
                 CLMV_ERROR_ARGUMENT, 'src has both')
  end subroutine

  ! The modules make no call of OpenCL 2.0, so a program declares those that it needs.
  subroutine shared_memory_is_used_where_it_lies()
    interface
      type(c_ptr) function clSVMAlloc(context, flags, size, alignment) bind(C, name='clSVMAlloc')
        import
        type(c_ptr), value :: context
        integer(c_int64_t), value :: flags
        integer(c_size_t), value :: size
        integer(c_int32_t), value :: alignment
      end function
      subroutine clSVMFree(context, pointer) bind(C, name='clSVMFree')
        import
        type(c_ptr), value :: context, pointer
      end subroutine
    end interface
    integer(c_int64_t), parameter :: FINE_GRAINED = 1025
    real(dp), pointer :: u(:, :)
    real(dp), target :: a(4, 4)
    type(c_ptr) :: allocation, buffer
    type(clmv_view) :: part
    a = numbered(4, 4)
    call refused(try_copy(clmv_view_svm(clmv_view_host(a), c_null_ptr), clmv_view_host(a)), &
                 CLMV_ERROR_ARGUMENT, 'buffer is NULL')
    if (.not. has_fine_svm()) return
    allocation = clSVMAlloc(on%opencl, FINE_GRAINED, c_sizeof(a), 0)
    call ok(clmv_svm_wrap(on%opencl, allocation, c_sizeof(a), buffer))
    call c_f_pointer(allocation, u, [4, 4])
    u = a
    part = clmv_view_svm(clmv_view_host(u(2:3, 2:3)), buffer)
    call copy(part, clmv_view_permute(part, [2, 1]))
    call ok(clmv_finish(on%queue))
    a(2:3, 2:3) = transpose(a(2:3, 2:3))
    call expect(all(same(u, a)), 'a transpose within SVM')
    call ok(clmv_deallocate(part))
    call clSVMFree(on%opencl, allocation)
  end subroutine

  logical function has_fine_svm()
    use clmove_opencl, only: clGetDeviceInfo
    integer(c_int32_t), parameter :: SVM_CAPABILITIES = int(z'1053', c_int32_t)
    integer(c_int64_t), target :: bits
    bits = 0
    has_fine_svm = clGetDeviceInfo(on%id, SVM_CAPABILITIES, c_sizeof(bits), c_loc(bits), &
                                   c_null_ptr) == CL_SUCCESS
    has_fine_svm = has_fine_svm .and. btest(bits, 1)
  end function

  subroutine a_plan_runs_and_is_rebound()
    real(dp), target :: a(4, 4), b(4, 4), c(4, 4)
    real(dp) :: wanted(4, 4)
    type(clmv_view) :: dst
    type(clmv_plan) :: plan
    type(clmv_plan_info) :: info
    character(len=:), allocatable :: words
    a = numbered(4, 4)
    dst = clmv_view_host(b)
    call ok(clmv_plan_create(on%context, plan, clmv_plan_options(staging_bytes=4096)))
    call ok(clmv_plan_add_copy(plan, dst, clmv_view_permute(clmv_view_host(a), [2, 1])))
    call ok(clmv_plan_add_fill(plan, clmv_view_select(dst, 2, 4), -1))
    call ok(clmv_plan_add_move(plan, clmv_view_select(dst, 1, 1), clmv_view_select(dst, 1, 2), &
                               CLMV_OPERATION_NEGATE))
    call ok(clmv_plan_build(plan))
    call ok(clmv_enqueue_plan(plan, on%queue))
    wanted = transpose(a)
    wanted(:, 4) = -1
    wanted(1, :) = -wanted(2, :)
    call expect(all(same(b, wanted)), 'a plan')
    call refused(clmv_plan_rebind(plan, [dst], [dst, dst]), CLMV_ERROR_ARGUMENT, &
                 'size of from is 2')
    call ok(clmv_plan_rebind(plan, [clmv_view_host(c)], [dst]))
    call ok(clmv_enqueue_plan(plan, on%queue))
    call expect(all(same(c, wanted)), 'a plan that is rebound')
    call ok(clmv_plan_check_indices(plan))
    call ok(clmv_plan_get_info(plan, info))
    call ok(clmv_plan_explain(plan, words))
    call expect(info%moves == 3 .and. index(words, 'negate') > 0, 'its description: '//words)
    call ok(clmv_plan_release(plan))
    call refused(clmv_enqueue_plan(plan, on%queue), CLMV_ERROR_ARGUMENT, 'plan is NULL')
  end subroutine

  subroutine a_plan_keeps_a_refusal_for_its_build()
    real(dp), target :: a(4)
    type(clmv_plan) :: plan
    call ok(clmv_plan_create(on%context, plan))
    call refused(clmv_plan_add_fill(plan, clmv_view_select(clmv_view_host(a), 1, 5), 0), &
                 CLMV_ERROR_OUT_OF_BOUNDS, 'the index 5')
    call refused(clmv_enqueue_plan(plan, on%queue), CLMV_ERROR_STATE, 'built')
    call refused(clmv_plan_build(plan), CLMV_ERROR_OUT_OF_BOUNDS, 'the index 5')
    call ok(clmv_plan_release(plan))
  end subroutine

  subroutine pinned_memory_moves_with_events()
    real(dp), pointer :: a(:, :, :)
    type(c_ptr) :: memory, sent, back
    type(clmv_view) :: u, none
    call ok(clmv_host_alloc(on%context, 4*3*2*8_c_size_t, memory))
    call c_f_pointer(memory, a, [4, 3, 2])
    a(:, :, 1) = numbered(4, 3)
    a(:, :, 2) = 0
    call ok(clmv_allocate(on, u, 0.0_dp, [4, 3]))
    call ok(clmv_enqueue_copy(on%context, on%queue, u, clmv_view_host(a(:, :, 1)), event=sent))
    call ok(clmv_enqueue_copy(on%context, on%queue, clmv_view_host(a(:, :, 2)), u, [sent], back))
    call ok(clmv_wait([back]))
    call expect(all(same(a(:, :, 2), numbered(4, 3))), 'transfers that do not block')
    call ok(clmv_event_release(back))
    call refused(clmv_enqueue_copy(on%context, on%queue, u, u, [sent, back]), -57, 'wait')
    back = sent
    call refused(clmv_enqueue_copy(on%context, on%queue, u, none, event=back), &
                 CLMV_ERROR_ARGUMENT, 'src')
    call expect(.not. c_associated(back), 'a refusal gives no event')
    call ok(clmv_event_release(sent))
    call ok(clmv_host_free(on%context, memory))
  end subroutine

  subroutine reductions_are_the_intrinsics()
    real(dp), target :: a(5, 5), total, line(5), row(1, 5)
    type(clmv_view) :: u
    integer :: dim
    a = numbered(5, 5)
    u = uploaded(clmv_view_host(a))
    call ok(reduce(clmv_view_host(total)))
    call expect(same(total, sum(a)), 'sum(a)')
    do dim = 1, 2
      call ok(reduce(clmv_view_host(line), dim))
      call expect(all(same(line, sum(a, dim))), 'sum(a, dim)')
    end do
    call ok(reduce(clmv_view_host(row)))
    call expect(all(same(row(1, :), sum(a, 1))), 'a result with a length of 1')
    call ok(clmv_enqueue_dot(on%context, on%queue, clmv_view_host(line), u, &
                             clmv_view_permute(u, [2, 1]), dim=2))
    call expect(all(same(line, sum(a*transpose(a), 2))), 'sum(a*b, 2)')
    call refused(reduce(clmv_view_host(line)), CLMV_ERROR_MISMATCH, 'give dim')
    call refused(reduce(clmv_view_host(line), 3), CLMV_ERROR_ARGUMENT, 'dim is 3')
    call refused(reduce(clmv_view_host(total), 1), CLMV_ERROR_MISMATCH, 'one dimension fewer')
    call refused(reduce(clmv_view_host(line(:1)), 1), CLMV_ERROR_MISMATCH, 'without dimension 1')
  contains
    integer function reduce(dst, along)
      type(clmv_view), intent(in) :: dst
      integer, intent(in), optional :: along
      reduce = clmv_enqueue_reduce(on%context, on%queue, dst, u, CLMV_REDUCTION_SUM, along)
    end function
  end subroutine

end module
