description: Waves of twice the Jeans length grow at the linear rate, and then collapse into sheets and knots.
# Jeans (1902), Phil. Trans. R. Soc. A 199, 1.
use: [euler, godunov, plm, hllc, vl2, self_gravity]
grid: {cells: [128, 128]}
parameters: {G: 4*pi, height: 1e-3}
fields:
  rate_seen: {type: real, uniform: true}
boundary: {all: periodic}
define: |
  # sigma^2 = 4 pi G rho - (k c)^2, with k = 2 pi and c = 1.
  sigma = sqrt(4*pi*G - 4*pi^2)
  wave = -2 * grid_mean((rho - 1) * cos(2*pi*x))
initial: |
  ripple = -height * (cos(2*pi*x) + 0.7 * cos(2*pi*y))
  v = height * sigma / (2*pi) * [sin(2*pi*x), 0.7 * sin(2*pi*y)]
  state = conserved({rho: 1 + ripple, v, p: 1/gamma + ripple})
step: |
  if wave < 20 * height:
      rate_seen = log(wave / height) / (t + dt)
diagnostics:
  peak_density: grid_max(rho)
run: {until: 0.72}
expect:
  - abs(rate_seen / sigma - 1) < 0.001 + 8 / cells[0]^2
  - peak_density > 3
  - abs(grid_mean(rho) - 1) < 1e-12
  - max(abs(grid_mean(mom))) < 1e-9
