#include "random/random_recipe.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "random/random_expressions.hpp"

namespace paraiso::testing {
namespace {

class Author : ExpressionAuthor {
 public:
  Author(Dice& dice, bool looks_up_grid) : ExpressionAuthor(dice, looks_up_grid) {}

  std::string write(bool calls_c) {
    const bool has_equations = dice_.one_in(2);
    if (has_equations)
      say("use: [{}]", dice_.pick<std::string>({"forward_euler", "vl2", "ssprk2", "ssprk3", "rk4"}));
    say("precision: {}", dice_.one_in(3) ? "single" : "double");
    say("arithmetic: {}", dice_.one_in(4) ? "strict" : "fast");
    say("grid:\n  cells: [{}]", fmt::join(Choices(axes_, "5"), ", "));
    say("  domain: [{}]", fmt::join(Choices(axes_, "[-0.3, 1.1]"), ", "));
    Choices spacings;
    for (int axis = 0; axis < axes_; ++axis)
      spacings.emplace_back(has_profiles_ && dice_.one_in(3) ? "stretch" : "uniform");
    say("  spacing: [{}]", fmt::join(spacings, ", "));
    say("parameters:\n  gain: 0.7");
    say("run: {{max_passes: 300, seed: {}}}\n{}", dice_.between(0, 9), kRandomDefinitions);
    write_levels();
    declare_fields();
    declare_boundary();
    declare_points();
    write_initial();
    if (has_equations) write_equations();
    write_step();
    if (!dice_.one_in(3)) {
      say("time_step: {}", !reduces_ ? dice_.pick<std::string>({"0.04", "0.05 + t/8"})
                                     : "0.1 / (1 + grid_max(abs(" + speed() + ")))");
    } else if (has_equations) {
      say("time_step: 1");
    }
    say("diagnostics:");
    for (const std::string reduction : {"sum", "min", "max"})
      say("  the_{0}: grid_{0}({1})", reduction, placed(2));
    say("  count: grid_sum({})", integer(any_place(), 1));
    if (calls_c && hashed_choice(3) == 0) call_c_for_sines();
    return text_;
  }

 private:
  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }

  std::string speed() {
    if (!dice_.one_in(3)) return placed(1);
    return fmt::format("beyond({}, {}, {})", has_flux_ ? "flux[0]" : "f0", dice_.between(0, axes_ - 1),
                       dice_.one_in(2) ? -1 : 1);
  }

  /// Chosen by the text so far, so that the dice give other programs as they did.
  std::size_t hashed_choice(std::size_t count) {
    return std::hash<std::string>{}(text_ + std::to_string(hashed_++)) % count;
  }

  /// Work on coarser grids, under a field's rules, in a loop whose sweeps may fuse.
  void write_levels() {
    has_levels_ = reduces_ && extended_ && hashed_choice(3) == 0;
    if (!has_levels_) return;
    const Choices endings = {"ruled_change(e, like)", "ruled_like(e, like)", "e",
                             "running_sum(e, Y) / cells[axes - 1]"};
    say("  def cycled(start, like):\n      def cycle(r, weight):");
    say("          e = ruled_change(on_coarser(cycle, r, weight / 2), like)");
    say("          e = ruled_change((e@(x-1) + e@(y+1)) / 4 + r * weight + dx[0] * sin(x + t), like)");
    say("          e = (e@(z-1) + e@(x+1, y-1)) / 2\n          return {}",
        endings[hashed_choice(endings.size())]);
    say("      passes = 0\n      while passes < 2:\n          passes += 1");
    say("          start = tanh(cycle(start, gain) + ruled_like(start, like)@(y-1) / 2)\n      return start");
  }

  void declare_fields() {
    const std::map<char, std::string> types = {{'r', "real"}, {'i', "int"}, {'b', "bool"}};
    say("fields:\n  level: {{type: real, uniform: true}}");
    const int count = dice_.between(1, 5);
    for (int field = 0; field < count; ++field) {
      const Name name{fmt::format("f{}", field), any_place(),
                      field == 0 ? 'r' : dice_.pick<char>({'r', 'r', 'r', 'r', 'i', 'b'})};
      const bool fixed = field > 0 && dice_.one_in(6);
      Choices off;
      for (int axis = 0; axis < axes_; ++axis) {
        if ((name.place >> axis & 1) != 0) off.emplace_back(1, kAxes[axis]);
      }
      say("  {}: {{type: {}, fixed: {}, at: {}}}", name.text, types.at(name.type), fixed,
          off.empty() ? "cell" : fmt::format("[{}]", fmt::join(off, ", ")));
      names_.push_back(name);
      if (!fixed) changing_.push_back(name);
    }
    say("  tally: {{type: real, uniform: true}}");
    say("  positive: int\n  terrain: {{type: real, fixed: true}}");
    if (has_profiles_) say("  strip: {{type: real, axes: [{}], fixed: true}}", kAxes[strip_axis_]);
    if (has_levels_) {
      const Choices rules = {"dirichlet(gain * x - t)", "neumann(level)", "robin(2, 1, y)", "inner(1)"};
      say("  smooth: {{type: real, equals: 'cycled(averaged(f0, 0) + smooth / 2, smooth)', rule: '{}'}}",
          rules[hashed_choice(rules.size())]);
    }
    if (has_flux_) say("  flux: {{type: vector, at: face, divergence_free: true}}");
  }

  std::string rule_for(const Name& name) {
    if (name.type == 'b') return dice_.pick<std::string>({"mirror", "true", "not outflow"});
    if (name.type == 'i')
      return fill(dice_.pick<std::string>({"mirror", "inner(2)", "index[A] - mirror", "7"}), 0, 0);
    if (extended_ && name.place == 0 && dice_.one_in(5))
      return fill(
          dice_.pick<std::string>({"halved(mirror)", "below(outflow)", "at(curve, index[A], step_count)"}), 0,
          0);
    return fill(dice_.pick<std::string>({"mirror", "outflow", "inner(1)", "antireflect", "dirichlet(N)",
                                         "dirichlet(A*gain - t)", "neumann(A*N)", "level",
                                         "mirror if A < N else N", "(inner(0) + inner(3))/2", "dirichlet(dt)",
                                         "mirror/2", "max(mirror, N)", "robin(N, 1, A)"}),
                0, 0);
  }

  /// A rule for the whole record, in which each field may follow another of its kind.
  std::string mixing_rule() {
    Choices members = {"positive: mirror.positive"};
    if (has_flux_) members.emplace_back("flux: reflect.flux");
    for (const Name& name : changing_) {
      const Name other = dice_.pick(changing_);
      const bool alike = other.place == name.place && other.type == name.type;
      members.push_back(fmt::format("{}: {}.{}", name.text, dice_.one_in(2) ? "mirror" : "inner(1)",
                                    alike ? other.text : name.text));
    }
    return fmt::format("\"{{{}}}\"", fmt::join(members, ", "));
  }

  void declare_boundary() {
    say("boundary:");
    for (int axis = 0; axis < axes_; ++axis) {
      if (is_periodic_[axis]) {
        say("  {}: periodic", kAxes[axis]);
        continue;
      }
      for (const std::string side : {"low", "high"}) {
        const bool mixes = dice_.one_in(5);
        say("  {}_{}: {}", kAxes[axis], side, mixes ? mixing_rule() : "");
        if (!mixes) say("    positive: mirror");
        if (!mixes && has_flux_) say("    flux: {}", rule_for({"flux", 1}));
        for (const Name& name : mixes ? std::vector<Name>{} : names_)
          say("    {}: {}", name.text, rule_for(name));
      }
    }
  }

  /// Posts rest, so they leave time blocks alone, and motes move.
  void declare_points() {
    has_posts_ = !is_ensemble_ && hashed_choice(2) == 0;
    has_motes_ = reduces_ && hashed_choice(2) == 0;
    const auto interpolation = [&] { return Choices{"linear", "linear", "cubic", "sinc"}[hashed_choice(4)]; };
    const std::string places =
        "[[-0.3, -0.3, -0.3], [1.1, 1.1, 1.1], [0.4, 0.4, 0.4], [0.41, 0.4, 0.38], [0.39, 0.42, 0.4], "
        "[1.07, -0.28, 0.6], [0, 0.9, 1.05], [0.75, 0.1, -0.2]]";
    if (has_posts_ || has_motes_) say("points:");
    if (has_posts_)
      say("  posts: {{positions: {}, interpolation: {}, fields: {{heard: real}}}}", places, interpolation());
    if (has_motes_)
      say("  motes: {{count: 29, interpolation: {}, fields: {{load: real, turns: int}}}}", interpolation());
    if (hashed_choice(3) == 0) return;
    say("probes: {{values: [f0, terrain, level, positive], {}}}",
        has_posts_ && hashed_choice(2) == 0   ? "at: posts"
        : has_motes_ && hashed_choice(2) == 0 ? "at: motes"
                                              : "points: " + places);
  }

  void write_posts() {
    if (hashed_choice(3) > 0)
      say("  f0 = f0/2 + tanh(deposit(sin(t + posts.index), posts){} * volume)",
          hashed_choice(2) == 0 ? "" : "@(x+1)");
    if (hashed_choice(3) > 0)
      say("  posts.heard = posts.heard/2 + tanh(sample(f0{}, posts))",
          hashed_choice(2) == 0 ? "" : "@(y-1) * x + gain");
    if (reduces_ && hashed_choice(3) == 0) say("  f0 = f0/2 + tanh(deposit(posts.heard, posts))");
  }

  void write_motes() {
    const Choices statements = {
        "motes.position += [cos(3 * sample(f0, motes) + motes.index + n) / 5 for n]",
        "f0 = f0/2 + tanh(deposit(motes.load * sample(f0^2, motes), motes))",
        "motes.load = halved(motes.load + random()) + at(curve, motes.index, 1)",
        "level = tanh(grid_sum(motes.load) - grid_min(motes.position[0]) + grid_max(motes.turns) / 9)",
        "tally += histogram(motes.position[0], 0, 1, 3, motes.load)[1] + grid_sum(motes.inside)",
        ("rounds = 0\n  while rounds < 2:\n      rounds += 1\n      motes.turns += 1\n"
         "      motes.position[0] += sin(sample(f0, motes)) / 9\n      assert motes.turns > 0")};
    say("  {}", statements[hashed_choice(statements.size())]);
  }

  void write_initial() {
    say("initial: |\n  level = 0.25\n  noise = (sum(index[n] * 7919 * 13^n for n) + 17)^2 % 1009");
    say("  positive = 1 + noise % 5\n  terrain = noise / 1009");
    if (has_profiles_) say("  strip = sin(index[{}]^2)", strip_axis_);
    if (has_flux_) say("  flux = noise / 1009");
    if (has_motes_)
      say("  motes.position = [domain[n, 0] + (1 + is_periodic[n]) * random() * (domain[n, 1] - domain[n, "
          "0]) for n]\n  motes.load = random()");
    for (const Name& name : names_) {
      const std::string mixed = fmt::format("(noise * {}) % 101", dice_.between(2, 99));
      say("  {} = {}{}", name.text, mixed, name.type == 'r' ? " / 50 - 1" : name.type == 'b' ? " < 50" : "");
    }
  }

  void add_local(int depth) {
    Name local{fmt::format("local{}", names_.size()), any_place()};
    say("  {} = {}", local.text, placed(depth, local.place));
    names_.push_back(std::move(local));
  }

  void write_equations() {
    const std::vector<Name> fields = names_;
    say("equations: |");
    if (has_motes_) say("  d_dt(motes.position) = [sin(sample(f0, motes) + n) / 4 for n]");
    if (has_posts_ && hashed_choice(2) == 0)
      say("  d_dt(posts.heard) = tanh(sample(f0, posts)) - posts.heard / 2");
    for (int locals = dice_.between(0, 2); locals > 0; --locals) add_local(2);
    for (const Name& name : changing_) {
      if (name.type == 'r' && (name.text == "f0" || !dice_.one_in(3)))
        say("  d_dt({}) = {}", name.text, value_for(name, 1));
    }
    names_ = fields;
  }

  /// The value again, changed by nothing but itself.
  static std::string stirred(const Name& name) {
    return fmt::format(fmt::runtime(name.type == 'r'   ? "{0}/2 + 0.25"
                                    : name.type == 'i' ? "{0} * 3 + 1"
                                                       : "not {0}"),
                       name.text);
  }

  void write_cell_loop(const Name& target, const std::string& indent) {
    say("{}left{} = {}", indent, target.text, fill("P", target.place, 1));
    say("{0}while left{1} != 1:\n{0}    assert left{1} < 9\n{0}    left{1} -= 1", indent, target.text);
    say("{}    {} = {}", indent, target.text, stirred(target));
  }

  /// It repeats whole-grid work if its body happens to shift, reduce or look up what it assigns.
  void write_uniform_loop(const std::string& indent, int depth) {
    const Name target = dice_.pick(changing_);
    const std::string limit = reduces_ && dice_.one_in(2) ? "1 + 2*abs(grid_max(f0))/3" : "step_count % 3";
    say("{0}count{1} = 0\n{0}while count{1} < {2}:\n{0}    count{1} += 1", indent, depth, limit);
    say("{}    {} = {}", indent, target.text, reduces_ ? value_for(target, 1) : stirred(target));
    if (dice_.one_in(3)) say("{}    assert abs(f0) < 99", indent);
    if (dice_.one_in(3)) say("{}    level = level/2 + 0.125", indent);
    if (dice_.one_in(4)) write_cell_loop(dice_.pick(changing_), indent + "    ");
    if (depth == 0 && dice_.one_in(4)) write_uniform_loop(indent + "    ", 1);
  }

  std::string branch_condition(Place place) {
    return dice_.one_in(2) ? condition(place, 1) : seldom(place, 1);
  }

  /// A flux is replaced beside the cells whose trial is out of bounds, and what is still so is then clipped.
  void write_correction(const Name& target) {
    const std::string along = axis();
    say("  passed = {}", placed(1, target.place));
    const std::string update = fmt::format("{0}/2 + (passed@({1}+1) - passed)/4", target.text, along);
    say("  spoilt = {} > 0.7", update);
    if (has_profiles_) say("  spoilt = spoilt and 0 <= index[{0}] < cells[{0}]", along);
    say("  passed = {} if rarely(spoilt or spoilt@({}-1)) else passed", placed(1, target.place), along);
    say("  {} = {}", target.text, update);
    say("  excess = {0} - sqrt(abs({0})) if rarely({0} > 0.7) else 0\n  {0} -= excess", target.text);
    if (reduces_) say("  tally += grid_sum(rarely(spoilt)) + grid_sum(excess)");
    say("  {0} = min(max({0}, -2), 2)", target.text);
  }

  void write_loop(const Name& target) {
    if (target.type == 'r' && dice_.one_in(4))
      return say("  {} = series({}, step_count % 3)", target.text, real(target.place, 1));
    if (dice_.one_in(2)) return write_uniform_loop("  ", 0);
    const bool guarded = dice_.one_in(2);
    if (guarded) say("  if {}:", branch_condition(target.place));
    write_cell_loop(target, guarded ? "      " : "  ");
  }

  /// A field is replaced while one of its own rows or planes is read, as in Gaussian elimination.
  void write_pivot(const Name& target) {
    Choices indices;
    for (int axis = 0; axis < axes_; ++axis) indices.push_back(fmt::format("index[{}]", kAxes[axis]));
    indices[dice_.between(0, axes_ - 1)] = "step_count - 1";
    say("  {0} = at({0}, {1}) if index[x] % 2 == 0 else {0}", target.text, fmt::join(indices, ", "));
  }

  void write_slide(const Name& target) {
    // No slide goes along the last axis of a program for ranks, which leaves them one to split.
    const int along = dice_.between(0, axes_ - 1);
    if (!is_periodic_[along] || (!looks_up_grid_ && along == axes_ - 1)) return;
    say("  {0} = slide({1}, {2}, {3})", target.text, value_for(target, 1), along,
        axes_ == 1 || dice_.one_in(2) ? "step_count - 9"
                                      : fmt::format("3 * index[{}] - step_count", (along + 1) % axes_));
  }

  void call_c_for_sines() {
    boost::replace_all(text_, "(sin(", "(wavy(");
    boost::replace_first(text_, "define: |\n",
                         "define: |\n  def wavy(a):\n      return blend(a, 0.5, a/2, gain, 1)\n");
    say("extern: {{blend: {{arguments: 5}}}}");
  }

  void write_step() {
    const std::vector<Name> fields = names_;
    say("step: |");
    if (has_levels_ && hashed_choice(2) == 0) say("  f0 = (f0 + averaged(smooth, f0)) / 2");
    if (has_flux_) say("  flux = (flux@(x-2) + flux@({}+1)) / 4", kAxes[axes_ - 1]);
    if (extended_) say("  positive = 1 + {} % 5", moved("positive", 0, 0));
    if (looks_up_grid_ && reduces_ && extended_ && dice_.one_in(3)) write_pivot(dice_.pick(changing_));
    for (int statements = dice_.between(2, 7); statements > 0; --statements) {
      const Name target = dice_.pick(changing_);
      const int kind = statements == 1 ? 0 : dice_.between(0, 11);
      if (has_posts_ && (statements == 2 || hashed_choice(4) == 0)) write_posts();
      if (has_motes_ && hashed_choice(2) == 0) write_motes();
      if (extended_ && dice_.one_in(4)) write_loop(target);
      if (target.type == 'r' && !is_ensemble_ && dice_.one_in(6)) write_correction(target);
      if (has_profiles_ && reduces_ && dice_.one_in(4)) write_slide(target);
      if (kind <= 3) {
        say("  {} = {}", target.text, value_for(target, 2));
      } else if (kind <= 7) {
        add_local(2);
      } else if (kind == 8) {
        say("  {} = {}", target.text, named(target.type, target.place).value());  // a copy, or a pure shift
      } else if (kind == 9 && !reduces_) {
        say("  level = level/2 + sin(t)/4");
      } else if (kind == 9) {
        const std::string reduction = dice_.pick<std::string>({"sum", "min", "max"});
        say("  level = grid_{}({})\n  level = level / (1 + abs(level))", reduction, placed(1));
      } else if (kind == 10) {
        say("  if {}:", branch_condition(target.place));
        if (extended_) say("      assert {} < 99", fill("exp(min(R, 1))", target.place, 1));
        say("      {} = {}", target.text, value_for(target, 1));
      } else {
        Name local{fmt::format("local{}", names_.size()), target.place, target.type};
        say("  {0} = bounded({{{1}: {2}}}, t + 0.5).{1}", local.text, target.text,
            dice_.one_in(2) ? target.text : value_for(target, 1));
        names_.push_back(std::move(local));
      }
    }
    names_ = fields;
  }

  bool has_flux_ = reduces_ && dice_.one_in(3);
  int strip_axis_ = dice_.between(0, axes_ - 1);
  bool has_levels_ = false;
  bool has_posts_ = false;
  bool has_motes_ = false;
  int hashed_ = 0;
  std::vector<Name> changing_;
  std::string text_;
};

}  // namespace

std::string random_recipe(Dice& dice, bool looks_up_grid, bool calls_c) {
  return Author(dice, looks_up_grid).write(calls_c);
}

}  // namespace paraiso::testing
