"""Question-aware open information extraction: the one fact that answers a question."""

from typing import TYPE_CHECKING, Any

from transformers import AutoConfig, AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from .assertions import Assertion, Phrase
from .checkpoints import BUNDLED_CHECKPOINT
from .errors import InputError
from .extractor import Extractor
from .model import TagAndCorrectConfig, TagAndCorrectModel, TagAndCorrectProcessor
from .model.card import TASK
from .pipeline import QuestionAwareOpenIEPipeline

if TYPE_CHECKING:
    from .data.webassertions import WebAssertions, load_webassertions

__version__ = "0.3.0"
__all__ = [
    "BUNDLED_CHECKPOINT",
    "Assertion",
    "Extractor",
    "InputError",
    "Phrase",
    "QuestionAwareOpenIEPipeline",
    "TagAndCorrectConfig",
    "TagAndCorrectModel",
    "TagAndCorrectProcessor",
    "WebAssertions",
    "load_webassertions",
]

AutoConfig.register(TagAndCorrectConfig.model_type, TagAndCorrectConfig)
AutoModel.register(TagAndCorrectConfig, TagAndCorrectModel)
# Saving then writes the model's code beside its weights, for those who lack the package.
TagAndCorrectConfig.register_for_auto_class()
TagAndCorrectModel.register_for_auto_class()
PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=QuestionAwareOpenIEPipeline,
    pt_model=AutoModel,
    default={"model": (BUNDLED_CHECKPOINT, "main")},
    type="text",
)


def __getattr__(name: str) -> Any:
    """The loader is imported on first use, as `datasets` takes seconds."""
    if name not in ("WebAssertions", "load_webassertions"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .data import webassertions

    return getattr(webassertions, name)
