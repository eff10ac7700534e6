description: The gases that `hlld` and `lhlld` serve.
needs: [fast_speed_squared]
hooks: {_gas: fast_speed_squared}
refuses:
  euler: a gas with no magnetic field takes `hllc` or `lhllc`
  isothermal: &general this equation set takes `hll`, `rusanov` or `force`
  srhd: *general
  srmhd: *general
  grhd: *general
  m1: *general
  saint_venant: *general
define: |
  # The functions of the equation set.
  _gas = {}
