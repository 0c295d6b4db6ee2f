# Joins the parts in src/ into the one file clmove.f90, which is what programs compile.

# Each uses only those before it.
set(clmove_fortran_parts
  header errors names lists elements views sections host_views contexts opencl devices
  move_options moves reductions plans boundaries grids halo_types halos halo_runs halo_groups
  redistributions points stencil_types stencils filters stencil_runs clmove)

# The types of clmv_view_host, as TYPE:KIND:ZERO. It takes each with the ranks 0 to 7.
set(clmove_fortran_types
  integer:c_int8_t:0 integer:c_int16_t:0 integer:c_int32_t:0 integer:c_int64_t:0
  real:c_float:0.0 real:c_double:0.0 complex:c_float:0.0 complex:c_double:0.0
  logical:c_bool:.false. logical::.false.)

function(clmove_fortran_host_views folder result)
  file(READ "${folder}/host_scalar.f90.in" template_0)
  file(READ "${folder}/host_array.f90.in" array_template)
  set(max_rank 7)
  set(procedures "")
  set(functions "")
  foreach(entry IN LISTS clmove_fortran_types)
    string(REGEX MATCH "(.*):(.*):(.*)" entry "${entry}")
    set(base "${CMAKE_MATCH_1}")
    set(kind "${CMAKE_MATCH_2}")
    set(zero "${CMAKE_MATCH_3}")
    set(type "${base}")
    set(stem "${base}")
    if(kind)
      set(type "${base}(${kind})")
      set(stem "${base}_${kind}")
      set(zero "${zero}_${kind}")
    endif()
    if(base STREQUAL "complex")
      set(zero "(${zero}, ${zero})")
    endif()
    set(template "${template_0}")
    set(colons ":")
    set(subscripts "at(1)")
    foreach(rank RANGE ${max_rank})
      if(rank GREATER 1)
        string(APPEND colons ", :")
        string(APPEND subscripts ", at(${rank})")
      endif()
      set(name "${stem}_${rank}")
      string(CONFIGURE "${template}" function @ONLY)
      string(APPEND functions "${function}")
      list(APPEND procedures "    module procedure view_of_${name}")
      set(template "${array_template}")
    endforeach()
  endforeach()
  list(JOIN procedures "\n" procedures)
  file(READ "${folder}/host_views.f90.in" template)
  string(CONFIGURE "${template}" text @ONLY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(clmove_fortran_assemble folder output)
  set(whole "! clmove ${PROJECT_VERSION} for Fortran 2008. Compile this file with your program, link libclmove and
! OpenCL, and `use clmove`. The manual is docs/fortran.md, and clmove.h says what each call does.
!
! SPDX-License-Identifier: MIT\n")
  foreach(part IN LISTS clmove_fortran_parts)
    if(part STREQUAL "host_views")
      clmove_fortran_host_views("${folder}" text)
    else()
      file(READ "${folder}/${part}.f90" text)
    endif()
    string(APPEND whole "\n${text}")
  endforeach()
  # This leaves the file alone if it has not changed, and so rebuilds nothing.
  file(WRITE "${output}.new" "${whole}")
  configure_file("${output}.new" "${output}" COPYONLY)
  file(GLOB parts "${folder}/*")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
endfunction()
