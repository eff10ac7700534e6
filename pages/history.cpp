#include "pages/history.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>

#include "runner/fields.hpp"

namespace paraiso::pages {
namespace {

using Points = std::vector<std::array<double, 2>>;

/// A tensor has a chart for each entry, and a histogram one for all.
constexpr std::size_t kMostSeparateEntries = 9;
constexpr std::size_t kMostPoints = 800;
constexpr double kStretches = 200;

/// Keeps the least and the greatest of each equal stretch of time, so that no peak is lost.
void thin(Points& points) {
  std::ranges::sort(points);
  const double first = points.front()[0];
  const double width = (points.back()[0] - first) / kStretches;
  const auto stretch_of = [&](const auto& point) {
    return width > 0 ? std::floor((point[0] - first) / width) : 0;
  };
  Points kept = {points.front(), points.back()};
  for (auto begin = points.begin(); begin != points.end();) {
    const auto end = std::ranges::upper_bound(begin, points.end(), stretch_of(*begin), {}, stretch_of);
    const auto [least, greatest] =
        std::ranges::minmax_element(begin, end, {}, [](const auto& point) { return point[1]; });
    kept.insert(kept.end(), {*least, *greatest});
    begin = end;
  }
  points = std::move(kept);
}

std::vector<double> numbers_in(std::string_view line) {
  std::vector<double> numbers;
  for (std::size_t at = 0; at < line.size(); at = std::min(line.find(',', at), line.size()) + 1)
    std::from_chars(&line[at], line.data() + line.size(), numbers.emplace_back(NAN));
  return numbers;
}

}  // namespace

History::History(const vvm::Program& program) {
  const std::vector<std::string> labels = runner::diagnostic_labels(program);
  for (std::size_t column = 0; const vvm::Reading& reading : program.diagnostics) {
    const std::size_t count = reading.results.size();
    if (count > kMostSeparateEntries) charts_.push_back({reading.name, column, count});
    for (std::size_t entry = 0; count <= kMostSeparateEntries && entry < count; ++entry)
      charts_.push_back({labels[column + entry], column + entry});
    column += count;
  }
}

void History::add(double time, std::span<const double> row) {
  for (Chart& chart : charts_) {
    if (chart.entries > 1 || chart.column >= row.size() || !std::isfinite(time + row[chart.column])) continue;
    chart.points.push_back({time, row[chart.column]});
    if (chart.points.size() > kMostPoints) thin(chart.points);
  }
}

void History::follow_log(const std::filesystem::path& log, std::int64_t last_step) {
  std::ifstream stream(log);
  stream.seekg(log_read_);
  // A last line without its end is still being written.
  for (std::string line; std::getline(stream, line) && !stream.eof(); log_read_ += std::ssize(line) + 1) {
    const std::vector<double> cells = numbers_in(line);
    if (log_read_ == 0 || cells.size() < 2) continue;
    if (cells[0] > static_cast<double>(last_step)) return;
    add(cells[1], std::span(cells).subspan(2));
  }
}

Json History::charts(std::span<const double> present_row) {
  Json all = Json::array();
  for (Chart& chart : charts_) {
    std::ranges::sort(chart.points);
    chart.points.erase(std::ranges::unique(chart.points).begin(), chart.points.end());
    const auto entries = present_row.subspan(chart.column, chart.entries);
    all.push_back({{"name", chart.name},
                   {"points", chart.points},
                   {"entries", std::vector(entries.begin(), entries.end())}});
  }
  return all;
}

}  // namespace paraiso::pages
