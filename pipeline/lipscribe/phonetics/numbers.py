"""The ways in which a written number is said in English, the most usual first."""

import re

NUMBER = re.compile(
    r"""
      (?P<hour>[01]?\d|2[0-4]) : (?P<minute>[0-5]\d) (?![\d:])
    | (?P<numerator>\d{1,2}) [/\u2044] (?P<denominator>[1-9]\d?) (?![\d/])
    | (?P<minus>(?<![^\s(])[-\u2212])? (?P<currency>[$\u00a3\u20ac])?
      (?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d+) (?:\.(?P<decimals>\d+))?
      (?:(?P<ordinal>st|nd|rd|th)\b | (?P<plural>(?<=\d0)'?s)\b
       | (?(currency)\s(?P<scale>thousand|[mb]illion|trillion)\b|(?!)))?
    """,
    re.VERBOSE | re.ASCII,
)
_CURRENCIES = {"$": ("dollar", "cents"), "\u00a3": ("pound", "pence"), "\u20ac": ("euro", "cents")}
_LONGEST_WHOLE = 12


def _spelt(number: int | str, to: str = "cardinal") -> str:
    from num2words import num2words

    return num2words(int(number), to=to).replace(",", "").replace("-", " ")


def _digits(digits: str) -> list[str]:
    said = " ".join(map(_spelt, digits))
    return [said, said.replace("zero", "oh")]


def _whole(written: str) -> list[str]:
    digits = written.replace(",", "")
    if digits.startswith("0") or len(digits) > _LONGEST_WHOLE:
        return _digits(digits)
    plain = _spelt(digits)
    ways = [plain, plain.replace(" and", ""), re.sub("^one ", "a ", plain)]
    if len(digits) > 2 and digits == written:
        as_a_year = [_spelt(digits, "year")] if len(digits) <= 4 else []
        ways = as_a_year + ways if 1100 <= int(digits) < 2100 else ways + as_a_year
        ways += _digits(digits)
    return ways


def _time(hour: int, minute: int) -> list[str]:
    said, on_the_dial = _spelt(hour), _spelt(hour % 12 or 12)
    if not minute:
        return [f"{on_the_dial} o'clock", on_the_dial, f"{said} hundred"]
    minutes = _spelt(minute) if minute > 9 else f"oh {_spelt(minute)}"
    part = {15: "quarter", 30: "half", 45: "quarter"}.get(minute, _spelt(min(minute, 60 - minute)))
    near = f"past {on_the_dial}" if minute <= 30 else f"to {_spelt(hour % 12 + 1)}"
    return [f"{said} {minutes}", f"{on_the_dial} {minutes}", f"{part} {near}"]


def _fraction(numerator: int, denominator: int) -> list[str]:
    above, below = _spelt(numerator), _spelt(denominator)
    ways = [f"{above} {below}", f"{above} over {below}", f"{above} out of {below}"]
    if not 0 < numerator < denominator:
        return ways  # As in 24/7.
    part = {2: "half", 4: "quarter"}.get(denominator, _spelt(denominator, "ordinal"))
    if numerator > 1:
        return [f"{above} {part}s", *ways]
    return [f"one {part}", f"a {part}", f"and a {part}", part, *ways]


def _money(found: re.Match[str], amounts: list[str]) -> list[str]:
    (unit, small), whole, cents = _CURRENCIES[found["currency"]], found["whole"], found["decimals"]
    units = unit if whole == "1" else f"{unit}s"
    if found["scale"]:
        return [f"{amount} {found['scale']} {unit}s" for amount in amounts]
    if cents is None or len(cents) != 2:
        return [f"{amount} {units}" for amount in amounts] + [f"{amounts[0]} {unit}", amounts[0]]
    large, rest = _whole(whole)[0], _spelt(cents)
    if not int(cents):
        return [f"{large} {units}"]
    if whole == "0":
        return [f"{rest} {small}"]
    return [f"{large} {units} and {rest} {small}", f"{large} {units} {rest}", f"{large} {rest}"]


def _ways(found: re.Match[str]) -> list[str]:
    if found["hour"]:
        return _time(int(found["hour"]), int(found["minute"]))
    if found["numerator"]:
        return _fraction(int(found["numerator"]), int(found["denominator"]))
    ways, digits = _whole(found["whole"]), found["whole"].replace(",", "")
    if found["currency"] and len(digits) <= _LONGEST_WHOLE:
        ways = [_spelt(digits), *ways]  # A price is no year.
    if found["decimals"]:
        ways = [f"{way} point {rest}" for way in ways[:2] for rest in _digits(found["decimals"])]
    elif found["ordinal"] and len(digits) <= _LONGEST_WHOLE:
        ways = [_spelt(digits, "ordinal")]
    elif found["plural"]:
        ways = [re.sub("y$", "ie", ways[0]) + "s"]
    ways = _money(found, ways) if found["currency"] else ways
    return (
        [f"{sign} {way}" for sign in ("minus", "negative") for way in ways]
        if found["minus"]
        else ways
    )


def ways_to_say(found: re.Match[str]) -> list[list[str]]:
    return [way.split() for way in dict.fromkeys(_ways(found))]
