description: Reads a table between its entries, along straight lines. Beyond its ends the last line goes on.
define: |
  # The table has one to three subscripts, and its entries are evenly spaced. For each subscript,
  # `point` has a coordinate, and `ranges` has those of the first and the last entry.
  def interpolate(table, point, ranges):
      count = len(point)
      assert count == len(shape(table)) and count == len(ranges) and count <= 3, "'interpolate' takes a coordinate and a range [first, last] for each subscript of the table, of which there may be three"
      assert all(shape(table) >= 2), "'interpolate' needs at least two entries along each subscript"
      way = [(point[k] - ranges[k, 0]) / (ranges[k, 1] - ranges[k, 0]) * (shape(table)[k] - 1) for k in range(count)]
      below = min(max(int(way), 0), shape(table) - 2)
      def entry(n):
          return at(table, n[0]) if count == 1 else at(table, n[0], n[1]) if count == 2 else at(table, n[0], n[1], n[2])
      corners = [entry([below[k] + j // 2^k % 2 for k in range(count)]) for j in range(2^count)]
      for k in range(count):
          corners = [corners[2*j] + (way[k] - below[k]) * (corners[2*j + 1] - corners[2*j]) for j in range(len(corners) // 2)]
      return corners[0]

  # The table's rows are in order of their first column, rising or falling. It gives that column where the first is `key`.
  def interpolate_rows(table, key, column):
      assert len(shape(table)) == 2, "'interpolate_rows' needs a table of rows"
      assert shape(table)[0] >= 2 and 0 <= column < shape(table)[1], "'interpolate_rows' needs at least two rows, and a column that they have"
      low = 0
      high = shape(table)[0] - 1
      rises = at(table, low, 0) < at(table, high, 0)
      while high - low > 1:
          middle = (low + high) // 2
          if (at(table, middle, 0) <= key) == rises:
              low = middle
          else:
              high = middle
      share = (key - at(table, low, 0)) / (at(table, high, 0) - at(table, low, 0))
      return at(table, low, column) + share * (at(table, high, column) - at(table, low, column))
