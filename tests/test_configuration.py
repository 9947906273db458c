import pytest
from transformers import AutoConfig

from msa_fmf.configuration_msa_fmf import FORMAT_VERSION, PAPER_VARIANTS, MsaFmfConfig
from msa_fmf.modeling_msa_fmf import MsaFmfModel

ENCODER = {"backbone": "encoder", "encoder_config": {"model_type": "bert"}}


@pytest.mark.parametrize(
    ("variant", "levels", "classifier_width"),
    [
        ("Full", [400, 200, 200, 200], 1400),
        ("w/o DE", [400, 200, 200, 200], 1000),
        ("w/o SA", [400, 200, 200, 200], 1000),
        ("w/o DE/SA", [400, 200, 200, 200], 600),
        ("BiLSTMs_G", [300, 100, 200, 200], 200),
        ("BiLSTMs_D", [100, 100, 200, 200], 200),
    ],
)
def test_the_papers_variants_have_its_widths(variant, levels, classifier_width):
    config = MsaFmfConfig(vocab_size=10, ngram_buckets=10, **PAPER_VARIANTS[variant])
    fusion = MsaFmfModel(config).fusion
    assert config.level_sizes == levels
    assert fusion.classifier.weight.shape == (3, classifier_width)
    if variant in ("Full", "w/o DE"):
        assert fusion.w_sa.weight.shape == (400, 1000)
    else:
        assert fusion.w_sa is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"backbone": "cnn"}, "backbone='cnn' must be"),
        ({"head": "span"}, "head='span' must be"),
        ({"attention_heads": 7}, r"attention_heads=7 .* 400 \+ 200 \+ 200 \+ 200 = 1000"),
        ({"attention_heads": 0}, "attention_heads=0"),
        ({"classifier_sees": []}, r"classifier_sees=\[\]"),
        ({"classifier_sees": "attention"}, "classifier_sees='attention'"),
        ({"classifier_sees": ["lower_layers"], "lstm_layers": 1}, "needs several layers"),
        (
            {"general_vector_size": 0, "domain_vector_size": 0},
            "general_vector_size=0 and domain_vector_size=0",
        ),
        ({"lstm_size": 50}, "lstm_size=50"),
        ({"dropout": 1.0}, "dropout=1.0"),
        ({"window": 8}, "window=8"),
        ({"score_calibration": [1.0]}, r"score_calibration=\[1.0\]"),
        ({"id2label": {0: "B-ASP", 1: "I-ASP", 2: "O"}}, "id2label=.* in that order"),
        ({"num_labels": 5}, "id2label="),
        ({"backbone": "encoder"}, "needs an encoder_config"),
        ({**ENCODER, "backbone": "bilstm"}, "takes no encoder_config"),
        ({**ENCODER, "encoder_layers": [13]}, r"encoder_layers=\[13\] .* 12 layers"),
        ({**ENCODER, "encoder_layers": [0]}, r"encoder_layers=\[0\]"),
        ({**ENCODER, "window": 512}, "window=512 .* 512 positions"),
        ({"format_version": FORMAT_VERSION + 1}, "Upgrade msa-fmf"),
    ],
)
def test_a_config_that_cannot_work_is_refused_with_its_values(settings, message):
    with pytest.raises(ValueError, match=message):
        MsaFmfConfig(**settings)


def test_an_override_at_loading_is_checked_too(tiny_bilstm):
    with pytest.raises(ValueError, match="attention_heads=7"):
        MsaFmfModel.from_pretrained(tiny_bilstm, attention_heads=7)


def test_a_saved_config_holds_its_encoders(tmp_path):
    encoder = AutoConfig.for_model("distilbert", dim=48, n_layers=3)
    MsaFmfConfig(backbone="encoder", encoder_config=encoder, language="es").save_pretrained(tmp_path)
    config = MsaFmfConfig.from_pretrained(tmp_path)
    assert (config.encoder_config.model_type, config.level_sizes) == ("distilbert", [48, 48])
    assert (config.language, config.format_version) == ("es", FORMAT_VERSION)
