# Run when a wheel is installed: copies the libraries that `program` needs, but for those that come with a C++ compiler.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+|gomp|mpi.*)\\.so")
file(MAKE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/lib)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${CMAKE_INSTALL_PREFIX}/lib/${name})
endforeach()
