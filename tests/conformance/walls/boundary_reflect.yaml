description: Which components reflect and antireflect negate. An odd one is a sine and an even one a cosine.
use:
  - ../modules/stencils.yaml
grid:
  cells: [7, 5]
  dimension: 3
fields:
  s: real
  v: vector
  T: tensor
  colour: real[3]
  odd: real
  axial: vector
boundary:
  all:
    odd: antireflect
    axial: antireflect
    default: reflect
define: |
  def wave(odd_x, odd_y):
      return (sin(pi*x) if odd_x else cos(pi*x)) * (sin(pi*y) if odd_y else cos(pi*y))
  vector_waves[i] = wave(i == X, i == Y)
  axial_waves[i] = wave(i != X, i != Y)
  tensor_waves[i, j] = (1 + i + 3*j) * wave((i == X) != (j == X), (i == Y) != (j == Y))
  even = wave(false, false)
  start = {s: even, v: vector_waves, T: tensor_waves, colour: [even, 2*even, 3*even],
           odd: wave(true, true), axial: axial_waves}
  errors = largest(state - start * (gain(pi, X) * gain(pi, Y))^2)
initial: |
  state = start
step: |
  state = blur(state)
run:
  steps: 2
expect:
  - errors.s < 1e-13 and max(errors.v) < 1e-13 and max(errors.colour) < 1e-13
  - max(errors.T[i, j] for i for j) < 1e-13
  - errors.odd < 1e-13 and max(errors.axial) < 1e-13
