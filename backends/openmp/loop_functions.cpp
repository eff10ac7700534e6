// The function of a vector loop: whole, as a software pipeline, or as pieces that take a strip in turn.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/common/expressions.hpp"
#include "backends/openmp/kernels.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::backends {
namespace {

constexpr std::size_t kLongestCopiedLoop = 200;

class LoopFunctions {
 public:
  LoopFunctions(CodeWriter& out, const LoopContext& context, const std::string& kernel,
                const std::string& name)
      : out_(out),
        context_(context),
        loop_(context.loop),
        name_(name),
        parameters_(fmt::format(
            "const Solver& s, const Uniforms& u, const Tile& tile, Index j, Index k, {}_totals& totals",
            kernel)) {}

  void emit() {
    Hoisted hoisted;
    const CodeWriter loops = loop_.pieces.empty()    ? whole_loops(context_, hoisted)
                             : context_.has_strips() ? strips()
                                                     : pipeline(hoisted);
    // Row loops stay apart, so that each has all the registers.
    const auto function = open(loop_.whole, context_.kernel.row_loops.size() > 1, name_, "", hoisted);
    if (loop_.whole.is_skewed) {
      out_.line("Index i = first_vector({} + tile.skew) - tile.skew;", loop_.whole.box.low[0]);
    } else {
      out_.line("Index i = first_vector({});", loop_.whole.box.low[0]);
    }
    if (!hoisted.deposits.empty() && loop_.whole.body.size() <= kLongestCopiedLoop)
      emit_empty_rows(loops, hoisted);
    out_.append(loops);
    out_.append(hoisted.afterwards);
  }

 private:
  /// Nearly all rows have no deposit, and the code that finds one would take a short loop's registers.
  void emit_empty_rows(const CodeWriter& loops, const Hoisted& hoisted) {
    const auto empty = out_.block("if ({}.is_empty())", fmt::join(hoisted.deposits, ".is_empty() && "));
    for (const std::string& name : hoisted.deposits) out_.line("const NoDeposit {}{{}};", name);
    out_.append(loops);
    out_.append(hoisted.afterwards);
    out_.line("return;");
  }

  struct Function {
    CodeWriter& out;
    ~Function() { out.close(); }
  };

  Function open(const vvm::RowLoop& row_loop, bool stays_apart, const std::string& name,
                std::string_view more_parameters, const Hoisted& hoisted) {
    out_.blank();
    out_.line("// {}", to_text(vvm::work_of(context_.graph, row_loop)));
    out_.open(fmt::format("{}static void {}({}{})", stays_apart ? "[[gnu::noinline]] " : "", name,
                          parameters_, more_parameters));
    out_.line("const View* views = tile.views;");
    out_.line("const Index x0 = tile.region.begin[0];");
    out_.line("const Index end = {};", context_.is_folded()
                                           ? "(tile.region.end[0] - x0) * kLanes"
                                           : plus("tile.region.end[0] - x0", row_loop.box.high[0]));
    out_.append(hoisted.declarations);
    return {out_};
  }

  CodeWriter strips() {
    const int slots = loop_.slots | 1;  // so that a slot's vectors fall in different cache sets
    CodeWriter calls;
    calls.line("Carried carried[{} * {}];", loop_.strip + loop_.strip / 2, slots);
    calls.open("for (Index stop = i; i < end; i = stop)");
    calls.line("stop = strip_end(i, end, {});", loop_.strip);
    for (int number = 0; const vvm::RowLoop& piece : loop_.pieces) {
      const std::string name = fmt::format("{}_piece{}", name_, number++);
      calls.line("{}(s, u, tile, j, k, totals, carried, i, stop);", name);
      Hoisted hoisted;
      const CodeWriter work = one_vector(context_, piece, hoisted);
      const auto function = open(piece, true, name, ", Carried* carried, Index i, Index stop", hoisted);
      {
        const auto loop = out_.block("for (; i < stop; i += kLanes, carried += {})", slots);
        out_.append(work);
      }
      out_.append(hoisted.afterwards);
    }
    calls.close();
    return calls;
  }

  CodeWriter pipeline(Hoisted& hoisted) {
    CodeWriter out;
    for (const vvm::RowLoop& piece : loop_.pieces) {
      for (const vvm::Output& output : piece.outputs) {
        if (output.to.storage != vvm::Storage::Carried) continue;
        out.line("{} carried{}{{}};",
                 vector_type(context_.graph[piece.body[output.value.instruction].node].type),
                 output.to.index);
      }
    }
    const int last = static_cast<int>(loop_.pieces.size()) - 1;
    out.line("const EntryRange row{{i, end - i}};");
    out.open(fmt::format("for (Index lead = i; lead < end + {} * kLanes; lead += kLanes)", last));
    for (int number = last; number >= 0; --number) {
      const auto piece =
          out.block("if (const Index i = lead - {} * kLanes; __builtin_expect(row.holds(i), 1))", number);
      out.append(one_vector(context_, loop_.pieces[number], hoisted));
    }
    out.close();
    return out;
  }

  CodeWriter& out_;
  const LoopContext& context_;
  const vvm::VectorLoop& loop_;
  const std::string& name_;
  std::string parameters_;
};

}  // namespace

void emit_vector_loop(CodeWriter& out, const LoopContext& context, const std::string& kernel,
                      const std::string& name) {
  LoopFunctions(out, context, kernel, name).emit();
}

}  // namespace paraiso::backends
