"""The three models that Chen et al. compare theirs with, written from their authors' descriptions.

Each is an `MsaFmfModel` with other layers above the word vectors, so one trainer and scorer serve all.
"""

from .cmla import Cmla
from .de_cnn import DeCnn
from .tha_stn import ThaStn

__all__ = ["Cmla", "DeCnn", "ThaStn"]
