"""Draws docs/speed.png from the tables in docs/performance.md, so that the two cannot differ."""

from pathlib import Path

from matplotlib.figure import Figure

_DOCS = Path(__file__).parents[1] / "docs"
_DEVICES = {"GPU": ("H200", "#1f6fb4", -0.2), "CPU": ("Two CPU cores", "#e8912d", 0.2)}
_TICKS = (1, 2, 5, 10, 20, 50, 100)


def _speed_ups(page: str, heading: str) -> dict[str, float]:
    """Of the rows in the section's first table."""
    table = next(part for part in page.partition(f"## {heading}\n")[2].split("\n\n") if part.startswith("|"))
    names, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return {row[0]: float(row[names.index("Speed-up")]) for row in rows}


def main() -> None:
    page = (_DOCS / "performance.md").read_text(encoding="utf-8")
    found = {heading: _speed_ups(page, heading) for heading in _DEVICES}
    names = sorted(found["GPU"], key=found["GPU"].__getitem__, reverse=True)
    axes = (figure := Figure((10, 4.2), layout="constrained")).subplots()
    for heading, (label, colour, shift) in _DEVICES.items():
        places, heights = zip(*((i + shift, found[heading][n] - 1) for i, n in enumerate(names)), strict=True)
        axes.bar(places, heights, 0.4, bottom=1, color=colour, label=label)
    axes.set(yscale="log", xlim=(-0.7, len(names) - 0.3), ylabel="Times faster than the fastest peer")
    axes.set_yticks(_TICKS, [f"{tick}\N{MULTIPLICATION SIGN}" for tick in _TICKS])
    axes.set_xticks(range(len(names)), names, rotation=50, ha="right", rotation_mode="anchor")
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)
    axes.legend(frameon=False)
    figure.savefig(_DOCS / "speed.png", dpi=90)


if __name__ == "__main__":
    main()
