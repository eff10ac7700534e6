// The kinds of failure. Each has a documented exit status.
#pragma once

#include <stdexcept>
#include <string>

namespace paraiso {

/// The run itself went wrong: a false `expect`, a field or time step that is no longer finite.
struct RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The user's recipe, data, plan or options are at fault.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Bad input at a known place in a file. Its text is complete, from `FILE:LINE:COLUMN: error:` on.
struct LocatedError : InputError {
  using InputError::InputError;
};

/// The machine lacks something: a compiler, memory, disk.
struct EnvironmentError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A bug in Paraiso.
struct InternalError : std::logic_error {
  using std::logic_error::logic_error;
};

/// An exit status, and all that is to be printed.
struct Ending {
  int status = 0;
  std::string text;
};

/// Any of those, from another process, or once all ranks have heard of it.
struct RanksError : std::runtime_error {
  explicit RanksError(const Ending& ending) : std::runtime_error(ending.text), status(ending.status) {}

  int status;
};

/// For the exception that is being handled.
[[nodiscard]] Ending ending_for_exception();

}  // namespace paraiso
