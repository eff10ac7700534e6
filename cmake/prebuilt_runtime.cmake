# The runtime takes longer to compile than most solvers, and depends on neither the recipe nor the processor. So it is
# compiled now and built into the program. A command of its own keeps out flags that are meant for the program alone.
set(prebuilt ${PROJECT_BINARY_DIR}/prebuilt_runtime)
file(GLOB prebuilt_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} runtime/plan/*.cpp runtime/plan/tiles/*.cpp runtime/exec/*.cpp runtime/cpu/*.cpp)
list(TRANSFORM prebuilt_sources REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" includes ${prebuilt_sources})
file(CONFIGURE OUTPUT ${prebuilt}.cpp CONTENT "${includes}")

execute_process(COMMAND ${CMAKE_CXX_COMPILER} --version OUTPUT_VARIABLE compiler_version)
string(REGEX MATCH "[^\n]*" compiler_version "${compiler_version}")

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_custom_command(
    OUTPUT ${prebuilt}.o
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 $<IF:$<BOOL:${PARAISO_SANITIZE}>,-O0,-O2> ${sanitizer_flags} -fopenmp -fPIC
            -DPARAISO_PREBUILT -fvisibility=hidden -ffp-contract=off -fno-math-errno -I ${PROJECT_SOURCE_DIR} -c ${prebuilt}.cpp -o ${prebuilt}.o
    DEPENDS ${runtime_files} ${prebuilt}.cpp
    VERBATIM)
else()
  add_custom_command(OUTPUT ${prebuilt}.o COMMAND ${CMAKE_COMMAND} -E touch ${prebuilt}.o)
endif()

add_custom_command(
  OUTPUT ${prebuilt}_bytes.cpp
  COMMAND ${CMAKE_COMMAND} -DOBJECT=${prebuilt}.o "-DCOMPILER=${compiler_version}" -DOUTPUT=${prebuilt}_bytes.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_object.cmake
  DEPENDS ${prebuilt}.o cmake/embed_object.cmake
  VERBATIM)
# In a target of its own, it does not hold up the layer's other files.
add_library(paraiso_prebuilt_runtime STATIC ${prebuilt}_bytes.cpp)
set_target_properties(paraiso_prebuilt_runtime PROPERTIES UNITY_BUILD OFF)
target_include_directories(paraiso_prebuilt_runtime PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(paraiso_toolchain PRIVATE paraiso_prebuilt_runtime)
