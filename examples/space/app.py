"""`msa-fmf demo` as a Hugging Face Space, which sets the address to listen on in the environment."""

import os

import msa_fmf
from msa_fmf.demo import serve

if __name__ == "__main__":
    serve(msa_fmf.load(os.environ.get("MODEL")), host=None)
