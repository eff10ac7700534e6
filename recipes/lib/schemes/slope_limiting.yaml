description: What slope limiters are made of.
# Roe (1986), Annu. Rev. Fluid Mech. 18, 337.
define: |
  # The minmod function. It is 0 if their signs differ.
  def _nearer_zero(a, b):
      return max(min(a, b), min(max(a, b), 0))

  # ab / total, for total = a + b, or 0 if their signs differ, without a product that could leave the range of single precision.
  def _half_harmonic_mean(a, b, total):
      least = _nearer_zero(a, b)
      return least - least * (least / total) if least != 0 else 0
