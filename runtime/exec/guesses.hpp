// When a step with a fallback guesses that it needs none, and when it is taken in full at once.
#pragma once

#include <algorithm>

#include "runtime/exec/state.hpp"

namespace paraiso::runtime {

/// A wrong guess wastes a step, and what is rare tends to last. So each one doubles the steps until the next.
class Guesses {
 public:
  /// How many steps are to be taken in full before the next guess.
  [[nodiscard]] Index wait() const { return wait_; }

  /// After so many steps, which were all guessed right or all taken in full.
  void note_steps(Index steps) {
    Index& count = wait_ > 0 ? wait_ : distrust_;
    count = std::max<Index>(count - steps, 0);
  }
  void note_wrong_guess() { wait_ = distrust_ = std::min<Index>(2 * distrust_ + 8, 256); }

 private:
  Index wait_ = 0;
  Index distrust_ = 0;  ///< The last wait, less the right guesses since.
};

}  // namespace paraiso::runtime
