! The library's version, and the names of its constants. A number that names nothing gives ''.
module clmove_names
  use clmove_c
  use clmove_errors
  implicit none
  private
  public :: clmv_version, clmv_type_size, clmv_type_name, clmv_route_name, clmv_transfer_name
  public :: clmv_operation_name, clmv_reduction_name, clmv_rule_name, clmv_schedule_name

contains

  function clmv_version() result(version)
    character(len=:), allocatable :: version
    version = from_c_string(c_clmv_version())
  end function

  integer function clmv_type_size(type)
    integer, intent(in) :: type
    clmv_type_size = int(c_clmv_type_size(int(type, c_int)))
  end function

  function clmv_type_name(type) result(name)
    integer, intent(in) :: type
    character(len=:), allocatable :: name
    name = from_c_string(c_clmv_type_name(int(type, c_int)))
  end function

  function clmv_route_name(route) result(name)
    integer, intent(in) :: route
    character(len=:), allocatable :: name
    name = from_c_string(c_clmv_route_name(int(route, c_int)))
  end function

  function clmv_transfer_name(transfer) result(name)
    integer, intent(in) :: transfer
    character(len=:), allocatable :: name
    name = from_c_string(c_clmv_transfer_name(int(transfer, c_int)))
  end function

  function clmv_operation_name(operation) result(name)
    integer, intent(in) :: operation
    character(len=:), allocatable :: name
    name = from_c_string(c_clmv_operation_name(int(operation, c_int)))
  end function

  function clmv_reduction_name(reduction) result(name)
    integer, intent(in) :: reduction
    character(len=:), allocatable :: name
    name = from_c_string(c_clmv_reduction_name(int(reduction, c_int)))
  end function

  function clmv_rule_name(rule) result(name)
    integer, intent(in) :: rule
    character(len=:), allocatable :: name
    name = from_c_string(c_clmv_rule_name(int(rule, c_int)))
  end function

  function clmv_schedule_name(schedule) result(name)
    integer, intent(in) :: schedule
    character(len=:), allocatable :: name
    name = from_c_string(c_clmv_schedule_name(int(schedule, c_int)))
  end function

end module
