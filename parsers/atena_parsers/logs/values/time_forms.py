"""The ways in which logs spell a time."""

import re
from dataclasses import dataclass

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LONGEST_TIME = 80

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_MONTH = rf"(?P<month_name>{'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
_FRACTION = r"(?:[.,](?P<fraction>\d+))?"
_HALF = r"(?: *(?:(?P<am>a\.? *m\.?|上午|午前|오전)|(?P<pm>p\.? *m\.?|下午|午後|오후)))?"
_CLOCK = rf"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d){_FRACTION})?{_HALF}"
_ZONE = (
    r"(?: *(?:(?:utc|gmt)?(?P<sign>[-+])(?P<zone_hour>\d\d?):??(?P<zone_minute>\d\d)?(?: \(?[a-z]+\)?)?"
    r"|(?P<zone>[a-z]{1,5}|[a-z. ]+ (?:time|zeit)|[^\x00-\x7f]+|mitteleurop[^\d]+)))?"
)
_THEN_CLOCK = rf"(?:(?:[t:_-]|,? +(?:@ |at )?){_CLOCK}{_ZONE})?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(rf"\s*\[?{form}\]?\s*".encode(), re.IGNORECASE)
    for form in (
        rf"(?:\+|(?P<minus>-))?(?P<whole>\d{{1,19}}|\d(?:(?:[,.]| +)\d{{3}}){{3,6}}){_FRACTION}",
        r"(?P<float>-?\d(?:\.\d+)?e[-+]?\d\d?)",
        rf"(?P<year>\d{{4}})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_THEN_CLOCK}",
        rf"(?P<year>\d{{4}})/(?P<day_of_year>\d{{3}}){_THEN_CLOCK}",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{{4}}|\d\d(?= )){_THEN_CLOCK}",
        rf"(?P<first>\d\d?)(?P<mark>[-/])(?P<next>\d\d?)(?P=mark){_YEAR}{_THEN_CLOCK}",
        rf"{_WEEKDAY}(?P<day>\d\d?)[-/ ]*{_MONTH}[-/, ]*{_YEAR}{_THEN_CLOCK}",
        rf"{_WEEKDAY}{_MONTH}[-/ ]+(?P<day>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<year>\d{{4}}){_THEN_CLOCK}",
        rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?) +{_CLOCK}{_ZONE} +(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})(?P<month>\d\d)(?P<day>\d\d)[t _-](?P<hour>\d\d):?(?P<minute>\d\d):?"
        rf"(?P<second>\d\d){_FRACTION}{_ZONE}",
        r"(?P<minute>\d\d):(?P<second>\d\d)[.,](?P<fraction>\d+)",  # what Excel leaves of a time
        _CLOCK,
    )
]

# Minutes east of UTC. Names that mean different zones in different countries (CST, IST, BST) are left out.
_OFFSETS = {
    0: ("z", "utc", "gmt", "ut", "wet", "coordinated universal time", "gmt standard time"),
    60: ("cet", "west", "gmt daylight time", "gmt summer time", "w. europe standard time"),
    120: ("cest", "eet", "sast", "w. europe daylight time", "w. europe summer time"),
    180: ("eest", "msk"),
    330: ("india standard time",),
    480: ("hkt", "sgt", "awst", "china standard time"),
    540: ("jst", "kst", "tokyo standard time"),
    600: ("aest",),
    660: ("aedt",),
    720: ("nzst",),
    780: ("nzdt",),
    -240: ("edt", "eastern daylight time"),
    -300: ("est", "eastern standard time", "central daylight time"),
    -360: ("mdt", "central standard time", "mountain daylight time"),
    -420: ("mst", "pdt", "mountain standard time", "pacific daylight time"),
    -480: ("pst", "pacific standard time"),
}
ZONE_MINUTES = {name: minutes for minutes, names in _OFFSETS.items() for name in names}


@dataclass(frozen=True)
class TimeForm:
    """Where each part of a time stands in a text, and so in every text that differs only in its digits."""

    text: bytes
    spans: dict[str, tuple[int, int]]

    def __contains__(self, part: str) -> bool:
        return part in self.spans

    def word(self, part: str) -> str:
        return self.text[slice(*self.spans.get(part, (0, 0)))].decode(errors="ignore").lower()

    @property
    def is_number(self) -> bool:
        return "whole" in self or "float" in self


def time_form(text: bytes) -> TimeForm | None:
    if len(text) <= _LONGEST_TIME:
        # A no-break space becomes as many spaces as it has bytes, so that the parts keep their places.
        text = text.replace(b"\xc2\xa0", b"  ").replace(b"\xe2\x80\xaf", b"   ")
        for form in _FORMS:
            if found := form.fullmatch(text):
                return TimeForm(text, {part: found.span(part) for part in form.groupindex if found[part]})
    return None
