"""Inputs that break similar tools. Where the result depends on predictions, the tags are fixed."""

from itertools import cycle

import pytest
import tiny
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import msa_fmf
from msa_fmf.configuration_msa_fmf import POLARITIES
from msa_fmf.modeling_msa_fmf import MsaFmfModel
from msa_fmf.pipeline_msa_fmf import AspectExtractionPipeline
from msa_fmf.training.tokenizers import encoder_tokenizer
from msa_fmf.words_msa_fmf import FIRST_PIECE, LATER_PIECE, split_words


@pytest.fixture(scope="module", params=["bilstm", *tiny.FAMILIES])
def untrained(request, base_encoders):
    base = base_encoders.get(request.param)
    tokenizer = encoder_tokenizer(str(base)) if base else tiny.bilstm_tokenizer()
    model = tiny.new_model(tokenizer, base)
    model.fusion.classifier.bias.data[0] = -1  # so that it finds terms
    return AspectExtractionPipeline(model, tokenizer)


@pytest.fixture
def tagger(untrained, monkeypatch):
    """Makes a pipeline whose network alone is replaced, by one that knows words by their pieces.

    `labels` maps a word to "B" or "I", or to a list of (tag, polarity) for its mentions.
    Other words take the tags in `rest` by turns.
    """

    def make(labels, rest="O"):
        split, others = untrained.runner.splitter.split, cycle(rest)
        known = {
            tuple(split([word]).pieces.tolist()): cycle(
                [(label, "neutral")] if label in ("B", "I") else label
            )
            for word, label in labels.items()
        }

        def word_logits(model, input_ids, attention_mask):
            assert input_ids.size(1) <= model.config.window
            logits = torch.zeros(*input_ids.shape, 6)
            for row, ids in enumerate(input_ids.tolist()):
                for column, word in enumerate(words_in(ids, model.piece_roles.tolist())):
                    tag, polarity = next(known[word]) if word in known else (next(others), "neutral")
                    logits[row, column, "OBI".index(tag)] = 9
                    logits[row, column, 3 + POLARITIES.index(polarity)] = 9
            return logits

        monkeypatch.setattr(MsaFmfModel, "word_logits", word_logits)
        return untrained

    return make


def words_in(ids, roles):
    words = []
    for piece in ids:
        if roles[piece] == FIRST_PIECE:
            words.append((piece,))
        elif roles[piece] == LATER_PIECE:
            words[-1] += (piece,)
    return words


def found(aspects, *keys):
    return [tuple(aspect[key] for key in keys or ("term", "start", "end")) for aspect in aspects]


@pytest.mark.parametrize(
    ("text", "labels", "terms"),
    [
        ("  ** WOW ** The fan is loud.", {"fan": "B"}, [("fan", 16, 19)]),
        (
            "Great keyboard trackpad speakers.",
            dict.fromkeys(["keyboard", "trackpad", "speakers"], "B"),
            [("keyboard", 6, 14), ("trackpad", 15, 23), ("speakers", 24, 32)],
        ),
        ("Honestly the battery life is superb.", {"battery": "B", "life": "I"}, [("battery life", 13, 25)]),
        ("We adored the bouillabaisse.", {"bouillabaisse": "B"}, [("bouillabaisse", 14, 27)]),
        ("It's fine. " * 400 + "The hinge broke.", {"hinge": "B"}, [("hinge", 4404, 4409)]),
        ("[PAD] <s> </s> [SEP] [UNK] fan", {"fan": "B", "PAD": "B"}, [("PAD", 1, 4), ("fan", 27, 30)]),
        ("z" * 5000 + " fan", {"fan": "B", "z" * 5000: "B"}, [("z" * 5000, 0, 5000), ("fan", 5001, 5004)]),
        ("\x00\ud83d ½ … \u0301 fan", {"fan": "B"}, [("fan", 9, 12)]),
    ],
    ids=lambda value: ascii(value)[:30] if isinstance(value, str) else "",
)
def test_offsets(tagger, text, labels, terms):
    assert found(tagger(labels)(text)) == terms


@pytest.mark.parametrize("opening", ["The ", "😀 The ", "👩\u200d👧"])
@pytest.mark.parametrize("term", ["Crème  Brûlée", "Cre\u0300me  Bru\u0302le\u0301e"])
def test_a_term_keeps_its_case_accents_and_spaces(tagger, opening, term):
    # By its place, since a tiny vocabulary cannot tell these words from an emoji.
    tags = "O" * len(split_words(opening)) + "BIOOO"
    aspects = tagger({}, rest=tags)(f"{opening}{term} was perfect.")
    assert found(aspects) == [(term, len(opening), len(opening) + len(term))]


def test_blank_texts_keep_their_places(tagger):
    results = tagger({"coffee": "B"})(["Good coffee.", "", "  ", "Good coffee."])
    assert list(map(found, results)) == [[("coffee", 5, 11)], [], [], [("coffee", 5, 11)]]


@pytest.mark.parametrize("rest", "BI")
def test_a_text_without_a_letter_or_digit_has_no_terms(tagger, rest):
    assert tagger({}, rest)(["?", "... !!! 😀", "—\n*"]) == [[], [], []]


@pytest.mark.parametrize("sentence", ["The fan is loud. ", "The fan is loud "])
def test_every_term_of_a_long_text_is_found_once(tagger, sentence):
    starts = range(4, 500 * len(sentence), len(sentence))
    assert found(tagger({"fan": "B"})(sentence * 500)) == [("fan", start, start + 3) for start in starts]


def test_a_term_across_two_windows_stays_whole(tagger):
    aspects = tagger({"battery": "B", "life": "I"})("battery life life " * 300)
    assert found(aspects, "term") == [("battery life life",)] * 300


def test_each_mention_has_its_own_polarity(tagger):
    extract = tagger({"screen": [("B", "positive"), ("B", "negative")]})
    aspects = extract("The screen is sharp, but the screen scratches easily.")
    assert found(aspects, "start", "end", "polarity") == [(4, 10, "positive"), (29, 35, "negative")]


def test_supplied_spans_each_get_a_polarity(tagger):
    extract = tagger({"decor": [("O", "positive")], "music": [("O", "negative")]})
    aspects = extract("Nice decor/music here.", spans=[(5, 10), (11, 16)])
    assert found(aspects, "term", "polarity") == [("decor", "positive"), ("music", "negative")]


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.lists(st.text(st.characters() | st.sampled_from("ab .\n\u0301\ud800"), max_size=200), max_size=3))
def test_terms_are_slices_of_any_text_in_order(untrained, texts):
    for text, aspects in zip(texts, untrained(texts), strict=True):
        previous_end = 0
        for term, start, end, score in found(aspects, "term", "start", "end", "score"):
            assert previous_end <= start < end <= len(text)
            assert text[start:end] == term == term.strip()
            assert any(map(str.isalnum, term)) and 0 <= score <= 1
            previous_end = end


def test_a_text_has_the_same_terms_beside_longer_ones(tiny_checkpoint):
    extract = msa_fmf.load(tiny_checkpoint, dtype="float32")
    texts = ["The fan is loud.", "We got a zesty waiter here, and superb battery life " * 20, "Lovely pasta"]
    alone = [found(extract(text), "start", "end", "polarity") for text in texts]
    assert all(alone)
    assert [found(aspects, "start", "end", "polarity") for aspects in extract(texts)] == alone


@pytest.fixture(scope="module")
def bundled():
    return msa_fmf.load()


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("  ** WOW ** The fan is loud.", [("fan", 16, 19, "negative")]),
        ("Honestly the battery life is superb.", [("battery life", 13, 25, "positive")]),
        ("The Crème  Brûlée was perfect.", [("Crème  Brûlée", 4, 17, "positive")]),
        ("We adored the bouillabaisse.", [("bouillabaisse", 14, 27, "positive")]),
        ("Good coffee.", [("coffee", 5, 11, "positive")]),
        ("It's fine. " * 400 + "The hinge broke.", [("hinge", 4404, 4409, "negative")]),
        ("Lovely pasta, dreadful waiter.", [("pasta", 7, 12, "positive"), ("waiter", 23, 29, "negative")]),
        (
            "The screen is sharp, but the screen scratches easily.",
            [("screen", 4, 10, "positive"), ("screen", 29, 35, "negative")],
        ),
        ("?", []),
    ],
    ids=lambda value: ascii(value)[-30:] if isinstance(value, str) else "",
)
def test_the_bundled_model_on_plain_sentences(bundled, text, terms):
    assert found(bundled(text), "term", "start", "end", "polarity") == terms


@pytest.mark.parametrize("sentence", ["The fan is loud. ", "The fan is loud "])
def test_the_bundled_model_on_a_long_text(bundled, sentence):
    assert found(bundled(sentence * 500), "term") == [("fan",)] * 500


def test_the_bundled_model_on_supplied_spans(bundled):
    aspects = bundled("Nice decor/music here.", spans=[(5, 10), (11, 16)])
    assert found(aspects, "term", "polarity") == [("decor", "positive"), ("music", "positive")]
