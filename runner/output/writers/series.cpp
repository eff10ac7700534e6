#include "runner/output/writers/series.hpp"

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>
#include <ranges>

#include "vvm/graph/digest.hpp"

namespace paraiso::runner {
namespace {

using base::OpenFile;
using data::Hdf5;
using vvm::Scalar;
using vvm::Type;

constexpr const char* kRunAttribute = "run_digest";
/// For a parameter that a frame's leg did not have.
constexpr Scalar kAbsent = Scalar::of_real(std::numeric_limits<double>::quiet_NaN());

/// A checkpoint of version 1 holds all of the file but its frames.
bool is_as_version_1_left_it(const std::filesystem::path& path, const Json& mark) {
  const Json skeleton = item_of(mark.at("writer"), "skeleton");
  const OpenFile file(path, OpenFile::Mode::Read);
  return item_of(skeleton, "size") == file.size() &&
         std::ranges::all_of(skeleton.at("bones"), [&](const Json& bone) {
           const std::string text = bone.at(1);
           return boost::algorithm::hex(file.read(bone.at(0), std::ssize(text) / 2)) == text;
         });
}

}  // namespace

Series::Series(const WriterContext& context, std::string name,
               const std::vector<data::SeriesFile::Array>& arrays, Numbers sample,
               std::map<std::string, data::hdf5::Messages> attributes,
               std::vector<data::SeriesFile::Constant> constants)
    : context_(context),
      name_(std::move(name)),
      place_(context.folder->path() / name_),
      arrays_(arrays),
      sample_(std::move(sample)),
      run_(static_cast<std::int64_t>(vvm::digest_of(context.record.at("run_id").get<std::string>()))),
      layout_(arrays, context.record.at("run_id"), std::move(constants)),
      description_{.attributes = std::move(attributes), .times = kTimes} {
  description_.attributes[""] = {data::hdf5::attribute(kRunAttribute, std::array{run_})};
  for (const auto& [key, value] : context.record.items())
    description_.texts[key] = value.is_string() ? value.get<std::string>() : one_line(value);
  forget_frames();
}

Series::~Series() {
  try {
    if (file_) layout_.trim();
  } catch (const EnvironmentError&) {  // NOLINT(bugprone-empty-catch)
    // The file is only longer than it need be.
  }
}

void Series::forget_frames() {
  description_.numbers.clear();
  for (const auto& [path, number] : sample_) description_.numbers[path].type = number.type;
  file_.reset();
  draft_.reset();
  committed_ = 0;
}

void Series::begin_draft() {
  file_ = std::make_shared<OpenFile>(draft_.emplace(place_).path(), OpenFile::Mode::Change);
  file_->set_path(place_);
  layout_.create(file_);
}

std::filesystem::path Series::path() const { return draft_ ? draft_->path() : place_; }

bool Series::is_alike(const Hdf5& old) const {
  std::set<std::string> theirs;
  for (const char* group : {"/frames", "/staggered", "/uniform"})
    std::ranges::copy(old.members(group), std::inserter(theirs, theirs.end()));
  std::erase_if(theirs,
                [&](const std::string& path) { return old.has_attribute(path, "CLASS"); });  // the scales
  for (const auto& [path, number] : sample_) {
    if (path.starts_with("/uniform/") && theirs.erase(path) == 0) return false;
  }
  const auto is_there = [&](const data::SeriesFile::Array& array) {
    if (!theirs.contains(array.path) || !old.has_type(array.path, array.type)) return false;
    return std::ranges::equal(old.shape(array.path) | std::views::drop(1), array.shape);
  };
  return old.attribute(kRunAttribute).value_or(run_) == run_ && theirs.size() == arrays_.size() &&
         std::ranges::all_of(arrays_, is_there);
}

std::int64_t Series::read_numbers(const Hdf5& old, std::int64_t marked_step) {
  const std::vector<Scalar> all = old.read(kSteps, false, {0}, {data::entries_in(old.shape(kSteps))});
  const bool replays = context_.last_kept_step > context_.solver.now().step_count;
  const auto is_kept = [&](Scalar step) {
    return step.integer() <= marked_step || replays ||
           context_.index->entries().contains({name_, step.integer()});
  };
  const auto kept = std::ranges::find_if_not(all, is_kept) - all.begin();
  const std::vector<std::string> parameters = old.members("/parameters");
  const std::set<std::string> theirs(parameters.begin(), parameters.end());
  for (const std::string& path : theirs) description_.numbers[path];
  for (auto& [path, numbers] : description_.numbers) {
    const bool is_new = path.starts_with("/parameters/") && !theirs.contains(path);
    if (is_new || !old.has_type(path, numbers.type))
      numbers.type = path == kSteps ? Type::Int64 : Type::Float64;
    numbers.values = is_new ? std::vector(kept, kAbsent) : old.read(path, is_real(numbers.type), {0}, {kept});
  }
  return std::ssize(all);
}

void Series::copy_frames(const Hdf5& old) {
  constexpr std::int64_t kSlabBytes = std::int64_t{16} << 20;
  begin_draft();
  for (std::int64_t frame = 0; frame < std::ssize(steps()); ++frame) {
    const std::int64_t start = layout_.allocate_frame();
    for (std::size_t each = 0; const data::SeriesFile::Array& array : arrays_) {
      const std::int64_t row_bytes =
          data::entries_in(array.shape) / array.shape[0] * data::stored_bytes(array.type);
      const std::int64_t rows = std::max<std::int64_t>(kSlabBytes / row_bytes, 1);
      Hdf5::Shape counts = array.shape;
      counts.insert(counts.begin(), 1);
      Hdf5::Shape first(counts.size());
      for (first[0] = frame; first[1] < array.shape[0]; first[1] += rows) {
        counts[1] = std::min(rows, array.shape[0] - first[1]);
        std::string bytes(counts[1] * row_bytes, 0);
        old.read(array.path, array.type, first, counts, bytes.data());
        file_->write(start + layout_.offset_of(each) + first[1] * row_bytes, bytes);
      }
      ++each;
    }
    layout_.add_frame(start);
  }
}

/// Throws data::Unreadable if the file cannot serve.
void Series::take_over(const Json& mark) {
  const Hdf5 old(place_, Hdf5::Mode::Read);
  if (!is_alike(old)) throw data::Unreadable("its values have changed");
  const bool keeps_all = read_numbers(old, mark.at("last_step")) == std::ssize(steps());
  if (steps().empty()) return forget_frames();
  file_ = std::make_shared<OpenFile>(place_, OpenFile::Mode::Change);
  if (keeps_all && layout_.reopen(file_) && layout_.frames() == std::ssize(steps())) {
    committed_ = layout_.frames();
    return;
  }
  file_.reset();
  copy_frames(old);
  replaces_ = keeps_all && is_as_version_1_left_it(place_, mark);
  commit();
}

void Series::resume(const Json& mark) {
  const bool had_frames = !mark.is_null() && mark.at("last_step") >= 0;
  try {
    if (!mark.is_null() && context_.folder->has_file(name_)) take_over(mark);
    if (had_frames && committed_ == 0) throw data::Unreadable("some of it is missing");
  } catch (const data::Unreadable& fault) {
    context_.folder->notify(fmt::format("{} starts afresh: {}", name_, fault.what()));
    forget_frames();
  }
  context_.index->withdraw([&](const FrameIndex::Entry& entry) {
    return entry.file == name_ && !std::ranges::binary_search(steps(), entry.step, {}, &Scalar::bits);
  });
  if (committed_ == 0) context_.folder->vacate(name_);
  if (committed_ > 0) last_old_step_ = steps().back().integer();
}

std::vector<std::int64_t> Series::make_room(std::int64_t step) {
  if (step <= last_old_step_) return {};
  if (!file_) begin_draft();
  const std::int64_t frame = layout_.allocate_frame();
  std::vector<std::int64_t> starts;
  for (std::size_t each = 0; each <= arrays_.size(); ++each)
    starts.push_back(frame + layout_.offset_of(each));
  return starts;
}

void Series::add_frame(std::int64_t start, const Numbers& numbers) {
  layout_.add_frame(start);
  for (auto& [path, series] : description_.numbers) {
    const auto found = numbers.find(path);
    series.values.push_back(
        found == numbers.end() ? kAbsent : convert(found->second.value, found->second.type, series.type));
  }
}

bool Series::commit() {
  if (committed_ == std::ssize(steps())) return false;
  if (!file_->is_at(path())) file_->refuse_change();
  description_.attributes["/VTKHDF/Steps"] = {data::hdf5::attribute("NSteps", std::array{layout_.frames()})};
  layout_.commit(description_);
  committed_ = layout_.frames();
  if (draft_ && replaces_) draft_->publish();
  if (draft_ && !replaces_) context_.folder->supersede(draft_->path(), name_);
  draft_.reset();
  return true;
}

void Series::sync() const {
  if (committed_ > 0) file_->sync();
}

}  // namespace paraiso::runner
