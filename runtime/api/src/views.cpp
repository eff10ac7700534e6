// The calls that say where a field's entries are, in space and in memory.
#include "runtime/math/grid.hpp"
#include "state.hpp"

using namespace paraiso::library;  // NOLINT(google-build-using-namespace): C functions cannot be in it

namespace {

/// Null unless the components lie evenly spaced in memory, as those of a scalar do.
char* strided_entries(const mysolver_solver& solver, const Quantity& field, const mysolver_array& array,
                      Index* strides) {
  char* first = nullptr;
  Index between = 0;
  for (Index slot = 0; slot < std::ssize(field.slots); ++slot) {
    void* own = nullptr;
    check(solver, paraiso_locate(solver.core.get(), field.slots[slot], &own, strides));
    if (slot == 0) first = static_cast<char*>(own);
    if (slot == 1) between = static_cast<char*>(own) - first;
    if (own == nullptr || static_cast<char*>(own) - first != slot * between ||
        field.faces[slot] != field.faces[0])
      return nullptr;
  }
  for (Index each = array.rank; each-- > std::ssize(field.axes); between *= array.shape[each])
    strides[each] = between;
  return first;
}

}  // namespace

mysolver_status mysolver_view(mysolver_solver* solver, const char* name, void** entries,
                              int64_t strides[12]) {
  return guarded([&] {
    const Quantity field = field_named(required(solver), name);
    require_settable(*solver, field);
    refresh(*solver);
    required(entries) = strided_entries(*solver, field, array_of(*solver, field), &required(strides));
  });
}

mysolver_status mysolver_note_change(mysolver_solver* solver, const char* name) {
  return guarded([&] {
    const Quantity field = field_named(required(solver), name);
    paraiso_box none = own_box(*solver, field.slots[0]);
    none.end[0] = none.begin[0];
    if (!field.is_of_points)
      check(*solver, paraiso_set_box(solver->core.get(), field.slots[0], &none, nullptr));
    solver->is_fresh = false;
  });
}

mysolver_status mysolver_coordinates(mysolver_solver* solver, const char* name, int subscript, double* values,
                                     int64_t count) {
  return guarded([&] {
    const Quantity field = field_named(required(solver), name);
    if (field.is_of_points || field.axes.empty()) refuse("'" + field.name + "' does not lie on the grid");
    if (subscript < 0 || subscript >= std::ssize(field.axes))
      refuse("that subscript of '" + field.name + "' is no axis");
    const int axis = field.axes[subscript];
    const int side = field.faces[0] >> axis & 1;
    if (std::ranges::any_of(field.faces, [&](int faces) { return (faces >> axis & 1) != side; }))
      refuse("the components of '" + field.name + "' lie at different places; name one, as in '" +
             field.name + "[0]'");
    const paraiso_box own = own_box(*solver, field.slots[0]);
    const std::vector<int>& stretched = solver->recipe->coordinates[axis];
    if (!stretched.empty()) {
      refresh(*solver);
      check(*solver, paraiso_run_block(solver->core.get(), solver->recipe->output_block, nullptr, 0));
    }
    if (count != own.end[axis] - own.begin[axis])
      refuse("that is not the length of '" + field.name + "' along the axis");
    const paraiso_settings& grid = solver->settings;
    for (Index entry = own.begin[axis]; entry < own.end[axis]; ++entry) {
      paraiso_scalar place{.real = paraiso::math::coordinate(grid.low[axis], grid.high[axis],
                                                             grid.cells[axis], entry, side != 0)};
      paraiso_box one{{}, {1, 1, 1}};
      one.end[axis] = (one.begin[axis] = entry) + 1;
      if (!stretched.empty())
        check(*solver, paraiso_get_box(solver->core.get(), stretched[side], &one, &place));
      (&required(values))[entry - own.begin[axis]] = place.real;
    }
  });
}
