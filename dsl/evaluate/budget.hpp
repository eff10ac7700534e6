// Keeps bad input from exhausting time, memory or the stack.
#pragma once

#include <cstdint>

#include "vvm/graph/graph.hpp"

namespace paraiso::dsl {

class Budget {
 public:
  explicit Budget(const vvm::Graph& graph);
  /// It also charges for each item that a list or record has been made or copied with.
  void spend(std::int64_t steps);

  /// One level of recursion, for as long as it lives. Its weight stands for the stack that it takes.
  class Level {
   public:
    explicit Level(Budget& budget, int weight = 1);
    Level(const Level&) = delete;
    ~Level() { budget_.depth_ -= weight_; }

   private:
    Budget& budget_;
    int weight_;
  };

 private:
  const vvm::Graph& graph_;
  std::int64_t spent_;
  int depth_ = 0;
};

}  // namespace paraiso::dsl
