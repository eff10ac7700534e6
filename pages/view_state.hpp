// Where a run and its browsers leave notes for each other, so that neither waits for the other.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "base/process.hpp"
#include "pages/page.hpp"
#include "pages/server.hpp"

namespace paraiso::pages {

/// The number of a value, an axis, and an index along it.
using Wish = std::array<std::int64_t, 3>;

/// A parameter's name, and the expression that somebody has typed for it.
using ParameterChange = std::pair<std::string, std::string>;

class ViewState {
 public:
  struct Notice {
    std::string state;  ///< A JSON object.
    std::map<Wish, std::string> frames;
  };
  struct Orders {
    bool is_paused = false;
    bool wants_step = false;
    std::vector<Wish> wishes;  ///< Of the last few seconds.
    ParameterChange change;    ///< Without a name if there is none.
  };

  /// A wish's value is below `values`, and its index within the cells.
  ViewState(std::string page, std::int64_t values, const std::array<std::int64_t, 3>& cells, bool is_paused)
      : page_(std::move(page)), values_(values), cells_(cells), is_paused_(is_paused) {}

  /// For the server.
  [[nodiscard]] Reply answer(const Request& request);

  [[nodiscard]] Orders take_orders();
  void post(Notice notice);
  /// Whether a browser that has been looking lately has yet to fetch the latest notice.
  [[nodiscard]] bool is_awaited();

 private:
  Reply state_for(const Wish& wish, std::int64_t known_version);
  Reply obey(const std::string& order);
  Reply queue_change(const std::string& body);

  const std::string page_;
  const std::int64_t values_;
  const std::array<std::int64_t, 3> cells_;
  std::mutex mutex_;  ///< For the rest. It is never held while anything is sent.
  bool is_paused_;
  int steps_wanted_ = 0;
  std::deque<ParameterChange> changes_;
  std::map<Wish, base::Clock::time_point> wishes_;
  std::shared_ptr<const Notice> notice_ = std::make_shared<Notice>(Notice{R"({"status":"starting"})"});
  std::int64_t version_ = 1;
  base::Clock::time_point posted_;
  base::Clock::time_point asked_;
};

}  // namespace paraiso::pages
