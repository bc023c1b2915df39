"""The model. This folder imports nothing else of the package, so it can be a Hub's remote code."""

from .configuration import TagAndCorrectConfig
from .modeling import TagAndCorrectModel
from .processing import TagAndCorrectProcessor

__all__ = ["TagAndCorrectConfig", "TagAndCorrectModel", "TagAndCorrectProcessor"]
