description: Reads and checks the rows of `cooling_table`.
needs: [cooling_table, cooling_logarithms]
define: |
  _rows = shape(cooling_table)[0]

  # Rows are counted from the coldest.
  def _entry(row, column):
      rises = at(cooling_table, 0, 0) < at(cooling_table, _rows - 1, 0)
      return at(cooling_table, row if rises else _rows - 1 - row, column)

  def _check(row):
      T = _entry(row, 0)
      loss = _entry(row, 1)
      assert isfinite(T) and loss < inf, "cooling_table holds NaN or infinity: mend or remove that row"
      if cooling_logarithms:
          assert abs(T) < 100 and loss < 300, "cooling_table is too large for logarithms: set cooling_logarithms to false"
      else:
          assert T >= 0 and loss >= 0, "cooling_table holds a negative value: if both columns are logarithms, set the constant cooling_logarithms to true; heating belongs in `equations`"
          assert T > 0 or loss == 0, "cooling_table cools at T = 0: remove that row, or set the constant cooling_logarithms to true if both columns are logarithms"
      assert row == 0 or T != _entry(row - 1, 0), "cooling_table repeats a temperature: remove one of the rows, or move it a little"
      assert row == 0 or not T < _entry(row - 1, 0), "cooling_table is not in order: sort its rows [T, Λ] by the first column"
      return row + 1

  # The last row that is colder than T, short of the hottest.
  def _row_below(T):
      key = log10(T) if cooling_logarithms else T
      low = 0
      high = _rows - 1
      while high - low > 1:
          middle = low + int((high - low) / 2)
          if _entry(middle, 0) < key:
              low = middle
          else:
              high = middle
      return low
