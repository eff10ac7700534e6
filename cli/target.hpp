// From the options to a back end and a GPU.
#pragma once

#include "cli/command.hpp"
#include "runner/ranks/communicator.hpp"
#include "toolchain/target.hpp"
#include "vvm/plan.hpp"

namespace paraiso::cli {

/// That of `--backend`, or CUDA if `--gpu` or the knobs are for a GPU. Nothing if they leave it open.
[[nodiscard]] std::optional<toolchain::Backend> asked_backend(const Arguments& arguments,
                                                              const vvm::Knobs& pinned);

/// The GPU that plans are chosen for. It is the leader's own if the command runs CUDA, and it throws
/// EnvironmentError if there is none. Otherwise it is that of `--gpu`, the machine's, or an H100.
[[nodiscard]] toolchain::Gpu chosen_gpu(const Arguments& arguments, toolchain::Backend backend,
                                        runner::Communicator& comm);

}  // namespace paraiso::cli
