#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/topological_sort.hpp>
#include <boost/graph/transitive_closure.hpp>
#include <boost/range/iterator_range.hpp>

#include "base/errors.hpp"
#include "pages/page.hpp"

namespace paraiso::pages {

void lay_out_graph(base::Json& nodes) {
  constexpr std::size_t kMostNodes = 2000;
  if (nodes.size() > kMostNodes) throw InputError("its graph is too large to draw");
  using Graph = boost::adjacency_list<>;
  Graph reads(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const std::size_t read : nodes[node].at("reads")) {
      if (read >= nodes.size()) throw InputError("its graph reads a node that it lacks");
      add_edge(node, read, reads);
    }
  }
  std::vector<std::size_t> order;  // each after all that it reads
  topological_sort(reads, std::back_inserter(order));
  Graph chains;
  transitive_closure(reads, chains);

  for (const std::size_t node : order) {
    const auto own = boost::make_iterator_range(adjacent_vertices(node, reads));
    nodes[node].update({{"depth", 0}, {"implied", base::Json::array()}});
    for (const std::size_t read : own) {
      nodes[node]["depth"] = std::max(nodes[node]["depth"].get<int>(), nodes[read]["depth"].get<int>() + 1);
      if (std::any_of(own.begin(), own.end(),
                      [&](std::size_t other) { return edge(other, read, chains).second; }))
        nodes[node]["implied"].push_back(read);
    }
  }
}

}  // namespace paraiso::pages
