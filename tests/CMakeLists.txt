# docs/testing.md says what each test checks. support/ defines the functions that the others use.
foreach(folder support system layout copy halo reduce stencil header programs vendors mpi fortran install fuzz stress faults)
  add_subdirectory(${folder})
endforeach()
