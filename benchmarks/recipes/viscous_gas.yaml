description: A shear flow, so viscous that explicit steps are 100 times shorter than sound allows.
use: [euler, godunov, plm, hllc, vl2, viscosity, super_time_stepping]
grid: {cells: [96, 96, 96]}
# Sound allows 0.3 dx / 1.39, and `viscosity` dx^2 / 30 over this.
parameters: {kinematic_viscosity: 100 * 1.39 / (9 * 96)}
boundary: {all: periodic}
initial: |
  state = conserved({rho: 1, v: 0.1 * [sin(2*pi*y), sin(2*pi*z), sin(2*pi*x)], p: 1})
run: {steps: 6}
