! Halos in one process, against assignments to the ghosts.
module test_halos
  use checks
  implicit none

contains

  subroutine run_halo_tests()
    call each_side_has_its_rule()
    call a_call_chooses_fields_and_depth()
    call blocks_are_ranked_in_either_order(CLMV_ORDER_F)
    call blocks_are_ranked_in_either_order(CLMV_ORDER_C)
    call the_caller_can_carry_the_messages()
    call a_halo_keeps_a_refusal_for_its_build()
  end subroutine

  subroutine each_side_has_its_rule()
    real(dp), target :: a(-1:7, 0:6)
    type(clmv_field_options) :: walls
    type(clmv_view) :: u
    type(clmv_halo) :: halo
    character(len=:), allocatable :: words
    integer :: first(2), last(2)
    a = numbered(9, 7)
    u = uploaded(clmv_view_host(a))
    walls%width(:, 1) = [2, 1]
    walls%width(:, 2) = [1, 2]
    walls%rule(:, 1) = [CLMV_RULE_SYMMETRIC, CLMV_RULE_EDGE]
    walls%sign(1, 1) = -1
    walls%rule(:, 2) = [CLMV_RULE_REFLECT, CLMV_RULE_CONSTANT]
    walls%value(2, 2) = 2.5
    call ok(clmv_halo_create(on%context, halo, clmv_halo_options(faces_only=CL_TRUE)))
    call ok(clmv_halo_add_field(halo, u, walls))
    call ok(clmv_halo_build(halo))
    call ok(clmv_enqueue_halo_begin(halo, on%queue))
    call ok(clmv_enqueue_halo_end(halo, on%queue))
    a(0:-1:-1, 1:4) = -a(1:2, 1:4)
    a(7, 1:4) = a(6, 1:4)
    a(1:6, 0) = a(1:6, 2)
    a(1:6, 5:6) = 2.5
    call expect(holds(u, a), 'rules by (side, dimension)')
    call ok(clmv_halo_get_interior(halo, 1, first, last))
    call expect(all(first == [3, 2] .and. last == [5, 2]), 'the interior, within the bounds')
    call ok(clmv_halo_get_rim(halo, 1, 1, 2, first, last))
    call expect(all(first == [6, 1] .and. last == [6, 4]), 'the high rim of dimension 1')
    call refused(clmv_halo_get_rim(halo, 1, 1, 0, first, last), CLMV_ERROR_ARGUMENT, 'side is 0')
    call refused(clmv_halo_get_interior(halo, 1, first(:1), last), CLMV_ERROR_ARGUMENT, 'first')
    call ok(clmv_halo_explain(halo, words))
    call expect(index(words, 'field') > 0, 'its description: '//words)
    call ok(clmv_halo_release(halo))
  end subroutine

  subroutine a_call_chooses_fields_and_depth()
    real(dp), target :: a(-1:5, 3)
    real(dp) :: wanted(-1:5, 3)
    type(clmv_halo) :: halo
    integer :: field, none(0)
    a = numbered(7, 3)
    wanted = a
    call ok(clmv_halo_create(on%context, halo))
    do field = 1, 2
      call ok(clmv_halo_add_field(halo, clmv_view_host(a(:, field)), &
                                  clmv_field_options(width=2, rule=CLMV_RULE_WRAP)))
    end do
    call ok(clmv_halo_build(halo))
    call ok(clmv_halo_prepare(halo, CLMV_STAGE_UPDATE, [2], 1))
    call ok(clmv_enqueue_halo_update(halo, on%queue, fields=none))
    call ok(clmv_enqueue_halo_update(halo, on%queue, depth=0))
    call ok(clmv_enqueue_halo_update(halo, on%queue, fields=[2], depth=1))
    wanted([0, 4], 2) = wanted([3, 1], 2)
    call expect(all(same(a, wanted)), 'field 2, and one layer')
    call refused(clmv_enqueue_halo_update(halo, on%queue, fields=[0]), CLMV_ERROR_ARGUMENT, &
                 'number is 0, and must be 1 to 2')
    call ok(clmv_halo_rebind(halo, [clmv_view_host(a(:, 3)), clmv_view_host(a(:, 2))]))
    call ok(clmv_enqueue_halo_update(halo, on%queue, fields=[1], depth=1))
    wanted([0, 4], 3) = wanted([3, 1], 3)
    call expect(all(same(a, wanted)), 'a field that is rebound')
    call ok(clmv_enqueue_halo_accumulate(halo, on%queue, fields=[1], depth=1))
    wanted([3, 1], 3) = 2*wanted([3, 1], 3)
    call expect(all(same(a, wanted)), 'an accumulation')
    call ok(clmv_halo_release(halo))
  end subroutine

  ! The grid wraps along dimension 1, and has zeros beyond the ends of dimension 2.
  subroutine blocks_are_ranked_in_either_order(order)
    integer, intent(in) :: order
    integer, parameter :: NX = 8, NY = 5, BLOCKS(2) = [3, 2], RANKS = 6
    real(dp), target :: whole(0:NX + 1, 0:NY + 1), blank(0:NX + 1, 0:NY + 1)
    type(clmv_field_options) :: ring
    type(clmv_view) :: u(RANKS)
    type(clmv_halo) :: halos(RANKS)
    type(clmv_halo_group) :: group
    type(c_ptr) :: events(RANKS)
    integer :: i, place(2), first(2, RANKS), last(2, RANKS)
    whole = 0
    whole(1:NX, 1:NY) = numbered(NX, NY)
    whole([0, NX + 1], :) = whole([NX, 1], :)
    ring%width = 1
    ring%rule(:, 1) = CLMV_RULE_WRAP
    do i = 1, RANKS
      call ok(clmv_split_place(BLOCKS, order, i - 1, place))
      call expect(i - 1 == dot_product(place, merge([1, 3], [2, 1], order == CLMV_ORDER_F)), &
                  'place')
      call ok(clmv_split(NX, BLOCKS(1), place(1), first(1, i), last(1, i)))
      call ok(clmv_split(NY, BLOCKS(2), place(2), first(2, i), last(2, i)))
      blank = -1
      blank(first(1, i):last(1, i), first(2, i):last(2, i)) = &
        whole(first(1, i):last(1, i), first(2, i):last(2, i))
      u(i) = uploaded(clmv_view_host(blank(first(1, i) - 1:last(1, i) + 1, &
                                           first(2, i) - 1:last(2, i) + 1)))
      call ok(clmv_halo_create(on%context, halos(i)))
      call ok(clmv_halo_add_field(halos(i), u(i), ring))
      call ok(clmv_halo_set_grid(halos(i), BLOCKS, order, i - 1, [.true., .false.]))
    end do
    call expect(all(first(:, 1) == 1 .and. last(:, RANKS) == [NX, NY]), 'a split counts from 1')
    call ok(clmv_halo_group_create(halos, group))
    call refused(clmv_enqueue_halo_group_update(group, [on%queue]), CLMV_ERROR_ARGUMENT, &
                 'size of queues is 1, and must be 6')
    if (order == CLMV_ORDER_F) then
      call ok(clmv_enqueue_halo_group_update(group, [(on%queue, i=1, RANKS)], events=events))
    else
      call ok(clmv_enqueue_halo_group_begin(group, [(on%queue, i=1, RANKS)], fields=[1]))
      call ok(clmv_enqueue_halo_group_end(group, [(on%queue, i=1, RANKS)], events=events))
    end if
    call ok(clmv_wait(events))
    do i = 1, RANKS
      call expect(holds(u(i), whole(first(1, i) - 1:last(1, i) + 1, &
                                    first(2, i) - 1:last(2, i) + 1)), 'the ghosts of a block')
      call ok(clmv_event_release(events(i)))
      call ok(clmv_halo_release(halos(i)))
    end do
    call ok(clmv_enqueue_halo_group_accumulate(group, [(on%queue, i=1, RANKS)]))
    call expect(holds(clmv_view_section(u(1), [2, 2], [3, 2]), &
                      whole(1:2, 1:1)*reshape([2, 1], [2, 1])), 'an accumulation between blocks')
    call ok(clmv_halo_group_release(group))
  end subroutine

  subroutine the_caller_can_carry_the_messages()
    real(dp), target :: a(5, 1), sent
    type(clmv_view) :: u
    type(clmv_halo) :: halo
    type(clmv_halo_info) :: info
    type(clmv_halo_message) :: message
    a = numbered(5, 1)
    u = uploaded(clmv_view_host(a))
    call ok(clmv_halo_create(on%context, halo))
    call ok(clmv_halo_add_field(halo, u, clmv_field_options(1, CLMV_RULE_KEEP, grid_axes=1)))
    call ok(clmv_halo_set_neighbour(halo, [1], 7))
    call ok(clmv_halo_build(halo))
    call ok(clmv_halo_get_info(halo, CLMV_STAGE_UPDATE, info))
    call ok(clmv_halo_get_message(halo, CLMV_STAGE_UPDATE, 1, message))
    call ok(clmv_enqueue_halo_pack(halo, on%queue, CLMV_STAGE_UPDATE))
    call copy(clmv_view_host(sent), &
              clmv_view_buffer(info%send_buffer, 0.0_dp, offset=message%send_offset))
    call expect(message%rank == 7 .and. same(sent, a(4, 1)), 'the message')
    a(5, 1) = -3
    call copy(clmv_view_buffer(info%receive_buffer, 0.0_dp, offset=message%receive_offset), &
              clmv_view_host(a(5, 1)))
    call ok(clmv_enqueue_halo_unpack(halo, on%queue, CLMV_STAGE_UPDATE))
    call expect(holds(u, a), 'the answer')
    call refused(clmv_halo_get_message(halo, CLMV_STAGE_UPDATE, 0, message), CLMV_ERROR_ARGUMENT, &
                 'index is 0, and must be 1 to 1')
    call ok(clmv_halo_release(halo))
  end subroutine

  subroutine a_halo_keeps_a_refusal_for_its_build()
    integer, target :: a(5)
    type(clmv_halo) :: halo
    type(clmv_halo_group) :: group
    call ok(clmv_halo_create(on%context, halo))
    call refused(clmv_halo_add_field(halo, clmv_view_host(a), clmv_field_options(1, value=0.5)), &
                 CLMV_ERROR_TYPE, 'cannot hold value')
    call refused(clmv_halo_build(halo), CLMV_ERROR_TYPE, 'cannot hold value')
    call refused(clmv_halo_group_create([halo], group), CLMV_ERROR_TYPE, 'cannot hold value')
    call ok(clmv_halo_release(halo))
  end subroutine

end module
