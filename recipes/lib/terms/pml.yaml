description: A perfectly matched layer, in which each derivative loses a memory of its own past.
# Bérenger (1994), J. Comput. Phys. 114, 185. The convolutional form: Roden & Gedney (2000), Microw. Opt. Technol. Lett. 27, 334.
# A memory stands still during a step, and is brought on at its end. So it suits any integrator, and a `step` of your own.
use: [layer_sides]
define: |
  # The next memory of a derivative along n, which the equations use as `slope - memory`.
  def remembered(memory, slope, n):
      return memory + (1 - exp(-layer_sides._loss(n, 10))) * (slope - memory) if n < axes else 0
