description: Polar coordinates, in which x, y and z are R, φ and z.
# Morse & Feshbach (1953), Methods of Theoretical Physics, section 1.3.
use: [curvilinear]
constants:
  azimuth_axis: 1
  has_polar_angle: false
