"""Tiny tokenizers, encoders and checkpoints, built offline from a few made-up sentences."""

import json
import string
from itertools import product

import numpy as np
import torch
import transformers
from tokenizers import pre_tokenizers

from msa_fmf.configuration_msa_fmf import MsaFmfConfig
from msa_fmf.modeling_msa_fmf import MsaFmfModel
from msa_fmf.pipeline_msa_fmf import AspectExtractionPipeline
from msa_fmf.spans_msa_fmf import tag_words
from msa_fmf.training.tokenizers import piece_roles, word_tokenizer
from msa_fmf.words_msa_fmf import WordSplitter, split_words

FAMILIES = ("bert", "roberta", "xlm-roberta")
TERMS = ("pasta", "waiter", "screen", "fan", "coffee", "battery life")
OPINIONS = {"superb": "positive", "lovely": "positive", "dreadful": "negative", "loud": "negative"}


def _row(template, term, opinion):
    text = template.format(term=term, opinion=opinion)
    start = text.index(term)
    return {
        "text": text,
        "aspects": [{"start": start, "end": start + len(term), "polarity": OPINIONS[opinion]}],
    }


TEMPLATES = ("The {term} is {opinion}.", "We got a {opinion} {term} here!")
ROWS = [_row(*parts) for parts in product(TEMPLATES, TERMS, OPINIONS)]
WORDS = sorted({word for row in ROWS for word in split_words(row["text"])})


def base_tokenizer(family):
    """A stock tokenizer of the family, which knows `WORDS` and spells other words."""
    letters = list(string.ascii_letters + string.digits + string.punctuation + "é")
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    if family == "bert":
        pieces = [
            "[PAD]",
            "[UNK]",
            "[CLS]",
            "[SEP]",
            "[MASK]",
            *WORDS,
            *letters,
            *(f"##{x}" for x in letters),
        ]
        return transformers.BertTokenizer(_numbered(pieces), do_lower_case=False)
    if family == "roberta":
        merges = dict.fromkeys((f"Ġ{word[:n]}", word[n]) for word in WORDS for n in range(len(word)))
        pieces = [*special, *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
        return transformers.RobertaTokenizer(_numbered(pieces), list(merges))
    pieces = [*special, "▁", *(f"▁{word}" for word in WORDS), *letters]
    return transformers.XLMRobertaTokenizer([(piece, -1.0) for piece in pieces])


def _numbered(pieces):
    return {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}


def save_base_encoder(family, folder):
    """A plain encoder with random weights, laid out like one on the Hub."""
    tokenizer = base_tokenizer(family)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=514,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def bilstm_tokenizer():
    return word_tokenizer([word.lower() for word in WORDS], "", lowercase=True)


def new_model(tokenizer, base_encoder=None, **settings):
    """An untrained model: a BiLSTM, or one on the encoder in the folder `base_encoder`."""
    sizes = {"general_vector_size": 16, "domain_vector_size": 8, "lstm_size": 16, "ngram_buckets": 101}
    if base_encoder:
        encoder_config = json.loads((base_encoder / "config.json").read_text())
        sizes = {"backbone": "encoder", "encoder_config": encoder_config, "encoder_layers": [1, 2]}
    shared = {"vocab_size": len(tokenizer), "attention_heads": 2, "attention_size": 8, "dropout": 0.1}
    torch.manual_seed(0)
    model = MsaFmfModel(MsaFmfConfig(**{"polarity": True, "language": "en", **shared, **sizes, **settings}))
    model.piece_roles.copy_(torch.from_numpy(piece_roles(tokenizer)))
    return model.eval()


def save_trained(model, tokenizer, folder):
    """Teaches `model` the sentences in `ROWS`, so that it finds terms and its decisions are no near ties."""
    splitter = WordSplitter(tokenizer, model.piece_roles.numpy(), model.config.window)
    words = splitter.split([row["text"] for row in ROWS])
    input_ids, mask = splitter.inputs(words, words.text_bounds[:-1], words.text_bounds[1:])
    tags, polarities, _ = tag_words(words, [row["aspects"] for row in ROWS])
    targets = np.full((2, *input_ids.shape), -100)
    targets[:, (model.piece_roles.numpy()[input_ids] == 1) & (mask == 1)] = tags, polarities
    batch = [torch.from_numpy(part) for part in (input_ids, mask, *targets)]
    with torch.no_grad():
        for table in model.backbone.vectors.parameters():
            table.normal_()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(60):
        optimizer.zero_grad()
        model(*batch).loss.backward()
        optimizer.step()
    AspectExtractionPipeline(model, tokenizer).save_pretrained(folder)
    return folder
