! A plate with one hot edge, relaxed on the device until it is steady. The centre must then have the
! mean of the four edges.
!
! This file builds alone:
!   gfortran $(pkg-config --variable=sourcedir clmove-fortran)/clmove.f90 hot_plate.f90 \
!     $(pkg-config --libs clmove-fortran)
program hot_plate
  use clmove
  implicit none

  integer, parameter :: N = 63, MIDDLE = (N + 1)/2, STEPS_BETWEEN_LOOKS = 500, MOST_STEPS = 20000
  real, parameter :: HOT = 100, STEADY = 1e-4
  character(len=*), parameter :: BODY = &
    't_next = 0.25f * (t(-1,0) + t(1,0) + t(0,-1) + t(0,1));'// &
    'change_next = t_next - t(0,0);'

  ! A variable needs the target attribute to have a view.
  real, target :: edge(N), change, centre(1, 1)
  type(clmv_device) :: device
  type(clmv_view) :: t
  type(clmv_stencil) :: relax
  integer :: steps

  call clmv_check(clmv_device_open(device))
  print '(2a)', 'A hot plate in Fortran, on ', trim(device%name)

  ! On the device: allocate (t(0:N+1, 0:N+1)); t = 0; t(0, 1:N) = edge
  edge = HOT
  call clmv_check(clmv_allocate(device, t, mold=0.0, lower=[0, 0], upper=[N + 1, N + 1]))
  call clmv_check(clmv_enqueue_fill(device%context, device%queue, t, 0))
  call clmv_check(clmv_enqueue_copy(device%context, device%queue, &
                                    clmv_view_section(t, [0, 1], [0, N]), &
                                    clmv_view_spread(clmv_view_host(edge), 1, 1)))

  call clmv_check(clmv_stencil_create(device%context, BODY, 2, relax))
  call clmv_check(clmv_stencil_add_field(relax, 't', t, clmv_field_options(rule=CLMV_RULE_KEEP)))
  call clmv_check(clmv_stencil_add_reduction(relax, 'change', CLMV_REDUCTION_MAX_ABS, &
                                             clmv_view_host(change)))
  call clmv_check(clmv_stencil_build(relax))
  do steps = STEPS_BETWEEN_LOOKS, MOST_STEPS, STEPS_BETWEEN_LOOKS
    call clmv_check(clmv_enqueue_stencil(relax, device%queue, STEPS_BETWEEN_LOOKS))
    if (change < STEADY) exit
  end do

  call clmv_check(clmv_enqueue_copy(device%context, device%queue, clmv_view_host(centre), &
                                    clmv_view_section(t, [MIDDLE, MIDDLE], [MIDDLE, MIDDLE])))
  print '(a, i0, a, f0.1, a, f0.1)', 'After ', steps, ' steps the centre has ', centre, &
    ' degrees, and should have ', HOT/4

  call clmv_check(clmv_stencil_release(relax))
  call clmv_check(clmv_deallocate(t))
  call clmv_check(clmv_device_close(device))
  if (.not. abs(centre(1, 1) - HOT/4) < 0.2) error stop 'the centre is wrong'
end program
