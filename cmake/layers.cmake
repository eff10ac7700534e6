# With CMAKE_UNITY_BUILD, each folder of a layer is compiled and linted as one file, which saves reading the same
# headers for each source. So a name in an unnamed namespace must be unique in its folder and those below it.
function(unite_folders target root)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${root} OUTPUT_VARIABLE path)
    string(REGEX MATCH "^[^/]*/" folder ${path})
    string(MAKE_C_IDENTIFIER "${target}_${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# paraiso_layer(FOLDER [WHOLE] [SOURCES PATTERNS...] LINKS LIBRARIES...) makes the library paraiso_FOLDER of the sources in
# FOLDER. A WHOLE one is compiled as a single file. Its include path holds a link to that folder alone, so including a
# layer that is not linked fails.
function(paraiso_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer WHOLE "" "SOURCES;LINKS")
  set(root ${PROJECT_SOURCE_DIR}/${folder})
  if(NOT layer_SOURCES)
    set(layer_SOURCES *.cpp)
  endif()
  list(TRANSFORM layer_SOURCES PREPEND ${root}/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer_SOURCES})
  add_library(paraiso_${folder} STATIC ${sources})
  if(layer_WHOLE)
    set(root ${PROJECT_SOURCE_DIR})
  endif()
  unite_folders(paraiso_${folder} ${root} ${sources})

  set(include_root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_root}/${folder} SYMBOLIC)
  target_include_directories(paraiso_${folder} PUBLIC ${include_root})
  target_link_libraries(paraiso_${folder} ${layer_LINKS})
endfunction()

# embed(LAYER HEADER FUNCTION PATTERNS...) puts the text of files into a layer, whose HEADER declares FUNCTION to list them.
macro(embed layer header function)
  file(GLOB_RECURSE ${function} CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(FILTER ${function} EXCLUDE REGEX "__pycache__|/\\.")
  add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/${function}.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${${function}}" -DHEADER=${layer}/${header}
            -DFUNCTION=${layer}::${function} -DOUTPUT=${PROJECT_BINARY_DIR}/${function}.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${${function}} cmake/embed.cmake
    VERBATIM)
  target_sources(paraiso_${layer} PRIVATE ${PROJECT_BINARY_DIR}/${function}.cpp)
endmacro()
