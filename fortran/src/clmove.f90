! What programs use. The modules above are its parts, and may change in any release.
module clmove
  use clmove_header
  use clmove_errors, only: clmv_last_error, clmv_status_name, clmv_check
  use clmove_names
  use clmove_views, only: clmv_view, clmv_view_buffer, clmv_view_address, clmv_shape, clmv_lbound, &
                          clmv_ubound
  use clmove_sections
  use clmove_host_views
  use clmove_contexts
  use clmove_devices
  use clmove_moves
  use clmove_reductions, only: clmv_enqueue_reduce, clmv_enqueue_dot
  use clmove_plans
  use clmove_boundaries, only: clmv_field_options
  use clmove_grids
  use clmove_halos
  use clmove_halo_runs
  use clmove_halo_groups
  use clmove_redistributions
  use clmove_points, only: clmv_points
  use clmove_stencils
  use clmove_filters
  use clmove_stencil_runs
  implicit none
end module
