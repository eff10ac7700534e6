// The calls that get and set fields, diagnostics, parameters and tables.
#include <numeric>
#include <set>

#include "state.hpp"

using namespace paraiso::library;  // NOLINT(google-build-using-namespace): C functions cannot be in it

namespace {

Index product(const Index* first, const Index* last) {
  return std::accumulate(first, last, Index{1}, std::multiplies<>());
}

/// From a position with the last subscript fastest to that with the first one fastest.
Index transposed(Index position, const std::vector<Index>& shape) {
  Index result = 0;
  for (auto length = shape.rbegin(); length != shape.rend(); position /= *length++)
    result = result * *length + position % *length;
  return result;
}

mysolver_array checked_array(const mysolver_array& array, const Quantity& quantity, const double* values,
                             Index count) {
  if (count != array.count)
    refuse("'" + quantity.name + "' has " + std::to_string(array.count) + " values here, and not " +
           std::to_string(count));
  if (count > 0) required(values);
  return array;
}

std::string shape_text(const Index* shape, int rank) {
  std::string text = "(";
  for (int each = 0; each < rank; ++each) text += (each > 0 ? ", " : "") + std::to_string(shape[each]);
  return text + ")";
}

/// A row of a component, and where its entries are in a caller's array.
struct Row {
  int component;
  paraiso_box box;
  Index first;
  Index stride;
  std::vector<paraiso_scalar>& entries;
};

/// Of a symmetric pair, `once` leaves out the second.
void for_each_row(const mysolver_solver& solver, const Quantity& field, const mysolver_array& array,
                  bool column_major, bool once, const std::function<void(const Row&)>& visit) {
  const auto axes = std::ssize(field.axes);
  Extents strides{};
  for (int each = 0; each < axes; ++each)
    strides[field.axes[each]] = column_major ? product(array.shape, array.shape + each)
                                             : product(array.shape + each + 1, array.shape + array.rank);
  std::set<int> done;
  for (Index slot = 0; slot < std::ssize(field.slots); ++slot) {
    if (!done.insert(field.slots[slot]).second && once) continue;
    const paraiso_box all = own_box(solver, field.slots[slot]);
    const Index start =
        column_major ? transposed(slot, field.shape) * product(array.shape, array.shape + axes) : slot;
    std::vector<paraiso_scalar> entries(all.end[0] - all.begin[0]);
    for (Index j = all.begin[1]; j < all.end[1]; ++j) {
      for (Index k = all.begin[2]; k < all.end[2]; ++k) {
        const Index first = start + (all.begin[0] - array.offset[0]) * strides[0] +
                            (j - array.offset[1]) * strides[1] + (k - array.offset[2]) * strides[2];
        visit({field.slots[slot],
               {{all.begin[0], j, k}, {all.end[0], j + 1, k + 1}},
               first,
               strides[0],
               entries});
      }
    }
  }
}

void fetch(const mysolver_solver& solver, const Quantity& field, double* values, Index count) {
  const mysolver_array array = checked_array(array_of(solver, field), field, values, count);
  std::fill_n(values, count, 0.0);
  for_each_row(solver, field, array, solver.column_major, false, [&](const Row& row) {
    check(solver, paraiso_get_box(solver.core.get(), row.component, &row.box, row.entries.data()));
    for (Index place = row.first; const paraiso_scalar entry : row.entries) {
      values[place] = field.type <= MYSOLVER_FLOAT ? entry.real : static_cast<double>(entry.integer);
      place += row.stride;
    }
  });
}

void fetch_trace(const mysolver_solver& solver, const Quantity& trace, double* values, Index count) {
  const mysolver_array array = checked_array(array_of_trace(solver, trace), trace, values, count);
  const std::vector<Index> shape(array.shape, array.shape + array.rank);
  for (Index place = 0; const double value : values_of_trace(solver, trace)) {
    values[solver.column_major ? transposed(place, shape) : place] = value;
    ++place;
  }
}

void store(const mysolver_solver& solver, const Quantity& field, const mysolver_array& array,
           bool column_major, const double* values) {
  for_each_row(solver, field, array, column_major, true, [&](const Row& row) {
    for (Index place = row.first; paraiso_scalar & entry : row.entries) {
      entry = field.type <= MYSOLVER_FLOAT ? paraiso_scalar{.real = values[place]}
                                           : paraiso_scalar{.integer = static_cast<Index>(values[place])};
      place += row.stride;
    }
    check(solver, paraiso_set_box(solver.core.get(), row.component, &row.box, row.entries.data()));
  });
}

void require_whole(const double* values, Index count, const std::string& name, double least, double most) {
  std::for_each(values, values + count,
                [&](double value) { std::ignore = whole_number(value, name, least, most); });
}

}  // namespace

paraiso_box paraiso::library::own_box(const mysolver_solver& solver, int component) {
  paraiso_box box{};
  check(solver, paraiso_own_box(solver.core.get(), component, &box));
  return box;
}

mysolver_array paraiso::library::array_of(const mysolver_solver& solver, const Quantity& quantity) {
  mysolver_array array{.rank = static_cast<int>(quantity.axes.size()),
                       .is_complex = quantity.is_complex ? 1 : 0,
                       .type = quantity.type,
                       .axes = static_cast<int>(quantity.axes.size())};
  for (std::size_t slot = 0; array.rank > 0 && slot < quantity.slots.size(); ++slot) {
    const paraiso_box box = own_box(solver, quantity.slots[slot]);
    std::copy_n(box.begin, 3, array.offset);
    for (int each = 0; const int axis : quantity.axes) {
      array.shape[each] = std::max(array.shape[each], box.end[axis] - box.begin[axis]);
      ++each;
    }
  }
  for (const Index length : quantity.shape) array.shape[array.rank++] = length;
  array.count = product(array.shape, array.shape + array.rank);
  return array;
}

Quantity paraiso::library::field_named(const mysolver_solver& solver, const char* name) {
  const std::string text = &required(name);
  const std::size_t bracket = text.rfind('[');
  if (bracket == std::string::npos) return named(solver.recipe->fields, name, "field");
  Quantity part = field_named(solver, text.substr(0, bracket).c_str());
  const Index length = std::ssize(part.shape) > (part.is_complex ? 1 : 0) ? part.shape[0] : 0;
  const Index subscript = std::atoll(name + bracket + 1);
  if (subscript < 0 || subscript >= length || text.substr(bracket + 1) != std::to_string(subscript) + "]")
    refuse("'" + part.name + "' has no part '" + text + "'");
  const Index count = std::ssize(part.slots) / length;
  for (std::vector<int>* list : {&part.slots, &part.faces})
    *list = {list->begin() + subscript * count, list->begin() + (subscript + 1) * count};
  part.shape.erase(part.shape.begin());
  part.name = text;
  return part;
}

void paraiso::library::require_settable(const mysolver_solver& solver, const Quantity& field) {
  if (field.block != solver.recipe->settle_block)
    refuse("'" + field.name + "' is worked out from the fields, and cannot be set");
}

void paraiso::library::set_starting_values(mysolver_solver& solver, const StartingValues& start) {
  mysolver_array whole{.rank = static_cast<int>(start.shape.size())};
  std::copy(start.shape.begin(), start.shape.end(), whole.shape);
  store(solver, *find(solver.recipe->fields, start.name.c_str()), whole, false, start.values.data());
}

mysolver_status mysolver_grid(const mysolver_solver* solver, int64_t cells[3], double domain[3][2]) {
  return guarded([&] {
    const paraiso_settings& settings = required(solver).settings;
    std::copy_n(settings.cells, 3, &required(cells));
    for (int axis = 0; axis < 3 && domain != nullptr; ++axis) {
      domain[axis][0] = settings.low[axis];
      domain[axis][1] = settings.high[axis];
    }
  });
}

mysolver_status mysolver_describe(const mysolver_solver* solver, const char* name, mysolver_array* array) {
  return guarded([&] {
    if (const Quantity* trace = find(required(solver).recipe->probes.traces, name)) {
      required(array) = array_of_trace(required(solver), *trace);
      return;
    }
    std::vector<Quantity> all = solver->recipe->fields;
    all.insert(all.end(), solver->recipe->diagnostics.begin(), solver->recipe->diagnostics.end());
    const bool is_part = std::string_view(&required(name)).ends_with(']');
    required(array) =
        array_of(*solver, is_part ? field_named(*solver, name) : named(all, name, "field or diagnostic"));
  });
}

mysolver_status mysolver_check_shape(mysolver_solver* solver, const char* name, const int64_t* shape,
                                     int rank) {
  return guarded([&] {
    mysolver_array array{};
    if (const mysolver_status status = mysolver_describe(solver, name, &array))
      throw Failure{status, mysolver_message()};
    std::set<Index> strides;
    for (int each = 0; each <= array.rank; ++each) strides.insert(product(array.shape, array.shape + each));
    together(*solver, [&] {
      if (rank > 0) required(shape);
      // A wrong count has a message of its own.
      for (int each = 1; each < rank && product(shape, shape + rank) == array.count; ++each) {
        if (!strides.contains(product(shape, shape + each)))
          refuse("'" + std::string(name) + "' has the shape " + shape_text(array.shape, array.rank) +
                 " here, and not " + shape_text(shape, rank));
      }
    });
  });
}

mysolver_status mysolver_field(mysolver_solver* solver, const char* name, double* values, int64_t count) {
  return guarded([&] {
    if (const Quantity* trace = find(required(solver).recipe->probes.traces, name))
      return fetch_trace(required(solver), *trace, values, count);
    const Quantity field = field_named(required(solver), name);
    refresh(required(solver));
    check(*solver, paraiso_run_block(solver->core.get(), field.block, nullptr, 0));
    if (field.is_of_points) check(*solver, paraiso_gather_points(solver->core.get()));
    // All ranks must go on to the next block, even one whose array is refused.
    const mysolver_status status = guarded([&] { fetch(*solver, field, values, count); });
    if (field.block == solver->recipe->settle_block)
      check(*solver, paraiso_run_block(solver->core.get(), solver->recipe->unsettle_block, nullptr, 0));
    if (status != MYSOLVER_OK) throw Failure{status, mysolver_message()};
  });
}

mysolver_status mysolver_set_field(mysolver_solver* solver, const char* name, const double* values,
                                   int64_t count) {
  return guarded([&] {
    const Quantity field = field_named(required(solver), name);
    require_settable(*solver, field);
    together(required(solver), [&] {
      checked_array(array_of(*solver, field), field, values, count);
      if (field.type == MYSOLVER_BOOL) require_whole(values, count, name, 0, 1);
      if (field.type == MYSOLVER_INT)
        require_whole(values, count, name, field.axes.empty() ? -0x1p53 : INT32_MIN,
                      field.axes.empty() ? 0x1p53 : INT32_MAX);
    });
    solver->is_fresh = false;
    if (field.is_of_points) check(*solver, paraiso_gather_points(solver->core.get()));
    store(*solver, field, array_of(*solver, field), solver->column_major, values);
  });
}

mysolver_status mysolver_diagnostic(mysolver_solver* solver, const char* name, double* values,
                                    int64_t count) {
  return guarded([&] {
    const Quantity& diagnostic = named(required(solver).recipe->diagnostics, name, "diagnostic");
    const std::vector<int>& is_real = solver->recipe->real_diagnostics;
    std::vector<paraiso_scalar> results(is_real.size());
    refresh(required(solver));
    check(*solver, paraiso_run_block(solver->core.get(), diagnostic.block, results.data(),
                                     static_cast<int>(results.size())));
    checked_array(array_of(*solver, diagnostic), diagnostic, values, count);
    for (Index slot = 0; slot < count; ++slot) {
      const int result = diagnostic.slots[slot];
      values[solver->column_major ? transposed(slot, diagnostic.shape) : slot] =
          is_real[result] != 0 ? results[result].real : static_cast<double>(results[result].integer);
    }
  });
}

mysolver_status mysolver_parameter(const mysolver_solver* solver, const char* name, double* value) {
  return guarded([&] {
    const Parameter& parameter = named(required(solver).recipe->parameters, name, "parameter");
    const paraiso_scalar present =
        required(solver).parameters[&parameter - solver->recipe->parameters.data()];
    required(value) = parameter.is_int ? static_cast<double>(present.integer) : present.real;
  });
}

mysolver_status mysolver_set_parameter(mysolver_solver* solver, const char* name, double value) {
  return guarded([&] {
    const Parameter& parameter = named(required(solver).recipe->parameters, name, "parameter");
    const int number = static_cast<int>(&parameter - solver->recipe->parameters.data());
    const paraiso_scalar given = scalar_for(parameter, value);
    check(required(solver), paraiso_set_parameter(solver->core.get(), number, given));
    solver->parameters[number] = given;
    solver->is_fresh = false;
  });
}

mysolver_status mysolver_set_table(mysolver_solver* solver, const char* name, const double* values,
                                   const int64_t* shape, int rank) {
  return guarded([&] {
    const Table& table = named(required(solver).recipe->tables, name, "table");
    if (rank != std::ssize(table.shape))
      refuse("the table '" + table.name + "' has " + std::to_string(table.shape.size()) + " subscripts");
    const std::vector<Index> lengths(&required(shape), &required(shape) + rank);
    if (table.name.ends_with(".positions") && lengths[1] != table.shape[1])
      refuse("the table '" + table.name + "' has a row of " + std::to_string(table.shape[1]) +
             " for each point");
    Index count = 1;
    for (const Index length : lengths)
      length<1 || length> INT32_MAX / count ? refuse("the table is empty or too large")
                                            : void(count *= length);
    if (table.is_int) require_whole(&required(values), count, name, INT32_MIN, INT32_MAX);
    std::vector<double> entries(count);
    for (Index place = 0; place < count; ++place)
      entries[required(solver).column_major ? place : transposed(place, lengths)] =
          (&required(values))[place];
    solver->is_fresh = false;
    check(*solver,
          paraiso_set_table(solver->core.get(), static_cast<int>(&table - solver->recipe->tables.data()),
                            shape, entries.data()));
  });
}
