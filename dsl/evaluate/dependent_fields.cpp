#include "dsl/evaluate/dependent_fields.hpp"

#include <algorithm>

#include "dsl/evaluate/evaluate.hpp"
#include "dsl/evaluate/fields.hpp"
#include "dsl/program/parts.hpp"
#include "vvm/graph/rewrite.hpp"

namespace paraiso::dsl {
namespace {

using vvm::Op;

/// Whether the world has the state and the time for which the field was last stored.
bool has_stored_value(Expansion& expansion, const World& world, const Field& field) {
  if (world.phase == Phase::Initial || (world.phase == Phase::Step && !expansion.lasting.contains(&field)))
    return false;
  World start = starting_world(expansion, world.phase);
  start.reads_last_values = true;
  const auto is_unchanged = [&](int k) {
    const auto inside = [&](vvm::Value value) {
      return expansion.graph.inside(value, expansion.components[k].extra);
    };
    const vvm::Value present = inside(world.components[k]);
    return present == start.components[k] || (expansion.graph[present].kind() == vvm::OpKind::Bound &&
                                              present == inside(bounded_component(expansion, start, k).node));
  };
  return world.time == start.time && std::ranges::all_of(expansion.fields, [&](const Field& other) {
           return other.declaration->equals || other.declaration->counter ||
                  std::ranges::all_of(other.layout.components, is_unchanged);
         });
}

/// The components of a world that has it.
std::vector<vvm::Value> work_out(Expansion& expansion, World& world, const Field& field) {
  const Declaration& declaration = *field.declaration;
  Control& control = expansion.control;
  World inner = world.variant();
  inner.rule = nullptr;
  inner.clipped = 0;
  inner.predictor = false;
  inner.being_worked_out.insert(&field);
  const Control::Aside unguarded(control);
  const Control::UsersCall line(
      control, declaration.file->in_library ? declaration.file->entry : declaration.equals->span);
  Scope scope{expansion, inner, *declaration.file};
  located(declaration.equals->span, [&] {
    Stores stores;
    scatter(expansion, field, {}, evaluate(scope, *declaration.equals), stores);
    write_fields(expansion, inner, stores);
  });
  if (std::ranges::none_of(control.loops, &OpenLoop::per_cell)) keep_counts(expansion, inner, world);
  return inner.components;
}

}  // namespace

World with_present_value(Expansion& expansion, World& world, const Field& field) {
  expansion.read_dependents.insert(&field);
  const std::shared_ptr<World::Known> known = world.known;
  if (!known->worked_out.contains(&field)) {
    known->worked_out[&field] = has_stored_value(expansion, world, field)
                                    ? starting_world(expansion, world.phase).components
                                    : work_out(expansion, world, field);
  }
  World result = world.variant();
  result.being_worked_out.insert(&field);
  for (const int k : field.layout.components) result.components[k] = known->worked_out.at(&field)[k];
  return result;
}

void keep_last_values(const World& stage, World& caller) {
  for (const auto& [field, components] : stage.known->worked_out) {
    for (const int k : field->layout.components) caller.components[k] = components[k];
  }
}

void find_lasting_fields(Expansion& expansion) {
  for (const Field& field : expansion.fields) {
    if (!field.declaration->equals) continue;
    World world = starting_world(expansion, Phase::Step);
    const std::vector<vvm::Value> components = work_out(expansion, world, field);
    std::vector<vvm::Value> roots;
    for (const int k : field.layout.components) roots.push_back(components[k]);
    const std::vector<int> uses = count_uses(expansion.graph, roots);
    const auto is_used = [&](Op op) {
      const vvm::NodeId id = expansion.graph.clock(op).node;
      return id < std::ssize(uses) && uses[id] > 0;
    };
    if (std::ranges::none_of(std::array{Op::TimeStep, Op::StepCount, Op::Seed}, is_used))
      expansion.lasting.insert(&field);
  }
}

void work_out_dependent_fields(Expansion& expansion, World& world, vvm::Value time) {
  World then = world.variant();
  then.time = time;
  for (const Field& field : expansion.fields) {
    if (field.declaration->equals && (!field.is_private() || expansion.read_dependents.contains(&field)))
      std::ignore = with_present_value(expansion, then, field);
  }
  if (then.known->worked_out.empty()) return;
  keep_counts(expansion, then, world);
  keep_last_values(then, world);
  world.reads_last_values = true;
  world.forget();
}

}  // namespace paraiso::dsl
