description: Cylindrical coordinates, in which x, y and z are R, z and φ.
# Morse & Feshbach (1953), Methods of Theoretical Physics, section 1.3.
use: [curvilinear]
constants:
  azimuth_axis: 2
  has_polar_angle: false
