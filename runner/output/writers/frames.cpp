// The outputs that have a file for each frame.
#include <fmt/format.h>

#include <charconv>

#include "runner/fields.hpp"
#include "runner/output/writers/formats.hpp"
#include "runner/output/writers/writer.hpp"

namespace paraiso::runner {
namespace {

using Format = vvm::Recording::Format;

/// One of the files of each frame.
struct Sheet {
  std::string stem;
  std::vector<int> components;
  const vvm::Field* field = nullptr;
  std::string label;
};

/// `stress[0][1]` becomes `stress-0-1`.
std::string plain(std::string label) {
  std::ranges::replace(label, '[', '-');
  std::erase(label, ']');
  return label;
}

std::vector<Sheet> sheets_of(const vvm::Recording::Output& output) {
  const std::string prefix = output.name.empty() ? "" : output.name + "-";
  std::vector<Sheet> sheets;
  if (output.format == Format::Csv || output.format == Format::Vtp)
    sheets.push_back({output.name.empty() ? "fields" : output.name});
  for (const vvm::Field& field : output.values) {
    if (output.format == Format::Npy) sheets.push_back({prefix + field.name, field.components, &field});
    const int channels = field.shape == std::vector{3} && !output.is_annotated && !output.is_log ? 3 : 1;
    for (int slot = 0; output.format == Format::Png && slot < std::ssize(field.components);
         slot += channels) {
      const std::string label = channels == 3 ? field.name : label_of(field, slot);
      const auto first = field.components.begin() + slot;
      sheets.push_back({prefix + plain(label), {first, first + channels}, &field, label});
    }
  }
  return sheets;
}

std::string file_of(const vvm::Recording::Output& output, const Sheet& sheet, std::int64_t frame) {
  return fmt::format("{}_{:04}.{}", sheet.stem, frame,
                     vvm::Recording::kFormats[static_cast<int>(output.format)]);
}

std::optional<std::int64_t> number_in(const vvm::Recording::Output& output, std::span<const Sheet> sheets,
                                      const std::string& file) {
  std::int64_t frame = -1;
  std::from_chars(file.data() + (file.rfind('_') + 1), file.data() + file.size(), frame);
  const auto is_it = [&](const Sheet& sheet) {
    return file.starts_with(sheet.stem) && file_of(output, sheet, frame) == file;
  };
  return frame >= 0 && std::ranges::any_of(sheets, is_it) ? std::optional(frame) : std::nullopt;
}

class FramesWriter : public Writer {
 public:
  FramesWriter(const WriterContext& context, const vvm::Recording::Output& output, const Json& mark)
      : context_(context), output_(output), parameters_(one_line(context.record.at("parameters"))) {
    const std::int64_t start = context.solver.now().step_count;
    if (!mark.is_null()) {
      frames_ = mark.at("writer").at("frames");
      last_step_ = mark.at("last_step");
    }
    // The last frame of a finished leg may have followed its checkpoint.
    const auto has_final_frame = [&] {
      return !mark.is_null() &&
             context.index->entries().contains({file_of(output, sheets_.back(), frames_), start});
    };
    if (!context.solver.comm().decide([&] { return has_final_frame() ? "yes" : ""; }).empty()) {
      ++frames_;
      last_step_ = start;
    }
    if (context.folder != nullptr && (mark.is_null() || context.last_kept_step <= start)) clear_the_way();
  }

  /// A frame that an earlier leg has written is made again, and then found to be there.
  void write() override {
    const Moment now = context_.solver.now();
    if (std::exchange(last_step_, now.step_count) == now.step_count) return;
    std::vector<std::string> files;
    for (const Sheet& sheet : sheets_) {
      write_whole_file(context_.solver.comm(), context_.spool, context_.folder,
                       files.emplace_back(file_of(output_, sheet, frames_)),
                       [&](const Sink& sink) { write_sheet(sheet, sink); });
    }
    context_.spool.add_after_all([this, files, now] {
      for (const std::string& file : files) context_.index->add(file, now);
    });
    ++frames_;
  }

  [[nodiscard]] Json mark() override { return {{"frames", frames_}}; }

 private:
  /// Files with the names of frames to come would be taken for them.
  void clear_the_way() {
    const auto is_to_come = [&](const std::string& file) {
      return number_in(output_, sheets_, file) >= frames_;
    };
    context_.index->withdraw([&](const FrameIndex::Entry& entry) { return is_to_come(entry.file); });
    for (const std::string& file : context_.folder->names()) {
      if (is_to_come(file)) context_.folder->vacate(file);
    }
  }

  void write_sheet(const Sheet& sheet, const Sink& sink) const {
    const Solver& solver = context_.solver;
    if (output_.set != vvm::kNoSet) return write_points(solver, sink, output_);
    if (output_.format == Format::Csv) write_csv(solver, sink, output_);
    if (output_.format == Format::Npy) write_npy(solver, *sheet.field, sink, output_);
    if (output_.format == Format::Png) {
      write_picture(solver, sheet.components, sink, output_,
                    {{"Title", sheet.label},
                     {"Recipe", solver.program().name},
                     {"Parameters", parameters_},
                     {"Step", fmt::to_string(solver.now().step_count)},
                     {"Time", fmt::to_string(solver.now().time)}});
    }
  }

  WriterContext context_;
  const vvm::Recording::Output& output_;
  std::vector<Sheet> sheets_ = sheets_of(output_);
  std::string parameters_;
  std::int64_t frames_ = 0;
  std::int64_t last_step_ = -1;
};

}  // namespace

std::unique_ptr<Writer> frames_writer(const WriterContext& context, const vvm::Recording::Output& output,
                                      const Json& mark) {
  return std::make_unique<FramesWriter>(context, output, mark);
}

std::optional<std::int64_t> frame_number(const vvm::Recording::Output& output, const std::string& file) {
  return number_in(output, sheets_of(output), file);
}

}  // namespace paraiso::runner
