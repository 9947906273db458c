"""`python train.py recipes/NAME.yaml --output_dir DIR` is `msa-fmf train`, in a form that `accelerate launch` takes."""

import sys

from msa_fmf.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
