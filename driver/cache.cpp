#include "toolchain/cache.hpp"

#include "driver/driver.hpp"

namespace paraiso::driver {
namespace {

using toolchain::CacheSection;

constexpr std::array kSections = {std::pair("code", CacheSection::Code),
                                  std::pair("plans", CacheSection::Plans),
                                  std::pair("machines", CacheSection::Machines)};

}  // namespace

void clear_cache(bool keeps_plans) {
  for (const auto& [key, section] : kSections) {
    if (section != CacheSection::Plans || !keeps_plans) clear(section);
  }
}

Json describe_cache() {
  Json facts = {{"folder", toolchain::cache_root().string()}, {"limit", toolchain::cache_limit()}};
  for (const auto& [key, section] : kSections) {
    const toolchain::SectionSize size = size_of(section);
    facts[key] = {{"files", size.files}, {"bytes", size.bytes}};
  }
  return facts;
}

}  // namespace paraiso::driver
