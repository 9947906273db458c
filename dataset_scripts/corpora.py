"""The benchmark corpora: who labelled them, their terms of use, and their files."""

import os
from dataclasses import dataclass

from .downloads import CorpusFile


@dataclass(frozen=True)
class Corpus:
    title: str
    credit: str
    terms: str
    language: str
    files: dict[str, CorpusFile]  # by split: train, validation, test


def corpus_file(source: str | os.PathLike[str], split: str) -> CorpusFile | None:
    """The file that `14l` or `14l:test` stands for, or None if `source` names no corpus."""
    name, _, named_split = os.fspath(source).lower().partition(":")
    if name not in CORPORA:
        return None
    files, split = CORPORA[name].files, named_split or split
    if split not in files:
        raise ValueError(f"the corpus {name} has no {split} split; it has {', '.join(files)}")
    return files[split]


def _file(name: str, repository: str, path: str, sha256: str) -> CorpusFile:
    return CorpusFile(name, f"https://raw.githubusercontent.com/{repository}/{path}", sha256)


SEMEVAL_2014 = "Pontiki et al., SemEval-2014 Task 4"
SEMEVAL_2015 = "Pontiki et al., SemEval-2015 Task 12"
SEMEVAL_2016 = "Pontiki et al., SemEval-2016 Task 5"
MAMS = 'Jiang et al. 2019, "A Challenge Dataset and Effective Models for Aspect-Based Sentiment Analysis"'
OATS = 'Chebolu et al. 2024, "OATS: A Challenge Dataset for Opinion Aspect Target Sentiment Joint Detection"'
RESEARCH_ONLY = "released for research; treat as non-commercial"
NO_LICENCE = "no licence stated; treat as for research only"

# GitHub repositories, each at a fixed commit. SemEval's are third parties' copies.
SEMEVAL_MIRROR = "davidsbatista/Aspect-Based-Sentiment-Analysis/1d9c8ec1131993d924e96676fa212db6b53cb870"
TEST_2014_MIRROR = "wwz58/TSA/5a17e08b284e24fdbed0c6a2f2f597a1e72e6241"
TEST_2016_MIRROR = "magizbox/semeval-2016-task-5/5443815ed06bd9bfec57b4ce187f341b08eceb81"
MULTILINGUAL_MIRROR = "biba10/Generative-Cross-lingual-ABSA/afe2d41f1f48308826a9c047d9ef161577e3fd28"
MAMS_REPOSITORY = "siat-nlp/MAMS-for-ABSA/cddcdb0f423b3fdb2c76b70744737abed3a00d17"
OATS_REPOSITORY = "RiTUAL-UH/OATS-ABSA/2089631462f06fc0d0ac07186fa65236e19784ce"

CORPORA = {
    "14l": Corpus(
        "SemEval-2014 laptops",
        SEMEVAL_2014,
        RESEARCH_ONLY,
        "en",
        {
            "train": _file(
                "semeval2014/laptops_train.xml",
                SEMEVAL_MIRROR,
                "datasets/ABSA-SemEval2014/Laptop_Train_v2.xml",
                "efec2ed73b4efb83b47c697114d800149c558118884afa80362a6e975ba7248c",
            ),
            "test": _file(
                "semeval2014/laptops_test.xml",
                TEST_2014_MIRROR,
                "data/Laptops_Test_Gold.xml",
                "aa3a30c9dd7e0eacf9b69e898eb4118a36c1b4f391a30a08dfc41a38d8b8745b",
            ),
        },
    ),
    "14r": Corpus(
        "SemEval-2014 restaurants",
        SEMEVAL_2014,
        RESEARCH_ONLY,
        "en",
        {
            "train": _file(
                "semeval2014/restaurants_train.xml",
                SEMEVAL_MIRROR,
                "datasets/ABSA-SemEval2014/Restaurants_Train_v2.xml",
                "223601da1bded6caa4ef9cf91a7007578141ca6d8ed50d5a5c217565f89d2fc5",
            ),
            "test": _file(
                "semeval2014/restaurants_test.xml",
                TEST_2014_MIRROR,
                "data/Restaurants_Test_Gold.xml",
                "9425ef4a80db79484cc39af92abd79290c3e5cc2a43ae5afda884a0154b6dff1",
            ),
        },
    ),
    "15r": Corpus(
        "SemEval-2015 restaurants",
        SEMEVAL_2015,
        RESEARCH_ONLY,
        "en",
        {
            "train": _file(
                "semeval2015/restaurants_train.xml",
                SEMEVAL_MIRROR,
                "datasets/ABSA-SemEval2015/ABSA-15_Restaurants_Train_Final.xml",
                "813c3bf02cfdce98e1eccac93eca46e0123ebd8a2848a506d18bd3c1be9037df",
            ),
            "test": _file(
                "semeval2015/restaurants_test.xml",
                SEMEVAL_MIRROR,
                "datasets/ABSA-SemEval2015/ABSA15_Restaurants_Test.xml",
                "26085008a5182381504fefdb7b56654baccd08851c900e6b05452055d9cfede9",
            ),
        },
    ),
    "16r": Corpus(
        "SemEval-2016 restaurants",
        SEMEVAL_2016,
        RESEARCH_ONLY,
        "en",
        {
            "train": _file(
                "semeval2016/restaurants_en_train.xml",
                SEMEVAL_MIRROR,
                "datasets/ABSA-SemEval2016/Training_Data/ABSA16_Restaurants_Train_SB1_v2.xml",
                "94dbfd15d8cc344d603d101aea2a4006cc3b66a5f9f45a93fa2ee365a76fa015",
            ),
            "test": _file(
                "semeval2016/restaurants_en_test.xml",
                TEST_2016_MIRROR,
                "data/EN_REST_SB1_TEST.xml.gold",
                "46a819bfa8d808febc928a1f8b79d619a87ca860dfd1c7d945048950ee5ee43a",
            ),
        },
    ),
    "16r-es": Corpus(
        "SemEval-2016 restaurants, Spanish",
        SEMEVAL_2016,
        RESEARCH_ONLY,
        "es",
        {
            "train": _file(
                "semeval2016/restaurants_es_train.xml",
                MULTILINGUAL_MIRROR,
                "data/es/train.xml",
                "a778173e1290e0f0ed9ec83e4a948352c20c038e8162d6592a2370e44e252b19",
            ),
            "validation": _file(
                "semeval2016/restaurants_es_dev.xml",
                MULTILINGUAL_MIRROR,
                "data/es/dev.xml",
                "6ac79482acc73cfd79c5bde6d83b58d8b51864a52f26e93209c0edda931d99c4",
            ),
            "test": _file(
                "semeval2016/restaurants_es_test.xml",
                MULTILINGUAL_MIRROR,
                "data/es/test.xml",
                "393ab9b3ea2f745e5d6d8ba598915e669200272695ea8c0ddd1b80b4577afb85",
            ),
        },
    ),
    "16r-ru": Corpus(
        "SemEval-2016 restaurants, Russian",
        SEMEVAL_2016,
        RESEARCH_ONLY,
        "ru",
        {
            "train": _file(
                "semeval2016/restaurants_ru_train.xml",
                MULTILINGUAL_MIRROR,
                "data/ru/train.xml",
                "8f80c641f65c193d6e5b0a8b2417ee9d0a9d95024f41008a7af1d94300ac11ae",
            ),
            "validation": _file(
                "semeval2016/restaurants_ru_dev.xml",
                MULTILINGUAL_MIRROR,
                "data/ru/dev.xml",
                "499db98ed96b8bffe226d03246008765d854969f2002934f64e31b3147900a88",
            ),
            "test": _file(
                "semeval2016/restaurants_ru_test.xml",
                MULTILINGUAL_MIRROR,
                "data/ru/test.xml",
                "cecb165ef2d3072e1bd4d9fb019c083a7740d739137c9524be921b9808c7f6fc",
            ),
        },
    ),
    "mams": Corpus(
        "MAMS",
        MAMS,
        "Apache-2.0",
        "en",
        {
            "train": _file(
                "mams_atsa/train.xml",
                MAMS_REPOSITORY,
                "data/MAMS-ATSA/raw/train.xml",
                "26ba39142b28169ebc80408294f4e27493bd1e127c6aa2e85ab4bc750bf8017a",
            ),
            "validation": _file(
                "mams_atsa/val.xml",
                MAMS_REPOSITORY,
                "data/MAMS-ATSA/raw/val.xml",
                "5b7d225e2f9482a3814f15aed04ff8323105171a47d22d9899d871c4e0ba86ca",
            ),
        },
    ),
    "oats-hotels": Corpus(
        "OATS hotels",
        OATS,
        NO_LICENCE,
        "en",
        {
            "train": _file(
                "oats/Hotels_corr.xml",
                OATS_REPOSITORY,
                "data/hotels/quads/Hotels_corr.xml",
                "fec1c10833f93fdfc499fe57aab621ab376477b980ca16f0db3e55218aa80c65",
            ),
        },
    ),
    "oats-courses": Corpus(
        "OATS courses",
        OATS,
        NO_LICENCE,
        "en",
        {
            "train": _file(
                "oats/Coursera.xml",
                OATS_REPOSITORY,
                "data/coursera/quads/Coursera.xml",
                "5d78a362311a756ee6eee11eee17b839158ee9579a3ad8b960bbcde22081315b",
            ),
        },
    ),
    "oats-food": Corpus(
        "OATS food",
        OATS,
        NO_LICENCE,
        "en",
        {
            "train": _file(
                "oats/Amazon_FF.xml",
                OATS_REPOSITORY,
                "data/amazon_ff/quads/Amazon_FF.xml",
                "2f7a0c2cb1d48a80b9222232de6240148defa4cf137cabf9acbee9814722f923",
            ),
        },
    ),
}
