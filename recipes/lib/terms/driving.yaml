description: Drives turbulence by a random force on the largest scales, with a given power.
# Each mode follows an Ornstein-Uhlenbeck process: Federrath, Roman-Duval, Klessen, Schmidt & Mac Low (2010), Astron.
# Astrophys. 512, A81. The kick is scaled to give the power exactly: Mac Low (1999), Astrophys. J. 524, 169.
use: [finite_volume]
needs: [rho, mom]
refuses:
  relativistic_limits: this force is Newtonian, so use a gas such as `isothermal` or `euler`
  curvilinear: its modes are those of a box, so use a Cartesian grid, or give `gravity` a random `acceleration`
parameters:
  driving_power: 1     # Per mass.
  driving_time: 0.5    # For which the force remembers itself.
  solenoidal_share: 1  # Of the square of the force.
constants:
  driving_modes: 2     # The most waves across the box.
fields:
  _amplitudes: {type: "complex[3 * len(_waves)]", uniform: true}
define: |
  def _span(n):
      return driving_modes if n < axes else 0

  # One of each pair of opposite wave vectors.
  _waves = [[a, b, c] for a in range(_span(0) + 1) for b in range(-_span(1), _span(1) + 1) for c in range(-_span(2), _span(2) + 1)
            if a^2 + b^2 + c^2 <= driving_modes^2 and (a > 0 or b > 0 or b == 0 and c > 0)]
  _length = [domain[n, 1] - domain[n, 0] for n in range(axes)]

  def _draws():
      return [complex(shared_random_normal(), shared_random_normal()) for j in range(len(_amplitudes))]

  def _mode(j):
      k = [_waves[j, n] * (_length[0] / _length[n]) if n < axes else 0 for n in range(dimension)]
      a = [_amplitudes[3*j + n] for n in range(dimension)]
      along = k * ((k[i]*a[i]) / (k[m]*k[m]))
      shared = sqrt(solenoidal_share / max(dimension - 1, 1)) * (a - along) + sqrt(1 - solenoidal_share) * along
      def turn(n):
          return exp(complex(0, 2*pi * _waves[j, n] * ((position[n] - domain[n, 0]) / _length[n])))
      return re(shared * product(turn(n) for n in range(axes) if _waves[j, n] != 0))
after_initial: |
  _amplitudes = _draws()
step: |
  kept = exp(-dt / driving_time)
  _amplitudes = kept * _amplitudes + sqrt(1 - kept^2) * _draws()
  force = sum(_mode(j) for j in range(len(_waves)))
  # The kick is `scale` times the force less its mean, so it adds no momentum.
  mass = grid_mean(rho)
  drift = grid_mean(rho * force) / mass
  square = grid_mean(rho * sum(force^2)) / mass - sum(drift^2)
  along = (grid_mean(sum(mom * force)) - sum(drift * grid_mean(mom))) / mass
  gain = 2 * driving_power * dt
  scale = gain / (along + copysign(sqrt(along^2 + square * gain), along)) if square * gain > 0 else 0
  kick = scale * (force - drift)
  if equation_set._has_energy:
      state = {energy: state.energy + sum(kick * (mom + rho * kick / 2))}
  mom += rho * kick
check: |
  assert driving_power >= 0 and driving_time >= 0, "driving_power and driving_time may not be negative"
  assert 0 <= solenoidal_share <= 1, "solenoidal_share is {}, but must lie between 0 and 1", solenoidal_share
  assert dimension > 1 or solenoidal_share == 0, "a force with one component cannot be solenoidal: set solenoidal_share to 0, or `dimension` to 2 or 3"
