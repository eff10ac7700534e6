#include "vvm/schedule/kernels/min_cut.hpp"

// g++ 12 wrongly finds an uninitialised iterator in Boost's maximum flow.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

namespace paraiso::vvm {
namespace {

struct Pipe {
  std::int64_t capacity = 0;
  std::int64_t spare = 0;
  boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>::edge_descriptor reverse;
};
using Network = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Pipe>;

}  // namespace

// Each value is two vertices, where it is made and where it is read. The edge between them is its crossing.
std::vector<CutSide> cheapest_cut(const std::vector<CutValue>& values) {
  const std::size_t source = 2 * values.size();
  const std::size_t sink = source + 1;
  Network network(sink + 1);
  const auto join = [&](std::size_t from, std::size_t to, std::int64_t capacity) {
    if (capacity == 0) return;
    const auto forward = boost::add_edge(from, to, Pipe{capacity}, network).first;
    network[forward].reverse = boost::add_edge(to, from, Pipe{0, 0, forward}, network).first;
  };
  for (std::size_t made = 0; made < source; made += 2) {
    const CutValue& value = values[made / 2];
    join(source, made, value.after);
    join(made, sink, value.before);
    join(made, made + 1, value.crossing);
    join(made + 1, sink, value.is_needed_after ? kForbidden : 0);
    for (const std::size_t input : value.inputs) {
      join(2 * input + 1, made, kForbidden);
      join(made, 2 * input, kForbidden);
    }
  }
  std::vector<boost::default_color_type> colors(sink + 1);
  boost::boykov_kolmogorov_max_flow(network, boost::get(&Pipe::capacity, network),
                                    boost::get(&Pipe::spare, network), boost::get(&Pipe::reverse, network),
                                    colors.data(), boost::get(boost::vertex_index, network), source, sink);
  std::vector<CutSide> sides;
  for (std::size_t made = 0; made < source; made += 2) {
    sides.push_back(colors[made] != boost::black_color       ? CutSide::After
                    : colors[made + 1] == boost::black_color ? CutSide::Before
                                                             : CutSide::Crosses);
  }
  return sides;
}

}  // namespace paraiso::vvm
