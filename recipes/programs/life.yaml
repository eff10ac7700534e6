description: Conway's Game of Life on a torus, from a random start.
# Gardner (1970), Scientific American 223(4), 120.
precision: single   # a vector then holds twice as many cells
grid:
  cells: [1024, 1024]
parameters:
  density: 0.375
fields:
  alive: int
boundary:
  all: periodic
initial: |
  alive = random() < density
step: |
  row = alive@(x-1) + alive + alive@(x+1)
  near = row@(y-1) + row + row@(y+1) - alive
  alive = near == 3 or (near == 2 and alive == 1)
diagnostics:
  population: grid_sum(alive)
run:
  steps: 5000
expect:
  # A random soup settles to an ash with about 2.9% of its cells alive.
  - 0.025 < population / product(cells) < 0.035
