// Only generated code includes the kernels' headers. This puts them under the compiler's warnings and the
// linter.
#include "runtime/gpu/kernels/all.hpp"
