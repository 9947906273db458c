"""Shared fixtures. None needs a network, and torch is imported only by those that use it."""

import pytest
from fake_hub import serving_hub


@pytest.fixture(scope="session")
def base_encoders(tmp_path_factory):
    """For each tokenizer family, a folder with a tiny plain encoder."""
    import tiny

    return {
        family: tiny.save_base_encoder(family, tmp_path_factory.mktemp(family)) for family in tiny.FAMILIES
    }


@pytest.fixture(scope="session")
def tiny_base_encoder(base_encoders):
    """A folder with a tiny plain RoBERTa and its tokenizer, which stands in for an encoder on the Hub."""
    return base_encoders["roberta"]


@pytest.fixture(scope="session")
def tiny_bilstm(tmp_path_factory):
    """A checkpoint folder, with the softmax head and polarity, that has learned `tiny.ROWS`."""
    import tiny

    tokenizer = tiny.bilstm_tokenizer()
    return tiny.save_trained(tiny.new_model(tokenizer), tokenizer, tmp_path_factory.mktemp("bilstm"))


@pytest.fixture(scope="session")
def tiny_encoder(tiny_base_encoder, tmp_path_factory):
    """A checkpoint folder, with the CRF head and polarity, that has learned `tiny.ROWS`."""
    import tiny

    from msa_fmf.training.tokenizers import encoder_tokenizer

    tokenizer = encoder_tokenizer(str(tiny_base_encoder))
    model = tiny.new_model(tokenizer, tiny_base_encoder, head="crf")
    return tiny.save_trained(model, tokenizer, tmp_path_factory.mktemp("encoder"))


@pytest.fixture(params=["tiny_bilstm", "tiny_encoder"])
def tiny_checkpoint(request):
    """Each of the two in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def hub(tmp_path_factory):
    """An empty Hub on loopback, which this process and those that it starts use, with an empty cache."""
    with serving_hub(tmp_path_factory.mktemp("hf-home")) as server:
        yield server
