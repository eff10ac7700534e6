#include "vvm/schedule/kernels/body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "vvm/graph/loops.hpp"

namespace paraiso::vvm {

constexpr std::size_t kLongestBody = 1'000'000;

std::optional<Operand> BodyBuilder::find(const Value& value) const {
  const Node& node = graph_[value];
  if (node.uniform && node.scope == 0 && !own_.contains(value.node)) return Operand{.uniform = value.node};
  const auto found = positions_.find(value);
  return found == positions_.end() ? std::nullopt : std::optional(Operand{.instruction = found->second});
}

std::vector<Value> BodyBuilder::needs_of(const Value& value) const {
  if (graph_[value].op == Op::Loop) return invariants_of(graph_, value);
  std::vector<Value> needs;
  for (const Value& operand : graph_[value].operands())
    needs.push_back(graph_.shifted(operand, value.offset));
  return needs;
}

Operand BodyBuilder::append(const Instruction& instruction) {
  if (body_.size() == kLongestBody) {
    throw InputError(fmt::format(
        "one loop would have more than {} instructions; keep values that are read at many offsets in fields",
        kLongestBody));
  }
  body_.push_back(instruction);
  return {static_cast<int>(body_.size()) - 1};
}

void BodyBuilder::append_plain(const Value& value) {
  const Node& node = graph_[value];
  Instruction instruction{.node = value.node, .offset = value.offset};
  std::ranges::transform(needs_of(value), instruction.operands.begin(),
                         [&](const Value& need) { return *find(need); });
  if (node.op == Op::Result) instruction.operands[0].instruction += static_cast<int>(node.payload);
  if ((node.op == Op::Lookup || node.op == Op::Slice) && graph_[node.inputs[0]].op == Op::Source)
    instruction.source = home_of_(node.inputs[0].node)->location.index;
  if (node.op == Op::Lookup && collects(graph_[node.inputs[0]].op))
    instruction.collected = home_of_(node.inputs[0].node)->location.index;
  positions_[value] = append(instruction).instruction;
}

void BodyBuilder::append_loop(const Value& loop) {
  const std::vector<Carried> variables = variables_of(graph_, loop);
  const int first = static_cast<int>(body_.size());
  for (const Carried& each : variables) {
    positions_[each.variable] = append({.node = each.variable.node,
                                        .offset = each.variable.offset,
                                        .operands = {*find(each.first)},
                                        .role = Role::Start})
                                    .instruction;
  }
  const Operand open =
      append({.node = loop.node, .offset = loop.offset, .operands = {Operand{first}}, .role = Role::Open});
  std::vector<Operand> next_values;
  for (const Carried& each : variables) next_values.push_back(add(each.next));
  for (int k = 0; k < std::ssize(variables); ++k) {
    append({.node = variables[k].variable.node,
            .operands = {Operand{first + k}, next_values[k]},
            .role = Role::Update});
  }
  append({.node = loop.node, .offset = loop.offset, .operands = {open}, .role = Role::Close});
  std::erase_if(positions_, [&](const auto& known) { return known.second >= first; });
  positions_[loop] = first;
}

void BodyBuilder::load(const Value& value, ArrayId array) {
  positions_[value] = append({value.node, {Storage::Array, array}}).instruction;
}

Operand BodyBuilder::add(const Value& root) {
  for (std::vector<Value> open = {root}; !open.empty();) {
    const Value value = open.back();
    const std::size_t depth = open.size();
    if (find(value)) {
      open.pop_back();
    } else if (const auto home = home_of_(value.node)) {
      positions_[value] = append({value.node, home->location, value.offset - home->origin}).instruction;
    } else {
      const std::vector<Value> needs = needs_of(value);
      std::copy_if(needs.rbegin(), needs.rend(), std::back_inserter(open),
                   [&](const Value& need) { return !find(need); });
      if (open.size() == depth) graph_[value].op == Op::Loop ? append_loop(value) : append_plain(value);
    }
  }
  return *find(root);
}

std::vector<int> inputs_of(const Instruction& instruction) {
  std::vector<int> inputs;
  for (const Operand& operand : instruction.operands) {
    if (operand.instruction >= 0) inputs.push_back(operand.instruction);
  }
  return inputs;
}

void prune(RowLoop& row_loop) {
  const Body old = std::exchange(row_loop.body, {});
  std::vector<int> moved(old.size(), -1);
  for (Output& output : row_loop.outputs) {
    if (output.value.instruction < 0) continue;
    for (std::vector<int> open = {output.value.instruction}; moved[output.value.instruction] < 0;) {
      Instruction instruction = old[open.back()];
      const auto* const missing = std::ranges::find_if(instruction.operands, [&](const Operand& each) {
        return each.instruction >= 0 && moved[each.instruction] < 0;
      });
      if (missing != instruction.operands.end()) {
        open.push_back(missing->instruction);
        continue;
      }
      for (Operand& operand : instruction.operands) {
        if (operand.instruction >= 0) operand.instruction = moved[operand.instruction];
      }
      moved[open.back()] = static_cast<int>(row_loop.body.size());
      row_loop.body.push_back(instruction);
      open.pop_back();
    }
    output.value.instruction = moved[output.value.instruction];
  }
}

void order_by_outputs(RowLoop& row_loop) {
  const std::vector<Output> outputs = row_loop.outputs;
  std::vector<std::set<int>> needs(outputs.size());
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    needs[output] = {outputs[output].value.instruction};
    for (int position = outputs[output].value.instruction; position >= 0; --position) {
      if (!needs[output].contains(position)) continue;
      for (const int input : inputs_of(row_loop.body[position])) needs[output].insert(input);
    }
  }
  std::vector<int> order(outputs.size());
  std::iota(order.begin(), order.end(), 0);
  for (auto next = order.begin(); next != order.end(); ++next) {
    const auto least =
        std::ranges::min_element(next, order.end(), {}, [&](int each) { return needs[each].size(); });
    std::rotate(next, least, least + 1);
    for (auto later = next + 1; later != order.end(); ++later)
      std::erase_if(needs[*later], [&](int position) { return needs[*next].contains(position); });
    row_loop.outputs[next - order.begin()] = outputs[*next];
  }
  prune(row_loop);
  const std::vector<Output> ordered = row_loop.outputs;
  for (std::size_t place = 0; place < order.size(); ++place) row_loop.outputs[order[place]] = ordered[place];
}

}  // namespace paraiso::vvm
