// The keys `output`, `probes`, `checkpoint` and `log`, checked and parsed.
#pragma once

#include <filesystem>
#include <optional>

#include "dsl/schema/yaml.hpp"
#include "dsl/syntax/tree.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::dsl {

struct CadenceKeys {
  std::optional<Expr> steps;
  std::optional<Expr> interval;  ///< For checkpoints, in minutes.
  std::optional<Expr> times;
};

struct OutputKeys {
  Span span;
  vvm::Recording::Format format{};
  std::string name;
  std::vector<Word> values;  ///< None means all fields.
  CadenceKeys cadence;
  std::array<std::optional<Expr>, vvm::kMaxAxes> slice;
  std::string colormap;
  std::optional<Expr> range;
  bool is_log = false;
  bool is_annotated = false;
};

struct ProbeKeys {
  std::vector<Word> values;
  Expr points;  ///< With a file, only where that is named.
  std::optional<std::filesystem::path> from;
  CadenceKeys cadence;
  std::optional<Word> at;
  std::optional<Expr> resample;
  bool is_npy = false;
};

struct RecordingKeys {
  std::vector<OutputKeys> outputs;
  std::optional<ProbeKeys> probes;
  std::optional<CadenceKeys> checkpoint;
  CadenceKeys log;
};

[[nodiscard]] RecordingKeys read_recording_keys(const Yaml& root, const std::filesystem::path& folder);

}  // namespace paraiso::dsl
