description: The edges of a grey image, by the Sobel operator.
# Sobel & Feldman (1968), A 3x3 isotropic gradient operator for image processing.
# For an image of your own: --set fields.image.from=FILE --cells WIDTHxHEIGHT
grid:
  cells: [256, 192]
fields:
  image: {type: real, from: data/shapes.png}
  edges: real
boundary:
  all: outflow
define: |
  def sobel(f, along, across):
      difference = f@(along+1) - f@(along-1)
      return difference@(across-1) + 2*difference + difference@(across+1)
step: |
  edges = sqrt(sobel(image, X, Y)^2 + sobel(image, Y, X)^2)
run:
  steps: 1
output:
  - format: png
    values: [edges]
    colormap: gray
expect:
  # A step from black to white gives 4, and a corner of it at most this.
  - grid_max(edges) <= sqrt(20)
  - grid_min(edges) >= 0
