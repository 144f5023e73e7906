"""A plot as SVG. Its colours are plain attributes, so it looks the same outside a browser."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from markupsafe import Markup

# page.css names these five, to turn them in dark mode.
INK = "#1c2530"
MUTED = "#5b6675"
ALARM = "#b3362f"
GRID = "#e4e7eb"
PAPER = "#ffffff"
# In points. A narrow chart keeps its text legible when a phone scales it down.
WIDTH = 400
RIGHT, BOTTOM = 10, 24
FONT_SIZE = 11
# Each is about 8 wide, and starts from its centre.
MARKERS = {
    "circle": "m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0",
    "square": "m-4-4h8v8h-8z",
    "triangle": "m-5 4h10l-5-9z",
}

Point = tuple[float, float]


class Stroke(NamedTuple):
    """A line's look. Dashes and markers tell lines apart without their colour."""

    colour: str
    dashes: str = "none"
    marker: str = ""
    width: float = 1.7


class Plot:
    """Takes points in the units of the data, and distances in those of the page."""

    def __init__(self, xs: Point, ys: Point, height: int, top: int = 20, left: int = 44) -> None:
        self.xs, self.ys = xs, ys
        self._height, self._top, self._left = height, top, left
        self._svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
        self._svg.attrib |= _attributes(
            viewBox=f"0 0 {WIDTH} {height}",
            width=f"{WIDTH}pt",
            height=f"{height}pt",
            font_family="sans-serif",
            font_size=FONT_SIZE,
        )

    def markup(self) -> Markup:
        return Markup(ElementTree.tostring(self._svg, encoding="unicode"))

    def line(self, points: Sequence[Point], stroke: Stroke, name: str = "") -> None:
        look = {"stroke_width": stroke.width, "stroke_dasharray": stroke.dashes}
        self._add("path", name, d=self._path(points), fill="none", stroke=stroke.colour, **look)

    def markers(
        self, points: Iterable[Point], stroke: Stroke, scale: float, lift: float = 0
    ) -> None:
        for x, y in map(self._place, points if stroke.marker else ()):
            place = f"translate({x:.2f} {y - lift:.2f})"
            shape = "M0 0" + MARKERS[stroke.marker]
            self._add("path", d=shape, fill=stroke.colour, transform=f"{place} scale({scale})")

    def area(self, corners: Sequence[Point], name: str = "", **look: object) -> None:
        self._add("path", name, d=self._path(corners) + "z", **look)

    def text(
        self, point: Point, text: str, colour: str, offset: Point = (0, 0), **look: object
    ) -> None:
        x, y = (round(a + b, 2) for a, b in zip(self._place(point), offset, strict=True))
        look = {"text_anchor": "middle", **look}
        self._add("text", "", x=x, y=y, fill=colour, **look).text = text

    def x_tick(self, x: float, text: str, colour: str = MUTED) -> None:
        self.text((x, self.ys[0]), text, colour, (0, 6 + FONT_SIZE))

    def y_tick(self, y: float, text: str, colour: str = MUTED) -> None:
        self.line([(x, y) for x in self.xs], Stroke(GRID, width=0.7))
        self.text((self.xs[0], y), text, colour, (-6, 4), text_anchor="end")

    def _place(self, point: Point) -> Point:
        (x, y), (first, last), (lowest, highest) = point, self.xs, self.ys
        across = (x - first) / (last - first) * (WIDTH - self._left - RIGHT)
        down = (highest - y) / (highest - lowest) * (self._height - self._top - BOTTOM)
        return self._left + across, self._top + down

    def _path(self, points: Sequence[Point]) -> str:
        return "M" + " ".join("{:.2f},{:.2f}".format(*self._place(point)) for point in points)

    def _add(self, tag: str, name: str = "", **attributes: object) -> ElementTree.Element:
        named = {"class": name} if name else {}
        return ElementTree.SubElement(self._svg, tag, named | _attributes(**attributes))


def _attributes(**values: object) -> dict[str, str]:
    return {name.replace("_", "-"): str(value) for name, value in values.items()}
