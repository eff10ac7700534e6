// A catalogue as bytes, which is how it gets from Paraiso into a library or into Python.
#pragma once

#include <cstring>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "catalogue.hpp"

namespace paraiso::library {

inline auto members(Parameter& p) { return std::tie(p.name, p.is_int, p.bits); }
inline auto members(Quantity& q) {
  return std::tie(q.name, q.type, q.is_complex, q.axes, q.shape, q.slots, q.block, q.is_of_points, q.faces);
}
inline auto members(Table& t) { return std::tie(t.name, t.is_int, t.shape, t.values); }
inline auto members(StartingValues& s) { return std::tie(s.name, s.cells, s.shape, s.values); }
inline auto members(Site& s) {
  return std::tie(s.location, s.text, s.is_loop, s.staggered, s.shown, s.shows_value, s.set);
}
inline auto members(Probes& p) {
  return std::tie(p.block, p.are_in_step, p.steps, p.interval, p.resample, p.traces);
}
inline auto members(Course& c) { return std::tie(c.start, c.until, c.steps, c.continue_block, c.landings); }
inline auto members(paraiso_settings& s) {
  return std::tie(s.cells, s.low, s.high, s.tile, s.pad, s.threads, s.stages, s.time_block, s.skew, s.morton,
                  s.stream, s.prefetch, s.lookahead, s.seed, s.max_passes, s.split, s.halo, s.overlap,
                  s.on_gpu);
}
inline auto members(Catalogue& c) {
  return std::tie(c.axes, c.is_stretched, c.shortens_last_step, c.why_single_rank, c.initial_block,
                  c.settle_block, c.unsettle_block, c.defaults_block, c.refresh_block, c.check_block,
                  c.check_results, c.asked_cell, c.time_step_block, c.time_steps_block, c.tuned,
                  c.tuned_for_gpu, c.parameters, c.fields, c.diagnostics, c.real_diagnostics, c.tables,
                  c.starting_values, c.sites, c.probes, c.counted, c.time_steps, c.course, c.output_block,
                  c.coordinates);
}

/// Calls `copy(address, bytes)` for each number in turn. A list's length comes first, so this reads as well
/// as writes.
template <class Item, class Copy>
void for_each_number(Item& item, const Copy& copy) {
  if constexpr (std::is_arithmetic_v<Item> || std::is_enum_v<Item>) {
    copy(&item, sizeof item);
  } else if constexpr (requires { members(item); }) {
    std::apply([&](auto&... each) { (for_each_number(each, copy), ...); }, members(item));
  } else {
    if constexpr (requires { item.resize(0); }) {
      std::size_t length = item.size();
      copy(&length, sizeof length);
      item.resize(length);
    }
    for (auto& each : item) for_each_number(each, copy);
  }
}

[[nodiscard]] inline std::string bytes_of(Catalogue catalogue) {
  std::string bytes;
  for_each_number(catalogue, [&](const void* number, std::size_t size) {
    bytes.append(static_cast<const char*>(number), size);
  });
  return bytes;
}

[[nodiscard]] inline Catalogue catalogue_in(std::string_view bytes) {
  Catalogue catalogue{};
  for_each_number(catalogue, [&](void* number, std::size_t size) {
    std::memcpy(number, bytes.data(), size);
    bytes.remove_prefix(size);
  });
  return catalogue;
}

}  // namespace paraiso::library
