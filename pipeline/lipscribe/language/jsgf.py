"""JSGF grammars (W3C note, 2000), without imports or recursion."""

import math
import re
from collections import deque
from pathlib import Path
from typing import Literal, NamedTuple

from lipscribe.errors import LipscribeError
from lipscribe.files import read_text
from lipscribe.language.word_graph import WordGraph
from lipscribe.phonetics.spelling import spoken_words

MAX_GRAMMAR_WORDS = 20_000
_EXAMPLE = "Write rules like 'public <greeting> = (hello | hi) there;'."
_TOKEN = re.compile(
    r"""
      /\*.*?\*/ | //[^\n]* | \{(?:\\.|[^\\}])*\}    # comments and tags
    | \#jsgf[^;\n]*;? | \#(?=\s)[^\n]* | ^[ \t]*\#[^\n]*   # the header, and # comments
    | ( "(?:\\.|[^\\"])*" | <[^<>\s]+> | /[^/\n]*/ | [;=|*+()\[\]] | [^\s;=|*+()\[\]<>/{]+ | \S )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class Expansion(NamedTuple):
    """A choice's parts have costs. A token or a rule has a name and no parts."""

    kind: Literal["token", "rule", "sequence", "choice", "repeat"]
    parts: tuple["Expansion", ...] = ()
    name: str = ""
    costs: tuple[float, ...] = ()


def _optional(inner: Expansion) -> Expansion:
    return Expansion("choice", (inner, Expansion("token")), costs=(0, 0))


def _choice(weighted: list[tuple[float, Expansion]]) -> Expansion:
    total = sum(weight for weight, _ in weighted)
    possible = [(part, math.log(total / weight)) for weight, part in weighted if weight]
    return Expansion("choice", tuple(p for p, _ in possible), costs=tuple(c for _, c in possible))


class _Parser:
    def __init__(self, tokens: list[str], path: Path) -> None:
        self._tokens, self._path = deque([*tokens, ";"]), path

    def _out_of_place(self) -> LipscribeError:
        return LipscribeError(f"{self._path}: a bracket or | is out of place. {_EXAMPLE}")

    def choice(self, closing: str = ";") -> Expansion:
        weighted = [(self._weight(), self._sequence())]
        while (token := self._tokens.popleft()) == "|":
            weighted.append((self._weight(), self._sequence()))
        if token != closing:
            raise self._out_of_place()
        return _choice(weighted)

    def _weight(self) -> float:
        if not re.fullmatch("/.*/", self._tokens[0]):
            return 1
        written = self._tokens.popleft()
        if not re.fullmatch(r"/\s*(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?f?\s*/", written):
            raise LipscribeError(f"{self._path}: {written} is no weight. Write it like /0.5/.")
        return float(written.strip("/ \t").removesuffix("f"))

    def _sequence(self) -> Expansion:
        parts = []
        while self._tokens[0] not in ("|", ")", "]", ";"):
            part = self._item(self._tokens.popleft())
            while self._tokens[0] in ("*", "+"):
                part = Expansion("repeat", (part,))
                part = _optional(part) if self._tokens.popleft() == "*" else part
            parts.append(part)
        if not parts:
            raise self._out_of_place()
        return Expansion("sequence", tuple(parts))

    def _item(self, token: str) -> Expansion:
        if token == "(":
            return self.choice(")")
        if token == "[":
            return _optional(self.choice("]"))
        if re.fullmatch("<.+>", token):
            return Expansion("rule", name=token[1:-1].rpartition(".")[2])
        if token[0] in "*+<>/{":
            raise self._out_of_place()
        return Expansion("token", name=token)


def _rules(path: Path) -> tuple[dict[str, Expansion], list[str]]:
    """Each rule's expansion, and the public rules' names."""
    statements: list[list[str]] = [[]]
    for token in filter(None, _TOKEN.findall(read_text(path).lower())):
        if token == ";":
            statements.append([])
        else:
            statements[-1].append(token)
    rules, public = {"null": Expansion("token"), "void": _choice([])}, []
    for statement in filter(None, statements):
        if statement[0] == "grammar" and len(statement) == 2:
            continue
        name, equals, *body = [*statement[statement[0] == "public" :], "", ""]
        if not re.fullmatch("<[^.]+>", name) or equals != "=" or "=" in body:
            raise LipscribeError(f"{path}: {' '.join(statement)[:60]!r} is not a rule. {_EXAMPLE}")
        if name[1:-1] in rules:
            raise LipscribeError(f"{path}: {name} is defined twice. Join the two with |.")
        rules[name[1:-1]] = _Parser(body[:-2], path).choice()
        public += [name[1:-1]] if statement[0] == "public" else []
    if not public:
        raise LipscribeError(f"{path}: has no public rule. {_EXAMPLE}")
    return rules, public


class _Builder:
    def __init__(self, rules: dict[str, Expansion], path: Path) -> None:
        self.graph = WordGraph(2, final_costs={1: 0})
        self._rules, self._path = rules, path
        self._open_rules: list[str] = []
        self._size = 0

    def add(self, expansion: Expansion, source: int, target: int, cost: float) -> None:
        kind, parts, name, costs = expansion
        self._size += not parts and (kind != "rule" or name == "void")
        if self._size > MAX_GRAMMAR_WORDS:
            raise LipscribeError(
                f"{self._path}: expands to over {MAX_GRAMMAR_WORDS} words. "
                "Use a language model instead."
            )
        if kind == "token":
            self.graph.add_words(source, target, spoken_words(name), cost)
        elif kind == "rule":
            self._add_rule(name, source, target, cost)
        elif kind == "choice":
            for part, own in zip(parts, costs, strict=True):
                self.add(part, source, target, cost + own)
        elif kind == "sequence":
            for part in parts[:-1]:
                self.add(part, source, source := self.graph.add_state(), cost)
                cost = 0
            self.add(parts[-1], source, target, cost)
        else:
            before, after = self.graph.add_state(), self.graph.add_state()
            self.graph.add_words(source, before, [], cost)
            self.add(parts[0], before, after, 0)
            for onward in (before, target):
                self.graph.add_words(after, onward, [], 0)

    def _add_rule(self, name: str, source: int, target: int, cost: float) -> None:
        if name not in self._rules:
            raise LipscribeError(f"{self._path}: <{name}> is not defined. Define it in this file.")
        if name in self._open_rules:
            raise LipscribeError(
                f"{self._path}: <{name}> contains itself. Repeat with * or + instead."
            )
        self._open_rules.append(name)
        self.add(self._rules[name], source, target, cost)
        self._open_rules.pop()


def read_jsgf(path: Path) -> WordGraph:
    """A sentence is any of the grammar's public rules."""
    try:
        rules, public = _rules(path)
        builder = _Builder(rules, path)
        builder.add(_choice([(1, Expansion("rule", name=name)) for name in public]), 0, 1, 0)
    except RecursionError:
        raise LipscribeError(f"{path}: its rules are nested too deeply. Flatten them.") from None
    return builder.graph.trimmed()
