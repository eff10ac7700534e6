description: The gradient of a velocity v and the divergence of a stress, with a perfectly matched layer.
# Komatitsch & Martin (2007), Geophysics 72, SM155.
use: [pml, staggered_differences]
needs: [v, stress]
fields:
  _of_v: {type: tensor, at: face}
  _of_stress: {type: "vector[axes]", at: face}
define: |
  grad_v = grad(v) - _of_v
  div_stress = div(stress) - sum(_of_stress)
after_step: |
  _of_v = [remembered(_of_v[n], grad(v)[n], n) for n]
  _of_stress = [remembered(_of_stress[n], derivative(stress[n], n), n) for n in range(axes)]
