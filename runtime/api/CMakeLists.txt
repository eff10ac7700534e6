cmake_minimum_required(VERSION 3.21)
project(mysolver VERSION 1.0.0 LANGUAGES CXX)

option(MYSOLVER_MPI "Build for MPI" @WANTS_MPI@)
set(MYSOLVER_CUDA @WANTS_CUDA@ CACHE STRING "Build for a GPU too: ON, OFF or EMULATED")
option(MYSOLVER_NATIVE "Build for this machine's processor" ON)
option(MYSOLVER_SHARED "Build a shared library, which Python needs" ON)
option(MYSOLVER_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(CheckCXXCompilerFlag)
include(CheckLanguage)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The library.
file(GLOB sources src/*.cpp)
file(GLOB runtime_sources src/runtime/plan/*.cpp src/runtime/plan/tiles/*.cpp src/runtime/exec/*.cpp src/runtime/cpu/*.cpp)
if(MYSOLVER_SHARED)
  add_library(mysolver SHARED ${sources} ${runtime_sources})
else()
  add_library(mysolver STATIC ${sources} ${runtime_sources})
endif()
add_library(mysolver::mysolver ALIAS mysolver)
set_target_properties(mysolver PROPERTIES
  CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} ${runtime_sources} PROPERTIES UNITY_GROUP runtime)
set_source_files_properties(src/kernels.cpp src/recipe.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
target_include_directories(mysolver PRIVATE src PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(mysolver PRIVATE PARAISO_EXPORT=)
target_link_libraries(mysolver PRIVATE OpenMP::OpenMP_CXX)
# The same bits on every processor depend on these.
target_compile_options(mysolver PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<CONFIG:Debug>>>:-O2>
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--prec-div=true;--prec-sqrt=true;--ftz=false;-Xcompiler=-ffp-contract=off>")

function(add_flag_if_known flag)
  string(MAKE_C_IDENTIFIER "KNOWS${flag}" known)
  check_cxx_compiler_flag("${flag}" ${known})
  separate_arguments(flag)
  if(${known})
    target_compile_options(mysolver PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flag}>")
  endif()
endfunction()

if(MYSOLVER_NATIVE AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-march=|-mcpu=")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_flag_if_known(-march=native)
  else()
    add_flag_if_known(-mcpu=native)
  endif()
endif()
# Left to itself, g++ for x86 keeps row pointers in vector registers, which takes the ports that kernels need.
add_flag_if_known("-mtune=generic -mtune-ctrl=^inter_unit_moves_from_vec,^inter_unit_moves_to_vec")

set(dependencies "")
if(NOT MYSOLVER_SHARED)
  string(APPEND dependencies "enable_language(CXX)\nfind_dependency(OpenMP COMPONENTS CXX)\n")
endif()
if(MYSOLVER_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_sources(mysolver PRIVATE src/runtime/mpi/mpi_network.cpp)
  target_compile_definitions(mysolver PUBLIC MYSOLVER_MPI)
  target_link_libraries(mysolver PUBLIC MPI::MPI_CXX)
  string(APPEND dependencies "enable_language(CXX)\nset(MPI_CXX_SKIP_MPICXX ON)\nfind_dependency(MPI COMPONENTS CXX)\n")
endif()

if(MYSOLVER_CUDA)
  include(cuda.cmake)
endif()

# For `pip install`.
if(SKBUILD)
  install(TARGETS mysolver DESTINATION .)
  install(FILES mysolver.py mysolver_base.py DESTINATION .)
  return()
endif()

# Fortran and C are optional. In a cross build, their compilers may be for another processor.
macro(enable_if_present language)
  check_language(${language})
  if(CMAKE_${language}_COMPILER)
    enable_language(${language})
    string(COMPARE EQUAL "${CMAKE_${language}_LIBRARY_ARCHITECTURE}" "${CMAKE_CXX_LIBRARY_ARCHITECTURE}" has_${language})
  endif()
endmacro()

if(PROJECT_IS_TOP_LEVEL OR CMAKE_Fortran_COMPILER_LOADED)
  enable_if_present(Fortran)
endif()
set(targets mysolver)
if(has_Fortran)
  add_library(mysolver_fortran STATIC fortran/mysolver.f90)
  add_library(mysolver::fortran ALIAS mysolver_fortran)
  set_target_properties(mysolver_fortran PROPERTIES
    EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules POSITION_INDEPENDENT_CODE ON)
  target_include_directories(mysolver_fortran PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/modules>)
  target_link_libraries(mysolver_fortran PUBLIC mysolver)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/modules/ TYPE INCLUDE)
  list(APPEND targets mysolver_fortran)
endif()

# The examples cannot link if the caller is to supply functions.
set(lacks_externs @LACKS_EXTERNS@)
if(MYSOLVER_EXAMPLES AND NOT lacks_externs)
  add_executable(mysolver_example examples/example.cpp)
  target_compile_features(mysolver_example PRIVATE cxx_std_17)
  target_link_libraries(mysolver_example PRIVATE mysolver)
  enable_if_present(C)
  if(has_C)
    add_executable(mysolver_example_c examples/example.c)
    target_link_libraries(mysolver_example_c PRIVATE mysolver)
  endif()
  if(has_Fortran)
    add_executable(mysolver_example_fortran examples/example.f90)
    set_target_properties(mysolver_example_fortran PROPERTIES LINKER_LANGUAGE Fortran)
    target_link_libraries(mysolver_example_fortran PRIVATE mysolver_fortran)
  endif()
endif()

# Installation, as a CMake package.
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/mysolver)
install(TARGETS ${targets} EXPORT mysolver)
install(EXPORT mysolver NAMESPACE mysolver:: FILE mysolverTargets.cmake DESTINATION ${package})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES mysolver.py mysolver_base.py fortran/mysolver.f90 README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/mysolver)
file(WRITE ${PROJECT_BINARY_DIR}/mysolverConfig.cmake
  "include(CMakeFindDependencyMacro)\n${dependencies}include(\${CMAKE_CURRENT_LIST_DIR}/mysolverTargets.cmake)\n")
write_basic_package_version_file(mysolverConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mysolverConfig.cmake ${PROJECT_BINARY_DIR}/mysolverConfigVersion.cmake
  DESTINATION ${package})
