"""The speed-ups as an SVG bar chart, each with a mark at its goal."""

from html import escape

_LABELS, _PER_TIMES, _LINE, _MOST_TIMES = 430, 40, 22, 10


def chart(rows):
    height, width = _LINE * (len(rows) + 2), _LABELS + _PER_TIMES * _MOST_TIMES + 60
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_LABELS}" y="16" font-weight="bold">Times faster than the peer. The mark is the goal.</text>',
    ]
    for at, row in enumerate(rows, 1):
        y, length = _LINE * at + 6, _PER_TIMES * min(row.ratio, _MOST_TIMES)
        colour = "#2f855a" if row.ratio >= row.goal else "#c05621"
        label_x = _LABELS + max(length, _PER_TIMES * row.goal) + 6
        parts += [
            f'<text x="{_LABELS - 8}" y="{y + 12}" text-anchor="end">{escape(f"{row.work} / {row.beside}")}</text>',
            f'<rect x="{_LABELS}" y="{y}" width="{length:.0f}" height="16" fill="{colour}"/>',
            f'<rect x="{_LABELS + _PER_TIMES * row.goal}" y="{y - 2}" width="2" height="20"/>',
            f'<text x="{label_x:.0f}" y="{y + 12}">{row.ratio:.1f}x</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
