! Stencils and time loops, against loops in Fortran. All numbers are exact in a double. Each build
! compiles kernels, so one stencil has many features.
module test_stencils
  use checks
  implicit none

  integer, parameter :: NX = 9, NY = 7, STEPS = 4
  type(clmv_stencil_options), parameter :: &
    PLAIN = clmv_stencil_options(schedule=CLMV_SCHEDULE_PLAIN)

  ! The state of a time loop, as Fortran computes it.
  type :: loop
    real(dp) :: u(NX, NY), table(2, 3), k, picture(NX, NY), peak, traces(STEPS, 2)
    integer :: source(2)
  end type

contains

  subroutine run_stencil_tests()
    call a_time_loop_counts_from_1()
    call weights_have_the_order_of_the_field()
    call a_stencil_keeps_a_refusal_for_its_build()
  end subroutine

  subroutine advance(self, damping, pulse)
    type(loop), intent(inout) :: self
    real(dp), intent(in) :: damping(NY), pulse(STEPS, 1)
    real(dp) :: flux(NX, NY)
    integer :: step
    do step = 1, STEPS
      flux = self%k*cshift(self%u, 1, 1) - eoshift(self%u, -1, 0.0_dp, 2)
      self%u = eoshift(flux, 1, 3.0_dp, 2)*spread(damping, 1, NX) + self%table(2, 2)
      self%u(2:4, 6:) = step - 1
      self%peak = maxval(abs(flux))
      self%picture = flux
      self%u(self%source(1), self%source(2)) = &
        self%u(self%source(1), self%source(2)) + pulse(step, 1)
      self%traces(step, 1) = 1.5_dp*self%u(1, 3) + 0.5_dp*self%u(2, 3)
      self%traces(step, 2) = 2*self%u(NX, NY) - self%u(5, 1)
    end do
  end subroutine

  subroutine a_time_loop_counts_from_1()
    type(loop) :: wanted
    real(dp), target :: a(NX, NY), table(2, 3), damping(NY), pulse(STEPS, 1), traces(STEPS, 2)
    real(dp), target :: picture(NX, NY), peak
    type(clmv_field_options) :: ring, lid
    type(clmv_view) :: u, v
    type(clmv_points) :: shot, probes(2)
    type(clmv_stencil) :: s
    type(clmv_stencil_info) :: info
    character(len=:), allocatable :: words
    a = numbered(NX, NY)
    table = numbered(2, 3)
    damping = [1, 2, -1, 3, 1, -2, 2]
    pulse = numbered(STEPS, 1)
    u = uploaded(clmv_view_host(a))
    ring%rule(:, 1) = CLMV_RULE_WRAP
    lid%value(2, 2) = 3
    probes(1) = clmv_points('u', reshape([1.25_dp, 3.0_dp], [2, 1]), clmv_view_host(traces(:, 1:1)), &
                            weights=[2.0_dp])
    probes(2) = clmv_points('u', reshape([NX, NY, 5, 1], [2, 2, 1]), &
                            reshape([2.0_dp, -1.0_dp], [2, 1]), clmv_view_host(traces(:, 2:2)))
    call ok(clmv_stencil_create(on%context, 'flux_next = times(k, u(1,0)) - u(0,-1);'// &
                                'peak_next = flux_next; picture_next = flux_next;', 2, s, [1, 1]))
    call ok(clmv_stencil_set_functions(s, 'double times(double a, double b) { return a * b; }'))
    call ok(clmv_stencil_add_stage(s, 'u_next = flux(0,1) * damping(0,0) + table[3];'))
    call ok(clmv_stencil_add_stage(s, 'if (on) u_next = CLMV_STEP;', [2, 6], [4, huge(0)]))
    call ok(clmv_stencil_add_field(s, 'u   ', u, ring))
    call ok(clmv_stencil_add_input(s, 'damping', clmv_view_spread(clmv_view_host(damping), 1, 1)))
    call ok(clmv_stencil_add_temporary(s, 'flux', u, boundary=lid))
    call ok(clmv_stencil_add_output(s, 'picture', clmv_view_host(picture)))
    call ok(clmv_stencil_add_reduction(s, 'peak', CLMV_REDUCTION_MAX_ABS, clmv_view_host(peak)))
    call ok(clmv_stencil_add_param(s, 'k', 0.5_dp))
    call ok(clmv_stencil_add_param(s, 'on', .true.))
    call ok(clmv_stencil_add_array_param(s, 'table', uploaded(clmv_view_host(table))))
    call ok(clmv_stencil_add_sources(s, clmv_points('u', reshape([8, 2], [2, 1]), &
                                                    clmv_view_host(pulse))))
    call ok(clmv_stencil_add_receivers(s, probes(1)))
    call ok(clmv_stencil_add_receivers(s, probes(2)))
    call ok(clmv_stencil_build(s))
    call ok(clmv_enqueue_stencil(s, on%queue, STEPS))
    wanted = loop(a, table, 0.5_dp, 0, 0, 0, [8, 2])
    call advance(wanted, damping, pulse)
    call compare(u)

    a = wanted%u
    wanted%table = -table
    wanted%k = 2
    wanted%source = [1, NY]
    table = wanted%table
    shot = clmv_points('u', reshape(wanted%source, [2, 1]), clmv_view_host(pulse))
    call ok(clmv_allocate(on, v, u))
    call ok(clmv_stencil_set_step(s, 0))
    call ok(clmv_stencil_set_param(s, 'k', 2.0_dp))
    call ok(clmv_stencil_rebind(s, ['table'], [uploaded(clmv_view_host(table))]))
    call ok(clmv_stencil_rebind_points(s, [shot], probes))
    call ok(clmv_enqueue_stencil_into(s, on%queue, STEPS, dst=[v]))
    call advance(wanted, damping, pulse)
    call compare(v)
    call expect(holds(u, a), 'the source of a run stays')

    call ok(clmv_stencil_get_info(s, info))
    call ok(clmv_stencil_explain(s, words))
    call expect(info%step == STEPS .and. index(words, 'flux') > 0, 'its description: '//words)
    call refused(clmv_stencil_set_param(s, 'k', 2.0_c_float), CLMV_ERROR_TYPE, 'double')
    call refused(clmv_stencil_set_param(s, 'k', (1, 2)), CLMV_ERROR_TYPE, '"k" must be an integer')
    call refused(clmv_stencil_rebind(s, ['u'], [u, v]), CLMV_ERROR_ARGUMENT, 'size of views is 2')
    call refused(clmv_enqueue_stencil_into(s, on%queue, 1, [v], [clmv_view()]), &
                 CLMV_ERROR_ARGUMENT, 'src(1) has not been made')
    shot = clmv_points('u', reshape([1], [1, 1]), clmv_view_host(pulse))
    call refused(clmv_stencil_rebind_points(s, [shot], [clmv_points ::]), CLMV_ERROR_ARGUMENT, &
                 'dimension 1 of cells is 1, and must be 2')
    call ok(clmv_stencil_release(s))
  contains
    subroutine compare(field)
      type(clmv_view), intent(in) :: field
      call expect(holds(field, wanted%u), 'the field')
      call expect(all(same(picture, wanted%picture)), 'the output')
      call expect(same(peak, wanted%peak), 'the reduction')
      call expect(all(same(traces, wanted%traces)), 'the receivers')
    end subroutine
  end subroutine

  subroutine weights_have_the_order_of_the_field()
    type(clmv_field_options), parameter :: RING = clmv_field_options(rule=CLMV_RULE_WRAP)
    real(dp), target :: a(NX, NY), cube(5, 4, 6)
    real(dp) :: wanted(NX, NY), wanted_cube(5, 4, 6), weights(3, 2, 5)
    type(clmv_stencil) :: s
    cube = reshape(numbered(20, 6), shape(cube))
    weights = 0
    weights(3, 2, 3) = 1
    weights(2, 1, 5) = 100
    wanted_cube = cshift(cube, 1, 1) + 100*cshift(cshift(cube, -1, 2), 2, 3)
    call ok(clmv_stencil_create_from_weights(on%context, clmv_view_host(cube), weights, s, &
                                             RING, PLAIN))
    call ok(clmv_stencil_build(s))
    call run_once()
    call expect(all(same(cube, wanted_cube)), 'weights of rank 3')

    a = numbered(NX, NY)
    wanted = 100*cshift(a, -1, 2) + cshift(a, 1, 1)
    call ok(clmv_stencil_create_from_weights(on%context, clmv_view_host(a), sum(weights, 3), &
                                             s, RING, PLAIN))
    call ok(clmv_stencil_build_across(s, [on%context], [1.0_dp]))
    call run_once()
    call expect(all(same(a, wanted)), 'weights of rank 2')

    wanted = cshift(a, -1, 1) + 2*a
    wanted = 3*cshift(wanted, 1, 2)
    call ok(clmv_stencil_create_from_factors(on%context, clmv_view_host(a), s, [1.0_dp, 2.0_dp], &
                                             [0.0_dp, 0.0_dp, 3.0_dp], boundary=RING, &
                                             options=PLAIN))
    call ok(clmv_stencil_build(s))
    call run_once()
    call expect(all(same(a, wanted)), 'factors')
    call refused(clmv_stencil_create_from_weights(on%context, clmv_view_host(a), [1.0_dp], s), &
                 CLMV_ERROR_MISMATCH, 'the weights are for the rank 1')
  contains
    subroutine run_once()
      call ok(clmv_enqueue_stencil(s, on%queue, 1))
      call ok(clmv_stencil_release(s))
    end subroutine
  end subroutine

  subroutine a_stencil_keeps_a_refusal_for_its_build()
    type(clmv_stencil) :: s
    call refused(clmv_stencil_create(on%context, '', 2, s, [1]), CLMV_ERROR_ARGUMENT, 'radius is 1')
    call ok(clmv_stencil_create(on%context, '', 1, s))
    call refused(clmv_stencil_add_stage(s, 'u_next = 1;', first=[0]), CLMV_ERROR_INDEX, 'from 1')
    call refused(clmv_stencil_build(s), CLMV_ERROR_INDEX, 'from 1')
    call ok(clmv_stencil_release(s))
  end subroutine

end module
