# The log of `oreflow simulate table` as SVG: efficiency, water and slope against time.
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; width = NF; next }
NF == width { rows++; for (i = 1; i <= NF; i++) cell[rows, i] = $i }

function x_of(time_s) { return 60 + 720 * time_s / cell[rows, 1] }
function y_of(value) { return top + height - height * (value - low) / (high - low) }
function label(x, y, anchor, words) { printf "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, words }
function rule(x1, y1, x2, y2, style) { printf "<path d='M%.1f %.1fL%.1f %.1f' %s/>\n", x1, y1, x2, y2, style }

function panel(name, title, from, to, tick, at, tall,    value, row) {
  low = from; high = to; top = at; height = tall
  label(60, top - 8, "start", title)
  for (value = low; value <= high; value += tick) {
    rule(60, y_of(value), 780, y_of(value), "stroke='#ddd'")
    label(52, y_of(value) + 4, "end", value)
  }
  printf "<polyline fill='none' stroke='#1f5fa8' stroke-width='2' points='"
  for (row = 1; row <= rows; row++) printf "%.1f,%.1f ", x_of(cell[row, 1]), y_of(cell[row, column[name]])
  print "'/>"
}

END {
  dashed = "stroke='#b3541e' stroke-dasharray='5 4'"
  print "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 820 600' font-family='sans-serif' font-size='13'>"
  print "<rect width='820' height='600' fill='white'/>"
  label(420, 22, "middle", "A simulated shaking table in closed loop")
  panel("true_efficiency_pct", "true efficiency, % (target 72)", 0, 100, 20, 55, 200)
  rule(60, y_of(72), 780, y_of(72), dashed)
  panel("water", "water, ml/s", 20, 80, 20, 295, 110)
  panel("slope", "slope, degrees", 0, 5, 1, 445, 110)
  for (row = 1; row <= rows && cell[row, column["change"]] == 0; row++) continue
  if (row <= rows) {
    rule(x_of(cell[row, 1]), 55, x_of(cell[row, 1]), 555, dashed)
    label(x_of(cell[row, 1]) + 6, 72, "start", "another ore")
  }
  for (tick = 60; cell[rows, 1] > 12 * tick; tick *= 2) continue
  for (time_s = 0; time_s <= cell[rows, 1]; time_s += tick) label(x_of(time_s), 573, "middle", time_s / 60)
  label(420, 592, "middle", "minutes of the plant's time")
  print "</svg>"
}
