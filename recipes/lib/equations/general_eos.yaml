description: Gives `euler` or `mhd` any equation of state, from a formula, a table or a function in C.
# Coleman (2020), Astrophys. J. Suppl. 248, 7. In eos_pressure(rho, e), e is the internal energy per mass.
# The two hooks are worked out from it, unless the same file gives them.
use: [ideal_gas]
needs: [eos_pressure, energy]
hooks: {eos_energy: eos_pressure, eos_sound_speed: eos_pressure}
refuses:
  isothermal_gas: let `isothermal_speed` vary, or use `euler` or `mhd`
  relativistic_limits: a relativistic gas is ideal, so set its `gamma`
define: |
  # Newton's method, kept within a bracket.
  def eos_energy(rho, p):
      e = max(p / rho / (gamma - 1), least_real)
      low = 0
      high = inf
      change = e
      passes = 0
      while abs(change) > 16 * machine_epsilon * e and passes < 200:
          here = eos_pressure(rho, e)
          low = e if here < p else low
          high = e if here > p else high
          nudge = sqrt(machine_epsilon)
          following = e + (p - here) / (eos_pressure(rho, e + nudge * e) - here) * (nudge * e)
          is_inside = low < following < high or following == e
          change = (following if is_inside else min(1024 * e, (low + high) / 2)) - e
          e += change
          passes += 1
      return e

  # The slope of the pressure along an adiabat.
  def eos_sound_speed(rho, e):
      nudge = cbrt(machine_epsilon)
      work = nudge * (eos_pressure(rho, e) / rho)
      rise = eos_pressure(rho + nudge * rho, e + work) - eos_pressure(rho - nudge * rho, e - work)
      return sqrt(rise / rho / (2 * nudge))

  def ideal_gas._pressure(rho, heat):
      return eos_pressure(rho, heat / rho)

  def ideal_gas._heat(rho, p):
      return rho * eos_energy(rho, p)

  def ideal_gas._bulk_modulus(rho, p):
      return rho * eos_sound_speed(rho, eos_energy(rho, p))^2
