"""The settings of an MSA-FMF model."""

from dataclasses import field
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from .spans_msa_fmf import POLARITIES, TAGS

__all__ = ["FEATURES", "FORMAT_VERSION", "PAPER_VARIANTS", "POLARITIES", "TAGS", "MsaFmfConfig"]

FORMAT_VERSION = 1
HEADS = ("softmax", "constrained", "crf")
FEATURES = ("vectors", "lower_layers", "last_layer", "attention")

# The rows of Table 1 in Chen et al. 2022: `MsaFmfConfig(**PAPER_VARIANTS["w/o SA"])`.
PAPER_VARIANTS: dict[str, dict[str, Any]] = {
    "BiLSTMs_G": {"classifier_sees": ["last_layer"], "domain_vector_size": 0},
    "BiLSTMs_D": {"classifier_sees": ["last_layer"], "general_vector_size": 0},
    "w/o DE": {"classifier_sees": ["lower_layers", "last_layer", "attention"]},
    "w/o SA": {"classifier_sees": ["vectors", "lower_layers", "last_layer"]},
    "w/o DE/SA": {"classifier_sees": ["lower_layers", "last_layer"]},
    "Full": {},
}


class MsaFmfConfig(PreTrainedConfig):
    """The defaults are the paper's model.

    Args:
        backbone: `"bilstm"` or `"encoder"`.
        head: `"softmax"`, `"crf"` or `"constrained"`. The last learns as a softmax does, and then picks the
            likeliest tagging in which every term opens with B.
        polarity: Whether the model also says if each term is praised or criticised.
        language: The language of its training text, such as `"en"`.
        classifier_sees: Some of `"vectors"` (the word vectors, or an encoder's embeddings), `"lower_layers"`,
            `"last_layer"` and `"attention"`. Attention always reads every level.
        attention_heads, attention_size: The paper's m, and the width of its `a`.
        dropout: On the word vectors and on the final features.
        window: The most pieces that the model reads at once. A longer sentence gets overlapping windows.
        freeze_vectors: Keeps the word vectors, or an encoder's word embeddings, out of training.
        general_vector_size, domain_vector_size: Either may be 0, to do without those vectors.
        ngram_buckets: Rows in the table of character n-grams that gives vectors to unknown words.
        lstm_size, lstm_layers: The width of each layer, both directions together, and their number.
        encoder_config: The encoder's own config.
        encoder_layers: The encoder's layers to fuse, counted from 1, or from the top if negative.
        score_calibration: The slope and intercept applied to the log-odds of a term's raw score.
        polarity_temperature: Divides the polarity logits.
    """

    model_type = "msa-fmf"
    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, "roberta", optional=True)}
    # Leaves the Trainer's `compute_metrics` with the tag logits alone, as for any token classifier.
    keys_to_ignore_at_inference: ClassVar = ["polarity_logits"]

    format_version: int = FORMAT_VERSION
    backbone: str = "bilstm"
    head: str = "softmax"
    polarity: bool = False
    language: str | None = None
    classifier_sees: list[str] = field(default_factory=lambda: list(FEATURES))
    attention_heads: int = 8
    attention_size: int = 400
    dropout: float = 0.5
    window: int = 160
    freeze_vectors: bool = True
    vocab_size: int = 1000
    general_vector_size: int = 300
    domain_vector_size: int = 100
    ngram_buckets: int = 30000
    lstm_size: int = 200
    lstm_layers: int = 3
    encoder_config: Any = None
    encoder_layers: list[int] = field(default_factory=lambda: [-1])
    score_calibration: list[float] = field(default_factory=lambda: [1.0, 0.0])
    polarity_temperature: float = 1.0

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format version {self.format_version}, and this code reads versions "
                f"up to {FORMAT_VERSION}. Upgrade msa-fmf to open it."
            )
        self.id2label = self.id2label or dict(enumerate(TAGS))
        self.label2id = {tag: index for index, tag in enumerate(TAGS)}
        super().__post_init__(**kwargs)
        model = "modeling_msa_fmf.MsaFmfModel"
        self.auto_map = {
            "AutoConfig": "configuration_msa_fmf.MsaFmfConfig",
            "AutoModel": model,
            "AutoModelForTokenClassification": model,
        }
        self.custom_pipelines = {
            "aspect-extraction": {"impl": "pipeline_msa_fmf.AspectExtractionPipeline", "pt": ["AutoModel"]}
        }
        self.check()

    @property
    def level_sizes(self) -> list[int]:
        """The width of each level of features: the vectors first, then the layers from the bottom up."""
        if self.backbone == "encoder":
            return [self.encoder_config.hidden_size] * (1 + len(self.encoder_layers))
        vector_sizes = [size for size in (self.general_vector_size, self.domain_vector_size) if size]
        first_layer = len(vector_sizes) * self.lstm_size // 2
        return [sum(vector_sizes), first_layer, *[self.lstm_size] * (self.lstm_layers - 1)]

    def check(self) -> None:
        """Raises a `ValueError`, with the values that disagree, unless a model can be built from these."""
        self._require(self.backbone in ("bilstm", "encoder"), "must be 'bilstm' or 'encoder'", "backbone")
        self._require(self.head in HEADS, f"must be one of {HEADS}", "head")
        tags = [tag for _, tag in sorted((self.id2label or {}).items())]
        self._require(tuple(tags) == TAGS, f"must be {TAGS}, in that order", "id2label")
        seen = set(self.classifier_sees)
        self._require(bool(seen) and seen <= set(FEATURES), f"must be some of {FEATURES}", "classifier_sees")
        self._require(0 <= self.dropout < 1, "must be at least 0 and below 1", "dropout")
        self._require(self.window >= 32, "must be at least 32", "window")
        for name in ("attention_heads", "attention_size", "vocab_size", "ngram_buckets", "lstm_layers"):
            self._require(getattr(self, name) > 0, "must be positive", name)
        self._require(self.polarity_temperature > 0, "must be positive", "polarity_temperature")
        self._require(
            len(self.score_calibration) == 2, "must be a slope and an intercept", "score_calibration"
        )
        if self.backbone == "encoder":
            self._check_encoder()
        else:
            self._check_bilstm()
        sizes = self.level_sizes
        self._require(seen != {"lower_layers"} or len(sizes) > 2, "needs several layers", "classifier_sees")
        self._require(
            "attention" not in seen or sum(sizes) % self.attention_heads == 0,
            f"must divide the width of the joined levels, {' + '.join(map(str, sizes))} = {sum(sizes)}",
            "attention_heads",
        )

    def _check_bilstm(self) -> None:
        self._require(self.encoder_config is None, "takes no encoder_config", "backbone")
        self._require(self.lstm_size > 0 and self.lstm_size % 4 == 0, "must be a multiple of 4", "lstm_size")
        sizes = (self.general_vector_size, self.domain_vector_size)
        self._require(
            min(sizes) >= 0 and max(sizes) > 0,
            "must give some vectors",
            "general_vector_size",
            "domain_vector_size",
        )

    def _check_encoder(self) -> None:
        self._require(self.encoder_config is not None, "needs an encoder_config", "backbone")
        depth = self.encoder_config.num_hidden_layers
        self._require(
            bool(self.encoder_layers) and all(1 <= abs(layer) <= depth for layer in self.encoder_layers),
            f"must be among the encoder's {depth} layers",
            "encoder_layers",
        )
        # The RoBERTa family keeps its first two positions for padding.
        positions = getattr(self.encoder_config, "max_position_embeddings", self.window + 2)
        self._require(
            self.window <= positions - 2, f"must be 2 below the encoder's {positions} positions", "window"
        )

    def _require(self, holds: bool, rule: str, *names: str) -> None:
        if not holds:
            raise ValueError(f"{' and '.join(f'{name}={getattr(self, name)!r}' for name in names)} {rule}")


MsaFmfConfig.register_for_auto_class()
