description: Ripples on a pool refract its tiled floor into colour frames.
# Linear shallow-water waves, seen from above through Snell's law for small slopes.
grid:
  cells: [256, 256]
parameters:
  speed: 0.3
  damping: 0.5
  depth: 0.3
  refractive_index: 1.33
fields:
  height: real
  velocity: real
tables:
  floor_tiles: {from: data/tiles.png}
boundary:
  all: mirror
define: |
  def drop(cx, cy):
      spread = ((x - cx)^2 + (y - cy)^2) / 0.03^2
      return 0.02 * (1 - spread) * exp(-spread)

  # Between the four nearest pixels. `point` runs from 0 to 1 over the image.
  def texture(point, channel):
      pixel = [point[n] * shape(floor_tiles)[n] - 1/2 for n in range(2)]
      corner = int(floor(pixel))
      weight = [[1 - (pixel[n] - corner[n]), pixel[n] - corner[n]] for n in range(2)]
      return sum(weight[0][a] * weight[1][b] * at(floor_tiles, corner[0] + a, corner[1] + b, channel)
                 for a in range(2) for b in range(2))

  slope[i] = (height@(i+1) - height@(i-1)) / (2*dx[i])
  seen = position + depth * (1 - 1/refractive_index) * slope
  colour = [texture(seen, channel) for channel in range(3)]
initial: |
  height = drop(0.35, 0.6) + drop(0.7, 0.3)
step: |
  velocity += dt * (speed^2 * (height@(i+1) - 2*height + height@(i-1)) / dx[i]^2 - damping*velocity)
  height += dt * velocity
time_step: 0.5 * min(dx) / speed
diagnostics:
  # A drop pushes up as much water as it pushes down.
  volume_change: grid_sum(height) * volume
run:
  until: 2
output:
  - format: png
    values: [colour]
    interval: 0.05
expect:
  - abs(volume_change) < 1e-9
  - all(grid_all(colour[channel] >= 0 and colour[channel] <= 1) for channel in range(3))
