# What every part of the benchmark shares. Source it; it moves to the project's root.
#   ROUNDS=N     runs of each command, of which the fastest counts (default 1)
#   THREADS=N    for oreflow and the peers that take it (default 2)
#   CLOCK=cpu    compares processor time and not wall time, for a busy machine
# shellcheck shell=bash disable=SC2034
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export LC_ALL=C

rounds=${ROUNDS:-1}
threads=${THREADS:-2}
oreflow=$PWD/build/bin/oreflow
python=$PWD/build/bench/venv/bin/python
shared=$(realpath -m ../shared)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_STATE_HOME=$work/state

scripts/install-packages time

# Usage: need_python REQUIREMENT...   for peers, which then run with $python
need_python() {
  scripts/install-packages python3-venv
  [[ -x $python ]] || /usr/bin/python3 -m venv build/bench/venv
  $python -m pip install --quiet --disable-pip-version-check "$@" >&2
}

calc() { awk "BEGIN {printf \"$1\", $2}"; }

# Usage: measure NAME COMMAND...   times the whole process once; its output goes to $work/NAME.out
measure() {
  local started=$EPOCHREALTIME user system kilobytes
  /usr/bin/time --output "$work/$1.usage" --format '%U %S %M' "${@:2}" >"$work/$1.out" 2>"$work/$1.err" ||
    { cat "$work/$1.err" >&2 && exit 1; }
  local seconds="$EPOCHREALTIME - $started"
  read -r user system kilobytes <"$work/$1.usage"
  [[ ${CLOCK:-wall} == wall ]] || seconds="$user + $system + 0.005"
  echo "$(calc %.4f "$seconds") $kilobytes" >>"$work/$1.runs"
}

# Usage: in_turns NAME COMMAND... [versus NAME COMMAND...]...   so that a busy moment hits both sides
in_turns() {
  local round word command
  for ((round = 0; round < rounds; ++round)); do
    command=()
    for word in "$@" versus; do
      if [[ $word == versus ]]; then measure "${command[@]}" && command=(); else command+=("$word"); fi
    done
  done
}

best_s() { sort -n "$work/$1.runs" | awk 'NR == 1 {print $1}'; }
peak_mb() { sort -n -k 2 "$work/$1.runs" | awk 'END {printf "%.0f", $2 / 1024}'; }

heading() { printf '\n%s\n' "$1"; }

# Usage: compare LABEL OURS PEER PEER_LABEL   with the names of two measurements
compare() {
  printf '  %-46s %8.2f s %6d MB | %-22s %8.2f s %6d MB | %6.1fx\n' "$1" "$(best_s "$2")" "$(peak_mb "$2")" \
    "$4" "$(best_s "$3")" "$(peak_mb "$3")" "$(calc %f "$(best_s "$3") / $(best_s "$2")")"
}

# Usage: growth LABEL SMALL LARGE   where the large job is ten times the small one
growth() {
  printf '  %-46s %8.1f times the time, %.1f times the memory\n' "$1" \
    "$(calc %f "$(best_s "$3") / $(best_s "$2")")" "$(calc %f "$(peak_mb "$3") / $(peak_mb "$2")")"
}
