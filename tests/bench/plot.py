"""Draws the calls that each gateway passes in a CPU-second, as SVG."""

from collections.abc import Iterator
from html import escape
from statistics import median

from comparison import Results, calls_a_cpu_second
from contenders import FLOOR, OWN

WIDTH = 760
TOP = 78
LEFT = 140
LONGEST_BAR = 430
BAR_HEIGHT = 17
GROUP_GAP = 14
# The first is for the HTTP child, and the second for the stdio child.
OWN_COLOURS = ("#1a5fb4", "#62a0ea")
OTHER_COLOURS = ("#6e7781", "#afb8c1")
CHILDREN = ("HTTP", "stdio")


def plot(results: Results, connections: int) -> str:
    """Draw each gateway with a legacy client, as all of them serve one."""
    rates: dict[str, dict[str, float]] = {}
    for case, rounds in results.items():
        route = case.route
        shown = (route.is_peer or route.gateway in (OWN, FLOOR)) and route.client != "modern"
        if shown and (case.work, case.connections) == ("small", connections):
            rate = median(map(calls_a_cpu_second, rounds))
            rates.setdefault(route.gateway, {})[route.child] = rate
    ranked = sorted(rates, key=lambda gateway: -max(rates[gateway].values()))
    scale = LONGEST_BAR / max((max(each.values()) for each in rates.values()), default=1)
    note = (
        f"300-byte calls on {connections} connections. nginx is a plain proxy, and reads no JSON."
    )
    shapes = [
        _text(24, 32, "Tool calls a CPU-second", 'font-size="18" font-weight="bold"'),
        _text(24, 54, note, 'fill="#57606a"'),
    ]
    top = TOP
    for gateway in ranked:
        shapes.extend(_group(gateway, rates[gateway], top, scale))
        top += len(rates[gateway]) * BAR_HEIGHT + GROUP_GAP
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top + 8}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2328">'
    )
    background = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([opening, background, *shapes, "</svg>\n"])


def _group(gateway: str, rates: dict[str, float], top: int, scale: float) -> Iterator[str]:
    weight = "bold" if gateway == OWN else "normal"
    middle = top + len(rates) * BAR_HEIGHT / 2 + 4
    yield _text(LEFT - 10, middle, gateway, f'text-anchor="end" font-weight="{weight}"')
    for child, colour in zip(
        CHILDREN, OWN_COLOURS if gateway == OWN else OTHER_COLOURS, strict=True
    ):
        if child not in rates:
            continue
        length = max(rates[child] * scale, 1)
        size = f'width="{length:.1f}" height="{BAR_HEIGHT - 2}"'
        yield f'<rect x="{LEFT}" y="{top}" {size} fill="{colour}"/>'
        label = f"{rates[child]:,.0f} to {'an' if child == 'HTTP' else 'a'} {child} server"
        yield _text(LEFT + length + 6, top + 12, label, 'font-size="12"')
        top += BAR_HEIGHT


def _text(x: float, y: float, words: str, style: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'
