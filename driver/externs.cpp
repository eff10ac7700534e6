// Gives a recipe's `extern` functions their code.
#include "driver/setup.hpp"
#include "toolchain/linked_code.hpp"

namespace paraiso::driver {

void link_externs(const Options& options, bool is_needed, runner::Communicator& comm, dsl::Recipe& recipe) {
  vvm::Program& program = recipe.program;
  if (program.externs.empty() && !options.linked.empty())
    throw InputError(
        "--link cannot apply: the recipe has no 'extern', as in extern: {pressure_of: {arguments: 2}}");
  if (program.externs.empty() || (options.linked.empty() && !is_needed)) return;
  if (comm.leads()) program.linked = toolchain::read_linked_code(options.linked, program.externs);
  program.linked = {comm.broadcast(program.linked.includes), comm.broadcast(program.linked.declarations)};
  load_externs(comm.leads() ? toolchain::build_extern_table(program, options.linked) : "", program,
               recipe.problem, comm);
  std::ranges::copy(options.linked, std::back_inserter(recipe.files));
}

}  // namespace paraiso::driver
