description: A smooth magnetised vortex breaks into shocks and current sheets.
# Orszag & Tang (1979), J. Fluid Mech. 90, 129. Set-up: Stone et al. (2008), Astrophys. J. Suppl. 178, 137.
use: [mhd, constrained_transport, plm, lhlld, vl2]
grid:
  cells: [256, 256]
parameters: {cfl: 0.4}
boundary: {all: periodic}
define: |
  start = conserved({rho: 25 / (36*pi), v: [-sin(2*pi*y), sin(2*pi*x)], p: 5 / (12*pi),
                     B: [-sin(2*pi*y), sin(4*pi*x)] / sqrt(4*pi)})
initial: |
  state = start
diagnostics:
  largest_div_B: grid_max(abs(div_B)) * dx[x]
  total_energy: grid_sum(energy) * volume
run: {until: 0.5}
output: {format: vtkhdf, values: [rho, pressure, magnetic_field], interval: 0.05}
expect:
  - largest_div_B < 1e-13
  - abs(total_energy - 79 / (72*pi)) < 1e-12
  - max(abs(grid_sum(mom))) * volume < 1e-12
  - grid_all(pressure > 0)
  # Half a turn about the middle changes nothing.
  - max(abs(grid_sum(rho * (position - 1/2)))) * volume < 1e-9
