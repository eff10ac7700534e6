description: HLLD with low dissipation, for strong shocks on several axes and for slow flows.
# Minoshima & Miyoshi (2021), J. Comput. Phys. 446, 110639.
use: [mhd, hlld_fan, low_dissipation]
refuses: {isothermal_mhd: an isothermal gas takes `hlld`}
define: |
  # The fast speed, squared, of a gas whose sound is as slow as its flow.
  def _flow_squared(w, n):
      return magnetism._fast_speed_squared(w, w.rho * (w.v[i]*w.v[i]), n)

  def riemann_flux(L, R, n):
      waves = hlld_fan._outer_waves(L, R, n)
      flow = sqrt(max(_flow_squared(L, n), _flow_squared(R, n)))
      contact = low_dissipation._contact(waves.left, waves.right, flow, waves.fast, n)
      return hlld_fan._flux(L, R, n, waves, contact.speed, contact.pressure)

  def _safe_flux(L, R, n):
      return gas_limits._diffusive_flux(mhd, L, R, n)
