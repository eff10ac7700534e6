description: The primitive values of relativistic MHD, from the root of one function that a bracket always holds.
# Kastaun, Kalinani & Ciolfi (2021), Phys. Rev. D 103, 023018. The unknown mu is 1 over the Lorentz factor and the
# enthalpy per mass. Everything is counted per rest mass, so that no square is out of range.
needs: [gamma]
define: |
  def _primitive(u):
      B = averaged(u.B, u.rho)
      q = u.energy / u.rho - 1
      r = u.mom / u.rho
      b = B / sqrt(abs(u.rho))  # A stage may overshoot the mass, and the edges still need a velocity.
      r2 = r[i]*r[i]
      b2 = b[i]*b[i]
      rb = r[i]*b[i]
      crossed = sum((r[j]*b[k] - r[k]*b[j])^2 for k for j in range(k))

      # The gas that a guess of mu implies, and the mu of that gas.
      def gas(mu):
          share = 1 / (1 + mu * b2)
          momentum2 = share * (share * r2 + mu * (1 + share) * rb^2)
          rest = q - b2 / 2 - (mu * share)^2 * crossed / 2 - mu * momentum2
          v2 = min(mu^2 * momentum2, r2 / (1 + r2), 1 - 4 * machine_epsilon)
          root = sqrt(1 - v2)
          heat = max((rest + v2 / (1 + root)) / root, machine_epsilon^2)
          enthalpy = (1 + gamma * heat) * max(root, (1 + rest) / (1 + heat))
          return {share, root, heat, mu: 1 / (enthalpy + mu * momentum2)}

      # The secant method. A step that would leave the bracket halves it instead, and so does every other late one.
      mu = 1 / max(1 + q - b2 / 2, 1)
      low = 0
      high = 1
      change = mu
      last = 0
      passes = 0
      while (abs(change) > max(1e-11, 2 * machine_epsilon) * mu or passes == 1 and change != 0) and passes < 100:
          miss = mu - gas(mu).mu
          low = mu if miss < 0 else low
          high = mu if miss > 0 else high
          following = mu - miss * (change / (miss - last) if passes > 0 and miss != last else 1)
          halves = not low <= following <= high or passes > 12 and passes % 2 == 0 and miss != 0
          change = ((low + high) / 2 if halves else following) - mu
          mu += change
          last = miss
          passes += 1

      found = gas(mu)
      v = mu * found.share * (r + mu * rb * b)
      # In a state that is not physical, that may be faster than light.
      if rarely(v[i]*v[i] > 1 - found.root^2 / 2):
          v *= sqrt((1 - found.root^2) / (v[i]*v[i]))
      return {rho: u.rho * found.root, v, p: (gamma - 1) * found.heat * (u.rho * found.root), B}
