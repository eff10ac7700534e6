description: Ambipolar diffusion spreads a shock across a magnetic field into a smooth, steady front.
# Draine (1980), Astrophys. J. 241, 1021. The grid moves with the shock, and the density and the field ahead are 1.
use: [isothermal_mhd, constrained_transport, plm, hlld, vl2, ambipolar_diffusion, super_time_stepping]
grid: {cells: [256], domain: [[-10, 14]], dimension: 2}
parameters: {isothermal_speed: 0.1, speed: 5, collision_rate: 1}
boundary: {x_low: compressed(1), x_high: compressed(jump)}
define: |
  c2 = isothermal_speed^2
  jump = sqrt((1/2 + c2)^2 + 2 * speed^2) - (1/2 + c2)

  def compressed(ratio):
      return conserved({rho: ratio, v: [speed / ratio, 0], B: [0, ratio]})

  # It is 0 on either side of the front, and 1 in its middle.
  def bump(field):
      return 4 * (field - 1) * (jump - field) / (jump - 1)^2

  # The fluxes of mass, momentum and field are the same all through a steady front, which gives dx/dB.
  def run_per_rise(field):
      rest = speed + (c2 + (1 - field^2) / 2) / speed
      v = rest / 2 + sqrt(rest^2 / 4 - c2)
      return field^2 * v / (speed * collision_rate * (v * field - speed))

  samples = [1 + (jump - 1) * (k + 1/2) / 40 for k in range(40)]
initial: |
  state = compressed(1 + (jump - 1) * (1 + tanh(x)) / 2)
diagnostics:
  thickness: grid_sum(bump(B[y])) * dx[x]
  exact_thickness: sum(bump(samples) * run_per_rise(samples)) * (jump - 1) / 40
run: {until: 30}
output: {format: csv, values: [rho, velocity, magnetic_field]}
expect:
  # What the start sends to the wall comes back in part, and leaves the front creeping.
  - abs(thickness / exact_thickness - 1) < 0.015
