# Run with cmake -P: writes OUTPUT, in which prebuilt_runtime gives the bytes of OBJECT, which COMPILER made.
file(READ ${OBJECT} hex HEX)
string(REGEX REPLACE ".." "\\\\x\\0" bytes "${hex}")
file(WRITE ${OUTPUT} "#include \"toolchain/compiler.hpp\"

paraiso::toolchain::PrebuiltObject paraiso::toolchain::prebuilt_runtime() {
  static const char kBytes[] = \"${bytes}\";
  return {R\"embedded(${COMPILER})embedded\", {kBytes, sizeof kBytes - 1}};
}
")
