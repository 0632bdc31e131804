"""The shape of a Wireshark display filter: tests joined by and, or, not. What a field means is elsewhere."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from atena_models.engine.conditions import AllOf, AnyOf, Condition, Not
from atena_parsers.errors import AtenaError
from atena_parsers.text import printable

MAX_DEPTH = 32
MAX_TESTS = 500
MAX_CHARACTERS = 200_000

_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>r?"(?:[^"\\]|\\.)*")
          |(?P<symbol>===|!==|==|!=|~=|<=|>=|&&|\|\||\^\^|\.\.|[^\w\s.:/+-])
          |(?P<word>(?:[\w:/+-]|\.(?!\.))+)
          |(?P<end>\Z))""",
    re.VERBOSE | re.DOTALL,
)
_SYNONYMS = {
    **{"and": "&&", "or": "||", "not": "!", "xor": "^^", "~": "matches", "~=": "!==", "bitwise_and": "&"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="},
    **{"any_eq": "==", "all_ne": "!=", "all_eq": "===", "any_ne": "!=="},
    **{word: word for word in ("in", "contains", "matches")},
}
_RELATIONS = ("==", "!=", "===", "!==", "<", "<=", ">", ">=", "contains", "matches")
_HINTS = {
    "=": "write == to compare",
    "|": "write || for or",
    '"': "this quote is never closed",
    "'": "text goes in double quotes",
    "[": "slices are not supported",
    "#": "layer numbers are not supported",
    "^^": "xor is not supported",
}
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[0-3][0-7]{2}|.)", re.DOTALL)
_SURROGATES = 0xDC00
_SIMPLE_ESCAPES = dict(zip("abfnrtv\\\"'", "\a\b\f\n\r\t\v\\\"'", strict=True))


class FilterSyntaxError(AtenaError):
    """A filter that cannot be read or answered. `position` counts characters from 0."""

    def __init__(self, reason: str, expression: str, position: int) -> None:
        self.reason, self.position = printable(reason), position
        start, stop = max(position - 24, 0), position + 24
        before = "..." * (start > 0) + expression[start:position]
        after = expression[position:stop] + "..." * (stop < len(expression))
        super().__init__(printable(f"{reason} (column {position + 1}: {before}>>>{after})"))


@dataclass(frozen=True)
class Token:
    kind: str  # quoted, symbol, word or end
    text: str
    position: int
    expression: str
    raw: str = ""  # of quoted text: as `text`, with an escaped byte outside ASCII as a lone surrogate

    @property
    def octets(self) -> bytes:
        try:
            return (self.raw or self.text).encode(errors="surrogateescape")
        except UnicodeError:
            raise self.error("this text is not Unicode") from None

    def error(self, reason: str) -> FilterSyntaxError:
        return FilterSyntaxError(reason, self.expression, self.position)


@dataclass(frozen=True)
class Test:
    """One field, alone or compared. A set is `in` with its members: single values and (low, high) ranges."""

    field: Token
    relation: str | None = None
    values: tuple[Token, ...] = ()
    ranges: tuple[tuple[Token, Token], ...] = ()
    bits: Token | None = None  # as in `tcp.flags & 0x12`
    text: str = ""


class Parser:
    def __init__(self, expression: str, meaning: Callable[[Test], Condition]) -> None:
        if len(expression) > MAX_CHARACTERS:
            reason = f"a filter may have at most {MAX_CHARACTERS:,} characters"
            raise FilterSyntaxError(reason, expression, MAX_CHARACTERS)
        self._expression, self._meaning = expression, meaning
        self._tests = self._offset = 0
        self._next = self._scan()

    def parse(self) -> Condition:
        condition = self._alternatives(0)
        if self._next.kind != "end":
            raise self._unexpected("&& or ||")
        return condition

    def _alternatives(self, depth: int) -> Condition:
        parts = [self._requirements(depth)]
        while self._accept("||"):
            parts.append(self._requirements(depth))
        return AnyOf(tuple(parts)) if len(parts) > 1 else parts[0]

    def _requirements(self, depth: int) -> Condition:
        parts = [self._operand(depth)]
        while self._accept("&&"):
            parts.append(self._operand(depth))
        return AllOf(tuple(parts)) if len(parts) > 1 else parts[0]

    def _operand(self, depth: int) -> Condition:
        first = self._next
        if depth > MAX_DEPTH:
            raise first.error(f"a filter may nest at most {MAX_DEPTH} deep")
        if self._accept("!"):
            return Not(self._operand(depth + 1))
        if self._accept("("):
            condition = self._alternatives(depth + 1)
            if not self._accept(")"):
                raise (
                    first.error("this ( is never closed") if self._at_end else self._unexpected("&&, || or )")
                )
            return condition
        self._tests += 1
        if self._tests > MAX_TESTS:
            raise first.error(f"a filter may have at most {MAX_TESTS} tests; use a set: ip.addr in {{a, b}}")
        test, negated = self._test()
        text = self._expression[first.position : self._next.position].strip()
        condition = self._meaning(replace(test, text=text))
        return Not(condition) if negated else condition

    def _test(self) -> tuple[Test, bool]:
        field = self._value("a field or a protocol")
        if self._is("("):
            raise field.error(f"functions such as {field.text}() are not supported")
        bits = self._value("a bit mask; for and, write &&") if self._accept("&") else None
        negated = self._accept("!")
        if self._accept("in"):
            return Test(field, "in", *self._members(), bits=bits), negated
        if negated:
            raise self._unexpected("in")
        for relation in _RELATIONS:
            if self._accept(relation):
                return Test(field, relation, (self._value("a value"),), bits=bits), False
        return Test(field, bits=bits), False

    def _members(self) -> tuple[tuple[Token, ...], tuple[tuple[Token, Token], ...]]:
        if not self._accept("{"):
            raise self._unexpected("a set, such as {80, 443, 8000..8080}")
        values: list[Token] = []
        ranges: list[tuple[Token, Token]] = []
        while True:
            value = self._value("a value or }" if values or ranges else "a value")
            if self._accept(".."):
                ranges.append((value, self._value("the end of the range")))
            else:
                values.append(value)
            self._accept(",")
            if self._accept("}"):
                return tuple(values), tuple(ranges)

    def _value(self, expected: str) -> Token:
        if self._next.kind not in ("word", "quoted"):
            raise self._unexpected(expected)
        token, self._next = self._next, self._scan()
        return token

    @property
    def _at_end(self) -> bool:
        return self._next.kind == "end"

    def _is(self, symbol: str) -> bool:
        return self._next.kind == "symbol" and self._next.text == symbol

    def _accept(self, symbol: str) -> bool:
        if found := self._is(symbol):
            self._next = self._scan()
        return found

    def _unexpected(self, expected: str) -> FilterSyntaxError:
        hint = _HINTS.get(self._next.text) if self._next.kind == "symbol" else None
        return self._next.error(hint or f"expected {expected}")

    def _scan(self) -> Token:
        found = _TOKEN.match(self._expression, self._offset)
        assert found and found.lastgroup  # every character starts some token
        kind, self._offset = found.lastgroup, found.end()
        token = Token(kind, found[kind], found.start(kind), self._expression)
        if kind == "quoted":
            return replace(token, text=_unquoted(token, 0), raw=_unquoted(token, _SURROGATES))
        return replace(token, kind="symbol", text=_SYNONYMS[token.text]) if token.text in _SYNONYMS else token


def _unquoted(token: Token, high_byte_shift: int) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) > 1:
            number = int(code[1:], 16) if code[0] in "xu" else int(code, 8)
            return chr(number + high_byte_shift * (number >= 0x80 and code[0] != "u"))
        if code not in _SIMPLE_ESCAPES:
            spot = replace(token, position=token.position + 1 + escape.start())
            raise spot.error(f'unknown escape \\{code}; write the backslash twice, or use r"..."')
        return _SIMPLE_ESCAPES[code]

    return token.text[2:-1] if token.text[0] == "r" else _ESCAPE.sub(character, token.text[1:-1])
