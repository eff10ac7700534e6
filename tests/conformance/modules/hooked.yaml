description: Adds what `amount` gives, scaled as the file that defines it says, and caps the sum last of all.
needs: [amount, total]
hooks: {_scale: amount, _cap: amount}
define: |
  _scale = 1
  _cap = 50
step: total += _scale * amount
after_step: total = min(total, _cap)
