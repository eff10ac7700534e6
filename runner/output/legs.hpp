// A run is a chain of legs, one for each start or restart. run.json lists them, each with its problem.
#pragma once

#include "runner/output/checkpoint.hpp"
#include "runner/output/fingerprint.hpp"

namespace paraiso::runner {

/// Which changes a restart may make.
enum class Licence : std::uint8_t { None, Parameters, Any };

/// Gives how the problem differs from the checkpoint's, whose state the solver has. Throws InputError if the
/// leg may not go on from there.
[[nodiscard]] Changes admit(Solver& solver, const Origin& origin, const Checkpoint& checkpoint,
                            Licence licence);

/// The record of a leg that starts at this moment, after the `earlier` ones.
[[nodiscard]] Json new_leg(const Origin& origin, const Json& fingerprint, const Moment& start,
                           const Json& earlier);

/// Those up to a checkpoint. One of version 1 knows only its own.
[[nodiscard]] Json legs_in(const Json& header);

/// Whether all that earlier legs wrote after the start of this one is just what it will write.
[[nodiscard]] bool replays(const Json& earlier, const Json& leg);
/// Whether they have also reached its end, where it starts.
[[nodiscard]] bool is_finished(const Json& earlier, const Json& leg);

}  // namespace paraiso::runner
