#include "runner/output/frame_index.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/split.hpp>

#include "runner/fields.hpp"
#include "vvm/graph/recording.hpp"

namespace paraiso::runner {
namespace {

constexpr std::array<std::string_view, 4> kFirstColumns = {"file", "step", "time", "recipe"};

bool is_frame(const std::filesystem::path& name) {
  const std::string extension = name.extension();
  return name == name.filename() && !extension.empty() &&
         std::ranges::count(vvm::Recording::kFormats, extension.substr(1)) > 0;
}

}  // namespace

FrameIndex::FrameIndex(Folder& folder) : folder_(folder) {
  const std::string text = saved_text(folder, kName);
  const std::vector<std::string_view> lines = whole_lines(text);
  if (lines.empty() || !lines[0].starts_with(fmt::to_string(fmt::join(kFirstColumns, ",")))) return;
  boost::split(columns_, lines[0], [](char letter) { return letter == ','; });
  for (const std::string_view row : std::span(lines).subspan(1)) {
    const std::string file(row.substr(0, row.find(',')));
    if (std::ranges::count(row, ',') + 1 < std::ssize(columns_)) continue;
    const std::int64_t step = step_at(row, file.size() + 1).value_or(-1);
    if (step >= 0 && is_frame(file) && entries_.insert({file, step}).second)
      rows_.push_back({{file, step}, std::string(row)});
  }
}

std::string FrameIndex::rewrite(std::size_t new_columns) {
  std::string text = row_of(columns_);
  for (const auto& [entry, row] : rows_) text += row + std::string(new_columns, ',') + '\n';
  // Only the list as it was found is worth keeping.
  if (is_rewritten_) {
    base::Draft draft(folder_.path() / kName);
    draft.append(text);
    draft.publish();
  } else if (folder_.contents(kName) != text) {
    folder_.publish_text(kName, text);
    is_rewritten_ = true;
  }
  return text;
}

// The list changes first, so that a kill cannot leave it naming a file that has gone.
void FrameIndex::withdraw(const std::function<bool(const Entry&)>& is_void) {
  std::vector<Entry> gone;
  std::ranges::copy_if(entries_, std::back_inserter(gone), is_void);
  if (gone.empty()) return;
  for (const Entry& entry : gone) entries_.erase(entry);
  std::erase_if(rows_, [&](const auto& row) { return !entries_.contains(row.first); });
  rewrite(0);
  for (const Entry& entry : gone) {
    if (!entry.file.ends_with(".vtkhdf")) folder_.vacate(entry.file);
  }
}

void FrameIndex::open(const vvm::Program& program, const vvm::Problem& problem) {
  if (columns_.empty()) columns_.assign(kFirstColumns.begin(), kFirstColumns.end());
  const std::size_t old_width = columns_.size();
  const std::set<std::string> old(columns_.begin() + kFirstColumns.size(), columns_.end());
  std::map<std::string, std::string> values;
  for (std::size_t each = 0; const vvm::Parameter& parameter : program.parameters) {
    values[parameter.name] = number_text(problem.parameters[each++], parameter.type);
    if (!old.contains(parameter.name)) columns_.push_back(parameter.name);
  }
  settings_ = csv_cell(program.name);
  for (const std::string& column : std::span(columns_).subspan(kFirstColumns.size()))
    settings_ += "," + values[column];

  log_.emplace(folder_, kName, rewrite(columns_.size() - old_width));
  rows_.clear();
}

void FrameIndex::add(const std::string& file, const Moment& moment) {
  if (!file.ends_with(".vtkhdf")) unsynced_.push_back(file);
  if (entries_.contains({file, moment.step_count})) return;
  unwritten_ += row_of({file, std::to_string(moment.step_count),
                        number_text(vvm::Scalar::of_real(moment.time), vvm::Type::Float64), settings_});
}

void FrameIndex::commit() {
  if (!unwritten_.empty()) log_->add_rows(std::exchange(unwritten_, {}));
}

void FrameIndex::sync() {
  for (const std::string& name : std::exchange(unsynced_, {})) {
    // The user may have taken a frame away meanwhile.
    if (folder_.has_file(name)) base::OpenFile(folder_.path() / name, base::OpenFile::Mode::Read).sync();
  }
  if (log_) log_->sync();
}

}  // namespace paraiso::runner
