description: A linear sound wave crosses a periodic box once.
# Stone, Gardiner, Teuben, Hawley & Simon (2008), Astrophys. J. Suppl. 178, 137.
use: [euler, godunov, plm, hllc, vl2]
grid:
  cells: [128]
parameters:
  gamma: 5/3
  cfl: 0.4
  amplitude: 1e-6
boundary:
  all: periodic
define: |
  # The background has a density and a sound speed of 1.
  wave = amplitude * sin(2*pi * (x - t))
  exact = {rho: 1 + wave, v: [wave * kronecker[i, X] for i], p: 1/gamma + wave}
initial: |
  state = conserved(exact)
diagnostics:
  l1_error: grid_sum(abs(rho - exact.rho)) * volume
  mass: grid_sum(rho) * volume
run:
  until: 1
expect:
  # Second order. On coarser grids the limiter clips a larger share of each crest.
  - l1_error <= (1.6e-3 if cells[x] >= 128 else 1.8e-3) * amplitude * (128 / cells[x])^2
  - abs(mass - 1) < 1e-12
