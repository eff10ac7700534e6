description: The Störmer-Verlet method, symplectic and of second order where two sets of fields drive each other.
# Verlet (1967), Phys. Rev. 159, 98. Hairer, Lubich & Wanner (2003), Acta Numer. 12, 399.
# The needs are records of fields, such as `coordinates = {E}` and `momenta = {H}`.
needs: [coordinates, momenta]
step: |
  state = momenta + dt/2 * rate(momenta, t)
  state = coordinates + dt * rate(coordinates, t + dt/2)
  state = momenta + dt/2 * rate(momenta, t + dt)
