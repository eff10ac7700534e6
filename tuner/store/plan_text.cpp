// The text of a plan file.
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/errors.hpp"
#include "data/text/text.hpp"
#include "tuner/store/plan_files.hpp"

namespace paraiso::tuner {
namespace {

[[noreturn]] void refuse(std::string_view file, const YAML::Mark& mark, const std::string& fault) {
  throw LocatedError(fmt::format("{}:{}:{}: error: {}", file, std::max(mark.line, 0) + 1,
                                 std::max(mark.column, 0) + 1, fault));
}

YAML::Node load(std::string_view bytes, std::string_view file) {
  try {
    return YAML::Load(data::plain_text(bytes));
  } catch (const YAML::Exception& fault) {
    refuse(file, fault.mark, fault.msg + "; write one 'knob: value' a line, and indent none");
  }
}

}  // namespace

vvm::Knobs parse_plan(std::string_view bytes, std::string_view file) {
  const YAML::Node root = load(bytes, file);
  if (!root.IsMap()) refuse(file, root.Mark(), "a plan is a map from knobs to values, such as 'layout: soa'");
  // The version comes first: a later one explains whatever else looks wrong.
  if (const YAML::Node version = root["version"];
      version && version.Scalar() != std::to_string(kPlanVersion)) {
    refuse(file, version.Mark(),
           fmt::format("this plan has version '{}', but this Paraiso reads only version {}", version.Scalar(),
                       kPlanVersion));
  }
  vvm::Knobs knobs;
  for (const auto& entry : root) {
    const std::string name = entry.first.Scalar();
    if (!entry.second.IsScalar())
      refuse(file, entry.first.Mark(), fmt::format("'{}' takes one plain value, as in 'tile: 0x16x0'", name));
    if (!knobs.emplace(name, entry.second.Scalar()).second)
      refuse(file, entry.first.Mark(), fmt::format("'{}' is given twice", name));
    try {
      if (name != "version") std::ignore = vvm::with_knobs({}, {{name, entry.second.Scalar()}});
    } catch (const InputError& fault) {
      refuse(file, entry.first.Mark(), fault.what());
    }
  }
  knobs.erase("version");
  return knobs;
}

std::string print_plan(const vvm::Plan& plan, int axes) {
  YAML::Emitter text;
  text << YAML::BeginMap << YAML::Key << "version" << YAML::Value << kPlanVersion;
  for (const auto& [name, value] : knobs_of(plan, axes)) {
    text << YAML::Key << name << YAML::Value;
    // Other YAML readers would take 0x16 for a hexadecimal number.
    if (name == "tile" || name == "unroll" || name == "split" || name == "block") text << YAML::DoubleQuoted;
    text << value;
  }
  text << YAML::EndMap << YAML::Newline;
  return text.c_str();
}

}  // namespace paraiso::tuner
