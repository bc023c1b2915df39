"""Question-aware open information extraction: the one fact that answers a question."""

from transformers import AutoConfig, AutoModel

from .assertions import Assertion, Phrase
from .checkpoints import BUNDLED_CHECKPOINT
from .errors import InputError
from .extractor import Extractor
from .model import TagAndCorrectConfig, TagAndCorrectModel, TagAndCorrectProcessor

__version__ = "0.1.0"
__all__ = [
    "BUNDLED_CHECKPOINT",
    "Assertion",
    "Extractor",
    "InputError",
    "Phrase",
    "TagAndCorrectConfig",
    "TagAndCorrectModel",
    "TagAndCorrectProcessor",
]

AutoConfig.register(TagAndCorrectConfig.model_type, TagAndCorrectConfig)
AutoModel.register(TagAndCorrectConfig, TagAndCorrectModel)
# Saving then writes the model's code beside its weights, for those who lack the package.
TagAndCorrectConfig.register_for_auto_class()
TagAndCorrectModel.register_for_auto_class()
