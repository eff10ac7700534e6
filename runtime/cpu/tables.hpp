// A solver's copies of its tables.
#pragma once

#include <vector>

#include "runtime/cpu/memory.hpp"

namespace paraiso::runtime {

class Tables {
 public:
  Tables();

  [[nodiscard]] const Table* data() const { return tables_.data(); }
  void set(int number, Table table, const double* values);

 private:
  std::vector<Table> tables_;
  std::vector<Buffer> wide_;
  std::vector<Buffer> narrow_;
};

}  // namespace paraiso::runtime
