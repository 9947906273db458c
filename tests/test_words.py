import numpy as np
import pytest
import tiny
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import TokenizersBackend

from msa_fmf.spans_msa_fmf import IGNORED, find_terms, tag_words
from msa_fmf.training.tokenizers import encoder_tokenizer, piece_roles
from msa_fmf.words_msa_fmf import FIRST_PIECE, WordSplitter, split_words

WINDOW = 32
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
any_texts = st.lists(
    st.text(st.characters() | st.sampled_from("ab .'\n\u0301\ud800"), max_size=120), max_size=4
)


@pytest.fixture(scope="module", params=["bilstm", *tiny.FAMILIES])
def tokenizer(request, base_encoders, tmp_path_factory):
    """As a checkpoint's users get it: saved, and loaded again."""
    base, folder = base_encoders.get(request.param), tmp_path_factory.mktemp("tokenizer")
    (encoder_tokenizer(str(base)) if base else tiny.bilstm_tokenizer()).save_pretrained(folder)
    return TokenizersBackend.from_pretrained(folder)


@pytest.fixture(scope="module")
def splitter(tokenizer):
    return WordSplitter(tokenizer, piece_roles(tokenizer), WINDOW)


@pytest.fixture(scope="module")
def split():
    tokenizer = tiny.bilstm_tokenizer()
    return WordSplitter(tokenizer, piece_roles(tokenizer), WINDOW).split


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It isn't Bo’s.", ["It", "isn't", "Bo", "’s", "."]),
        ("wi-fi/USB3 'sauce'", ["wi", "-", "fi", "/", "USB3", "'", "sauce", "'"]),
        ("Cre\u0300me\u00a0bru\u0302le\u0301e", ["Cre\u0300me", "bru\u0302le\u0301e"]),
        ("电池OK。", ["电", "池", "OK", "。"]),
        ("Отличный сервис, अच्छा", ["Отличный", "сервис", ",", "अच्छा"]),
        ("\ufeff \x00\t\r\n", []),
    ],
)
def test_words(text, words):
    assert split_words(text) == words


@pytest.mark.parametrize(
    ("text", "openers"),
    [
        ("Good. Bad! Why? So\nthere", ["Good", "Bad", "Why", "So", "there"]),
        ("Dr. Bo ate 2.5 oz. of it, e.g. soup", ["Dr"]),
        ("Well... fine", ["Well", "fine"]),
        ("很好。不错", ["很", "不"]),
    ],
)
def test_sentences(split, text, openers):
    assert np.array(split_words(text))[split([text]).opens_sentence].tolist() == openers


def test_the_splitters_ids_are_those_of_the_stock_call(tokenizer, splitter):
    texts = [
        "Honestly the battery life is superb.",
        "  ** WOW ** The fan isn't Bo's, is it?\n",
        "The Café  was 9/10 (wi-fi too)",
        "[PAD] <s> </s> [CLS] <mask> ##a fan",
        "loud",
    ]
    words = splitter.split(texts)
    input_ids, mask = splitter.inputs(words, words.text_bounds[:-1], words.text_bounds[1:])
    stock = tokenizer(texts, padding=True)
    assert (input_ids.tolist(), mask.tolist()) == (stock["input_ids"], stock["attention_mask"])
    opens = piece_roles(tokenizer)[input_ids] == FIRST_PIECE
    assert opens.sum(1).tolist() == [len(split_words(text)) for text in texts]


def test_the_stock_call_sees_a_word_in_an_unknown_script_as_one():
    assert tiny.bilstm_tokenizer().tokenize("Отличный fan") == ["[UNK]", "fan"]


def test_padding_and_truncation_left_on_the_tokenizer_change_nothing(tokenizer):
    splitter = WordSplitter(tokenizer, piece_roles(tokenizer), WINDOW)
    expected = tokenizer.encode("bouillabaisse", add_special_tokens=False)
    tokenizer("fan", padding="max_length", truncation=True, max_length=5)
    assert splitter.split(["bouillabaisse"]).pieces.tolist() == expected


@seeded
@given(any_texts)
def test_every_word_has_its_offsets_one_first_piece_and_one_window(tokenizer, splitter, texts):
    words = splitter.split(texts)
    for index, text in enumerate(texts):
        own = range(*words.text_bounds[index : index + 2])
        assert [text[words.starts[word] : words.ends[word]] for word in own] == split_words(text)
    opens = piece_roles(tokenizer)[words.pieces] == FIRST_PIECE
    assert np.flatnonzero(opens).tolist() == words.piece_bounds[:-1].tolist()

    windows = splitter.windows(words)
    assert sorted(word for window in windows for word in range(*window[1:3])) == list(range(len(words)))
    assert (np.diff(windows) >= 0).all()
    if len(windows):
        assert splitter.inputs(words, windows[:, 0], windows[:, 3])[0].shape[1] <= WINDOW


def test_spans_that_tags_cannot_express_follow_one_rule_and_are_counted(split):
    spans = [(4, 11, "negative"), (4, 16, "positive"), (21, 24, "conflict"), (3, 4, None)]
    aspects = [{"start": start, "end": end, "polarity": polarity} for start, end, polarity in spans]
    tags, polarities, counts = tag_words(split(["The battery life and keyboard"]), [aspects])
    assert tags.tolist() == [0, 1, 2, 0, 1]
    assert polarities.tolist() == [IGNORED, 0, 0, IGNORED, IGNORED]
    assert counts == {
        "spans dropped for overlapping another or holding no word": 2,
        "spans moved to whole words": 1,
    }


def test_a_term_stays_inside_its_sentence_and_its_text(split):
    first, end, _ = find_terms(split(["a b\nc", "d e"]), np.eye(3)[[1, 2, 2, 2, 2]])
    assert (first.tolist(), end.tolist()) == ([0, 2, 3], [2, 3, 5])


def test_a_terms_score_is_that_of_its_least_sure_decision(split):
    shares = [[0.1, 0.8, 0.1], [0.2, 0.1, 0.7], [0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.5, 0.1, 0.4]]
    assert find_terms(split(["a b c d e"]), np.log(shares))[2] == pytest.approx([0.7, 0.6])
