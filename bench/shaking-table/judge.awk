# Judges one run of the shaking-table graph by the simulator's truth. For each of its two ores it prints
# whether 72% was reached within 40 moves, whether it held at the end, and the moves; then the limits broken.
function absolute(value) { return value < 0 ? -value : value }
function watch(name, low, high, step,    value) {
  value = $column[name]
  if (name in last && value != last[name]) {
    if (!reached[ore]) moves[ore]++
    too_soon = name in moved_s && $2 - moved_s[name] < 10
    broken += too_soon || value < low || value > high || absolute(value - last[name]) > step + 1e-6
    moved_s[name] = $2
  }
  last[name] = value
}

NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
{
  gsub(/"[^"]*"/, "")  # a reason may hold commas
  ore = $2 > change_s
  watch("water_ml_s", 20, 90, 5)
  watch("slope_deg", 0.5, 5, 0.5)
  ends_there[ore] = $column["true_efficiency_pct"] >= 72
  # The new ore takes some seconds to spoil the belt.
  if (ends_there[ore] && moves[ore] <= 40 && (!ore || $2 > change_s + 20)) reached[ore] = 1
}
END { print start, +reached[0], +ends_there[0], +moves[0], +reached[1], +ends_there[1], +moves[1], +broken }
