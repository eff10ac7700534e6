#include "dsl/schema/keys.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "data/images/image.hpp"
#include "dsl/foreign_words.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::dsl {
namespace {

using Holds = Key::Holds;
using Keys = std::vector<Key>;

Key text_key(std::string name, std::string summary, std::vector<std::string> choices = {}) {
  return {std::move(name), std::move(summary), Holds::Text, {}, std::move(choices)};
}

Key flag_key(std::string name, std::string summary) {
  return text_key(std::move(name), std::move(summary), {"false", "true"});
}

Key sort_key() { return text_key("type", "The kind of number.", {"real", "int"}); }

Key file_key() { return text_key("from", "A data file, FILE.h5:/PATH, or RUN.out:NAME."); }

Keys field_keys() {
  return {{"type", "real, int, bool, complex, vector, tensor, symmetric, or a list such as real[9]."},
          {"at", "Its place: cell, face, edge or node."},
          {"axes", "The only axes along which it varies."},
          file_key(),
          flag_key("fixed", "Only 'initial' sets it."),
          flag_key("uniform", "It has one value for the whole grid."),
          flag_key("divergence_free", "Walls and regridding keep the divergence of this vector at faces."),
          {"equals", "It is worked out from the state by this expression."},
          {"rule", "With 'equals', its rule at walls."}};
}

Keys point_keys() {
  Keys fields = field_keys();
  std::erase_if(
      fields, [](const Key& key) { return key.name != "type" && key.name != "from" && key.name != "fixed"; });
  return {file_key(),
          {"positions", "A list of coordinates for each point."},
          {"count", "So many points, which 'initial' places."},
          {"fields", "What each point carries.", Holds::Names, fields},
          text_key("interpolation", "For 'sample' and 'deposit'.", {"linear", "cubic", "sinc"})};
}

Keys shared_keys() {
  return {{"paraiso", "The version of the language: 1."},
          text_key("description", "One line for lists and reports."),
          {"use", "Modules, by name or by path.", Holds::Texts},
          {"parameters",
           "Numbers that can change without compiling.",
           Holds::Names,
           {sort_key(), {"value", "Its default."}}},
          {"constants", "Values that are known at compile time.", Holds::Names},
          {"fields", "The state.", Holds::Names, field_keys()},
          {"tables",
           "Read-only arrays, for 'at'.",
           Holds::Names,
           {sort_key(), file_key(), {"values", "Its entries."}}},
          {"points", "Sets of sources, receivers or tracers.", Holds::Names, point_keys()},
          {"extern",
           "Functions in C, which --link supplies.",
           Holds::Names,
           {{"arguments", "How many doubles it takes."}}},
          {"counters", "Running totals, for diagnostics.", Holds::Names, {}, sort_key().choices},
          text_key("define", "Code that names values and functions."),
          text_key("equations", "Code of the form d_dt(u) = ..."),
          text_key("diffusion", "Terms like those of 'equations', which may be integrated apart."),
          text_key("step", "Code that takes one step."),
          {"time_step", "The longest step that is stable."},
          {"diffusion_time_step", "The same for 'diffusion' under forward Euler."},
          text_key("check", "Assertions and notes about the state."),
          {"diagnostics", "Uniform values, which are logged.", Holds::Names}};
}

Keys recording_keys() {
  const Key values = {"values", "Fields, or names from 'define'. By default all fields.", Holds::Texts};
  const Key steps = {"steps", "Every so many steps."};
  const Key interval = {"interval", "Every so much simulated time."};
  const auto& formats = vvm::Recording::kFormats;
  return {{"output",
           "Frames of the fields.",
           Holds::Maps,
           {text_key("format", "Of the files.", {formats.begin(), formats.end()}),
            text_key("name", "For the files."),
            values,
            steps,
            interval,
            {"times", "At exactly these times."},
            {"slice", "Only the cells that contain these coordinates.", Holds::Map, {{"x"}, {"y"}, {"z"}}},
            text_key("colormap", "For png.", data::colormap_names()),
            {"range", "For png: the values at the ends of the colours."},
            text_key("scale", "For png: how values map to colours.", {"linear", "log"}),
            flag_key("annotate", "For png: axes, a colour bar, the time, and the grid's true shape.")}},
          {"probes",
           "Traces at points.",
           Holds::Map,
           {values,
            {"points", "A list of coordinates for each probe."},
            file_key(),
            text_key("at", "A set of points."),
            steps,
            interval,
            {"resample", "A row at each multiple of this time."},
            text_key("format", "Of the file.", {"csv", "npy"})}},
          {"checkpoint",
           "When the state is saved for --restart.",
           Holds::Map,
           {steps, {"minutes", "Every so many minutes."}}},
          {"log", "When the diagnostics are written.", Holds::Map, {steps, interval}}};
}

Keys recipe_keys() {
  Keys sides;
  for (const char* side : {"all", "x", "y", "z", "x_low", "x_high", "y_low", "y_high", "z_low", "z_high"})
    sides.push_back({side, "periodic, a rule for all fields, or one for each.", Holds::Rules});
  return {text_key("name", "For the output folder and a library. By default the file's."),
          text_key("precision", "Of grid values.", {"double", "single"}),
          text_key("arithmetic", "Whether rewrites may change rounding.", {"fast", "strict"}),
          text_key("subnormals", "Whether a processor keeps them, as a GPU does.", {"any", "keep"}),
          {"grid",
           "The cells and the domain.",
           Holds::Map,
           {{"cells", "A count for each axis."},
            {"domain", "[low, high] for each axis."},
            {"dimension", "The length of a vector."},
            {"spacing", "For each axis: uniform, log, or a function's name.", Holds::Texts}}},
          {"boundary", "What lies beyond each side.", Holds::Map, sides},
          text_key("initial", "Code that sets the first state."),
          {"run",
           "When it starts and ends.",
           Holds::Map,
           {{"steps", "It ends after so many."},
            {"until", "It ends at this time."},
            {"while", "It goes on while this holds."},
            {"start", "The first time."},
            {"seed", "For random numbers."},
            {"max_passes", "Of one run of a 'while' loop."}}},
          {"expect", "Conditions that 'paraiso test' checks at the end."}};
}

Keys module_keys() {
  return {{"needs", "Names that another file must declare.", Holds::Texts},
          {"hooks", "Definitions that give way to those of the file that meets a need.", Holds::Names},
          {"refuses", "Modules of the library that it does not suit, each with what to do instead.",
           Holds::Names},
          text_key("after_initial", "Code that follows the recipe's 'initial'."),
          text_key("before_step", "Code that comes before each step."),
          text_key("after_step", "Code that follows each step.")};
}

Key whole_file(std::initializer_list<Keys> groups) {
  Key all{.holds = Holds::Map};
  for (const Keys& group : groups) all.keys.insert(all.keys.end(), group.begin(), group.end());
  return all;
}

}  // namespace

const Key& Key::operator[](std::string_view inner) const {
  if (!has(inner)) throw InternalError("the table of keys lacks " + quote(inner));
  return *std::ranges::find(keys, inner, &Key::name);
}

bool Key::has(std::string_view inner) const { return std::ranges::count(keys, inner, &Key::name) > 0; }

const Key& keys_of(Role role) {
  static const Key kRecipe = whole_file({shared_keys(), recipe_keys(), recording_keys()});
  static const Key kModule = whole_file({shared_keys(), module_keys()});
  return role == Role::Recipe ? kRecipe : kModule;
}

void check_keys(const Yaml& node, const Key& table) {
  for (const Yaml& item : as_map(&node)) {
    if (table.has(item.key.text)) continue;
    std::vector<std::string> names;
    std::ranges::transform(table.keys, std::back_inserter(names), &Key::name);
    throw Fault(item.key.span, "unknown key " + quote(item.key.text),
                advise(Foreign::Key, item.key.text, names, "the keys here are " + quote_all(names)));
  }
}

std::size_t choice_in(const Yaml& map, const Key& key) {
  const Yaml* node = map.find(key.name);
  return node == nullptr ? 0 : as_one_of(*node, key.choices);
}

}  // namespace paraiso::dsl
