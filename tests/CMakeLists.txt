find_package(GTest REQUIRED)

add_compile_definitions(PARAISO_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PARAISO_SHARED_CODE="${CMAKE_CURRENT_BINARY_DIR}/code")

# paraiso_test(FOLDER LIBRARIES...) makes the program FOLDER_tests of the sources in tests/FOLDER.
function(paraiso_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  unite_folders(${folder}_tests ${CMAKE_CURRENT_SOURCE_DIR} ${sources})
  target_link_libraries(${folder}_tests PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  target_include_directories(${folder}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # The others take longer to optimise than to run.
  if(NOT folder STREQUAL math)
    target_compile_options(${folder}_tests PRIVATE -O0)
  endif()
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()

paraiso_test(math paraiso_vvm)
# Wide vectors are passed in memory where the processor lacks them. None leaves this program.
target_compile_options(math_tests PRIVATE -Wno-psabi)
paraiso_test(vvm paraiso_vvm)
paraiso_test(dsl paraiso_dsl)
paraiso_test(data paraiso_data)

paraiso_test(fuzz paraiso_dsl paraiso_data paraiso_tuner)

# Every plan costs a compilation, so the two halves of a program's tests run side by side.
function(halve_test folder)
  add_test(NAME ${folder}_rest COMMAND ${folder}_tests)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=0" TIMEOUT 3600)
  set_tests_properties(${folder}_rest PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=1" TIMEOUT 3600)
endfunction()

add_library(random_programs STATIC random/random_recipe.cpp random/random_trials.cpp)
target_link_libraries(random_programs PUBLIC GTest::gtest paraiso_dsl paraiso_runner)
target_include_directories(random_programs PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
paraiso_test(plans random_programs)
halve_test(plans)
if(NOT PARAISO_SANITIZE)
  # Only the solvers are instrumented, which needs no second build of the program.
  add_executable(plans_sanitized_tests $<TARGET_OBJECTS:plans_tests>)
  target_link_libraries(plans_sanitized_tests PRIVATE GTest::gtest_main GTest::gmock random_programs ${sanitizers})
  add_test(NAME plans_sanitized COMMAND plans_sanitized_tests --gtest_filter=*RandomPlans*:*StencilPlans*/18:*StencilPlans*/20)
  set_tests_properties(plans_sanitized PROPERTIES TIMEOUT 3600 ENVIRONMENT
    "PARAISO_FIRST_SEED=18;PARAISO_SEEDS=5;PARAISO_CXXFLAGS=-O0 -g1 ${sanitizers} -fno-sanitize-recover=all")

  add_executable(plans_threads_tests $<TARGET_OBJECTS:plans_tests> shims/openmp_shim.cpp)
  target_link_libraries(plans_threads_tests PRIVATE GTest::gtest_main GTest::gmock random_programs -fsanitize=thread)
  set_target_properties(plans_threads_tests PROPERTIES ENABLE_EXPORTS ON)
  # ThreadSanitizer needs its own addresses, which a randomised layout may take.
  add_test(NAME plans_threads COMMAND setarch --addr-no-randomize $<TARGET_FILE:plans_threads_tests> --gtest_filter=*WhenSkewed*)
  set_tests_properties(plans_threads PROPERTIES TIMEOUT 3600 SKIP_REGULAR_EXPRESSION "failed to set personality" ENVIRONMENT
    "PARAISO_FIRST_SEED=36;TSAN_OPTIONS=halt_on_error=1;PARAISO_CXXFLAGS=-O0 -g1 -fsanitize=thread")
endif()
paraiso_test(gpu random_programs paraiso_tuner ${CMAKE_DL_LIBS})
halve_test(gpu)
paraiso_test(nvcc random_programs paraiso_tuner)
set_tests_properties(nvcc PROPERTIES SKIP_REGULAR_EXPRESSION "cannot run the CUDA compiler" TIMEOUT 3600)
paraiso_test(schedule random_programs)
paraiso_test(runtime paraiso_dsl paraiso_toolchain)
target_sources(runtime_tests PRIVATE ../runtime/exec/executor.cpp ../runtime/exec/routines.cpp ../runtime/exec/lines.cpp
  ../runtime/exec/point_memory.cpp ../runtime/exec/point_sets.cpp ../runtime/exec/point_tasks.cpp ../runtime/exec/point_traffic.cpp
  ../runtime/exec/coarser_grids.cpp ../runtime/exec/resampling.cpp ../runtime/cpu/team.cpp)
find_package(OpenMP REQUIRED COMPONENTS CXX)
target_link_libraries(runtime_tests PRIVATE OpenMP::OpenMP_CXX)
paraiso_test(tuner paraiso_dsl paraiso_tuner)

# Messages stay in shared memory, and the launcher on loopback.
set(local_mpi OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo
  HYDRA_IFACE=lo UCX_TLS=self,sm)
set(any_ranks OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
foreach(shim clock_shim disk_shim driver_shim nfs_shim)
  add_library(${shim} MODULE shims/${shim}.cpp)
endforeach()
set_target_properties(driver_shim PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY driver)
add_executable(print_programs random/print_programs.cpp)
target_link_libraries(print_programs PRIVATE random_programs)
# What ptx/nvcc links in place of CUDA's runtime.
file(GLOB emulator_sources CONFIGURE_DEPENDS ../runtime/emulator/*.cpp)
add_library(ptx_runtime STATIC ptx/registry.cpp ${emulator_sources})
set_target_properties(ptx_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_include_directories(ptx_runtime PRIVATE .. ../runtime/emulator)
target_compile_options(ptx_runtime PRIVATE -fno-sanitize=all)
target_compile_definitions(plans_tests PRIVATE PTX_RUNTIME="$<TARGET_FILE:ptx_runtime>")
add_dependencies(plans_tests ptx_runtime)
# The tests build this against a generated library. This puts it under the compiler's warnings and the linter.
add_library(kernels_caller OBJECT callers/kernels.cpp)
target_include_directories(kernels_caller PRIVATE ../runtime/api/include ../runtime/emulator)
target_link_libraries(kernels_caller PRIVATE paraiso_runtime)
if(PARAISO_MPI AND MPI_FOUND)
  add_executable(ranks_tests ranks/random_ranks_test.cpp ranks/long_messages_test.cpp)
  target_link_libraries(ranks_tests PRIVATE random_programs paraiso_tuner MPI::MPI_CXX)
  add_test(NAME ranks COMMAND ${MPIEXEC_EXECUTABLE} -n 8 $<TARGET_FILE:ranks_tests>)
  # Open MPI itself leaks.
  set_tests_properties(ranks PROPERTIES ENVIRONMENT "${local_mpi};${any_ranks};ASAN_OPTIONS=detect_leaks=0" TIMEOUT 3600)

  add_library(network_shim MODULE shims/network_shim.cpp)
  target_link_libraries(network_shim PRIVATE MPI::MPI_CXX)
  # The tests build these against generated libraries. This puts them under the compiler's warnings and the linter.
  add_library(callers OBJECT callers/blast.cpp callers/blast_on_ranks.cpp ../runtime/api/src/lifetime.cpp)
  set_target_properties(callers PROPERTIES UNITY_BUILD OFF)
  target_include_directories(callers PRIVATE ../runtime/api/include)
  target_compile_definitions(callers PRIVATE MYSOLVER_MPI)
  target_link_libraries(callers PRIVATE paraiso_runtime MPI::MPI_CXX)
else()
  add_test(NAME ranks COMMAND sh -c "echo this build lacks MPI; exit 77")
  set_tests_properties(ranks PROPERTIES SKIP_RETURN_CODE 77)
endif()

# Debian's NumPy and pytest belong to the system's Python, which need not be the first on the path.
find_program(PARAISO_PYTHON python3 HINTS /usr/bin REQUIRED)
set(needs_mpi "/(cluster|outputs|ranks|libraries)/|test_(gpu|gpu_libraries|ptx|install|report|view|recipes|faults|docs|checks|solves|extern|sweep)\\.py")
file(GLOB suites CONFIGURE_DEPENDS cli/*/test_*.py)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "cli_\\1" name ${suite})
  if(suite MATCHES ${needs_mpi} AND NOT TARGET ranks_tests)
    add_test(NAME ${name} COMMAND sh -c "echo this build lacks MPI; exit 77")
  else()
    add_test(NAME ${name} COMMAND ${PARAISO_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${suite})
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT PARAISO=$<TARGET_FILE:paraiso> TIMEOUT 7200 SKIP_RETURN_CODE 77
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endforeach()

# The longest start first, so that no core idles at the end.
foreach(suite gpu gpu_rest nvcc cli_ptx plans_sanitized cli_conformance cli_gpu_conformance cli_generate_portable cli_docs)
  if(TEST ${suite})
    set_tests_properties(${suite} PROPERTIES COST 100)
  endif()
endforeach()
