description: A given field of gravity pulls on a gas.
# Springel (2010), MNRAS 401, 791.
use: [falling]
needs: [rho, mom, face_flux, acceleration]
equations: |
  gain = dt * acceleration
  d_dt(state) = falling._rates(gain)
time_step: falling._fall_time(acceleration)
