"""Pack a trained checkpoint for shipping: `python -m tag_and_correct.training.export FROM TO`."""

import argparse
import json
import shutil
from pathlib import Path

from huggingface_hub import split_torch_state_dict_into_shards
from safetensors.torch import save_file
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import SAFE_WEIGHTS_INDEX_NAME

from ..checkpoints import load_checkpoint
from ..errors import InputError, exit_status
from ..model.card import model_card


def export(source: Path, target: Path, with_code: bool = False) -> None:
    """Store the weights in half precision and in small shards. They still load as float32.

    The word embeddings get their own file, which git stores once as long as they stay frozen.
    """
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target} is not empty")
    model, tokenizer = load_checkpoint(source)
    for part in (model.generation_config, tokenizer):
        part.save_pretrained(target)
    vars(model.config).pop("auto_map", None)
    if with_code:
        for saved in (model, model.config):
            custom_object_save(saved, target, config=model.config)  # type: ignore[arg-type]
        model_card(model.config, target.name).save(target / "README.md")
    model.config.to_json_file(target / "config.json")
    words = model.get_input_embeddings().weight
    (words_name,) = (name for name, weight in model.named_parameters() if weight is words)
    weights = {name: weight.half() for name, weight in model.state_dict().items()}
    layers = {name: weight for name, weight in weights.items() if name != words_name}
    shards = split_torch_state_dict_into_shards(
        layers, filename_pattern="layers{suffix}.safetensors", max_shard_size="30MB"
    ).filename_to_tensors
    shards["word-embeddings.safetensors"] = [words_name]
    for file, names in shards.items():
        save_file({name: weights[name] for name in names}, target / file, {"format": "pt"})
        # safetensors writes for the owner alone.
        shutil.copymode(target / "config.json", target / file)
    index = {
        "metadata": {"total_size": sum(weight.nbytes for weight in weights.values())},
        "weight_map": {name: file for file, names in shards.items() for name in names},
    }
    (target / SAFE_WEIGHTS_INDEX_NAME).write_text(json.dumps(index, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--with-code", action="store_true", help="add remote code and a card")
    raise SystemExit(exit_status(lambda: export(**vars(parser.parse_args()))))
