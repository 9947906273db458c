"""Builds stock tokenizers that split text at our words, so that a piece's id tells whether it opens one."""

import json
import string
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoTokenizer, TokenizersBackend

from ..words_msa_fmf import FIRST_PIECE, LATER_PIECE, SPECIAL_PIECE, WORD_PATTERN

CONTINUES = "##"


def _word_splitter() -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(Regex(WORD_PATTERN), behavior="removed", invert=True)


def word_normalizer(lowercase: bool) -> normalizers.Normalizer:
    """Gives one spelling to a word however its accents and apostrophes were typed."""
    steps = [normalizers.NFKD(), normalizers.StripAccents(), normalizers.Replace("’", "'")]
    return normalizers.Sequence([*steps, normalizers.Lowercase()] if lowercase else steps)


def word_tokenizer(words: Sequence[str], characters: Iterable[str], lowercase: bool) -> TokenizersBackend:
    """A tokenizer that knows `words` whole and spells out any other word, for the `bilstm` backbone."""
    alphabet = sorted({*characters, *string.ascii_letters, *string.digits, *string.punctuation})
    pieces = dict.fromkeys(
        ["[PAD]", "[UNK]", *words, *alphabet, *(CONTINUES + letter for letter in alphabet)]
    )
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    backend = Tokenizer(
        models.BPE(
            vocabulary,
            [],
            unk_token="[UNK]",
            fuse_unk=True,
            continuing_subword_prefix=CONTINUES,
            ignore_merges=True,
        )
    )
    backend.normalizer = word_normalizer(lowercase)
    backend.pre_tokenizer = _word_splitter()
    return _wrap(backend, pad_token="[PAD]", unk_token="[UNK]")


def encoder_tokenizer(encoder: str) -> TokenizersBackend:
    """An encoder's own tokenizer, made to treat each of our words as it treats a word after a space."""
    original = AutoTokenizer.from_pretrained(encoder)
    description = json.loads(original.backend_tokenizer.to_str())
    steps = [_word_splitter()]
    family = json.dumps(description["pre_tokenizer"])
    if "ByteLevel" in family:
        steps.append(pre_tokenizers.ByteLevel(add_prefix_space=True))
    elif "Metaspace" in family:
        steps.append(pre_tokenizers.Metaspace(prepend_scheme="always"))
    elif description["model"]["type"] != "WordPiece":
        raise ValueError(
            f"{encoder}: its tokenizer is not of the WordPiece, byte-level or SentencePiece kind"
        )
    # Trimming takes the space that is added above for the first character of the text that follows it.
    backend = Tokenizer.from_str(
        json.dumps(description).replace('"trim_offsets": true', '"trim_offsets": false')
    )
    backend.pre_tokenizer = pre_tokenizers.Sequence(steps)
    return _wrap(backend, model_max_length=original.model_max_length, **original.special_tokens_map)


def _wrap(backend: Tokenizer, **settings: Any) -> TokenizersBackend:
    return TokenizersBackend(
        tokenizer_object=backend,
        split_special_tokens=True,
        model_input_names=["input_ids", "attention_mask"],
        **settings,
    )


def piece_roles(tokenizer: TokenizersBackend) -> np.ndarray:
    """For each id, whether the piece is special, opens a word, or continues one."""
    backend = tokenizer.backend_tokenizer
    marker = backend.pre_tokenizer.pre_tokenize_str("a")[0][0].removesuffix("a")
    roles = np.full(len(tokenizer), SPECIAL_PIECE, dtype=np.int8)
    for piece, index in backend.get_vocab().items():
        opens = piece.startswith(marker) if marker else not piece.startswith(CONTINUES)
        roles[index] = FIRST_PIECE if opens else LATER_PIECE
    roles[tokenizer.all_special_ids] = SPECIAL_PIECE
    if tokenizer.unk_token_id is not None:
        roles[tokenizer.unk_token_id] = LATER_PIECE if marker else FIRST_PIECE
    return roles
