"""Shared fixtures. None needs a network, and torch is imported only by those that use it."""

from threading import Thread

import pytest
from fake_hub import FakeHub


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
def hub(monkeypatch, tmp_path_factory):
    """An empty Hub on loopback, which this process and those that it starts use, with an empty cache."""
    from huggingface_hub import constants, hf_api

    home = tmp_path_factory.mktemp("hf-home")
    with FakeHub() as server:
        settings = {
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_OFFLINE": False,
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_TOKEN", "hf_for_the_fake_hub")
        # The client read its endpoint when it was imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(hf_api.api, "endpoint", server.url)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
