"""JSGF grammars and phrase lists."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from lipscribe.errors import LipscribeError
from lipscribe.files import content_lines, read_text
from lipscribe.language.word_graph import WordGraph
from lipscribe.phonetics.spelling import spoken_words

MAX_GRAMMAR_WORDS = 20_000
_EXAMPLE = "Write rules like 'public <greeting> = (hello | hi) there;'."
_TOP = "lipscribe_top"


def read_phrases(path: Path) -> list[list[str]]:
    """One phrase a line. Numbers that only count the lines (`1.`, `2)`) are not said."""
    lines = (re.sub(r"^\d+[.)]\s", "", line) for _, line in content_lines(path))
    phrases = [words for words in map(spoken_words, lines) if words]
    if not phrases:
        raise LipscribeError(f"{path}: holds no words. Write one phrase on each line.")
    return phrases


def slot_grammar(slots: Mapping[str, Sequence[str]]) -> str:
    """JSGF for one word from each slot, all equally likely."""
    rules = [f"public <sentence> = {' '.join(f'<{slot}>' for slot in slots)};"]
    rules += [f"<{slot}> = {' | '.join(words)};" for slot, words in slots.items()]
    return "#JSGF V1.0;\ngrammar corpus;\n\n" + "\n".join(rules) + "\n"


def _rules(path: Path) -> tuple[dict[str, str], list[str]]:
    """Each rule's body, and the public rules' names."""
    text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*|\{.*?\}|#[^\n]*?(;|\n)", " ", read_text(path)).lower()
    rules, public = {}, []
    for statement in filter(None, map(str.strip, text.split(";"))):
        if rule := re.fullmatch(r"(?s)(public\s*)?<([^<>\s.]+)>\s*=([^=]*)", statement):
            if rule[2] in rules:
                raise LipscribeError(f"{path}: <{rule[2]}> is defined twice. Join the two with |.")
            rules[rule[2]] = rule[3]
            public += [rule[2]] if rule[1] else []
        elif not re.fullmatch(r"grammar\s+\S+", statement):
            raise LipscribeError(f"{path}: {statement[:60]!r} is not a rule. {_EXAMPLE}")
    if not public:
        raise LipscribeError(f"{path}: has no public rule. {_EXAMPLE}")
    return rules, public


def _check_references(rules: Mapping[str, str], path: Path) -> None:
    """pocketsphinx would build half a grammar, without a word, from any of these faults."""
    open_rules: set[str] = set()

    @cache
    def size(name: str) -> int:
        if name == "null":
            return 0
        if name not in rules:
            raise LipscribeError(f"{path}: <{name}> is not defined. Define it in this file.")
        if name in open_rules:
            raise LipscribeError(f"{path}: <{name}> contains itself. Repeat with * or + instead.")
        open_rules.add(name)
        tokens = re.findall(r"<([^<>]+)>|\w+", rules[name])
        return sum(size(reference) if reference else 1 for reference in tokens)

    if size(_TOP) > MAX_GRAMMAR_WORDS:
        raise LipscribeError(
            f"{path}: expands to over {MAX_GRAMMAR_WORDS} words. Use a language model instead."
        )


def read_jsgf(path: Path) -> WordGraph:
    """A sentence is any of the grammar's public rules."""
    import pocketsphinx

    rules, public = _rules(path)
    rules[_TOP] = " | ".join(f"<{name}>" for name in public)
    _check_references(rules, path)
    source = "".join(f"public <{name}> = {body};\n" for name, body in rules.items())
    pocketsphinx.set_loglevel("FATAL")
    with TemporaryDirectory() as folder:
        grammar, automaton = Path(folder, "jsgf"), Path(folder, "fsg")
        source = source.replace("<null>", "<NULL>")
        grammar.write_text(f"#JSGF V1.0;\ngrammar g;\n{source}", "utf-8")
        try:
            parsed = pocketsphinx.Jsgf(str(grammar))
        except ValueError:
            raise LipscribeError(f"{path}: a bracket or | is out of place. {_EXAMPLE}") from None
        top = parsed.get_rule(f"g.{_TOP}")
        parsed.build_fsg(top, pocketsphinx.LogMath(), 1.0).writefile(str(automaton))
        return _from_fsg(automaton.read_text("utf-8"))


def _from_fsg(text: str) -> WordGraph:
    header = {key: int(value) for key, value in re.findall(r"(?m)^(\w+) (\d+)$", text)}
    graph = WordGraph(header["NUM_STATES"] + 1, final_costs={header["FINAL_STATE"] + 1: 0})
    graph.add_words(0, header["START_STATE"] + 1, [], 0)
    for source, target, chance, token in re.findall(r"TRANSITION (\d+) (\d+) (\S+) (.*)", text):
        cost = -math.log(min(1, max(float(chance), 1e-6)))
        graph.add_words(int(source) + 1, int(target) + 1, spoken_words(token), cost)
    return graph
