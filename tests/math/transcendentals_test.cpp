#include "runtime/math/transcendentals.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace paraiso::math {
namespace {

using Double2 [[gnu::vector_size(16)]] = double;
using Double4 [[gnu::vector_size(32)]] = double;
using Double8 [[gnu::vector_size(64)]] = double;
using Limits = std::numeric_limits<double>;

/// The arguments of a call. A function of one argument ignores `y`.
struct Point {
  double x;
  double y;
};

std::ostream& operator<<(std::ostream& out, Point point) {
  return out << "at " << std::hexfloat << point.x << ", " << point.y;
}

/// Every pair of the values at which C's special cases and our branches change, with their neighbours.
void add_edges(std::vector<Point>& points) {
  std::vector<double> edges;
  for (const double edge :
       {0.0, Limits::min(), 0x1p-30, 0.5, 0.625, 1.0, 2.0, 3.0, 6.0, 709.782712893384, 710.4758600739439,
        745.1332191019411, 1074.0, 0x1p20, 0x1p52, 0x1p53, Limits::max(), Limits::quiet_NaN()}) {
    for (const double near : {std::nextafter(edge, 0.0), edge, std::nextafter(edge, Limits::infinity())}) {
      edges.insert(edges.end(), {near, -near});
    }
  }
  for (const double x : edges) {
    for (const double y : edges) points.push_back({x, y});
  }
}

void add_random(std::vector<Point>& points, int count) {
  std::mt19937_64 engine(1);
  const auto uniform = [&](double limit) { return std::uniform_real_distribution(-limit, limit)(engine); };
  const auto any_size = [&] { return std::copysign(std::exp2(uniform(1049) - 25), uniform(1)); };
  for (int i = 0; i < count; ++i) {
    for (const double limit : {1.0, 8.0, 750.0}) points.push_back({uniform(limit), uniform(limit)});
    points.push_back({any_size(), any_size()});
    points.push_back({uniform(20), std::round(uniform(200))});
    points.push_back({std::round(std::exp2(11 + uniform(11))) * std::numbers::pi / 2, 1});
    // Powers of every size, which magnify the error of the logarithm.
    for (const double base : {std::abs(any_size()), 1 + uniform(0.5), 1 + uniform(1e-9)}) {
      points.push_back({base, uniform(745) / std::log(base)});
    }
  }
}

const std::vector<Point>& sample_points() {
  static const std::vector<Point> points = [] {
    // The double nearest to a multiple of pi/2 (Muller, Elementary Functions).
    std::vector<Point> result = {{std::ldexp(6381956970095103.0, 797), 1}};
    add_edges(result);
    add_random(result, std::getenv("PARAISO_FULL") != nullptr ? 300'000 : 5'000);
    return result;
  }();
  return points;
}

std::uint64_t bits(double x) { return std::bit_cast<std::uint64_t>(x); }

/// Infinite if a NaN, an infinity or a sign is wrong.
double error_in_ulp(double actual, long double exact) {
  const auto rounded = static_cast<double>(exact);
  if (std::isnan(rounded) || std::isnan(actual))
    return std::isnan(rounded) && std::isnan(actual) ? 0 : Limits::infinity();
  if (std::isinf(rounded) || exact == 0) return bits(actual) == bits(rounded) ? 0 : Limits::infinity();
  if (std::signbit(actual) != std::signbit(rounded)) return Limits::infinity();
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), Limits::digits - 1 - exponent));
}

using Evaluator = std::vector<double> (*)(const std::vector<Point>&);

/// Out of line, because g++ 12 takes stack for each call with vectors wider than the target's, and gives it
/// back only on return.
template <class T, class Call, class Lanes>
[[gnu::noinline]] Lanes call_on(const Lanes& x, const Lanes& y) {
  return std::bit_cast<Lanes>(Call{}(std::bit_cast<T>(x), std::bit_cast<T>(y)));
}

/// Calls a function on T, which is a double or a vector, for all points.
template <class T, class Call>
std::vector<double> evaluate(const std::vector<Point>& points) {
  constexpr std::size_t kLanes = detail::kLanes<T>;
  using Lanes = std::array<double, kLanes>;
  std::vector<double> results;
  for (std::size_t first = 0; first < points.size(); first += kLanes) {
    Lanes x{};
    Lanes y{};
    for (std::size_t lane = 0; lane < kLanes && first + lane < points.size(); ++lane) {
      x[lane] = points[first + lane].x;
      y[lane] = points[first + lane].y;
    }
    const Lanes lanes = call_on<T, Call>(x, y);
    results.insert(results.end(), lanes.begin(), lanes.end());
  }
  return results;
}

struct Function {
  std::string name;
  double max_ulp;
  long double (*exact)(long double, long double);
  float (*single)(float, float);
  Evaluator scalar;
  std::vector<Evaluator> vectors;
};

std::ostream& operator<<(std::ostream& out, const Function& function) { return out << function.name; }

template <class Call, class Exact>
Function describe(const char* name, double max_ulp, Call call, Exact exact) {
  return {name,
          max_ulp,
          exact,
          call,
          evaluate<double, Call>,
          {evaluate<Double2, Call>, evaluate<Double4, Call>, evaluate<Double8, Call>}};
}

#define FUNCTION(name, max_ulp, ...)                                                           \
  describe(                                                                                    \
      #name, max_ulp, [](auto x, [[maybe_unused]] auto y) { return math::name(__VA_ARGS__); }, \
      [](long double x, [[maybe_unused]] long double y) { return std::name(__VA_ARGS__); })

std::vector<Function> all_functions() {
  return {FUNCTION(cbrt, 1, x),   FUNCTION(pow, 2, x, y), FUNCTION(exp, 1, x),  FUNCTION(log, 1.5, x),
          FUNCTION(log10, 1, x),  FUNCTION(sin, 1, x),    FUNCTION(cos, 1, x),  FUNCTION(tan, 3, x),
          FUNCTION(asin, 2.5, x), FUNCTION(acos, 2, x),   FUNCTION(atan, 2, x), FUNCTION(atan2, 2, x, y),
          FUNCTION(sinh, 2, x),   FUNCTION(cosh, 2, x),   FUNCTION(tanh, 2, x), FUNCTION(erf, 2, x)};
}

class Transcendental : public testing::TestWithParam<Function> {
 protected:
  const Function& function_ = GetParam();
  const std::vector<Point>& points_ = sample_points();
  const std::vector<double> results_ = function_.scalar(points_);
};

TEST_P(Transcendental, AgreesWithLongDouble) {
  double worst = 0;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const double error = error_in_ulp(results_[i], function_.exact(points_[i].x, points_[i].y));
    ASSERT_LE(error, function_.max_ulp) << points_[i];
    worst = std::max(worst, error);
  }
  RecordProperty("worst_ulp", std::to_string(worst));
}

TEST_P(Transcendental, EveryLaneHasTheScalarBits) {
  for (const Evaluator vector : function_.vectors) {
    const std::vector<double> lanes = vector(points_);
    for (std::size_t i = 0; i < points_.size(); ++i)
      ASSERT_EQ(bits(lanes[i]), bits(results_[i])) << points_[i];
  }
}

TEST_P(Transcendental, FlushingChangesNoNormalResult) {
#ifdef __SSE2__
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
  const std::vector<double> flushed = function_.vectors.front()(points_);
  _mm_setcsr(mode);
  for (std::size_t i = 0; i < points_.size(); ++i) {
    // The least normal number can be a subnormal one, rounded up.
    if (std::isnormal(points_[i].x) && std::isnormal(points_[i].y) && std::abs(results_[i]) > Limits::min()) {
      ASSERT_EQ(bits(flushed[i]), bits(results_[i])) << points_[i];
    }
  }
#else
  GTEST_SKIP() << "sets the flush mode of x86 only";
#endif
}

TEST_P(Transcendental, SinglePrecisionIsCorrectlyRounded) {
  for (const float x : {0.1F, 0.5F, 0.9F}) {
    EXPECT_EQ(function_.single(x, 1.7F), static_cast<float>(function_.exact(x, 1.7F)));
  }
}

INSTANTIATE_TEST_SUITE_P(All, Transcendental, testing::ValuesIn(all_functions()),
                         testing::PrintToStringParamName());

TEST(ExactResults, AtZeroAndOne) {
  EXPECT_EQ(math::exp(0.0), 1);
  EXPECT_EQ(math::cos(0.0), 1);
  EXPECT_EQ(math::cosh(0.0), 1);
  EXPECT_EQ(math::log(1.0), 0);
  EXPECT_EQ(4 * math::atan(1.0), std::numbers::pi);
  EXPECT_EQ(math::acos(-1.0), std::numbers::pi);
}

TEST(ExactResults, LogarithmsOfPowersOfTen) {
  for (int n = -307; n <= 308; ++n) EXPECT_EQ(math::log10(std::stod("1e" + std::to_string(n))), n);
}

TEST(ExactResults, RootsOfSquaresAndCubes) {
  for (int n = 1; n < 20'000; ++n) {
    const double root = n;
    ASSERT_EQ(math::cbrt(-root * root * root), -root);
    ASSERT_EQ(math::pow(root * root, 0.5), root);
  }
}

TEST(ExactResults, WholePowers) {
  for (int n = -1074; n <= 1023; ++n) ASSERT_EQ(math::pow<double>(2, n), std::ldexp(1.0, n));
  for (int base = 2; base < 2'000; ++base) {
    double power = 1;
    for (int n = 0; std::abs(power) < 0x1p53; ++n, power *= -base)
      ASSERT_EQ(math::pow<double>(-base, n), power);
  }
}

}  // namespace
}  // namespace paraiso::math
