description: The curls of E on edges and H on faces, with a perfectly matched layer.
use: [pml, staggered_differences]
needs: [E, H]
fields:
  # Component n of a curl has one derivative along the next axis, and one along the axis after that.
  _of_E: {type: "vector[2]", at: face}
  _of_H: {type: "vector[2]", at: edge}
define: |
  curl_E = curl(E) - _of_E[0] + _of_E[1]
  curl_H = curl(H) - _of_H[0] + _of_H[1]

  def _remembered(memory, F):
      return [[remembered(memory[k, n], derivative(F[(n + 2 - k) % 3], (n + 1 + k) % 3), (n + 1 + k) % 3) for n in range(3)] for k in range(2)]
after_step: |
  _of_E = _remembered(_of_E, E)
  _of_H = _remembered(_of_H, H)
