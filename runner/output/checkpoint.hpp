// Checkpoints: a solver's whole state, for any plan and number of ranks. docs/outputs.md has the format.
#pragma once

#include "data/hdf5/hdf5.hpp"
#include "runner/output/writers/writer.hpp"

namespace paraiso::runner {

constexpr std::int64_t kCheckpointVersion = 2;

[[nodiscard]] std::string checkpoint_name(std::int64_t step);
/// Those in a folder that have such names, the newest first.
[[nodiscard]] std::vector<std::string> checkpoints_in(const Folder& folder);

/// What a checkpoint and a recipe must agree on, each in the words of a refusal.
[[nodiscard]] Json identity_of(const vvm::Program& program, const vvm::Problem& problem);
/// Throws EnvironmentError if it is damaged, and InputError if it is of a later version.
[[nodiscard]] Json header_of(const data::Hdf5& file, const std::filesystem::path& path);

/// Copies the state, adds its description to the leader's `header`, and leaves the rest to the spool. That
/// calls `before` once the disk has the fields, then publishes the file, and calls `after`.
void write_checkpoint(const WriterContext& context, Json header, const std::function<void()>& before,
                      const std::function<void()>& after);

struct Checkpoint {
  std::filesystem::path path;
  Json header;
  std::vector<std::string> damaged;  ///< The names of newer ones.
  std::string faults;                ///< What is wrong with those, a line for each.
};

/// Puts the solver in the state of the newest good one, and changes no file. Nothing if there is none at all.
/// Throws InputError if none is good and has this grid and these fields. `run_id` is the folder's, or null.
[[nodiscard]] std::optional<Checkpoint> read_checkpoint(Solver& solver, const Folder* folder,
                                                        const Json& run_id);

}  // namespace paraiso::runner
