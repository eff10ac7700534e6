// A solver's copies of its tables.
#pragma once

#include <vector>

#include "runtime/cpu/memory.hpp"

namespace paraiso::runtime {

class Tables {
 public:
  explicit Tables(const Description& description);

  [[nodiscard]] const Table* data() const { return tables_.data(); }
  void set(int number, Table table, const double* values);

 private:
  const Description& description_;
  std::vector<Table> tables_;
  std::vector<Buffer> wide_;
  std::vector<Buffer> narrow_;
};

}  // namespace paraiso::runtime
