"""Text to words, words to a tokenizer's pieces, and words to windows that a model can read at once.

Every backbone tags the same words, so offsets never depend on a tokenizer and a teacher's labels fit its
student. Many texts are held as flat arrays, which keeps Python out of the per-word work.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import regex

# What a piece of the vocabulary is to its word.
SPECIAL_PIECE, FIRST_PIECE, LATER_PIECE = 0, 1, 2

# A word is a run of letters and digits, an English clitic, or one other character. In scripts written
# without spaces, each character is a word. The tokenizers library reads this same pattern.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_GAP = r" \p{Z}\p{Cc}\p{Cf}\p{Cs}"
_LETTER = rf"[\p{{L}}\p{{N}}&&[^{_UNSPACED}]]"
WORD_PATTERN = (
    rf"{_LETTER}++(?:\p{{M}}++{_LETTER}*+)*+(?:['’][tT](?!{_LETTER}))?"
    rf"|['’](?i:s|d|m|re|ve|ll)(?!{_LETTER})"
    rf"|[^{_GAP}]\p{{M}}*+"
)
_GAP_AND_WORD = regex.compile(rf"\G[{_GAP}]*+(?:{WORD_PATTERN})", regex.VERSION1)
_LEADING_GAP = regex.compile(rf"[{_GAP}]*")

# A longer word is read by its beginning, and keeps its whole span.
MAX_WORD_PIECES = 24

_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "st", "vs", "oz", "lb", "approx", "e", "g"})
_ALPHANUMERIC, _STOP, _UNSPACED_STOP, _ABBREVIATION, _AFTER_GAP, _AFTER_NEWLINE = (1 << n for n in range(6))


def split_words(text: str) -> list[str]:
    """`split_words("It isn't Bo's.")` gives `["It", "isn't", "Bo", "'s", "."]`."""
    return [_without_gap(word) for word in _GAP_AND_WORD.findall(text)]


def _without_gap(gap_and_word: str) -> str:
    return _LEADING_GAP.sub("", gap_and_word, count=1)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The indices of several ranges, joined: starts [2, 7] and lengths [2, 1] give [2, 3, 7]."""
    offsets = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return offsets + np.arange(len(offsets))


def _bounds(lengths: Any) -> np.ndarray:
    bounds = np.zeros(len(lengths) + 1, dtype=np.int64)
    bounds[1:] = lengths
    return bounds.cumsum()


@dataclass(frozen=True)
class Words:
    """The words of several texts, in order."""

    texts: Sequence[str]
    text_bounds: np.ndarray  # text i holds the words text_bounds[i]:text_bounds[i + 1]
    starts: np.ndarray  # character offsets into the word's own text
    ends: np.ndarray
    alphanumeric: np.ndarray
    opens_sentence: np.ndarray
    pieces: np.ndarray
    piece_bounds: np.ndarray  # word i holds the pieces piece_bounds[i]:piece_bounds[i + 1]

    def __len__(self) -> int:
        return len(self.starts)


class WordSplitter:
    """Splits texts into `Words` and cuts those into model inputs, with the ids that `tokenizer` gives."""

    def __init__(self, tokenizer: Any, piece_roles: np.ndarray, window: int) -> None:
        _check_tokenizer(tokenizer, len(piece_roles))
        self._arguments = (tokenizer, piece_roles, window)
        self._tokenizer = tokenizer.backend_tokenizer
        self._roles = piece_roles.tolist()
        self._pad_id = tokenizer.pad_token_id
        self._describe = lru_cache(maxsize=1 << 16)(self._describe_word)
        self._unreadable = tokenizer.encode("*", add_special_tokens=False)
        wrapped = tokenizer.encode("*")
        opening = wrapped.index(self._unreadable[0])
        self._prefix, self._suffix = wrapped[:opening], wrapped[opening + len(self._unreadable) :]
        self._window = window - len(self._prefix) - len(self._suffix)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def split(self, texts: Sequence[str]) -> Words:
        # Calls by other users of the tokenizer leave these switched on.
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        found = [_GAP_AND_WORD.findall(text, concurrent=False) for text in texts]
        counts = list(map(len, found))
        records = b"".join(map(self._describe, chain.from_iterable(found)))
        pieces, advances, lengths, traits = np.frombuffer(records, dtype=np.int32).reshape(-1, 4).T
        first_pieces = lengths.nonzero()[0]
        text_bounds = _bounds(counts)
        consumed = _bounds(advances[first_pieces])
        ends = consumed[1:] - consumed[text_bounds[:-1]].repeat(counts)
        traits = traits[first_pieces]
        return Words(
            texts=texts,
            text_bounds=text_bounds,
            starts=ends - lengths[first_pieces],
            ends=ends,
            alphanumeric=traits & _ALPHANUMERIC > 0,
            opens_sentence=_sentence_openings(traits, text_bounds),
            pieces=pieces.astype(np.int64),
            piece_bounds=np.concatenate([first_pieces, [len(pieces)]]),
        )

    def _describe_word(self, gap_and_word: str) -> bytes:
        """Four integers for each piece: its id, and on the first the word's advance, length and traits."""
        word = _without_gap(gap_and_word)
        gap = gap_and_word[: -len(word)]
        traits = (
            _ALPHANUMERIC * word[0].isalnum()
            | _STOP * (word in ".!?…")
            | _UNSPACED_STOP * (word in "。！？")
            | _ABBREVIATION * (word.lower() in _ABBREVIATIONS)
            | _AFTER_GAP * bool(gap)
            | _AFTER_NEWLINE * ("\n" in gap)
        )
        pieces = self._tokenizer.encode(word[: 4 * MAX_WORD_PIECES], add_special_tokens=False).ids
        if not pieces or self._roles[pieces[0]] != FIRST_PIECE:
            pieces = self._unreadable
        record = array("i", [pieces[0], len(gap_and_word), len(word), traits])
        for piece in pieces[1:MAX_WORD_PIECES]:
            # A normaliser can make several words of one, as of "½". The model must see one.
            if self._roles[piece] != LATER_PIECE:
                break
            record.extend((piece, 0, 0, 0))
        return record.tobytes()

    def windows(self, words: Words) -> np.ndarray:
        """One row of word indices for each model input: it reads `[0]:[3]` and answers for `[1]:[2]`.

        A window is a sentence. A sentence too long for one gets several, which overlap for context.
        """
        bounds = np.concatenate([words.opens_sentence.nonzero()[0], [len(words)]])
        sentences = np.array([bounds[:-1], bounds[:-1], bounds[1:], bounds[1:]]).T
        fits = words.piece_bounds[bounds[1:]] - words.piece_bounds[bounds[:-1]] <= self._window
        if fits.all():
            return sentences
        parts = [part for first, *_, end in sentences[~fits] for part in self._slide(words, first, end)]
        return np.concatenate([sentences[fits], parts])

    def _slide(self, words: Words, first: int, end: int) -> Iterator[tuple[int, int, int, int]]:
        bounds = words.piece_bounds
        context = min(self._window // 8, (self._window - MAX_WORD_PIECES) // 2)
        answered = first
        while answered < end:
            read_from = max(first, int(bounds.searchsorted(bounds[answered] - context)))
            limit = bounds[read_from] + self._window
            read_to = min(end, int(bounds.searchsorted(limit, "right")) - 1)
            answer_to = end if read_to == end else int(bounds.searchsorted(limit - context, "right")) - 1
            yield read_from, answered, answer_to, read_to
            answered = answer_to

    def inputs(self, words: Words, first: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The padded `input_ids` and `attention_mask` of the words `first[i]:end[i]`, one row for each i."""
        starts = words.piece_bounds[first]
        lengths = words.piece_bounds[end] - starts
        opening, wrapping = len(self._prefix), len(self._prefix) + len(self._suffix)
        columns = np.arange(lengths.max() + wrapping)
        mask = columns < (lengths + wrapping)[:, None]
        input_ids = np.where(
            mask, words.pieces.take(starts[:, None] + columns - opening, mode="clip"), self._pad_id
        )
        input_ids[:, :opening] = self._prefix
        for column, piece in enumerate(self._suffix, start=opening):
            input_ids[np.arange(len(lengths)), lengths + column] = piece
        return input_ids, mask.astype(np.int64)


def _check_tokenizer(tokenizer: Any, vocab_size: int) -> None:
    """Another tokenizer, even the base encoder's, would give wrong terms and no error."""
    splits_words = "Split(" in repr(tokenizer.backend_tokenizer.pre_tokenizer)
    if not splits_words or tokenizer.pad_token_id is None or len(tokenizer) > vocab_size:
        raise ValueError(
            "the tokenizer is not the one that this model was trained with; "
            "use the tokenizer.json and tokenizer_config.json of its own checkpoint"
        )


def _sentence_openings(traits: np.ndarray, text_bounds: np.ndarray) -> np.ndarray:
    opens_text = np.zeros(len(traits) + 1, dtype=bool)
    opens_text[text_bounds] = True
    opens_text = opens_text[:-1]
    stops = traits & _STOP > 0
    stops[1:] &= (traits[:-1] & _ABBREVIATION == 0) | opens_text[1:]
    opens = opens_text | (traits & _AFTER_NEWLINE > 0)
    opens[1:] |= stops[:-1] & (traits[1:] & _AFTER_GAP > 0) | (traits[:-1] & _UNSPACED_STOP > 0)
    return opens
