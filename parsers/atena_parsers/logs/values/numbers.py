"""Numbers as programs and spreadsheets spell them."""

from enum import Enum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
NO_VALUE = r"(?i)^(nan|nat|n/?a|null|none)$"
_NO_NUMBER = NO_VALUE + r"|^([-+]?inf(inity)?|#n/a|#[a-z/0]+[!?])$"
# A code with leading zeros, or an id too long for 64 bits, would be damaged as a number.
_IDENTIFIER = r"^(0\d+|-?\d{19,})$"
_SPACES = " \u00a0\u202f'\u2019"
# What a number looks like, and the marks between its thousands.
_PLAIN_STYLE = (_PLAIN, "")
_POINT_STYLE = (rf"^[-+]?(\d{{1,3}}([,{_SPACES}]\d{{3}})*)(\.\d+)?$", f"[,{_SPACES}]")
_COMMA_STYLE = (rf"^[-+]?(\d+|[1-9]\d{{0,2}}([.{_SPACES}]\d{{3}})+)(,\d+)?([eE][-+]?\d+)?$", f"[.{_SPACES}]")
_GROUPED = rf"^[1-9]\d{{0,2}}([.,{_SPACES}]\d{{3}})+$"
_SCALES = {"K": "e3", "M": "e6", "G": "e9", "T": "e12"}  # nfdump writes 1.2 M
_EXACT_FLOATS = 2**53


class Comma(Enum):
    """What a comma between digits most likely means in a file."""

    LIST = "list"
    MAYBE_LIST = "maybe list"  # a list, except in a port or length of a packet with one IP header
    THOUSANDS = "thousands"
    DECIMAL = "decimal"
    EITHER = "either"  # thousands or decimal: semicolons and tabs leave both open


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(texts, pattern)).as_py() is not False


def measurements(texts: pa.Array, comma: Comma) -> pa.Array | None:
    """The texts as numbers, or None unless each is a number or a way to say that there is none."""
    texts = pc.if_else(pc.match_substring_regex(texts, _NO_NUMBER), None, texts)
    texts = pc.replace_substring(texts, "\N{MINUS SIGN}", "-")
    if texts.null_count == len(texts) or pc.any(pc.match_substring_regex(texts, _IDENTIFIER)).as_py():
        return None
    if _all_match(texts, r"^-?\d+$"):
        return texts.cast(pa.int64())
    styles = {
        Comma.LIST: [_PLAIN_STYLE],
        Comma.MAYBE_LIST: [_PLAIN_STYLE],
        Comma.DECIMAL: [_COMMA_STYLE, _PLAIN_STYLE],
    }
    for pattern, separators in styles.get(comma, [_PLAIN_STYLE, _POINT_STYLE]):
        if _all_match(texts, pattern):
            plain = pc.replace_substring_regex(texts, separators, "") if separators else texts
            return narrowed(pc.replace_substring(plain, ",", ".").cast(pa.float64()))
    return None


def narrowed(floats: pa.Array) -> pa.Array:
    """Whole numbers where all are, so that 139.0 is 139. Infinity is null: it would spoil every sum."""
    floats = pc.if_else(pc.is_finite(floats), pc.add(floats, 0.0), None)
    values = np.asarray(floats.fill_null(0))
    is_whole = (values % 1 == 0).all() and (np.abs(values) < _EXACT_FLOATS).all()
    return floats.cast(pa.int64()) if is_whole else floats


def counts(texts: pa.Array, comma: Comma) -> pa.Array:
    """Ports, lengths and the like: whole, so that 1.234 and 1,234 mean the same. Any other text is null."""
    if _all_match(texts, r"^\d{1,18}$"):
        return texts.cast(pa.int64())
    if comma is not Comma.LIST and not _all_match(texts, r"[.,]000$"):
        whole = pc.replace_substring_regex(texts, r"[.,]00?$", "")
        digits = pc.replace_substring_regex(whole, r"\D", "")
        texts = pc.if_else(pc.match_substring_regex(whole, _GROUPED), digits, texts)
    if comma in (Comma.LIST, Comma.MAYBE_LIST):
        texts = pc.replace_substring_regex(texts, ",.*", "")
    texts = pc.replace_substring(texts, ",", ".")
    for suffix, exponent in _SCALES.items():
        texts = pc.replace_substring_regex(texts, f" ?{suffix}$", exponent)
    floats = pc.if_else(pc.match_substring_regex(texts, _PLAIN), texts, None).cast(pa.float64())
    hexadecimal = pc.if_else(pc.match_substring_regex(texts, "^0[xX][0-9a-fA-F]{1,12}$"), texts, None)
    values = np.asarray(floats.fill_null(-1))
    is_count = (values >= 0) & (values < _EXACT_FLOATS) & (values == np.floor(values))
    return pc.coalesce(pc.if_else(is_count, floats, None).cast(pa.int64()), hexadecimal.cast(pa.int64()))
