"""`push_to_hub`, completed with what transformers would leave out."""

from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard
from transformers import PreTrainedTokenizerFast
from transformers.utils import PushToHubMixin, has_file

from .card import GENERATED, model_card
from .configuration import TagAndCorrectConfig

_TOKENIZER = "tokenizer.json"


class Publishing(PushToHubMixin):
    """One push uploads a whole checkpoint: also its tokenizer, and a card with its scores."""

    def _upload_modified_files(self, working_dir: Any, repo_id: str, *args: Any, **kw: Any) -> Any:
        folder, source = Path(working_dir), getattr(self, "name_or_path", "")
        token = kw.get("token")
        # A bare model does not hold its tokenizer, but knows where it came from.
        if not (folder / _TOKENIZER).exists() and _has_tokenizer(source, token):
            PreTrainedTokenizerFast.from_pretrained(source, token=token).save_pretrained(folder)
        # By now this is the repo's own card, or a blank one. What a person wrote there stays.
        card = folder / "README.md"
        if GENERATED in card.read_text(encoding="utf-8"):
            fresh = model_card(TagAndCorrectConfig.from_pretrained(folder), repo_id)
            earlier = ModelCard.load(card).data
            fresh.data["license"] = earlier.get("license")
            fresh.data["tags"] = sorted({*fresh.data["tags"], *(earlier.get("tags") or ())})
            fresh.save(card)
        return super()._upload_modified_files(working_dir, repo_id, *args, **kw)


def _has_tokenizer(source: str, token: Any) -> bool:
    try:
        return bool(source) and has_file(source, _TOKENIZER, token=token)
    except (OSError, ValueError):
        return False
