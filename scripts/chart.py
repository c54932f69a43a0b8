"""Draws docs/speed.svg from the first table of docs/performance.md."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
COLOURS = {
    "Frit": "#d9480f",
    "torch.compile": "#1c4f82",
    "jax.jit": "#4d94d1",
    "PyTorch": "#868e96",
    "CuPy": "#ced4da",
}
WIDTH, LEFT, LONGEST, BAR, GAP, TOP = 720, 150, 490, 12, 14, 64


def milliseconds() -> dict[str, dict[str, float]]:
    """By workload and library. A row that repeats the one above it is left out."""
    table = re.findall(r"(?:^\|.*\n)+", (DOCS / "performance.md").read_text(), re.MULTILINE)[0]
    head, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
    return {
        row[1].split(",")[0]: {
            name: float(cell.split()[0]) for name in COLOURS if (cell := row[head.index(name)])
        }
        for row in rows
        if not row[1].startswith("The same")
    }


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def bar(x: float, y: float, length: float, name: str) -> str:
    size = f'width="{length:.0f}" height="{BAR - 1}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{COLOURS[name]}"/>'


def chart() -> str:
    title = "Speed on an NVIDIA H100, as a share of the fastest. Longer is faster."
    parts = [text(16, 24, title, 'font-size="14" font-weight="bold"')]
    for place, name in enumerate(COLOURS):
        parts += [bar(LEFT + 104 * place, 38, BAR, name), text(LEFT + 104 * place + 17, 48, name)]
    y = TOP
    for workload, times in milliseconds().items():
        middle = y + BAR * len(times) / 2 + 4
        parts.append(text(LEFT - 10, middle, workload, 'text-anchor="end"'))
        for name, time in times.items():
            length = LONGEST * min(times.values()) / time
            label = text(LEFT + length + 5, y + BAR - 3, f"{time:g} ms", 'font-size="10"')
            parts += [bar(LEFT, y, length, name), label]
            y += BAR
        y += GAP
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="12" fill="#212529">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(chart())
