description: The blast wave of `blast` in a spherical wedge with a logarithmic radius, with or without a field.
use: [euler, godunov, plm, hllc, vl2, spherical]
grid: {cells: [128, 128, 128], domain: [[1, 3], [pi/4, 3*pi/4], [0, pi/2]], spacing: [log, uniform, uniform]}
boundary: {all: reflect, z: periodic}
initial: |
  is_hot = sum((position - [2, pi/2, pi/4])^2) < 0.04
  state = conserved({rho: 1, v: [0, 0, 0], p: 10 if is_hot else 0.1, B: [0, 0, 0.3]})
run: {steps: 100}
