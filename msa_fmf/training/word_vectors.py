"""A new `bilstm`'s vocabulary, its words' vectors, and the n-grams' vectors for unknown words."""

import json
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from transformers import TokenizersBackend

from ..configuration_msa_fmf import MsaFmfConfig
from ..vectors_msa_fmf import WordVectors
from ..words_msa_fmf import MAX_WORD_PIECES, split_words
from .cache import cached, digest, stamp
from .recipe import Recipe, expand
from .tokenizers import CONTINUES, word_normalizer, word_tokenizer
from .vector_files import read_entries

# A rarer word is left to its n-grams, so that training sees unknown words too.
_LEAST_COUNT = 2
# By default fastText reads the text until it has seen this many words, within these numbers of passes.
_FASTTEXT_WORDS, _FASTTEXT_PASSES = 15_000_000, (3, 30)


def build_vectors(
    recipe: Recipe, config: MsaFmfConfig, texts: list[str]
) -> tuple[TokenizersBackend, dict[str, torch.Tensor]]:
    """The tokenizer, and the state of the model's `WordVectors`."""
    kinds = [
        (recipe.general_vectors, config.general_vector_size),
        (recipe.domain_vectors, config.domain_vector_size),
    ]
    files = [(Path(expand(name)) if name else None, size) for name, size in kinds if size]
    stamps = [(file and stamp(file), size) for file, size in files]
    settings = recipe.vocabulary_size, recipe.lowercase, recipe.domain_vector_passes, config.ngram_buckets
    key = digest(texts, stamps, *settings)
    path = cached(f"vectors/{key}.safetensors", partial(_write_tables, recipe, config, texts, files))
    with safe_open(path, "pt") as stored:
        words, characters = json.loads(stored.metadata()["vocabulary"])
    return word_tokenizer(words, characters, recipe.lowercase), load_file(path)


def _write_tables(
    recipe: Recipe, config: MsaFmfConfig, texts: list[str], files: list[tuple[Path | None, int]], path: Path
) -> None:
    normalize = cache(word_normalizer(recipe.lowercase).normalize_str)
    sentences = [" ".join(map(normalize, split_words(text))) for text in texts]
    counts = Counter(word for sentence in sentences for word in sentence.split())
    words = _vocabulary(counts, [file for file, _ in files if file], normalize, recipe.vocabulary_size)
    characters = sorted({character for word in [*words, *counts] for character in word})
    tokenizer = word_tokenizer(words, characters, recipe.lowercase)
    ids = tokenizer.get_vocab()
    pieces = sorted(ids, key=ids.__getitem__)
    ngrams = _ngrams_of(pieces, ids, config.ngram_buckets)

    word_tables, ngram_tables = [], []
    for file, size in files:
        vectors = file or _fasttext_vectors(sentences, counts, size, recipe.domain_vector_passes)
        table, known = _look_up(vectors, pieces, normalize, size)
        fit = Ridge(0.01, fit_intercept=False, solver="sparse_cg", max_iter=12)
        ngram_tables.append(fit.fit(ngrams[known], table[known]).coef_.reshape(size, -1).T)
        word_tables.append(np.where(known[:, None], table, ngrams @ ngram_tables[-1]))
    tables = {"words.weight": np.hstack(word_tables), "ngrams.weight": np.hstack(ngram_tables)}
    tensors = {name: torch.from_numpy(table).float().contiguous() for name, table in tables.items()}
    save_file(tensors, path, metadata={"vocabulary": json.dumps([words, characters])})


def _vocabulary(
    counts: Counter[str], files: list[Path], normalize: Callable[[str], str], size: int
) -> list[str]:
    """The text's most frequent words, and then the files' own, for the text that is still to come."""
    words = dict.fromkeys(word for word, count in counts.most_common(size) if count >= _LEAST_COUNT)
    for file in files:
        for word, _ in read_entries(file):
            if len(words) >= size:
                break
            if split_words(word := normalize(word)) == [word]:
                words[word] = None
    return list(words)


def _look_up(
    file: Path, pieces: list[str], normalize: Callable[[str], str], size: int
) -> tuple[np.ndarray, np.ndarray]:
    """A vector of width `size` for each piece, and which of them the file has, if only in lower case."""
    wanted = {*pieces, *map(str.lower, pieces)}
    found: dict[str, np.ndarray] = {}
    for word, vector in read_entries(file):
        if (word := normalize(word)) in wanted and word not in found:
            found[word] = vector()
    rows = [found.get(piece, found.get(piece.lower())) for piece in pieces]
    known = np.array([row is not None for row in rows])
    if not found:
        raise ValueError(f"{file}: it has vectors for none of the text's words")
    vectors = np.stack([row for row in rows if row is not None])
    if vectors.shape[1] < size:
        raise ValueError(
            f"{file}: its vectors are {vectors.shape[1]} wide, and the model's are set to {size}"
        )
    if vectors.shape[1] > size:  # keep the principal components
        vectors = vectors - vectors.mean(0)
        vectors = vectors @ np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -size:]
    table = np.zeros((len(pieces), size), dtype=np.float32)
    table[known] = vectors
    return table, known


def _fasttext_vectors(sentences: list[str], counts: Counter[str], size: int, passes: int | None) -> Path:
    if max(counts.values()) < _LEAST_COUNT:
        raise ValueError("there is too little text to train word vectors on: no word occurs twice")
    word_count = counts.total()
    passes = passes or int(np.clip(_FASTTEXT_WORDS // word_count, *_FASTTEXT_PASSES))

    def train(path: Path) -> None:
        with TemporaryDirectory() as folder:
            corpus = Path(folder, "corpus.txt")
            corpus.write_text("".join(f"{sentence.lower()}\n" for sentence in sentences), encoding="utf-8")
            fasttext.train_unsupervised(
                str(corpus),
                dim=size,
                epoch=passes,
                minCount=_LEAST_COUNT,
                bucket=min(200_000, word_count),
                t=max(1e-4, 100 / word_count),  # or a small text's words are all skipped as too frequent
                thread=1,  # several would give other vectors each time
                verbose=0,
            ).save_model(str(path))

    return cached(f"vectors/{digest(sentences, size, passes)}.bin", train)


def _ngrams_of(pieces: list[str], ids: dict[str, int], buckets: int) -> csr_array:
    """The matrix that takes a table of n-grams to the vectors that `pieces` would get as unknown words."""
    spellings = [piece[:MAX_WORD_PIECES] if piece[0].isalnum() else "" for piece in pieces]
    letters = [
        (row, ids[CONTINUES + letter if index else letter], index)
        for row, spelling in enumerate(spellings)
        for index, letter in enumerate(spelling)
    ]
    rows, letter_ids, positions = torch.tensor(letters).T
    with torch.device("meta"):  # or it would draw random numbers, which a run that finds the cache would not
        vectors = WordVectors(1, buckets, 1)
    columns, exists = vectors.ngrams_ending_at(letter_ids, positions > 0)
    rows = rows[:, None].expand_as(exists)[exists]
    shares = 1 / rows.bincount()[rows]
    return csr_array(
        (shares.numpy(), (rows.int().numpy(), columns[exists].int().numpy())), (len(pieces), buckets)
    )
