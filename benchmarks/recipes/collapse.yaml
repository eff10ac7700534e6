description: A cold cloud falls together in a periodic box.
use: [euler, godunov, plm, hllc, vl2, self_gravity]
grid: {cells: [128, 128, 128], domain: [[-1, 1], [-1, 1], [-1, 1]]}
boundary: {all: periodic}
initial: |
  density = 0.01 + exp(-(x^2 + 1.5*y^2 + 2*z^2) / 0.1)
  state = conserved({rho: density, v: [0, 0, 0], p: 0.02 * density})
run: {steps: 20}
