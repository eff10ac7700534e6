#include "runner/output/writers/log_writer.hpp"

#include <fmt/format.h>

namespace paraiso::runner {
namespace {

/// The rows that a leg keeps of an earlier log, under its heading. Empty if it is not the marked one.
std::string kept_text(const WriterContext& context, const std::string& name, const Json& mark,
                      bool repeats_steps) {
  std::string text = mark.is_null() ? "" : saved_text(*context.folder, name);
  if (!text.ends_with('\n') && !mark.is_null() && text.size() + 1 == mark.at("writer").at("size"))
    text += '\n';
  if (mark.is_null() || !begins_as_marked(text, mark.at("writer"))) return "";
  const std::size_t size = mark.at("writer").at("size");
  const std::vector<std::string_view> lines = whole_lines(text);
  // Nothing vouches for the rows after the mark, in a file that has been saved again.
  const bool is_untouched = text == context.folder->contents(name);
  std::size_t end = lines[0].size() + 1;
  std::int64_t last_step = -1;
  for (const std::string_view row : std::span(lines).subspan(1)) {
    const std::int64_t step = step_at(row, 0).value_or(-1);
    const bool is_whole =
        std::ranges::count(row, ',') == std::ranges::count(lines[0], ',') && row.find('\0') == row.npos;
    if (step < last_step + (repeats_steps ? 0 : 1) || step < 0 || step > context.last_kept_step ||
        !is_whole || (end >= size && !is_untouched))
      break;
    last_step = step;
    end += row.size() + 1;
  }
  text.resize(end < size ? 0 : end);
  return text;
}

}  // namespace

Json LogWriter::mark() {
  pass_old_rows(solver().now().step_count);
  return mark_.json();
}

void LogWriter::open(const std::string& name, const std::string& text, OldRows parts) {
  log_.emplace(*context_.folder, name, text);
  old_rows_ = std::move(parts);
  if (!old_rows_.empty()) last_step_ = old_rows_.back().first;
  pass_old_rows(solver().now().step_count);
}

void LogWriter::announce_fresh_start(const std::string& name, bool has_other_columns) const {
  context_.folder->notify(
      fmt::format("{} starts afresh, because {}", name,
                  has_other_columns ? "its columns have changed" : "it is not as the run left it"));
}

void LogWriter::open_csv(const std::string& name, Cells columns, std::ptrdiff_t optional, const Json& mark,
                         bool repeats_steps) {
  columns.insert(columns.begin(), {"step", "time"});
  std::string text = kept_text(context_, name, mark, repeats_steps);
  if (text.starts_with(row_of({columns.begin(), columns.end() - optional})))
    columns.resize(columns.size() - optional);
  if (!text.starts_with(row_of(columns))) {
    if (!mark.is_null()) announce_fresh_start(name, !text.empty());
    text = row_of(columns);
  }
  width_ = columns.size();
  OldRows rows;
  for (const std::string_view row : whole_lines(text))
    rows.emplace_back(step_at(row, 0).value_or(-1), std::string(row) + '\n');
  open(name, text, std::move(rows));
}

bool LogWriter::add_bytes(std::int64_t step, const std::string& row) {
  if (step <= last_step_) return false;
  log_->add_rows(row);
  pass_old_rows(step);
  mark_.pass(row);
  return true;
}

void LogWriter::add_cells(std::int64_t step, double time, Cells row) {
  row.insert(row.begin(), {fmt::to_string(step), fmt::to_string(time)});
  row.resize(width_);
  add_bytes(step, row_of(row));
}

/// A leg that replays a killed one finds rows ahead of it, which its checkpoints must not count.
void LogWriter::pass_old_rows(std::int64_t step) {
  for (; !old_rows_.empty() && old_rows_[0].first <= step; old_rows_.pop_front())
    mark_.pass(old_rows_[0].second);
}

}  // namespace paraiso::runner
