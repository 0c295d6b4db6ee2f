! The part of OpenCL that clmove_devices calls.
module clmove_opencl
  use, intrinsic :: iso_c_binding
  implicit none

  integer, parameter :: CL_DEVICE_NOT_FOUND = -1
  integer(c_int32_t), parameter :: CL_DEVICE_NAME = 4139
  integer(c_int32_t), parameter :: CL_DEVICE_TYPE = 4096
  integer(c_int64_t), parameter :: CL_DEVICE_TYPE_CPU = 2
  integer(c_int64_t), parameter :: CL_DEVICE_TYPE_GPU = 4
  integer(c_int64_t), parameter :: CL_DEVICE_TYPE_ALL = 4294967295_c_int64_t
  integer(c_int64_t), parameter :: CL_MEM_READ_WRITE = 1

  interface
    integer(c_int32_t) function clGetPlatformIDs(room, platforms, count) &
      bind(C, name='clGetPlatformIDs')
      import
      integer(c_int32_t), value :: room
      type(c_ptr), intent(out) :: platforms(*)
      integer(c_int32_t), intent(out) :: count
    end function

    integer(c_int32_t) function clGetDeviceIDs(platform, type, room, devices, count) &
      bind(C, name='clGetDeviceIDs')
      import
      type(c_ptr), value :: platform
      integer(c_int64_t), value :: type
      integer(c_int32_t), value :: room
      type(c_ptr), intent(out) :: devices(*)
      integer(c_int32_t), intent(out) :: count
    end function

    integer(c_int32_t) function clGetDeviceInfo(device, question, room, answer, bytes) &
      bind(C, name='clGetDeviceInfo')
      import
      type(c_ptr), value :: device, answer, bytes
      integer(c_int32_t), value :: question
      integer(c_size_t), value :: room
    end function

    type(c_ptr) function clCreateContext(properties, count, device, notify, data, status) &
      bind(C, name='clCreateContext')
      import
      type(c_ptr), value :: properties, data
      integer(c_int32_t), value :: count
      type(c_ptr), intent(in) :: device
      type(c_funptr), value :: notify
      integer(c_int32_t), intent(out) :: status
    end function

    type(c_ptr) function clCreateCommandQueue(opencl, device, properties, status) &
      bind(C, name='clCreateCommandQueue')
      import
      type(c_ptr), value :: opencl, device
      integer(c_int64_t), value :: properties
      integer(c_int32_t), intent(out) :: status
    end function

    type(c_ptr) function clCreateBuffer(opencl, flags, bytes, host, status) &
      bind(C, name='clCreateBuffer')
      import
      type(c_ptr), value :: opencl, host
      integer(c_int64_t), value :: flags
      integer(c_size_t), value :: bytes
      integer(c_int32_t), intent(out) :: status
    end function

    integer(c_int32_t) function clWaitForEvents(count, events) bind(C, name='clWaitForEvents')
      import
      integer(c_int32_t), value :: count
      type(c_ptr), intent(in) :: events(*)
    end function

    integer(c_int32_t) function clFinish(queue) bind(C, name='clFinish')
      import
      type(c_ptr), value :: queue
    end function

    integer(c_int32_t) function clReleaseEvent(event) bind(C, name='clReleaseEvent')
      import
      type(c_ptr), value :: event
    end function

    integer(c_int32_t) function clReleaseMemObject(buffer) bind(C, name='clReleaseMemObject')
      import
      type(c_ptr), value :: buffer
    end function

    integer(c_int32_t) function clReleaseCommandQueue(queue) bind(C, name='clReleaseCommandQueue')
      import
      type(c_ptr), value :: queue
    end function

    integer(c_int32_t) function clReleaseContext(opencl) bind(C, name='clReleaseContext')
      import
      type(c_ptr), value :: opencl
    end function
  end interface
end module
