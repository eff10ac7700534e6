# All that ships in a solver or a library is built into the program as text.
embed(toolchain compiler.hpp runtime_files runtime/*)

set(solver_flags "")
if(PARAISO_SANITIZE)
  # ASan checks every access of a kernel. The checks left out would triple the time to compile one.
  string(JOIN " " solver_flags -O1 ${sanitizer_flags} -fno-sanitize=null,alignment,pointer-overflow,object-size
    -fno-sanitize-address-use-after-scope)
endif()
target_compile_definitions(paraiso_toolchain PRIVATE PARAISO_SOLVER_FLAGS="${solver_flags}")

# Nothing links this. It puts them under the compiler's warnings and the linter.
if(PARAISO_TESTS)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  file(GLOB solver_sources CONFIGURE_DEPENDS runtime/exec/*.cpp runtime/cpu/*.cpp runtime/gpu/*.cpp runtime/emulator/*.cpp runtime/api/src/*.cpp)
  add_library(paraiso_shipped OBJECT ${solver_sources})
  unite_folders(paraiso_shipped ${PROJECT_SOURCE_DIR}/runtime ${solver_sources})
  target_compile_options(paraiso_shipped PRIVATE -O0)
  target_include_directories(paraiso_shipped PRIVATE runtime/api/include runtime/emulator)
  target_link_libraries(paraiso_shipped PRIVATE paraiso_runtime OpenMP::OpenMP_CXX)
endif()
