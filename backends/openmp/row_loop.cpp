#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "backends/common/expressions.hpp"
#include "backends/openmp/kernels.hpp"

namespace paraiso::backends {
namespace {

using vvm::Storage;
using vvm::Type;

/// Up to this many instructions, a loop's tests for the ends of a row and for streaming are worth avoiding.
constexpr std::size_t kLongestLeanLoop = 200;
/// More prefetches at once would fill the queue of misses.
constexpr std::size_t kLongestBurst = 8;

bool is_stored(const vvm::Output& output) { return output.to.storage == Storage::Array; }

/// Writes the work of a row loop or a piece, and what it stores.
class RowLoopPrinter {
 public:
  RowLoopPrinter(const LoopContext& context, const vvm::RowLoop& row_loop, Hoisted& hoisted)
      : graph_(context.graph),
        kernel_(context.kernel),
        loop_(context.loop),
        is_folded_(context.is_folded()),
        row_loop_(row_loop),
        hoisted_(hoisted),
        body_(context, row_loop, hoisted) {
    for (const vvm::Output& output : row_loop.outputs) {
      // An array may be updated in place, so it is written only after every load.
      if (is_stored(output)) {
        stores_.push_back(&output);
      } else {
        puts_.emplace(output.value.instruction, &output);
      }
    }
  }

  CodeWriter whole_loops() {
    const int vectors = kernel_.block[0];
    const CodeWriter unrolled = vectors > 1 ? statements(vectors) : CodeWriter();
    const CodeWriter single = statements(1);
    CodeWriter out = lean_loop(vectors);
    if (vectors > 1) {
      const auto loop = out.block("for (; i + {} * kLanes < end; i += {} * kLanes)", vectors - 1, vectors);
      out.append(unrolled);
    }
    out.open("for (; i < end; i += kLanes)");
    out.append(single);
    out.close();
    return out;
  }

  CodeWriter one_vector() {
    CodeWriter work;
    if (stores_early_ && !stores_.empty()) {
      const auto [conditions, lean] = lean_statements(1);
      work.open(fmt::format("if ({} && i + kLanes <= end) [[likely]]", conditions));
      work.append(lean);
      work.close();
      const auto otherwise = work.block("else");
      work.append(statements(1));
    } else {
      work = statements(1);
    }
    CodeWriter out = body_.cursors();
    out.append(work);
    return out;
  }

 private:
  /// Takes the whole vectors of a row that needs only plain loads and stores, and leaves the rest.
  CodeWriter lean_loop(int vectors) {
    CodeWriter out;
    const bool takes_most_rows = !kernel_.blocked || loop_.is_blocked;
    if (stores_.empty() || !takes_most_rows || is_folded_ || kernel_.repeats || has_loop(row_loop_.body) ||
        row_loop_.body.size() * vectors > kLongestLeanLoop * (stores_early_ ? 2 : 1))
      return out;
    const auto [conditions, body] = lean_statements(vectors);
    {
      const auto applies = out.block("if ({})", conditions);
      const auto loop = out.block("for (; i + {0} * kLanes <= end; i += {0} * kLanes)", vectors);
      out.append(body);
    }
    return out;
  }

  /// Also gives what the row must satisfy for them.
  std::pair<std::string, CodeWriter> lean_statements(int vectors) {
    body_.lean = {{body_.hoisted("streamed", "tile.streamed") + ".count == 0"}};
    CodeWriter work = statements(vectors);
    return {fmt::to_string(fmt::join(*std::exchange(body_.lean, std::nullopt), " && ")), std::move(work)};
  }

  /// The first instruction after which a result is known, and what it may overwrite has been read.
  [[nodiscard]] int earliest_store(const vvm::Output& output) const {
    const auto replaced =
        std::ranges::find(kernel_.replacements, output.to.index, &vvm::Replacement::written);
    int position = std::max(output.value.instruction, 0);
    for (int each = position; output.waits && each < std::ssize(row_loop_.body); ++each) {
      const vvm::Location& from = row_loop_.body[each].from;
      if (from.storage == Storage::Array && from.index == replaced->read) position = each;
    }
    return position;
  }

  CodeWriter statements(int vectors) {
    CodeWriter out;
    const bool stores_early = stores_early_ && (body_.lean || is_folded_);
    std::multimap<int, const vvm::Output*> early;
    for (const vvm::Output* output : stores_) {
      if (stores_early) early.emplace(earliest_store(*output), output);
    }
    if (stores_early_) {
      out.line("const Index turn = opaque(i);");
      out.open("");
      out.line("const Index i = turn;");
    }
    for (int vector = 0; vector < vectors && kernel_.looks_ahead; ++vector) emit_prefetches(out, vector);
    if (kernel_.repeats) open_steps(out, vectors);
    emit_puts(out, -1, vectors);
    for (int position = 0; position < std::ssize(row_loop_.body); ++position) {
      if (!kernel_.repeats || row_loop_.body[position].from.storage != Storage::Array) {
        body_.emit(out, position, vectors);
      } else if (is_held(row_loop_.body[position])) {
        for (int vector = 0; vector < vectors; ++vector)
          out.line("const auto {} = {};", body_.name_of({position}, vector),
                   held(row_loop_.body[position].from.index, vector));
      }
      emit_puts(out, position, vectors);
      for (auto [each, last] = early.equal_range(position); each != last; ++each) {
        for (int vector = 0; vector < vectors; ++vector) emit_stores(out, {&each->second, 1}, vector);
      }
    }
    if (kernel_.repeats) close_steps(out, vectors);
    for (int vector = 0; vector < vectors && !stores_.empty() && !stores_early; ++vector)
      emit_stores(out, stores_, vector);
    if (stores_early_) out.close();
    return out;
  }

  void emit_prefetches(CodeWriter& out, int vector) {
    std::map<bool, std::vector<std::string>> reals;
    for (const vvm::Instruction& load : row_loop_.body) {
      if (is_first_read(load))
        reals[is_real(graph_[load.node].type)].push_back(prefetch(body_.row_of(load), vector));
    }
    for (const auto& [are_real, lines] : reals) {
      // Where a line has several vectors, two of them share a long burst.
      const int parts = lines.size() > kLongestBurst ? 2 : 1;
      for (int part = 0; part < parts; ++part) {
        const auto once = out.block("if ({})", starts_line(are_real, vector + part));
        for (std::size_t line = part; line < lines.size(); line += parts) out.line("{}", lines[line]);
      }
    }
  }

  [[nodiscard]] std::string starts_line(bool of_reals, int vector) const {
    return fmt::format(
        fmt::runtime(is_folded_ ? "Array<{}, 1>::starts_line({})" : "{}Array::starts_line({})"),
        of_reals ? "Real" : "Int", VectorBody::entry(vector));
  }

  // An ensemble holds each array that it writes in a variable, from the first step of a block to the last.

  static std::string held(vvm::ArrayId array, int vector) { return fmt::format("held{}x{}", array, vector); }

  [[nodiscard]] bool is_held(const vvm::Instruction& load) const {
    return kernel_.info->writes.contains(load.from.index);
  }

  void open_steps(CodeWriter& out, int vectors) {
    for (const vvm::Output* output : stores_) {
      for (int vector = 0; vector < vectors; ++vector)
        out.line("{} {}{{}};", vector_type(body_.type_of(output->value)), held(output->to.index, vector));
    }
    for (int position = 0; position < std::ssize(row_loop_.body); ++position) {
      const vvm::Instruction& load = row_loop_.body[position];
      if (load.from.storage != Storage::Array) continue;
      if (!is_held(load)) body_.emit(out, position, vectors);
      for (int vector = 0; vector < vectors && is_held(load); ++vector)
        out.line("{} = {};", held(load.from.index, vector), body_.value_of(load, vector));
    }
    out.open(
        fmt::format("for (Index step = 0; step < {}; ++step)", body_.hoisted("steps", "s.steps_at_once")));
    out.line(
        "const auto& now = *reinterpret_cast<const Uniforms*>(reinterpret_cast<const char*>(&u) + step * "
        "{});",
        body_.hoisted("stride", "s.uniform_stride"));
  }

  void close_steps(CodeWriter& out, int vectors) {
    for (const vvm::Output* output : stores_) {
      for (int vector = 0; vector < vectors; ++vector)
        out.line("{} = {};", held(output->to.index, vector), body_.name_of(output->value, vector));
    }
    out.close();
  }

  /// Whether no earlier loop of the sweep has read this row of an array. One load stands for each row.
  [[nodiscard]] bool is_first_read(const vvm::Instruction& load) const {
    if (load.from.storage != Storage::Array || load.is_rare) return false;
    // Of the pieces that read it, the last has the most work to hide a prefetch behind.
    for (auto piece = loop_.pieces.rbegin(); piece != loop_.pieces.rend() && &*piece != &row_loop_; ++piece) {
      if (std::ranges::any_of(piece->body, [&](const vvm::Instruction& other) {
            return other.from.storage == Storage::Array && other.from.index == load.from.index &&
                   other.offset == load.offset && !other.is_rare;
          }))
        return false;
    }
    const vvm::Offset block = loop_.is_blocked ? kernel_.block : vvm::Offset{{1, 1, 1}};
    if (load.offset[2] <
        kernel_.info->reads[port_of(kernel_, load.from.index, vvm::Access::Read)].offsets.high[2])
      return false;
    return std::none_of(row_loop_.body.begin(), row_loop_.body.end(), [&](const vvm::Instruction& other) {
      const vvm::Offset beyond = other.offset - load.offset;
      return other.from.storage == Storage::Array && !other.is_rare && other.from.index == load.from.index &&
             beyond[2] == 0 && (beyond[1] >= block[1] || (beyond[1] == 0 && &other < &load));
    });
  }

  std::string prefetch(const std::string& row, int vector) {
    return fmt::format("{}.prefetch({} + {});", row, VectorBody::entry(vector),
                       body_.hoisted("ahead", "tile.ahead"));
  }

  std::string stored_value(const vvm::Output& output, int vector) {
    const Type type = body_.type_of(output.value);
    return converted(kernel_.repeats ? held(output.to.index, vector) : body_.name_of(output.value, vector),
                     type, stored_type(type));
  }

  void emit_stores(CodeWriter& out, std::span<const vvm::Output* const> stores, int vector) {
    const std::string entry = VectorBody::entry(vector);
    const bool is_whole = body_.lean || is_folded_;
    const std::string_view indent = is_whole ? "" : "  ";
    const auto store_all = [&](std::string_view call, bool prefetches) {
      std::vector<std::string> fetches;
      for (const vvm::Output* output : stores) {
        const std::string row = body_.row_of(*output);
        out.line("{}{}.{}{}, {});", indent, row, call, entry, stored_value(*output, vector));
        const bool in_place = kernel_.repeats || std::ranges::count(kernel_.replacements, output->to.index,
                                                                    &vvm::Replacement::written) > 0;
        if (prefetches && !in_place) fetches.push_back(prefetch(row, vector));
      }
      if (!fetches.empty())
        out.line("{}if ({}) {{ {} }}", indent, starts_line(true, vector), fmt::join(fetches, " "));
    };
    if (is_whole) return store_all("store(", kernel_.looks_ahead);
    out.line("if ({}.holds({})) {{", body_.hoisted("streamed", "tile.streamed"), entry);
    store_all("stream(", false);
    out.line("}} else if ({} + kLanes <= end) [[likely]] {{", entry);
    store_all("store(", kernel_.looks_ahead);
    out.line("}} else {{");
    store_all("store_before(end, ", false);
    out.line("}}");
  }

  /// How many of a vector's lanes a reduction or a check sees. The kernel may cover more.
  std::string owned_lanes(const vvm::Offset& extra, const vvm::Offset& row, int vector) {
    if (extra == kernel_.extra)
      return is_folded_ ? "kLanes" : fmt::format("end - ({})", VectorBody::entry(vector));
    const auto entries = [&](int axis) {
      return plus(fmt::format("s.cells[{}]", axis), extra[axis] - row[axis]);
    };
    if (is_folded_) {
      return fmt::format("{} < {} && k < {} ? {} - j : 0", VectorBody::folded_x(vector), entries(0),
                         entries(2), entries(1));
    }
    const std::string end = body_.hoisted(
        "owned",
        fmt::format("j < {} && k < {} ? math::min(end, {} - x0) : 0", entries(1), entries(2), entries(0)));
    return fmt::format("{} - ({})", end, VectorBody::entry(vector));
  }

  /// Into a window, a slot, a reduction or a check.
  std::string put(const vvm::Output& output, int vector) {
    if (output.to.storage == Storage::Window || output.to.storage == Storage::Carried)
      return body_.store(output, vector);
    const vvm::Node& node = graph_[output.to.index];
    const std::string value = body_.name_of(output.value, vector);
    const std::string count = owned_lanes(node.extra, output.offset, vector);
    if (output.to.storage == Storage::Check)
      return body_.failure(fmt::format("~{} & lanes_between(0, {})", value, count), node.payload, vector,
                           output.offset);
    const std::string member = "totals." + total_name(output.to.index);
    // A local copy stays in a register, but an exact sum is too large for one.
    const bool in_memory = node.op == vvm::Op::GridSum && is_real(node.type);
    const bool is_new = !body_.is_hoisted(member);
    const std::string total = body_.hoisted("total", member, in_memory ? "auto&" : "auto");
    if (is_new && !in_memory) hoisted_.afterwards.line("{} = {};", member, total);
    return fmt::format("{}.add({}, {});", total, value, count);
  }

  /// Of the values that the instruction at `position` gives, or with -1 of uniform ones.
  void emit_puts(CodeWriter& out, int position, int vectors) {
    for (int vector = 0; vector < vectors; ++vector) {
      for (auto [output, last] = puts_.equal_range(position); output != last; ++output)
        out.line("{}", put(*output->second, vector));
    }
  }

  const vvm::Graph& graph_;
  const vvm::Kernel& kernel_;
  const vvm::VectorLoop& loop_;
  bool is_folded_;
  const vvm::RowLoop& row_loop_;
  Hoisted& hoisted_;
  VectorBody body_;
  const bool stores_early_ = vvm::stores_early(loop_.whole) && !kernel_.repeats && !row_loop_.body.empty();
  std::vector<const vvm::Output*> stores_;
  std::multimap<int, const vvm::Output*> puts_;  ///< By instruction.
};

}  // namespace

CodeWriter whole_loops(const LoopContext& context, Hoisted& hoisted) {
  return RowLoopPrinter(context, context.loop.whole, hoisted).whole_loops();
}

CodeWriter one_vector(const LoopContext& context, const vvm::RowLoop& piece, Hoisted& hoisted) {
  return RowLoopPrinter(context, piece, hoisted).one_vector();
}

}  // namespace paraiso::backends
