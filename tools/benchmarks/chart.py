"""Draws frame times as an SVG bar chart, with one group of bars for each network."""

from html import escape

LABELS_WIDTH = 300
BARS_WIDTH = 340
ROW_HEIGHT = 20


def bar_chart(groups: dict[str, dict[str, float]]) -> str:
    """Each group has its own scale."""
    parts = []
    y = 0
    for title, times in groups.items():
        y += ROW_HEIGHT + 8
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{escape(title)}</text>')
        for engine, time in times.items():
            y += ROW_HEIGHT
            width = max(1, round(BARS_WIDTH * time / max(times.values())))
            colour = "#1f6feb" if engine.startswith("texelnet") else "#9aa4af"
            parts += [
                f'<text x="{LABELS_WIDTH - 8}" y="{y}" text-anchor="end">{escape(engine)}</text>',
                f'<rect x="{LABELS_WIDTH}" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>',
                f'<text x="{LABELS_WIDTH + width + 6}" y="{y}">{time:,.0f} ms</text>',
            ]
    size = f'width="{LABELS_WIDTH + BARS_WIDTH + 90}" height="{y + 16}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([start, f'<rect {size} fill="white"/>', *parts, "</svg>", ""])
