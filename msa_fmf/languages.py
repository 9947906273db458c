"""Notices when most reviews are not in the model's language."""

import random
import re
from collections import Counter

_SAMPLE_TEXTS = 200
_SAMPLE_CHARACTERS = 400
_LEAST_CONFIDENCE = 0.5

_ONLY_ENGLISH = re.compile(r"\b(?:the|and|this|with|very|it|you|but|not)\b", re.IGNORECASE)


class LanguageCheck:
    """Keeps an even sample of the texts that it is shown, as a file may be sorted by country."""

    def __init__(self) -> None:
        self._sample: list[str] = []
        self._seen = 0
        self._random = random.Random(0).random

    def add(self, text: str) -> None:
        if not text:
            return
        self._seen += 1
        if self._seen <= _SAMPLE_TEXTS:
            self._sample.append(text[:_SAMPLE_CHARACTERS])
        elif (place := self._random() * self._seen) < _SAMPLE_TEXTS:
            self._sample[int(place)] = text[:_SAMPLE_CHARACTERS]

    def notice(self, model_language: str | None) -> str | None:
        if not model_language or not self._sample:
            return None
        expected = re.split("[-_]", model_language.lower())[0]
        # The identifier takes half a second to load, which plainly English files are spared.
        english = sum(bool(_ONLY_ENGLISH.search(text)) for text in self._sample)
        if expected == "en" and 2 * english > len(self._sample):
            return None
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
        guesses = map(identifier.classify, self._sample)
        found = Counter(language for language, confidence in guesses if confidence >= _LEAST_CONFIDENCE)
        # Texts too short to tell have no vote, and a few votes do not speak for a whole file.
        own = found.pop(expected, 0)
        if expected not in identifier.labels or found.total() <= max(own, len(self._sample) / 4):
            return None
        return (
            f"most of the reviews are not in the model's language ({expected}); the commonest other is "
            f"{found.most_common(1)[0][0]}. Expect missed and wrong terms. Translate the reviews, or train a "
            "model on labelled reviews in their language with `msa-fmf train`, on a multilingual encoder "
            "such as xlm-roberta-base, and pass it as --model"
        )
