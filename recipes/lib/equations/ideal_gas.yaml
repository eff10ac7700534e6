description: The equation of state of `euler` and `mhd`, unless `general_eos` replaces it.
parameters: {gamma: 5/3}
define: |
  # Heat is the internal energy per volume.
  def _pressure(rho, heat):
      return (gamma - 1) * heat

  def _heat(rho, p):
      return p / (gamma - 1)

  # The density times the square of the speed of sound.
  def _bulk_modulus(rho, p):
      return gamma * p
