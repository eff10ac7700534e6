#include "dsl/loops/control.hpp"

#include <utility>

namespace paraiso::dsl {

Control::Context::Context(Control& control, const std::optional<Guard>& guard)
    : control_(control), outer_guards_(control.guards.size()), outer_context_(control.context) {
  if (guard) control.guards.push_back(*guard);
  control.context = ++control.contexts;
}

Control::Context::~Context() {
  control_.guards.resize(outer_guards_);
  control_.context = outer_context_;
}

Control::Aside::Aside(Control& control, std::vector<Guard> own_guards)
    : control_(control),
      outer_guards_(control.guards),
      outer_effects_(control.effects),
      outer_rule_level_(std::exchange(control.rule_level, control.loops.size())),
      context_(control) {
  control.guards = std::move(own_guards);
}

Control::Aside::~Aside() {
  control_.guards = std::move(outer_guards_);
  control_.effects = outer_effects_;
  control_.rule_level = outer_rule_level_;
}

Control::SharedDraws::SharedDraws(Control& control, const Mark& subject)
    : control_(control), outer_round_(std::exchange(control.round, Round{{subject}, control.loops.size()})) {}

Control::SharedDraws::~SharedDraws() { control_.round = std::move(outer_round_); }

Control::Visit::Visit(Control& control, const Span& span) : control_(control) {
  if (control.round) control.round->path.emplace_back(span.file, span.end);
}

Control::Visit::~Visit() {
  if (control_.round) control_.round->path.pop_back();
}

// By path and not by order, because a predictor may leave some draws out.
std::int64_t Control::choose_stream() {
  if (!round) return streams++;
  int path = -1;
  for (const Mark& mark : round->path)
    path = paths.try_emplace({path, mark}, static_cast<int>(paths.size())).first->second;
  const auto [stream, is_new] = shared_streams.try_emplace({path, round->draws[path]++}, streams);
  if (is_new) ++streams;
  return stream->second;
}

bool Control::recall(const Remembered& known) {
  if (known.context == context) ++effects.guarded;
  return known.context == 0 || known.context == context;
}

int Control::add_site(const Span& span, std::string text, bool is_loop) {
  constexpr std::size_t kMostSites = 200'000;
  if (sites.size() == kMostSites) {
    throw Fault(span, "the recipe expands to too many 'assert' and 'while' statements",
                "'for' loops and recursion are unrolled: make them shorter");
  }
  ++effects.guarded;
  sites.push_back({span.users_location(users_call), std::move(text), is_loop});
  return static_cast<int>(sites.size()) - 1;
}

}  // namespace paraiso::dsl
