// The user's C files, as text that a solver can hold, on a processor and on a GPU.
#pragma once

#include "toolchain/compiler.hpp"

namespace paraiso::toolchain {

/// It has their own headers in it, so it changes whenever those do. Throws InputError if the files cannot be
/// read, or lack one of the functions.
[[nodiscard]] vvm::LinkedCode read_linked_code(const std::vector<std::filesystem::path>& files,
                                               const std::vector<vvm::Extern>& functions);

/// A library of backends::emit_extern_table. Throws InputError, in the compiler's words, if the code is at
/// fault.
[[nodiscard]] std::filesystem::path build_extern_table(const vvm::Program& program,
                                                       const std::vector<std::filesystem::path>& files);

}  // namespace paraiso::toolchain
