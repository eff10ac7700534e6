description: The gradient of a pressure p and the divergence of a velocity v, with a perfectly matched layer.
use: [pml, staggered_differences]
needs: [p, v]
fields:
  _of_p: {type: vector, at: face}
  _of_v: real[axes]
define: |
  grad_p = grad(p) - _of_p
  div_v = div(v) - sum(_of_v)
after_step: |
  _of_p = [remembered(_of_p[n], grad(p)[n], n) for n]
  _of_v = [remembered(_of_v[n], derivative(v[n], n), n) for n in range(axes)]
