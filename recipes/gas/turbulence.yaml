description: A random solenoidal force drives an isothermal gas to supersonic turbulence.
# Federrath, Roman-Duval, Klessen, Schmidt & Mac Low (2010), Astron. Astrophys. 512, A81.
use: [isothermal, godunov, plm, hll, vl2, driving]
grid: {cells: [64, 64, 64]}
parameters: {isothermal_speed: 0.25}
boundary: {all: periodic}
initial: |
  rho = 1
diagnostics:
  speed: sqrt(grid_mean(sum(mom * velocity)))
  mach: speed / isothermal_speed
  contrast: sqrt(grid_mean(log(rho)^2) - grid_mean(log(rho))^2)
  forcing: sqrt(exp(contrast^2) - 1) / max(mach, least_real)
run: {until: 2}
output: {format: vtkhdf, values: [rho, velocity], interval: 0.25}
expect:
  # In their relation contrast^2 = log(1 + forcing^2 mach^2), a solenoidal force has about 1/3, and a compressive one 1.
  - 0.2 < forcing < 2/3
  # Shocks spend 0.21 / pi k speed^3, where k is about 1.5 waves across the box: Mac Low (1999), Astrophys. J. 524, 169.
  - abs(speed / cbrt(driving_power / (0.21 * 2 * 1.5)) - 1) < 0.3
  - abs(grid_mean(rho) - 1) < 1e-6 and max(abs(grid_mean(mom))) < 1e-6
