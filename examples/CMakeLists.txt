foreach(example halo_ring interleave)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE clmove_support)
endforeach()
