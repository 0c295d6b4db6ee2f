! The tests of the module clmove that need no MPI.
program test_fortran
  use checks
  use test_views
  use test_moves
  use test_halos
  use test_stencils
  implicit none
  call ok(clmv_device_open(on))
  call run_view_tests()
  call run_move_tests()
  call run_halo_tests()
  call run_stencil_tests()
  call ok(clmv_device_close(on))
end program
