#include "vvm/graph/graph.hpp"

#include <gtest/gtest.h>

#include "base/errors.hpp"
#include "vvm/graph/rewrite.hpp"
#include "vvm/interpreter/interpreter.hpp"
#include "vvm/print.hpp"

namespace paraiso::vvm {
namespace {

constexpr Offset kRight = Offset::unit(0);

Program one_field_program() {
  Program program{.axes = 1};
  program.components = {{"u"}};
  return program;
}

TEST(Graph, SharesWorkAcrossShifts) {
  Graph graph;
  const Value p = graph.field(0, Type::Float64, false);
  const Value rho = graph.field(1, Type::Float64, false);
  const Value here = graph.apply(Op::Sqrt, {graph.apply(Op::Div, {p, rho})});
  const NodeId size = graph.size();
  const Value there =
      graph.apply(Op::Sqrt, {graph.apply(Op::Div, {graph.shifted(p, kRight), graph.shifted(rho, kRight)})});
  EXPECT_EQ(there, graph.shifted(here, kRight));
  EXPECT_EQ(graph.size(), size);
}

TEST(Graph, CommutesSumsButNeverMinOrMax) {
  Graph graph;
  const Value a = graph.field(0, Type::Float64, false);
  const Value b = graph.field(1, Type::Float64, false);
  EXPECT_EQ(graph.apply(Op::Add, {a, b}), graph.apply(Op::Add, {b, a}));
  EXPECT_NE(graph.apply(Op::Min, {a, b}), graph.apply(Op::Min, {b, a}));
  EXPECT_NE(graph.apply(Op::Max, {a, b}), graph.apply(Op::Max, {b, a}));
}

TEST(Graph, FoldsConstantsInTheirOwnWidth) {
  Graph graph;
  const auto sum = [&](Type type) {
    return graph.apply(Op::Add, {graph.real(0x1p24, type), graph.real(1, type)});
  };
  EXPECT_EQ(graph.constant_of(sum(Type::Float32))->real(), 0x1p24);
  EXPECT_EQ(graph.constant_of(sum(Type::Float64))->real(), 0x1p24 + 1);
  const Value wrapped =
      graph.apply(Op::Add, {graph.integer(INT32_MAX, Type::Int32), graph.integer(1, Type::Int32)});
  EXPECT_EQ(graph.constant_of(wrapped)->integer(), INT32_MIN);
}

TEST(Graph, DividesRealsDownAsPythonDoes) {
  Graph graph;
  const auto fold = [&](Op op, double a, double b) {
    return graph.constant_of(graph.apply(op, {graph.real(a), graph.real(b)}))->real();
  };
  EXPECT_EQ(fold(Op::FloorDiv, 1, 0.1), 9);  // 0.1 is a little more than a tenth
  EXPECT_EQ(fold(Op::Mod, 1, 0.1), 0.09999999999999995);
  EXPECT_EQ(fold(Op::FloorDiv, -7.5, 2), -4);
  EXPECT_EQ(fold(Op::Mod, 7.5, -2), -0.5);
}

TEST(Graph, KeepsAGhostThatIsAnotherFieldsLastEntry) {
  Graph graph;
  const Value raw = graph.field(0, Type::Float64, false);
  const Value bounded = graph.ghost(raw, graph.real(1), graph.real(2), {});
  EXPECT_EQ(graph.inside(bounded, {}), raw);
  EXPECT_EQ(graph.inside(bounded, kRight), bounded);
}

TEST(Verify, RefusesOperandsOfDifferentTypes) {
  Graph graph;
  EXPECT_THROW(graph.apply(Op::Add, {graph.real(1), graph.integer(1)}), InternalError);
  EXPECT_THROW(graph.apply(Op::Sqrt, {graph.integer(4)}), InternalError);
}

TEST(Verify, RefusesAShiftedFieldWithoutABound) {
  Graph graph;
  const Value raw = graph.field(0, Type::Float64, false);
  const auto shifting = [&](Value value) {
    return extract_block(graph, {{0, graph.shifted(value, kRight)}}, {});
  };
  EXPECT_THROW(verify(one_field_program(), one_field_program().components, shifting(raw), "a test"),
               InternalError);
  EXPECT_NO_THROW(
      verify(one_field_program(), one_field_program().components, shifting(graph.wrap(raw, {})), "a test"));
}

TEST(Verify, RefusesAMirrorOutsideARule) {
  Graph graph;
  const Value mirror = graph.mirror(graph.field(0, Type::Float64, false), {}, Side::Low);
  EXPECT_THROW(verify(one_field_program(), one_field_program().components,
                      extract_block(graph, {{0, mirror}}, {}), "a test"),
               InternalError);
}

/// u <- u@(x+2) - u@(x-2), with a mirror below and 100 above.
Block wide_difference() {
  Graph graph;
  const Value raw = graph.field(0, Type::Float64, false);
  const Value u = graph.ghost(raw, graph.mirror(raw, {}, Side::Low), graph.real(100), {});
  const Value difference =
      graph.apply(Op::Sub, {graph.shifted(u, Offset::unit(0, 2)), graph.shifted(u, Offset::unit(0, -2))});
  graph.set_label(difference, "change");
  return extract_block(graph, {{0, difference}}, {graph.reduce(Op::GridSum, difference, {})});
}

TEST(Interpreter, EqualsAHandPaddedArray) {
  const Problem problem{.cells = {4, 1, 1}};
  State state = zero_state(one_field_program(), problem);
  state.components[0] = {Scalar::of_real(1), Scalar::of_real(2), Scalar::of_real(4), Scalar::of_real(8)};
  const auto results = interpret(one_field_program(), wide_difference(), problem, state);
  // Padded: 2 1 | 1 2 4 8 | 100 100
  EXPECT_EQ(state.components[0],
            (std::vector{Scalar::of_real(2), Scalar::of_real(7), Scalar::of_real(99), Scalar::of_real(98)}));
  EXPECT_EQ(results.at(0).real(), 206);
}

TEST(Print, ShowsOffsetsOnOperands) {
  Program program = one_field_program();
  program.block(BlockId::Step) = wide_difference();
  const std::string text = to_text(program);
  EXPECT_NE(text.find("%4 = sub f64 %3@(4), %3  # change\n"), std::string::npos) << text;
  EXPECT_NE(text.find("u <- %4@(-2)\n"), std::string::npos) << text;
  const std::string dot = to_dot(program, BlockId::Step);
  EXPECT_NE(dot.find("3->4 [label=\"@(4)\"]"), std::string::npos) << dot;
}

TEST(Fingerprint, IgnoresTheOrderOfBuilding) {
  const auto built = [](Op op, int first) {
    Graph graph;
    graph.field(first, Type::Float64, false);
    const Value a = graph.field(0, Type::Float64, false);
    return fingerprint(
        extract_block(graph, {{0, graph.apply(op, {a, graph.field(1, Type::Float64, false)})}}, {}));
  };
  EXPECT_EQ(built(Op::Add, 0), built(Op::Add, 1));
  EXPECT_NE(built(Op::Add, 0), built(Op::Sub, 0));
}

}  // namespace
}  // namespace paraiso::vvm
