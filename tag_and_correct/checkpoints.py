"""Opening a checkpoint: the bundled one, a folder or a Hub id."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import logging

from .errors import InputError
from .model import TagAndCorrectConfig, TagAndCorrectModel
from .model.configuration import NewerFormat

BUNDLED_CHECKPOINT = str(Path(__file__).parent / "bundled" / "checkpoint")


def load_checkpoint(name: str | Path) -> tuple[TagAndCorrectModel, PreTrainedTokenizerBase]:
    name = str(name)
    bars_were_on = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        settings, _ = TagAndCorrectConfig.get_config_dict(name)
        if settings.get("model_type") != TagAndCorrectConfig.model_type:
            raise InputError("it is not a tag-and-correct checkpoint")
        loaded: Any = TagAndCorrectModel.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True
        )
        model, found = loaded
        if found["missing_keys"]:
            raise InputError(f"it lacks weights, such as {min(found['missing_keys'])}")
        return model, AutoTokenizer.from_pretrained(name)
    except Exception as error:
        # The Hub client, safetensors and tokenizers share no narrower error type.
        cause = str(error).partition("\n")[0]
        if not Path(name).exists() and not isinstance(error, InputError | NewerFormat):
            cause = "there is no such folder, and no such model could be had from the Hub"
        raise InputError(f"cannot load the model {name!r}: {cause}") from error
    finally:
        if bars_were_on:
            logging.enable_progress_bar()
