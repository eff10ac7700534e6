# Run with cmake -P: writes OUTPUT, in which FUNCTION gives the text of FILES, which are relative to ROOT.
set(rows "")
foreach(path IN LISTS FILES)
  file(READ ${ROOT}/${path} text)
  string(APPEND rows "    {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

std::span<const paraiso::toolchain::SourceFile> paraiso::${FUNCTION}() {
  static const toolchain::SourceFile kFiles[] = {
${rows}  };
  return kFiles;
}
")
