# shellcheck shell=bash
# What the examples on `oreflow simulate` share. Usage: source closed-loop.bash FOLDER
# The example has set `root`. OREFLOW sets the program.
# shellcheck disable=SC2154
oreflow=${OREFLOW:-$root/build/bin/oreflow}
out=$1
mkdir -p "$out"

# The line first, so that it can take leave of the PLC.
stop_all() {
  for job in $(jobs -p | tac); do
    if kill "$job" 2>/dev/null; then wait "$job" || true; fi
  done
}
trap stop_all EXIT

# Repeats a command until it succeeds, for two minutes at most.
until_done() {
  local give_up=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < give_up)) || { echo "gave up on: $*" >&2 && exit 1; }
    sleep 0.2
  done
}

# Starts that simulator on free ports, with these options, and sets `camera` and `plc_port`.
start_plant() {
  rm -f "$out/plant.txt"
  "$oreflow" simulate "$@" --port 0 --camera-port 0 --log "$out/truth.csv" >"$out/plant.txt" &
  until_done grep -qs camera "$out/plant.txt"
  camera=$(grep -o 'http://.*' "$out/plant.txt")
  plc_port=$(sed -n 's/^Simulated PLC.*://p' "$out/plant.txt")
}

# Runs that graph on the simulator, with these options, and arms it.
start_control() {
  rm -f "$out/control.csv"
  "$oreflow" run "$@" --input "$camera" --set plc_port="$plc_port" --output "$out/control.csv" --state "$out/state" &
  until_done test -s "$out/control.csv"
  until_done "$oreflow" arm "$1" --state "$out/state"
}

# Whether a column of the truth, by its number, has lain between two values for its last 40 rows.
truth_stays() {
  tail -n 41 "$out/truth.csv" | head -n 40 |
    awk -F, -v column="$1" -v low="$2" -v high="$3" '$column >= low && $column <= high { n++ } END { exit n < 40 }'
}

show_moves() {
  grep '"event":"write"' "$out"/state/lines/*/audit.jsonl | sed 's/.*"text":"\([^"]*\)".*/\1/'
  echo "All of it is simulated. See control.csv, truth.csv and state/lines/*/audit.jsonl in $out"
}
