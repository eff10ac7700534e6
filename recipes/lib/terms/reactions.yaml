description: A stiff network of reactions among the species of an ideal gas, and the heat that it frees.
# Split from the flow: Oran & Boris, Numerical Simulation of Reactive Flow.
# reaction_rates(rho, T, X) is dX/dt for the mass fractions X, at T = p / rho. Each species holds a
# chemical_energy per mass, which is not part of `energy`.
use: [passive_species, rosenbrock, ideal_heat]
needs: [rho, energy, primitive, gamma, reaction_rates, chemical_energy]
step: |
  def heat(X):
      return chemical_energy[k] * (fractions - X)[k]

  def rates(X):
      return reaction_rates(rho, primitive(state).p / rho + (gamma - 1) * heat(X), X)

  burnt = rosenbrock._solve(rates, fractions, dt, stiff_scale if stiff_scale > 0 else 1e-3)
  energy += rho * heat(burnt)
  species = rho * burnt
