description: Slides rows of cells along y by any distance, and keeps their sums.
# Mignone, Flock, Stute, Kolb & Muscianisi (2012), Astron. Astrophys. 545, A152.
use: [moving_frame]
define: |
  # A row slides by whole cells, and then the upper `part` of each cell passes to the next.
  def _parted(cells_on):
      whole = floor(cells_on)
      return {whole: int(whole), part: cells_on - whole}

  def _slid(q, passing, way):
      return slide(q + way.part * (passing@(y-1) - passing), Y, -way.whole)

  def _to_passing(q, way):
      return (1 - way.part) * moving_frame._half_slope(q@(y-1), q, q@(y+1))
