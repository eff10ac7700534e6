description: A gas falls in its own gravity.
# Poisson's equation at every stage. An isolated box takes the potential on its walls from the multipoles of its mass, about
# their centre: Tomida & Stone (2023), Astrophys. J. Suppl. 266, 7.
use: [falling, multigrid]
needs: [rho, mom, face_flux]
parameters:
  G: 1
constants:
  multipole_order: 4
fields:
  potential: {type: real, equals: "solve_elliptic(1 / (4*pi*G), 0, rho, potential)", rule: isolated}
  _multipoles: {type: "real[3 + (multipole_order + 1) * (multipole_order + 2)]", uniform: true, equals: _measured()}
define: |
  _length = domain[0, 1] - domain[0, 0]
  _terms = [[l, m] for l in range(multipole_order + 1) for m in range(l + 1)]

  # r^l P_l^m(cos θ) e^(imφ) / (l + m)!
  def _harmonic(r, l, m):
      if l == m:
          return complex(1, 0) if l == 0 else complex(r[0], r[1]) / (2*m) * _harmonic(r, m - 1, m - 1)
      below = 0 if l == m + 1 else r[i]*r[i] * _harmonic(r, l - 2, m)
      return ((2*l - 1) * r[2] * _harmonic(r, l - 1, m) - below) / ((l + m) * (l - m))

  def _factorial(n):
      return 1.0 if n == 0 else n * _factorial(n - 1)

  def _from(centre):
      return [(position[n] - centre[n]) / _length if n < axes else 0 for n in range(3)]

  # The centre, and then the two parts of each moment of the density.
  def _measured():
      middle = [(domain[n, 0] + domain[n, 1]) / 2 if n < axes else 0 for n in range(3)]
      centre = middle + _length * grid_mean(abs(rho) * _from(middle)) / max(grid_mean(abs(rho)), least_real)
      moments = [rho * _harmonic(_from(centre), _terms[j, 0], _terms[j, 1]) for j in range(len(_terms))]
      parts = [re(moments[j // 2]) if j % 2 == 0 else im(moments[j // 2]) for j in range(2 * len(_terms))]
      return [centre[j] if j < 3 else grid_mean(parts[j - 3]) for j in range(3 + len(parts))]

  def _far_potential():
      assert axes == 3 and not grid_measures._is_curved and not any(is_periodic), "the potential can be 'isolated' only between walls on three Cartesian axes: give it a rule, as in {default: outflow, potential: dirichlet(0)}"
      r = _from(_multipoles)
      def term(l, m, moment):
          weight = (1 if m == 0 else 2) * _factorial(l - m) * _factorial(l + m)
          return weight * re(conj(moment) * _harmonic(r / (r[i]*r[i]), l, m))
      moments = -G * product(domain[n, 1] - domain[n, 0] for n) / _length * _multipoles
      return sum(term(_terms[j, 0], _terms[j, 1], complex(moments[3 + 2*j], moments[4 + 2*j])) for j in range(len(_terms))) / sqrt(r[i]*r[i])

  isolated = dirichlet(_far_potential())
  _pull = [-averaged(grid_geometry._gradient(potential, n), rho) if n < axes else 0 for n]
equations: |
  d_dt(state) = falling._rates(dt * _pull)
time_step: falling._fall_time(_pull)
check: |
  if axes == 3 and not any(is_periodic):
      is_open = grid_all(all(elliptic_operator._lost(potential, n, side) > 0 for n in range(3) for side in range(-1, 2, 2)))
      assert is_open or all(_multipoles == 0), "'isolated' knows nothing of the mass in a mirror: make it the potential's rule on all six sides"
