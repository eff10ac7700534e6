description: How long each point takes to escape from the Mandelbrot set.
grid:
  cells: [1024, 1024]
  domain: [[-2, 0.5], [-1.25, 1.25]]
parameters:
  limit: {type: int, value: 1000}
fields:
  count: int
step: |
  c = complex(x, y)
  w = 0
  count = 0
  while abs(w) <= 2 and count < limit:
      w = w^2 + c
      count += 1
diagnostics:
  area: grid_sum(count == limit) * volume
  passes: grid_sum(count)
run:
  steps: 1
expect:
  # Counting pixels gives 1.5066 (Foerstemann 2012). A finite limit adds a little.
  - 1.5 < area < 1.52
