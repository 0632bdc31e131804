"""Which columns a width has room for. The lesser ones wait to the right."""

from dataclasses import dataclass

from rich.cells import cell_len

from atena_parsers.column import Kind
from atena_parsers.schema import ATTRIBUTES
from atena_parsers.text import printable
from atena_tui.desk.grid import Cell, Grid

_BY_IMPORTANCE = ("src_ip", "dst_ip", "protocol", "info", "time", "dst_port", "src_port", "length", "number")
_LEAST_IMPORTANT = ("stream", "src_mac", "dst_mac")
_WIDEST_HEADING, _WIDEST_LABEL = 28, 48


@dataclass(frozen=True)
class Slot:
    name: str
    width: int


def heading(grid: Grid, name: str) -> str:
    zone = f" {grid.zones[name]}" if name in grid.zones else ""
    order = "▲▼"[grid.sorting[1]] if grid.sorting and grid.sorting[0] == name else ""
    return order + printable(name[:_WIDEST_LABEL]) + zone


def measure(grid: Grid, rows: range) -> None:
    """Columns grow to fit the rows on screen and never shrink, so that scrolling stays calm."""
    records = [record for record in map(grid.record, rows) if record is not None]
    for name in grid.sheet.columns:
        widest = max((_cell_width(record[name]) for record in records), default=0)
        grid.widths[name] = max(grid.widths.get(name, 0), widest)


def _cell_width(cell: Cell) -> int:
    return cell_len(cell.text) + (cell_len(cell.alias) + 1 if cell.alias else 0)


class Columns:
    def __init__(self, grid: Grid, width: int) -> None:
        self._grid, self._width = grid, width
        self.gap = 1 if width < 100 and grid.lists_rows else 2
        self.order, self._favoured = self._arranged()

    def _most(self, name: str) -> int:
        title = min(cell_len(heading(self._grid, name)), _WIDEST_HEADING)
        return min(max(self._grid.widths[name], title), self._width)

    def _least(self, name: str) -> int:
        """Only words can be cut short."""
        kind = self._grid.kinds[name]
        if kind is Kind.PROSE:
            return min(self._most(name), max(self._width * 3 // 10, 20))
        return min(self._most(name), _WIDEST_LABEL) if kind is Kind.LABEL else self._most(name)

    def _arranged(self) -> tuple[list[str], int]:
        grid, names = self._grid, list(self._grid.sheet.columns)
        if grid.display.sets is not None:  # a bar stands beside its count
            names.sort(key=lambda name: name == grid.count_column)
        if not (grid.lists_rows and grid.sheet.table.is_network):
            return names, len(names)
        extra = [name for name in names if name not in ATTRIBUTES]
        ranked = [*_BY_IMPORTANCE, *extra, *_LEAST_IMPORTANT]
        chosen, room = [], self._width + self.gap
        for name in ranked:
            needed = self._least(name) + self.gap
            # An empty column is not worth its room, but an address column keeps its place.
            if name in ("src_ip", "dst_ip") or (grid.widths[name] and needed <= room):
                chosen.append(name)
                room -= needed
            elif grid.widths[name] and name in extra:
                break
        rest = sorted((name for name in ranked if name not in chosen), key=lambda name: not grid.widths[name])
        return [name for name in names if name in chosen] + rest, len(chosen)

    def slots(self, first: int) -> list[Slot]:
        """The columns that fit whole, from the given one on. Spare room goes to those that were cut."""
        widths, room = {}, self._width + self.gap
        for name in self.order[first : self._favoured if first == 0 else None]:
            if self._least(name) + self.gap > room:
                break
            widths[name] = self._least(name)
            room -= widths[name] + self.gap
        for name in sorted(widths, key=lambda name: name != self._grid.column):
            extra = min(self._most(name) - widths[name], room)
            widths[name] += extra
            room -= extra
        return [Slot(name, width) for name, width in widths.items()]
