// Something that a run writes now and then. All ranks make the same calls; the leader has the folder.
#pragma once

#include "runner/output/frame_index.hpp"
#include "runner/output/spool.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::runner {

/// What writers share. The pointers are null but on the leader.
struct WriterContext {
  Solver& solver;
  Spool& spool;
  const Json& record;  ///< As in run.json: the run's name, recipe, parameters and legs.
  Folder* folder = nullptr;
  FrameIndex* index = nullptr;
  /// What earlier legs wrote up to this step stays, and is not written twice.
  std::int64_t last_kept_step = -1;
};

class Writer {
 public:
  Writer() = default;
  Writer(const Writer&) = delete;
  virtual ~Writer() = default;

  /// Any derived components that it shows are up to date. It leaves the slow part to the spool.
  virtual void write() = 0;
  /// Brings the leader what `write` has kept on each rank.
  virtual void collect() {}
  /// The leader's lets a later writer go on from here.
  [[nodiscard]] virtual Json mark() { return Json::object(); }

  // These are for the leader's spool.
  /// Shows readers what has been written. False if there was nothing to do.
  virtual bool commit() { return false; }
  /// Makes all that it has committed last.
  virtual void sync() const {}
};

// A null mark starts afresh.
[[nodiscard]] std::unique_ptr<Writer> diagnostics_writer(const WriterContext& context, const Json& mark);
[[nodiscard]] std::unique_ptr<Writer> probes_writer(const WriterContext& context,
                                                    const vvm::Recording::Probes& probes, const Json& mark);
[[nodiscard]] std::unique_ptr<Writer> vtkhdf_writer(const WriterContext& context,
                                                    const vvm::Recording::Output& output, const Json& mark);
/// For the formats that have a file for each frame.
[[nodiscard]] std::unique_ptr<Writer> frames_writer(const WriterContext& context,
                                                    const vvm::Recording::Output& output, const Json& mark);

constexpr const char* kDiagnosticsLog = "diagnostics.csv";
constexpr const char* kProbesLog = "probes.csv";
constexpr const char* kProbesArray = "probes.npy";
/// Whether these are the bytes of such a file.
[[nodiscard]] bool is_array_of_traces(std::string_view bytes);
[[nodiscard]] inline std::string series_name(const vvm::Recording::Output& output) {
  return (output.name.empty() ? "fields" : output.name) + ".vtkhdf";
}
/// Which frame of an output with a file for each has this name, if any does.
[[nodiscard]] std::optional<std::int64_t> frame_number(const vvm::Recording::Output& output,
                                                       const std::string& file);

/// The cells that an output shows.
[[nodiscard]] inline Region shown_cells(const vvm::Recording::Output& output, const vvm::Extents& cells) {
  Region shown{{}, cells};
  for (int axis = 0; axis < vvm::kMaxAxes; ++axis) {
    if (output.slice[axis]) shown.end[axis] = (shown.begin[axis] = *output.slice[axis]) + 1;
  }
  return shown;
}

}  // namespace paraiso::runner
