"""Decides which terms name the same aspect. In doubt it keeps them apart: a wrong merge cannot be seen."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

import regex
from spellchecker import SpellChecker

_LATIN_ACCENTS = regex.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_ACCENT_MATTERS = frozenset({"rosé", "maté"})
_JOINERS = regex.compile(r"[\s\p{Pd}\p{Cf}_'’]+")
_SPACE_OUTSIDE_NUMBERS = regex.compile(r"(?<!\d) | (?!\d)")
_BRITISH_OUR = regex.compile(r"(?<=[a-z]{2})our(?=(?:s|ite|ites|hood|ing)?\b)")
_BRITISH_RE = regex.compile(r"(?<=[a-z]{2}[tb])re(?=s?\b)")

_PLURAL_ENDINGS = [
    (regex.compile(rf"{plural}$"), singular)
    for plural, singular in [
        ("(?<=[a-z][a-rt-z])s", ""),
        ("ies", "y"),
        ("(?<=[sxzo]|[cs]h)es", ""),
        ("(?<=l|ea|oa|ar)ves", "f"),
        ("knives", "knife"),
        ("mice", "mouse"),
        ("feet", "foot"),
        ("teeth", "tooth"),
        ("children", "child"),
        ("(?<=wo|sales|door|bar|repair|delivery)men", "man"),
    ]
]
# Reviewers mostly mean something else by these than several of the singular.
_NOT_PLURALS = frozenset(
    {"bitters", "canvas", "customs", "glasses", "goods", "gps", "greens", "ios", "jeans", "lens", "means"}
    | {"news", "premises", "shorts", "sms", "tights", "windows"}
)

_TERMS_CHECKED_FOR_TYPOS = 1000
_SHORTEST_WORD_WITH_TYPOS = 5  # one letter away from a shorter word, there is too often a name or a dish
_TYPOS_ARE_RARER_BY = 3


class Variants:
    """Gives the spellings of one aspect the same key, judging by the terms seen and their counts.

    >>> variants = Variants({"battery": 9, "Batteries": 4, "battary": 1, "batter": 1})
    >>> [variants.key(term) for term in ("Batteries", "battary", "batter")]
    ['battery', 'battery', 'batter']
    """

    def __init__(self, counts: Mapping[str, int]) -> None:
        phrases: Counter[str] = Counter()
        for term, count in counts.items():
            phrases[_plain(term)] += count
        self._seen: Counter[str] = Counter()
        for phrase, count in phrases.items():
            self._seen[_joined(phrase)] += count
        self._corrections = _find_typos(phrases)
        self.key = lru_cache(maxsize=1 << 16)(self._key)

    def _key(self, term: str) -> str:
        phrase = _plain(term)
        key = _joined(self._corrections.get(phrase, phrase))
        # The most common, or one stray "potatoe" would part "potatoes" from "potato".
        return max(filter(self._seen.__contains__, _singulars(key)), key=self._seen.__getitem__, default=key)


def _plain(term: str) -> str:
    """`_plain("Crème-Brûlée")` gives `"creme brulee"`."""
    phrase = unicodedata.normalize("NFKC", term).casefold()
    if phrase not in _ACCENT_MATTERS:
        phrase = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", phrase))
    return _JOINERS.sub(" ", phrase).strip()


def _joined(phrase: str) -> str:
    """`_joined("colour scheme")` gives `"colorscheme"`."""
    return _SPACE_OUTSIDE_NUMBERS.sub("", _BRITISH_RE.sub("er", _BRITISH_OUR.sub("or", phrase)))


def _singulars(key: str) -> Iterator[str]:
    """What `key` may be the plural of."""
    if key not in _NOT_PLURALS:
        for ending, replacement in _PLURAL_ENDINGS:
            if (singular := ending.sub(replacement, key)) != key:
                yield singular


def _find_typos(phrases: Counter[str]) -> dict[str, str]:
    """A typo is no English word, is one keystroke from a far more common term, and begins as that does."""
    english = SpellChecker()
    corrections: dict[str, str] = {}
    for phrase, count in phrases.most_common(_TERMS_CHECKED_FOR_TYPOS):
        if count < _TYPOS_ARE_RARER_BY or phrase in corrections:
            continue
        for found in regex.finditer(r"[a-z]+", phrase):
            word, before, after = found[0], phrase[: found.start()], phrase[found.end() :]
            if len(word) < _SHORTEST_WORD_WITH_TYPOS or word not in english:
                continue
            for slip in english.edit_distance_1(word):
                typo = before + slip + after
                is_rare = typo in phrases and phrases[typo] * _TYPOS_ARE_RARER_BY <= count
                if is_rare and slip[0] == word[0] and slip not in english:
                    corrections.setdefault(typo, phrase)
    return corrections
