#include "base/errors.hpp"

#include <system_error>

namespace paraiso {

Ending ending_for_exception() {
  const std::string prefix = "paraiso: error: ";
  try {
    throw;
  } catch (const RanksError& error) {
    return {error.status, error.what()};
  } catch (const RunError& error) {
    return {1, prefix + error.what()};
  } catch (const LocatedError& error) {
    return {2, error.what()};
  } catch (const InputError& error) {
    return {2, prefix + error.what()};
  } catch (const EnvironmentError& error) {
    return {3, prefix + error.what()};
  } catch (const std::system_error& error) {
    return {3, prefix + error.what()};
  } catch (const std::bad_alloc&) {
    return {3, prefix + "out of memory"};
  } catch (const std::exception& error) {
    return {4, std::string("paraiso: this is a bug in Paraiso; please report it with the recipe: ") +
                   error.what()};
  }
}

}  // namespace paraiso
