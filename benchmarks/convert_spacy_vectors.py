"""Writes a spaCy model's vectors as a binary word2vec file, most frequent words first. Needs spaCy."""

import argparse
from pathlib import Path

from spacy.vocab import Vocab


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a folder with an unpacked spaCy model somewhere inside")
    parser.add_argument("output", type=Path, help="the file to write, ending in .bin")
    arguments = parser.parse_args()

    vocab = Vocab().from_disk(next(arguments.model.rglob("key2row")).parent)
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    words = sorted((word for word in rows if word.split() == [word]), key=rows.__getitem__)
    with arguments.output.open("wb") as output:
        output.write(f"{len(words)} {vocab.vectors.shape[1]}\n".encode())
        for word in words:
            output.write(
                word.encode() + b" " + vocab.vectors.data[rows[word]].astype("<f4").tobytes() + b"\n"
            )


if __name__ == "__main__":
    main()
