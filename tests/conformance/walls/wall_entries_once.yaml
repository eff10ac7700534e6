description: A rule sets an entry on the wall only to a value that it would then keep, so reading it again changes nothing.
grid:
  cells: [4]
fields:
  halved: {type: real, at: node}
  raised: {type: int, at: node}
  copied: {type: real, at: node}
  clamped: {type: real, at: node}
  partly: {type: real, at: node}
  swapped: {type: "real[2]", at: node}
  follows: {type: "real[3]", at: node}
boundary:
  x:
    halved: 0.5*mirror
    raised: mirror + 1
    copied: inner(1)
    clamped: max(mirror, 3)
    partly: 9 if side < 0 and t >= 0 else 2*mirror
    swapped: "[mirror[1], mirror[0]]"
    follows: "[mirror[1], 8, mirror[2] - 1]"
define: |
  k = index[x]
  def ends(q):
      return [at(q, 0), at(q, 4)]
initial: |
  state = {halved: 1 + k, raised: 1 + k, copied: 1 + k, clamped: 1 + k, partly: 1 + k, swapped: [1, 2], follows: 1 + k}
step: |
  state = state + 0
  state = bounded(state)
run:
  steps: 3
expect:
  - all(ends(halved) == [1, 5]) and all(ends(halved@(x-1)) == [1, 4]) and at(halved@(x+1), 4) == 2
  - all(ends(raised) == [1, 5]) and at(raised@(x-1), 0) == 3
  - all(ends(copied) == [2, 4])
  - all(ends(clamped) == [3, 5])
  - all(ends(partly) == [9, 5])
  - all(ends(swapped[0]) == 1) and all(ends(swapped[1]) == 2)
  - all(ends(follows[0]) == 8) and all(ends(follows[1]) == 8) and all(ends(follows[2]) == [1, 5])
