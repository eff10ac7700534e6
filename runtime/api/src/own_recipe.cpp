// The calls that take no solver, and so mean the recipe that this library was generated from.
#include "catalogue_bytes.hpp"
#include "state.hpp"

#ifdef MYSOLVER_MPI
#include "runtime/mpi/mpi_network.hpp"
#endif

namespace paraiso::library {
/// It is in recipe.cpp.
std::string_view own_catalogue();
}  // namespace paraiso::library

using namespace paraiso::library;  // NOLINT(google-build-using-namespace): C functions cannot be in it

namespace {

const std::shared_ptr<const Catalogue>& own_recipe() {
  static const auto kRecipe = std::make_shared<const Catalogue>(catalogue_in(own_catalogue()));
  return kRecipe;
}

void give_own_recipe(mysolver_solver& solver) { solver.recipe = own_recipe(); }

template <class Item>
const char* name_at(const std::vector<Item>& items, int position) {
  return position >= 0 && position < std::ssize(items) ? items[position].name.c_str() : nullptr;
}

#ifdef MYSOLVER_MPI
bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void connect_to(MPI_Comm ranks, mysolver_solver& solver) {
  if (!mpi_is_running() || ranks == MPI_COMM_NULL) refuse("MPI is not running, or the communicator is null");
  MPI_Comm_size(ranks, &solver.ranks);
  if (solver.ranks == 1) return;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &solver.ranks_on_node);
  MPI_Comm_free(&node);
  const auto owner = std::make_shared<paraiso::runtime::MpiNetwork>(ranks);
  solver.network = {owner, &owner->network()};
}
#endif

}  // namespace

#ifdef MYSOLVER_MPI
mysolver_status mysolver_create(const mysolver_settings* settings, mysolver_solver** solver) {
  return mpi_is_running() ? mysolver_create_on(MPI_COMM_WORLD, settings, solver)
                          : create(settings, solver, give_own_recipe);
}

mysolver_status mysolver_create_on(MPI_Comm ranks, const mysolver_settings* settings,
                                   mysolver_solver** solver) {
  return create(settings, solver, [&](mysolver_solver& fresh) {
    give_own_recipe(fresh);
    connect_to(ranks, fresh);
  });
}

mysolver_status mysolver_create_on_handle(int ranks, const mysolver_settings* settings,
                                          mysolver_solver** solver) {
  return mysolver_create_on(mpi_is_running() ? MPI_Comm_f2c(ranks) : MPI_COMM_NULL, settings, solver);
}
#else
mysolver_status mysolver_create(const mysolver_settings* settings, mysolver_solver** solver) {
  return create(settings, solver, give_own_recipe);
}

mysolver_status mysolver_create_on_handle(int /*ranks*/, const mysolver_settings* settings,
                                          mysolver_solver** solver) {
  return create(settings, solver, [](mysolver_solver&) {
    refuse("this build lacks MPI; configure it with -DMYSOLVER_MPI=ON");
  });
}
#endif

const char* mysolver_name(mysolver_list list, int position) {
  const Catalogue& all = *own_recipe();
  return list == MYSOLVER_FIELDS        ? name_at(all.fields, position)
         : list == MYSOLVER_PARAMETERS  ? name_at(all.parameters, position)
         : list == MYSOLVER_DIAGNOSTICS ? name_at(all.diagnostics, position)
                                        : name_at(all.tables, position);
}

int mysolver_axes() { return own_recipe()->axes; }
