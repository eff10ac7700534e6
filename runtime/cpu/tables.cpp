// A solver's copies of its tables.
#include <algorithm>

#include "runtime/cpu/memory.hpp"
#include "runtime/math/arithmetic.hpp"

namespace paraiso::runtime {
namespace {

template <class T>
Buffer converted_copy(const double* values, Index count) {
  Buffer copy(count * Index{sizeof(T)});
  std::transform(values, values + count, reinterpret_cast<T*>(copy.data()), math::convert<T, double>);
  return copy;
}

}  // namespace

Tables::Tables(const Description& description)
    : description_(description),
      tables_(description.tables.size()),
      wide_(tables_.size()),
      narrow_(tables_.size()) {}

void Tables::set(int number, Table table, const double* values) {
  const TableInfo& info = description_.tables[number];
  const Index count = table.count();
  const bool is_real = info.pool == Pool::Real;
  const bool narrows = description_.entry_bytes(info.pool) != sizeof(double);
  Buffer wide = converted_copy<double>(values, is_real ? count : 0);
  narrow_[number] = is_real ? converted_copy<float>(values, narrows ? count : 0)
                            : converted_copy<std::int32_t>(values, count);
  wide_[number] = std::move(wide);
  table.wide = reinterpret_cast<const double*>(wide_[number].data());
  table.narrow = (narrows ? narrow_ : wide_)[number].data();
  tables_[number] = table;
}

}  // namespace paraiso::runtime
