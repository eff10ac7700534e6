#include "dsl/schema/recording_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/unicode.hpp"
#include "dsl/schema/keys.hpp"

namespace paraiso::dsl {
namespace {

using Format = vvm::Recording::Format;

constexpr std::size_t kLongestName = 64;

CadenceKeys read_cadence(const Yaml& map) {
  CadenceKeys cadence{as_optional_expression(map.find("steps")), as_optional_expression(map.find("interval")),
                      as_optional_expression(map.find("times"))};
  if (cadence.times && (cadence.steps || cadence.interval))
    throw Fault(map.find("times")->key.span, "with 'times', give neither 'steps' nor 'interval'");
  if (cadence.steps && cadence.interval)
    throw Fault(map.find("interval")->key.span, "give 'steps' or 'interval', not both");
  return cadence;
}

std::vector<Word> read_values(const Yaml& map) {
  std::vector<Word> names;
  const Yaml* values = map.find("values");
  for (const Yaml& item : as_list(values)) {
    const Word name = as_word(item);
    const std::size_t dot = name.text.find('.');
    if (!is_name(name.text.substr(0, dot)) || !is_name(name.text.substr(dot + 1)))
      throw Fault(name.span, quote(name.text) + " is not a name",
                  "give it a name in 'define', and list that");
    if (std::ranges::count(names, name.text, &Word::text) > 0)
      throw Fault(name.span, quote(name.text) + " is listed twice");
    names.push_back(name);
  }
  if (values != nullptr && names.empty())
    throw Fault(values->key.span, "'values' is empty", "leave it out for all fields");
  return names;
}

std::string read_name(const Yaml& node) {
  const Word name = as_word(node);
  std::string plain = "_" + name.text;
  std::ranges::replace(plain, '-', '_');
  if (is_name(plain) && !name.text.empty() && name.text.size() <= kLongestName) return name.text;
  throw Fault(name.span,
              fmt::format("an output's name has up to {} letters, digits, '-' and '_'", kLongestName),
              "--out chooses the folder");
}

OutputKeys read_output(const Yaml& map) {
  const Key& keys = keys_of(Role::Recipe)["output"];
  check_keys(map, keys);
  OutputKeys output{.span = required(map, "format").span,
                    .format = static_cast<Format>(choice_in(map, keys["format"])),
                    .values = read_values(map),
                    .cadence = read_cadence(map),
                    .range = as_optional_expression(map.find("range"))};
  for (const Yaml* key : {map.find("colormap"), map.find("range"), map.find("scale"), map.find("annotate")}) {
    if (key != nullptr && output.format != Format::Png)
      throw Fault(key->key.span, quote(key->key.text) + " applies only to png");
  }
  output.colormap = keys["colormap"].choices[choice_in(map, keys["colormap"])];
  output.is_log = choice_in(map, keys["scale"]) > 0;
  output.is_annotated = choice_in(map, keys["annotate"]) > 0;
  if (const Yaml* name = map.find("name")) output.name = read_name(*name);
  if (const Yaml* slice = map.find("slice")) {
    check_keys(*slice, keys["slice"]);
    for (int axis = 0; axis < vvm::kMaxAxes; ++axis)
      output.slice[axis] = as_optional_expression(slice->find(vvm::kAxisNames[axis]));
  }
  return output;
}

std::vector<OutputKeys> read_outputs(const Yaml* node) {
  std::vector<OutputKeys> outputs;
  for (const Yaml& item :
       node != nullptr && node->form == Yaml::Form::Map ? std::span(node, 1) : as_list(node)) {
    OutputKeys output = read_output(item);
    const auto clashes = [&](const OutputKeys& other) {
      return other.format == output.format && other.name == output.name;
    };
    if (output.name.empty() && std::ranges::any_of(outputs, clashes))
      output.name = fmt::format("output{}", outputs.size() + 1);
    if (std::ranges::any_of(outputs, clashes))
      throw Fault(output.span, "an earlier output of this format has the same name, " + quote(output.name));
    outputs.push_back(std::move(output));
  }
  return outputs;
}

ProbeKeys read_probes(const Yaml& map, const std::filesystem::path& folder) {
  const Key& table = keys_of(Role::Recipe)["probes"];
  check_keys(map, table);
  const Yaml* from = map.find("from");
  const Yaml* points = map.find("points");
  const Yaml* at = map.find("at");
  if (std::ranges::count(std::array{from, points, at}, nullptr) != 2)
    throw Fault(map.key.span, "'probes' needs either 'points' or 'from', or else 'at' and a set of points");
  ProbeKeys keys{.values = read_values(map),
                 .points = points != nullptr ? as_expression(*points)
                                             : Expr{.span = (from != nullptr ? from : at)->span},
                 .cadence = read_cadence(map),
                 .resample = as_optional_expression(map.find("resample")),
                 .is_npy = choice_in(map, table["format"]) > 0};
  if (from != nullptr) keys.from = existing_file(*from, folder);
  if (at != nullptr) keys.at = as_word(*at);
  if (keys.resample && (keys.cadence.steps || keys.cadence.interval))
    throw Fault(keys.resample->span,
                "'resample' sets the times of the rows, so it takes no 'steps' or 'interval'");
  return keys;
}

/// An entry with nothing after its key counts as absent, so that `--set probes=` can turn it off.
const Yaml* find_filled(const Yaml& root, std::string_view key) {
  const Yaml* node = root.find(key);
  return node != nullptr && node->form != Yaml::Form::Empty ? node : nullptr;
}

}  // namespace

RecordingKeys read_recording_keys(const Yaml& root, const std::filesystem::path& folder) {
  RecordingKeys keys{read_outputs(root.find("output"))};
  if (const Yaml* probes = find_filled(root, "probes")) keys.probes = read_probes(*probes, folder);
  if (const Yaml* checkpoint = find_filled(root, "checkpoint")) {
    check_keys(*checkpoint, keys_of(Role::Recipe)["checkpoint"]);
    if (checkpoint->items.empty())
      throw Fault(checkpoint->key.span, "'checkpoint' needs 'steps' or 'minutes'");
    keys.checkpoint = {as_optional_expression(checkpoint->find("steps")),
                       as_optional_expression(checkpoint->find("minutes"))};
  }
  if (const Yaml* log = find_filled(root, "log")) {
    check_keys(*log, keys_of(Role::Recipe)["log"]);
    keys.log = read_cadence(*log);
  }
  return keys;
}

}  // namespace paraiso::dsl
