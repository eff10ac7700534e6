#include "pages/view_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cinttypes>

namespace paraiso::pages {
namespace {

constexpr std::size_t kMostWishes = 4;
constexpr std::size_t kMostChanges = 16;
constexpr double kWishSeconds = 2;

}  // namespace

Reply ViewState::answer(const Request& request) {
  const std::string& target = request.target;
  if (request.is_post) return target == "/set" ? queue_change(request.body) : obey(target);
  if (target == "/") return {200, page_, "text/html; charset=utf-8"};
  Wish wish{};
  std::int64_t version = 0;
  char more = 0;
  const bool is_state =
      std::sscanf(target.c_str(), "/state/%9" SCNd64 "/%1" SCNd64 "/%12" SCNd64 "/%18" SCNd64 "%c", &wish[0],
                  &wish[1], &wish[2], &version, &more) == 4;
  const auto [value, axis, index] = wish;
  if (!is_state || std::ranges::min(wish) < 0 || value >= std::max<std::int64_t>(values_, 1) || axis > 2 ||
      index >= cells_[axis])
    return {404, "this view has nothing there\n"};
  return state_for(wish, version);
}

Reply ViewState::state_for(const Wish& wish, std::int64_t known_version) {
  std::unique_lock lock(mutex_);
  asked_ = base::Clock::now();
  if (values_ > 0) wishes_[wish] = asked_;
  if (wishes_.size() > kMostWishes)
    wishes_.erase(std::ranges::min_element(wishes_, {}, [](const auto& each) { return each.second; }));
  const auto [notice, version] = std::pair(notice_, version_);
  lock.unlock();
  if (version == known_version) return {204};
  const auto frame = notice->frames.find(wish);
  return {200,
          fmt::format(R"({{"version":{},"frame":{},{})", version,
                      frame == notice->frames.end() ? std::string_view("null") : frame->second,
                      std::string_view(notice->state).substr(1)),
          "application/json"};
}

Reply ViewState::obey(const std::string& order) {
  if (order != "/pause" && order != "/resume" && order != "/step")
    return {404, "the orders are /pause, /resume, /step and /set\n"};
  const std::scoped_lock lock(mutex_);
  is_paused_ = order != "/resume";
  steps_wanted_ = order == "/step" ? steps_wanted_ + 1 : 0;
  return {204};
}

Reply ViewState::queue_change(const std::string& body) {
  const Json pair = Json::parse(body, nullptr, false);
  if (!pair.is_array() || pair.size() != 2 || !pair[0].is_string() || !pair[1].is_string())
    return {400, "a change is a list of two texts: a parameter, and its value\n"};
  const std::scoped_lock lock(mutex_);
  if (changes_.size() == kMostChanges) return {429, "too many changes are waiting\n"};
  changes_.emplace_back(pair[0], pair[1]);
  return {204};
}

ViewState::Orders ViewState::take_orders() {
  const std::scoped_lock lock(mutex_);
  Orders orders{is_paused_, steps_wanted_ > 0 && changes_.empty()};
  if (orders.wants_step) --steps_wanted_;
  if (!changes_.empty()) {
    orders.change = std::move(changes_.front());
    changes_.pop_front();
  }
  for (const auto& [wish, time] : wishes_) {
    if (base::seconds_since(time) < kWishSeconds) orders.wishes.push_back(wish);
  }
  return orders;
}

void ViewState::post(Notice notice) {
  const std::scoped_lock lock(mutex_);
  notice_ = std::make_shared<const Notice>(std::move(notice));
  ++version_;
  posted_ = base::Clock::now();
}

bool ViewState::is_awaited() {
  const std::scoped_lock lock(mutex_);
  return asked_ < posted_ && base::seconds_since(asked_) < kWishSeconds;
}

}  // namespace paraiso::pages
