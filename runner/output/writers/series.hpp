// The leader's side of a VTKHDF file: which of its frames a leg keeps, and how it gains more.
#pragma once

#include "data/hdf5/hdf5.hpp"
#include "data/hdf5/series_file.hpp"
#include "runner/output/writers/writer.hpp"

namespace paraiso::runner {

class Series {
 public:
  static constexpr const char* kTimes = "/VTKHDF/Steps/Values";
  static constexpr const char* kSteps = "/step";

  struct Number {
    vvm::Type type = vvm::Type::Float64;
    vvm::Scalar value;
  };
  /// Those of one frame, by path.
  using Numbers = std::map<std::string, Number>;

  /// `sample` has the paths and types of this leg's numbers.
  Series(const WriterContext& context, std::string name, const std::vector<data::SeriesFile::Array>& arrays,
         Numbers sample, std::map<std::string, data::hdf5::Messages> attributes,
         std::vector<data::SeriesFile::Constant> constants);
  Series(const Series&) = delete;
  ~Series();

  /// Goes on in the folder's file if it is as Paraiso left it, and has no frames but those to keep. Any other
  /// is moved aside, and those frames are copied out of it. A null mark keeps none.
  void resume(const Json& mark);

  /// Where the arrays of a new frame start, and then where it ends. Nothing if an earlier leg has written it.
  [[nodiscard]] std::vector<std::int64_t> make_room(std::int64_t step);
  /// Until the first commit, that of a draft.
  [[nodiscard]] std::filesystem::path path() const;

  // These are for the spool's thread.
  void add_frame(std::int64_t start, const Numbers& numbers);
  bool commit();
  void sync() const;

 private:
  void begin_draft();
  [[nodiscard]] bool is_alike(const data::Hdf5& old) const;
  /// Reads the numbers of the frames to keep, and gives how many frames there are in all.
  std::int64_t read_numbers(const data::Hdf5& old, std::int64_t marked_step);
  void copy_frames(const data::Hdf5& old);
  void take_over(const Json& mark);
  void forget_frames();
  [[nodiscard]] std::vector<vvm::Scalar>& steps() { return description_.numbers[kSteps].values; }

  WriterContext context_;
  std::string name_;
  std::filesystem::path place_;
  std::vector<data::SeriesFile::Array> arrays_;
  Numbers sample_;
  std::int64_t run_;  ///< A digest of the run's name.
  data::SeriesFile layout_;
  data::SeriesFile::Description description_;
  std::shared_ptr<base::OpenFile> file_;
  std::optional<base::Draft> draft_;
  bool replaces_ = false;  ///< Whether the draft holds all that the old file does, which Paraiso wrote.
  std::int64_t last_old_step_ = -1;
  std::int64_t committed_ = 0;
};

}  // namespace paraiso::runner
