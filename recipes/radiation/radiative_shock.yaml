description: Opaque gas runs into a wall. Light from behind the shock heats the gas ahead of it, and bears part of the pressure.
# Zel'dovich & Raizer, Physics of Shock Waves and High-Temperature Hydrodynamic Phenomena, chapter 7.
use: [euler, godunov, plm, hllc, vl2, radiation_hydrodynamics]
grid: {cells: [512]}
parameters: {hot: 4, radiation_constant: 0.03, light_speed: 100, absorption: 300, scattering: 0, cfl: 0.8}
boundary: {x_low: reflect, x_high: inflow}
define: |
  # The density and the temperature ahead are 1. Hugoniot's relation, for gas and light together, is quadratic in the density behind.
  glow = radiation_constant * [1, hot^4]
  ahead = 1 + glow[0] / 3
  middle = (ahead + glow[1] / 3) / 2
  slack = (hot - 1) / (gamma - 1) - glow[0] - middle + hot / 2
  compression = (slack + sqrt(slack^2 + 2 * hot * (glow[1] + middle))) / hot
  speed = sqrt((compression * hot + glow[1] / 3 - ahead) * (1 - 1 / compression))
  gas = conserved({rho: 1, v: [-speed], p: 1})
  inflow = {rho: 1, mom: gas.mom, energy: gas.energy, radiation: glow[0], radiation_flux: [-4/3 * speed * glow[0]]}
  front = speed / (compression - 1) * t
  temperature = pressure / rho
  light_temperature = sqrt(sqrt(radiation / radiation_constant))

  def mean(q, low, high):
      return grid_sum(q if low * front < x < high * front else 0) / grid_sum(low * front < x < high * front)
initial: |
  state = inflow
run: {until: 0.4}
output: {format: csv, values: [rho, temperature, light_temperature, velocity]}
expect:
  - max(abs(mean([rho / compression, temperature / hot, light_temperature / hot], 0.5, 0.8) - 1)) < 0.01
  - abs(grid_max(x if rho > (1 + compression) / 2 else 0) - front) < 0.01 + dx[x]
