"""Usage: plot.py POINTS PLOT.png  A point is a line of name, ms, AP and percentage recovered."""

import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

BEST_PUBLISHED_AP = 0.65
MARKERS = "osD^vP*X<>"

points = [line.split() for line in Path(sys.argv[1]).read_text().splitlines()]
figure = Figure(figsize=(10, 5), layout="constrained")
masks, real = figure.subplots(1, 2, sharex=True)
for index, (name, *numbers) in enumerate(points):
    ms, ap, recovered = map(float, numbers)
    ours = name.startswith("segment.")
    for axes, score in ((masks, ap), (real, recovered)):
        axes.scatter(
            ms,
            score,
            s=80,
            marker=MARKERS[index % len(MARKERS)],
            facecolor=f"C{index}" if ours else "white",
            edgecolor=f"C{index}" if ours else "0.3",
            label=f"{'' if ours else 'peer '}{name}: {ms:.0f} ms, AP {ap:.2f}, {recovered:.0f}%",
            zorder=3,
        )

masks.axhline(BEST_PUBLISHED_AP, color="0.5", linestyle=":")
masks.annotate(
    "best published",
    (0.01, BEST_PUBLISHED_AP + 0.01),
    xycoords=masks.get_yaxis_transform(),
    color="0.4",
)
masks.set(title="Synthetic frames with exact masks", ylabel="AP", ylim=(0, 0.75))
real.set(title="Real bubbles, model-labelled", ylabel="recovered, %", ylim=(0, 108))
for axes in (masks, real):
    axes.set(
        xscale="log", xlabel="processor time for an 800×600 frame, ms", xmargin=0.15
    )
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
figure.legend(
    *masks.get_legend_handles_labels(),
    loc="outside lower center",
    ncols=2,
    frameon=False,
)
figure.savefig(sys.argv[2], dpi=110)
