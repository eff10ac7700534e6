#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <map>

#include "cli/command.hpp"

namespace paraiso::cli {
namespace {

/// Reads a number from the start of the text, and returns it with the rest.
template <class Number>
std::pair<std::optional<Number>, std::string> leading(const std::string& text) {
  Number number{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  return {result.ec == std::errc() ? std::optional(number) : std::nullopt, result.ptr};
}

}  // namespace

po::typed_value<std::string>* value(const std::string& name) {
  return po::value<std::string>()->value_name(name);
}

po::typed_value<std::vector<std::string>>* values(const std::string& name) {
  return po::value<std::vector<std::string>>()->value_name(name);
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const auto& given = options[name].as<std::string>();
  if (given.empty()) throw InputError(fmt::format("--{} needs a value", name));
  return given;
}

driver::Assignments Arguments::assignments(const std::string& name) const {
  driver::Assignments pairs;
  if (!has(name)) return pairs;
  for (const std::string& given : options[name].as<std::vector<std::string>>()) {
    const std::size_t equals = given.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw InputError(fmt::format("--{} takes NAME=VALUE, not '{}'", name, given));
    pairs.emplace_back(given.substr(0, equals), given.substr(equals + 1));
  }
  return pairs;
}

std::int64_t count_in(const std::string& name, const std::string& given, std::int64_t least,
                      std::int64_t most) {
  const auto [number, rest] = leading<std::int64_t>(given);
  if (number && rest.empty() && *number >= least && *number <= most) return *number;
  throw InputError(fmt::format(
      "--{} takes a whole number {}, not '{}'", name,
      most == INT64_MAX ? fmt::format("of at least {}", least) : fmt::format("from {} to {}", least, most),
      given));
}

std::vector<std::string> items_in(const std::string& list) {
  std::vector<std::string> items(1);
  for (int depth = 0; const char letter : list) {
    depth += letter == '[' || letter == '(' ? 1 : letter == ']' || letter == ')' ? -1 : 0;
    letter == ',' && depth == 0 ? void(items.emplace_back()) : items.back().push_back(letter);
  }
  for (std::string& item : items) boost::trim(item);
  return items;
}

std::optional<std::int64_t> Arguments::count(const std::string& name, std::int64_t least,
                                             std::int64_t most) const {
  const auto given = text(name);
  return given ? std::optional(count_in(name, *given, least, most)) : std::nullopt;
}

std::optional<double> Arguments::number(const std::string& name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto [number, rest] = leading<double>(*given);
  if (number && rest.empty() && std::isfinite(*number) && *number >= 0) return number;
  throw InputError(fmt::format("--{} takes a number that is not negative, not '{}'", name, *given));
}

std::optional<double> Arguments::duration(const std::string& name) const {
  constexpr double kYear = 365.0 * 24 * 3600;
  const std::map<std::string, double> units = {{"", 1},  {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3},
                                               {"s", 1}, {"m", 60},    {"min", 60},  {"h", 3600}};
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto [number, unit] = leading<double>(*given);
  if (number && units.contains(unit) && *number > 0 && *number * units.at(unit) < kYear)
    return *number * units.at(unit);
  throw InputError(
      fmt::format("--{} takes a length of time such as 2us, 90s, 10m or 1h, not '{}'", name, *given));
}

std::optional<double> Arguments::rate(const std::string& name) const {
  const std::map<std::string, double> units = {
      {"", 1}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"Mb/s", 1e6 / 8}, {"Gb/s", 1e9 / 8}};
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto [number, unit] = leading<double>(*given);
  if (number && units.contains(unit) && *number > 0 && std::isfinite(*number))
    return *number * units.at(unit);
  throw InputError(
      fmt::format("--{} takes a rate such as 12GB/s, 500MB/s or 100Gb/s, not '{}'", name, *given));
}

void Arguments::answer(const Json& json, const std::string& plain) const {
  fmt::print("{}", has("json") ? base::json_text(json) : plain);
}

}  // namespace paraiso::cli
