"""The cases of the suite scale that need MPI."""
