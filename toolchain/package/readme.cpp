#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "toolchain/package/package.hpp"

namespace paraiso::toolchain {
namespace {

/// On one line, and never markup.
std::string plain_markdown(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>&#|").find(letter) != std::string_view::npos) result += '\\';
    result += letter == '\n' ? ' ' : letter;
  }
  return result;
}

std::string shape_text(const auto& shape) {
  return shape.empty() ? "" : fmt::format("[{}]", fmt::join(shape, ", "));
}

std::string field_row(const Package& package, int number) {
  const vvm::Program& program = package.program;
  const vvm::Field& field = program.fields[number];
  const vvm::Component& first = program.components[field.components[0]];
  const auto is_staggered = [&](int component) {
    return program.components[component].staggered != vvm::Offset{};
  };
  std::string remarks = first.uniform                                         ? "uniform"
                        : std::ranges::any_of(field.components, is_staggered) ? "staggered"
                                                                              : "at cell centres";
  if (first.set != vvm::kNoSet) remarks = "a row for each point";
  if (first.is_profile()) remarks += ", only along " + vvm::axis_names(axes_of(program, first));
  if (first.fixed) remarks += ", fixed";
  if (const auto start = std::ranges::find(package.starts, number, &Package::Start::field);
      start != package.starts.end())
    remarks += start->values.empty() ? "; set it before `initial`"
               : first.uniform       ? ""
                                     : "; on another grid, set it before `initial`";
  const std::string_view type = field.is_complex         ? "complex"
                                : is_real(first.type)    ? "real"
                                : is_integer(first.type) ? "int"
                                                         : "bool";
  return fmt::format(
      "| `{}` | field | {}{}, {} |\n", field.name, type,
      shape_text(std::span(field.shape).first(field.shape.size() - (field.is_complex ? 1 : 0))), remarks);
}

}  // namespace

std::string emit_readme(const Package& package) {
  const vvm::Program& program = package.program;
  const vvm::Problem& problem = package.problem;
  std::string text = fmt::format("# {}\n\n", package.name);
  if (!program.description.empty()) text += plain_markdown(program.description) + "\n\n";
  std::vector<std::string> intervals;
  for (int axis = 0; axis < program.axes; ++axis)
    intervals.push_back(fmt::format("[{}, {}]", problem.low[axis], problem.high[axis]));
  text += fmt::format(
      "Paraiso generated this library from [a recipe](recipe.yaml), in {} precision. It needs nothing of "
      "Paraiso.\n"
      "Unless you choose otherwise, the grid has {} cells on {}.\nThe plan, `{}`, is {}.\n\n",
      program.real == vvm::Type::Float32 ? "single" : "double", vvm::to_text(problem.cells, program.axes),
      fmt::join(intervals, " x "), to_text(package.plan, program.axes), package.plan_origin);

  if (package.gpu)
    text += fmt::format("The plan for a GPU, `{}`, is {}.\n\n", to_text(package.gpu->plan, program.axes),
                        package.gpu->plan_origin);

  text += "| name | kind | |\n| --- | --- | --- |\n";
  for (int field = 0; field < std::ssize(program.fields); ++field) text += field_row(package, field);
  for (std::size_t each = 0; each < program.parameters.size(); ++each)
    text += fmt::format("| `{}` | parameter | {} by default |\n", program.parameters[each].name,
                        problem.parameters[each].as_double(program.parameters[each].type));
  for (std::size_t each = 0; each < program.tables.size(); ++each)
    text +=
        fmt::format("| `{}` | table | {}{} |\n", program.tables[each].name,
                    program.tables[each].is_real ? "real" : "int", shape_text(problem.tables[each]->shape));
  for (const vvm::Extern& function : program.externs)
    text += fmt::format("| `{}` | function in C | of {} doubles; {} |\n", function.name, function.arguments,
                        program.linked.declarations.empty() ? "the program that links this must define it"
                                                            : "it is built in");
  for (const vvm::Reading& diagnostic : program.diagnostics)
    text += fmt::format("| `{}` | diagnostic | {} |\n", diagnostic.name, shape_text(diagnostic.shape));
  return text + "\n";
}

}  // namespace paraiso::toolchain
