"""Takes ten steps on the recipe's own grid, and reads a field and the diagnostics."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import mysolver  # noqa: E402

the_solver = mysolver.Solver()  # add cells=(...), or parameters by name
the_solver.step(10)
print(f"at t = {the_solver.time}, the first entry of my_field is", the_solver.field("my_field").flat[0])
for the_name in mysolver.DIAGNOSTICS:
    print(the_name, "=", the_solver.diagnostic(the_name))
