"""`msa-fmf train` as a script, for `python train.py` and `accelerate launch train.py`."""

import sys

from msa_fmf.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
