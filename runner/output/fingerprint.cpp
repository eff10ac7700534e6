#include "runner/output/fingerprint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runner/fields.hpp"
#include "vvm/graph/digest.hpp"
#include "vvm/graph/levels.hpp"

namespace paraiso::runner {
namespace {

using vvm::BlockId;
using vvm::Digest;
using vvm::digest_of;
using vvm::mixed;
using vvm::Op;

/// Parameters and the seed, each as its shortest text.
using Settings = std::map<std::string, std::string>;
constexpr const char* kSeed = "run.seed";
constexpr const char* kLinkedCode = "the code of --link";

std::string hex(Digest digest) { return fmt::format("{:016x}", digest); }

Settings settings_of(const Expansion& expansion) {
  Settings settings = {{kSeed, fmt::to_string(expansion.problem.seed)}};
  for (std::size_t each = 0; const vvm::Parameter& parameter : expansion.program.parameters)
    settings[parameter.name] = number_text(expansion.problem.parameters[each++], parameter.type);
  return settings;
}

Settings settings_in(const Json& provenance) {
  Settings settings = {{kSeed, provenance.at("seed").dump()}};
  for (const auto& item : provenance.at("parameters").items()) {
    const Json& value = item.value();
    settings[item.key()] = value.is_number_float()
                               ? number_text(vvm::Scalar::of_real(value), vvm::Type::Float64)
                           : value.is_string() ? value.get<std::string>()
                                               : value.dump();
  }
  return settings;
}

/// Parameters and tables count by their values, and fields by their names.
class Fingerprinter {
 public:
  Fingerprinter(const Expansion& expansion, Settings settings)
      : expansion_(expansion), settings_(std::move(settings)) {
    for (const vvm::Component& component : program_.components)
      components_.push_back(digest_of(component.name));
    for (const auto& table : expansion.problem.tables) {
      Digest sum = digest_of(fmt::to_string(fmt::join(table->shape, " ")));
      for (const double value : table->values) sum = mixed({sum, std::bit_cast<Digest>(value)});
      tables_.push_back(sum);
    }
    // The probes' own points are the last table, and count apart.
    if (expansion.recording.probes && !expansion.recording.probes->points.empty()) tables_.pop_back();
    for (const BlockId block : {BlockId::Output, BlockId::Probes}) {
      const vvm::Digests digests = digests_of(block);
      for (const vvm::Write& write : program_.block(block).writes)
        components_[write.component] = digests[write.value];
    }
  }

  [[nodiscard]] Json json() const {
    Json all = {{"problem",
                 {{"what 'initial' computes", of_block(BlockId::Initial)},
                  {"what a step computes", of_block(BlockId::Step)},
                  {"what 'time_step' computes", of_block(BlockId::TimeStep)}}},
                {"columns", columns()},
                {"while", of_block(BlockId::Continue)},
                {"tables", Json::object()},
                {"outline", expansion_.outline}};
    if (!program_.externs.empty()) all["problem"][kLinkedCode] = hex(digest_of(program_.linked.declarations));
    if (expansion_.problem.start != 0)
      all["problem"]["'run.start'"] = fmt::to_string(expansion_.problem.start);
    for (std::size_t each = 0; each < tables_.size(); ++each)
      all["tables"][program_.tables[each].name] = hex(tables_[each]);
    return all;
  }

 private:
  [[nodiscard]] vvm::Digests digests_of(BlockId block) const {
    return {program_, program_.block(block).graph, [this](const vvm::Node& leaf) {
              if (leaf.op == Op::Field) return components_[leaf.payload];
              if (leaf.op == Op::Table || leaf.op == Op::TableExtent)
                return leaf.payload < std::ssize(tables_) ? tables_[leaf.payload] : 0;
              return digest_of(
                  settings_.at(leaf.op == Op::Seed ? kSeed : program_.parameters[leaf.payload].name));
            }};
  }

  [[nodiscard]] std::string of_block(BlockId id) const {
    const vvm::Digests digests = digests_of(id);
    Digest sum = 0;
    for (const vvm::Write& write : program_.block(id).writes)
      sum += mixed({components_[write.component], digests[write.value]});
    for (const vvm::Value& result : program_.block(id).results) sum += digests[result];
    return hex(sum);
  }

  [[nodiscard]] Digest of_value(const vvm::Field& value) const {
    Digest sum = 0;
    for (const int component : value.components) sum = mixed({sum, components_[component]});
    return sum;
  }

  [[nodiscard]] Json columns() const {
    Json all = Json::object();
    const vvm::Digests diagnostics = digests_of(BlockId::Diagnostics);
    for (const vvm::Reading& reading : program_.diagnostics) {
      Digest sum = 0;
      for (const int result : reading.results)
        sum = mixed({sum, diagnostics[program_.block(BlockId::Diagnostics).results[result]]});
      all["diagnostics"][fmt::format("the diagnostic '{}'", reading.name)] = hex(sum);
    }
    if (const auto& probes = expansion_.recording.probes) {
      for (const vvm::Field& value : probes->values)
        all["probes"][fmt::format("the probed value '{}'", value.name)] = hex(of_value(value));
      // One entry, since there may be thousands. Its key has their number, as another number is another log.
      const std::string_view points(reinterpret_cast<const char*>(probes->points.data()),
                                    probes->points.size() * sizeof(vvm::Point));
      all["probes"][fmt::format("the position of a probe (of {})", probes->points.size())] =
          hex(digest_of(points));
      all["probes"]["the probes' 'resample'"] = hex(std::bit_cast<Digest>(probes->resample));
    }
    for (const vvm::Recording::Output& output : expansion_.recording.outputs) {
      Digest slice = 0;
      for (const auto& cell : output.slice) slice = mixed({slice, Digest(cell.value_or(-1))});
      const std::string_view format = vvm::Recording::kFormats[static_cast<int>(output.format)];
      for (const vvm::Field& value : output.values)
        all[key_of(output)][fmt::format("what the {} output shows as '{}'", format, value.name)] =
            hex(mixed({slice, of_value(value)}));
    }
    return all;
  }

  const Expansion& expansion_;
  const vvm::Program& program_ = expansion_.program;
  Settings settings_;
  std::vector<Digest> components_;
  std::vector<Digest> tables_;
};

/// A fingerprint, and the settings that it was taken with.
struct Earlier {
  Json fingerprint;
  Settings settings;
};

/// Adds `PHRASE has changed` for each key of both maps that differs. Gives whether there was any.
bool note_changed(const Json& then, const Json& now, std::string_view phrase,
                  std::vector<std::string>& lines) {
  const std::size_t before = lines.size();
  for (const auto& item : now.items()) {
    if (then.contains(item.key()) && then[item.key()] != item.value())
      lines.push_back(fmt::format(fmt::runtime(phrase), item.key()) + " has changed");
  }
  return lines.size() > before;
}

Changes compare(const Earlier& then, const Expansion& expansion) {
  Settings settings = settings_of(expansion);
  Changes changes;
  Json parameters_then = Json::object();
  Json parameters_now = Json::object();
  const std::set<std::string> free = read_by_steps(expansion.program);
  for (auto& [name, value] : settings) {
    if (!then.settings.contains(name)) continue;
    if (!free.contains(name)) {
      parameters_then["the parameter '" + name + "'"] = then.settings.at(name);
      parameters_now["the parameter '" + name + "'"] = value;
    } else if (value != then.settings.at(name)) {
      changes.parameters.push_back(name);
      value = then.settings.at(name);
    }
  }
  const Json now = Fingerprinter(expansion, settings).json();
  note_changed(then.fingerprint.at("problem"), now["problem"], "{}", changes.problem);
  for (const auto& stream : now["columns"].items()) {
    if (note_changed(item_of(then.fingerprint.at("columns"), stream.key()), stream.value(), "{}",
                     changes.problem))
      changes.redefined.insert(stream.key());
  }
  if (changes.problem.empty()) return changes;
  note_changed(then.fingerprint.at("tables"), now["tables"], "the table '{}'", changes.problem);
  for (const auto& causes : {differences(parameters_then, parameters_now),
                             differences(then.fingerprint.at("outline"), now["outline"])})
    std::ranges::copy(causes, std::back_inserter(changes.problem));
  return changes;
}

}  // namespace

std::set<std::string> read_by_steps(const vvm::Program& program) {
  std::set<std::string> names;
  const std::function<void(const vvm::Graph&)> search = [&](const vvm::Graph& graph) {
    for (vvm::NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].op == Op::Parameter) names.insert(program.parameters[graph[id].payload].name);
      if (graph[id].op == Op::Seed) names.insert(kSeed);
      if (graph[id].op == Op::Repeat || (graph[id].op == Op::Descend && graph[id].payload != vvm::kSameLevel))
        search(program.loops[graph[id].payload].block.graph);
    }
  };
  for (const BlockId block : {BlockId::Step, BlockId::TimeStep}) search(program.block(block).graph);
  return names;
}

std::vector<std::string> Changes::all() const {
  std::vector<std::string> lines;
  for (const auto* some : {&problem, &parameters, &defaults})
    lines.insert(lines.end(), some->begin(), some->end());
  return lines;
}

Json fingerprint_of(const Origin& origin) {
  Json all = Fingerprinter(origin.expansion, settings_of(origin.expansion)).json();
  all["files"] = origin.files;
  return Json::parse(one_line(all));
}

// Another release may expand the same recipe in another way. So unless all is the same, the checkpoint's
// recipe is expanded again, and like is compared with like.
Changes changes_since(const Json& provenance, const Json& fingerprint, const Origin& now) {
  const Settings stored = settings_in(provenance);
  Changes changes = {{"its recipe does not expand in this release, so it cannot be compared"}};
  if (!fingerprint.is_null()) changes = compare({fingerprint, stored}, now.expansion);
  const std::vector<std::string> other_values = std::exchange(changes.parameters, {});
  std::optional<Earlier> again;
  if (const auto expansion =
          changes.problem.empty() && other_values.empty() ? std::nullopt : now.expand_again(provenance))
    again = {Fingerprinter(*expansion, settings_of(*expansion)).json(), settings_of(*expansion)};
  // It has read today's data files.
  if (again && !fingerprint.is_null() && again->fingerprint["tables"] != fingerprint.at("tables"))
    again.reset();
  if (again && !fingerprint.is_null() && fingerprint.at("problem").contains(kLinkedCode))
    again->fingerprint["problem"][kLinkedCode] = fingerprint["problem"][kLinkedCode];
  if (again && !changes.problem.empty()) changes = compare(*again, now.expansion);
  if (again && !fingerprint.is_null() && again->fingerprint["problem"] != fingerprint.at("problem"))
    changes.defaults.emplace_back("this release computes the same recipe in another way");

  changes.parameters.clear();
  const Settings settings = settings_of(now.expansion);
  for (const std::string& name : read_by_steps(now.expansion.program)) {
    if (!stored.contains(name) || stored.at(name) == settings.at(name)) continue;
    const bool is_default =
        again && again->settings.contains(name) && again->settings[name] == settings.at(name);
    (is_default ? changes.defaults : changes.parameters)
        .push_back(differences({{name, stored.at(name)}}, {{name, settings.at(name)}})[0]);
  }
  if (!fingerprint.is_null()) {
    Json files = fingerprint.at("files");
    for (const auto& [field, checksum] : now.files)
      files[field] = item_of(files, field) == checksum ? Json() : Json(true);
    for (const auto& item : files.items()) {
      if (!item.value().is_null())
        changes.problem.push_back(fmt::format("the file of the field '{}' has changed", item.key()));
    }
  }
  return changes;
}

std::vector<std::string> differences(const Json& then, const Json& now) {
  Json all = then;
  all.update(now);
  const auto text = [](const Json& side, const std::string& key) {
    return !side.contains(key)     ? "missing"
           : side[key].is_string() ? side[key].get<std::string>()
                                   : one_line(side[key]);
  };
  std::vector<std::string> lines;
  for (const auto& item : all.items()) {
    if (text(then, item.key()) != text(now, item.key()))
      lines.push_back(fmt::format("{} is {} in the checkpoint, but {} now", item.key(),
                                  text(then, item.key()), text(now, item.key())));
  }
  return lines;
}

std::string key_of(const vvm::Recording::Output& output) {
  return fmt::format("{}.{}", output.name, vvm::Recording::kFormats[static_cast<int>(output.format)]);
}

}  // namespace paraiso::runner
