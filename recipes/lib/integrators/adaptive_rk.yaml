description: A Runge-Kutta method of third order that chooses its own time step, and so needs no stability limit.
# Bogacki & Shampine (1989), Appl. Math. Lett. 2, 321. The control of steps: Gustafsson (1991), ACM Trans. Math. Softw. 17, 533.
parameters:
  step_tolerance: 1e-6 if machine_epsilon < 1e-10 else 1e-4
counters: {_next_step: real, _last_error: real, _rejected: int}
diagnostics: {rejected_steps: _rejected}
define: |
  # The greatest size of each field.
  def _sizes(u):
      def greatest(v):
          return grid_max(abs(v)) if not is_same(members(v), v) else max(greatest(v[k]) for k in range(len(v)))
      return [greatest(members(u)[k]) for k in range(len(u))]

  # Each field counts by its own size, unless that is no more than rounding beside the others'.
  def _relative(change, sizes):
      return max(_sizes(change) / max(sizes, max(1e3 * machine_epsilon * max(sizes) / step_tolerance, least_real)))

  def _pace_of(change, size):
      return change / size if size > 0 else 0

  # A trial that errs too much is taken again in shorter parts, so the step always covers dt.
  def integrate(f, u, t, dt):
      done = 0.0
      h = dt
      wanted = dt
      error = _last_error
      k1 = f(u, t)
      while done < dt:
          is_last = wanted >= dt - done
          h = dt - done if is_last else wanted
          k2 = f(u + h/2 * k1, t + done + h/2)
          k3 = f(u + 3/4*h * k2, t + done + 3/4*h)
          trial = u + h * (2/9*k1 + 1/3*k2 + 4/9*k3)
          k4 = f(trial, t + done + h)
          sizes = _sizes(u)
          found = _relative(h * (-5/72*k1 + 1/12*k2 + 1/9*k3 - 1/8*k4), max(sizes, _sizes(trial))) / step_tolerance
          if found <= 1 or max(sizes) == 0 and isfinite(found):
              u = trial
              k1 = k4
              done = dt if is_last else done + h
              grown = h * min(5, 0.9 * max(found, 1e-10)^(-0.7/3) * max(error, 1e-2)^(0.4/3))
              wanted = max(grown, wanted) if h < wanted else grown
              error = min(found, 1)
          else:
              _rejected += 1
              wanted = h * (0.9 * found^(-1/3) if found < 100 else 0.2)
          assert wanted > 1e-14 * dt, "no step is short enough for step_tolerance: the error is still {} times that", found
      _next_step += wanted - _next_step
      _last_error += error - _last_error
      return u
# The first step changes a field by about a thousandth. If nothing tells its length, any will do.
after_initial: |
  _pace = max(_pace_of(_sizes(rate(evolving, t))[k], _sizes(evolving)[k]) for k in range(len(evolving)))
  _next_step += (1e-3 / _pace if _pace > 0 else 0) - _next_step
time_step: _next_step if _next_step > 0 else 1e-6
