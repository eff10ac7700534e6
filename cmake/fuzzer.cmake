# It needs nothing else of the tests. Taking one file of the tuner spares a build of the layers below it.
add_executable(fuzzer tests/fuzz/libfuzzer/entry.cpp tests/fuzz/readers.cpp tuner/store/plan_text.cpp)
target_include_directories(fuzzer PRIVATE . tests)
target_compile_definitions(fuzzer PRIVATE PARAISO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzzer PRIVATE paraiso_dsl paraiso_data yaml-cpp::yaml-cpp -fsanitize=fuzzer)
