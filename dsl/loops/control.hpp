// What expansion keeps for `assert`, `while` and `random`: the conditions and loops around the code in hand,
// and what that code has done besides giving values.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "dsl/fault.hpp"
#include "dsl/values/value.hpp"
#include "vvm/graph/program.hpp"

namespace paraiso::dsl {

/// A run-time condition around the code in hand.
struct Guard {
  enum class Origin : std::uint8_t { Statement, Expression, Rule };

  Number test;
  bool wanted = true;
  Origin origin = Origin::Statement;
};

/// A bool that must be true inside the grid.
struct Obligation {
  Number holds;
  int site = 0;
  bool if_unused = false;  ///< That a loop has ended. The loop sees to that itself, if anything reads it.
  std::optional<vvm::Value> shown;  ///< A uniform f64, for its text.
};

struct OpenLoop {
  Number pass;  ///< How many have been made.
  bool per_cell = false;
  bool shifts = false;  ///< Whether it shifts anything that changes from pass to pass.
  Reach reach;          ///< Of what it assigns to fields.
  /// A false compile-time `assert`. It may be about a value that turns out to be a variable.
  std::optional<Fault> doubt;
  bool is_scan = false;
};

/// A value that need not be expanded again.
struct Remembered {
  Value value;
  int context = 0;  ///< If not 0, it holds an `assert` or a loop, which act under that context's guards only.
};

struct Control {
  /// Counts that only grow, so that a change shows what some code did.
  struct Effects {
    std::int64_t guarded = 0;
    std::int64_t draws = 0;
    std::int64_t partial_spreads = 0;  ///< Shifts, reductions and lookups of partial values.
  };

  /// Something in the recipe, and a number that tells its parts apart.
  using Mark = std::pair<const void*, std::int64_t>;

  /// One evaluation of code that draws the same numbers each time.
  struct Round {
    std::vector<Mark> path;  ///< What is evaluated, and then the calls and names that led from it to here.
    std::size_t outer_loops = 0;  ///< Their passes share the draws too.
    std::map<int, int> draws;     ///< So far, by the number of their path.
  };

  /// While it lives, draws are those of every other round of its subject.
  class SharedDraws {
   public:
    SharedDraws(Control& control, const Mark& subject);
    SharedDraws(const SharedDraws&) = delete;
    ~SharedDraws();

   private:
    Control& control_;
    std::optional<Round> outer_round_;
  };

  /// Adds a call, or the use of a name, to the path for as long as it lives.
  class Visit {
   public:
    Visit(Control& control, const Span& span);
    Visit(const Visit&) = delete;
    ~Visit();

   private:
    Control& control_;
  };

  /// While it lives, the user's own file has led to the code in hand from here.
  class UsersCall {
   public:
    UsersCall(Control& control, const Span& span) : control_(control), outer_(control.users_call) {
      if (span.file != nullptr) control.users_call = span;
    }
    UsersCall(const UsersCall&) = delete;
    ~UsersCall() { control_.users_call = outer_; }

   private:
    Control& control_;
    Span outer_;
  };

  /// A context of its own, with one more guard if one is given, for as long as it lives.
  class Context {
   public:
    explicit Context(Control& control, const std::optional<Guard>& guard = std::nullopt);
    Context(const Context&) = delete;
    ~Context();

   private:
    Control& control_;
    std::size_t outer_guards_;
    int outer_context_;
  };

  /// For a rule or a constant, which means the same wherever it is first needed: no guard but its own, and no
  /// effect on the code that needed it.
  class Aside {
   public:
    explicit Aside(Control& control, std::vector<Guard> own_guards = {});
    Aside(const Aside&) = delete;
    ~Aside();

   private:
    Control& control_;
    std::vector<Guard> outer_guards_;
    Effects outer_effects_;
    std::size_t outer_rule_level_;
    Context context_;
  };

  /// Runs `work`. Gives its value, and the same to remember unless it drew random numbers.
  template <class Work>
  std::pair<Value, std::optional<Remembered>> watch(const Work& work) {
    const Effects before = effects;
    const Value value = work();
    if (effects.draws != before.draws) return {value, std::nullopt};
    const bool is_pure =
        effects.guarded == before.guarded && effects.partial_spreads == before.partial_spreads;
    return {value, Remembered{value, is_pure ? 0 : context}};
  }
  /// Whether the value may be used here. If so, its effects count again.
  bool recall(const Remembered& known);

  int add_site(const Span& span, std::string text, bool is_loop);
  /// For the draw in hand: a new one, unless an earlier round has drawn here.
  std::int64_t choose_stream();

  std::vector<Guard> guards;
  std::vector<OpenLoop> loops;  ///< By level.
  std::size_t rule_level = 0;   ///< How many of those are outside the rule in hand.
  /// The functions that are open on coarser grids, each with its arguments but for their run-time numbers.
  std::vector<std::vector<Value>> levels;
  Span users_call;
  std::vector<Obligation> obligations;
  Effects effects;
  int context = 1;
  int contexts = 1;
  std::int64_t streams = 0;
  std::optional<Round> round;
  std::map<std::pair<int, Mark>, int> paths;  ///< Numbers each by its start's and its last mark.
  std::map<std::pair<int, int>, std::int64_t> shared_streams;  ///< By path, and count of draws on it.
  std::vector<vvm::Site> sites;
  std::vector<vvm::LoopBody> bodies;
};

}  // namespace paraiso::dsl
