// Calls of the user's own C.
#include <fmt/format.h>

#include "dsl/builtins/builtins.hpp"
#include "dsl/program/setup.hpp"
#include "dsl/values/operators.hpp"

namespace paraiso::dsl {
namespace {

Number call_extern(Expansion& expansion, int function, Numbers arguments) {
  Number result = Arithmetic::meeting(arguments);
  result.kind = std::max(result.kind, Kind::Uniform);
  result.sort = Sort::Real;
  std::vector<vvm::Value> nodes;
  for (const Number& argument : arguments)
    nodes.push_back(expansion.arithmetic.widened(argument, Sort::Real, result).node);
  result.node = expansion.graph.call(function, nodes);
  return result;
}

}  // namespace

void set_up_externs(Expansion& expansion, vvm::Program& program) {
  for (const Declaration* declared : expansion.names.all(Declaration::Form::Extern)) {
    const std::size_t count = read_count(expansion, declared->value, "'arguments'");
    if (count < 1 || count > vvm::kMaxOperands) {
      throw Fault(declared->value.span, fmt::format("a function in C takes from 1 to {} arguments, not {}",
                                                    vvm::kMaxOperands, count));
    }
    const auto run = [number = static_cast<int>(program.externs.size())](Scope& scope, Values arguments) {
      return leafwise(scope, arguments,
                      [&](Numbers leaves) { return call_extern(scope.expansion, number, leaves); });
    };
    program.externs.push_back({declared->name.text, static_cast<int>(count), declared->name.span.location()});
    expansion.externs[declared] = std::make_shared<Builtin>(
        Builtin{declared->name.text, run, Arity{count, count}, Builtin::Needs::Run});
  }
}

}  // namespace paraiso::dsl
