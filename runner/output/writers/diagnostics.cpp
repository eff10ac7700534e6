// diagnostics.csv.
#include "runner/fields.hpp"
#include "runner/output/writers/log_writer.hpp"

namespace paraiso::runner {
namespace {

class DiagnosticsWriter : public LogWriter {
 public:
  DiagnosticsWriter(const WriterContext& context, const Json& mark) : LogWriter(context) {
    const vvm::Program& program = solver().program();
    if (solver().comm().leads())
      open_csv(kDiagnosticsLog, diagnostic_labels(program),
               std::ranges::count(program.diagnostics, true, &vvm::Reading::is_count), mark);
  }

  void write() override {
    const vvm::Block& block = solver().program().block(vvm::BlockId::Diagnostics);
    const std::vector<vvm::Scalar> results = solver().run_block(vvm::BlockId::Diagnostics);
    Cells row;
    for (const vvm::Reading& reading : solver().program().diagnostics) {
      for (const int result : reading.results)
        row.push_back(number_text(results[result], block.graph[block.results[result]].type));
    }
    if (solver().comm().leads()) add_cells(solver().now().step_count, solver().now().time, std::move(row));
  }
};

}  // namespace

std::unique_ptr<Writer> diagnostics_writer(const WriterContext& context, const Json& mark) {
  return std::make_unique<DiagnosticsWriter>(context, mark);
}

}  // namespace paraiso::runner
