"""From a system's name to its predictions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from transformers import PreTrainedTokenizerBase, set_seed

from tag_and_correct import Extractor, TagAndCorrectModel, TagAndCorrectProcessor
from tag_and_correct.data.rows import Row
from tag_and_correct.evaluation.scoring import predict
from tag_and_correct.hardware import default_device
from tag_and_correct.training.targets import Targets

from .batches import Batch, encode, without_roles
from .folder import Folder, Result, learn_tokenizer
from .recurrent import Seq2Ast, Seq2Seq
from .settings import BUNDLED, FULL_SIZE, Settings
from .training import Watcher, train

_BASELINES = {"Seq2Seq": Seq2Seq, "Seq2Ast": Seq2Ast}
_FULL_SIZE_EXAMPLES = 20


def from_scratch(
    system: str, folder: Folder, workers: int = 1, watcher: Watcher | None = None
) -> Result:
    batches = folder.batches(workers)
    return _trained(system, folder.settings, folder.tokenizer, batches, folder.test_rows, watcher)


def full_size(folder: Folder, workers: int = 1, watcher: Watcher | None = None) -> Result:
    """A short run of the `paper` preset as it stands, to show that it trains and generates."""
    steps = folder.settings.full_size_steps
    # The preset's own rate needs its 4,000 steps of warm-up.
    settings = replace(folder.settings, steps=steps, warmup_steps=steps // 5, learning_rate=3e-4)
    config, size = settings.config(FULL_SIZE), min(settings.batch_size, 64)
    tokenizer = learn_tokenizer(config, folder.training_rows)
    targets = Targets(TagAndCorrectProcessor(tokenizer, config))
    batches = encode(folder.training_rows[: steps * size], targets, size, workers)
    examples = folder.test_rows[:_FULL_SIZE_EXAMPLES]
    return _trained(FULL_SIZE, settings, tokenizer, batches, examples, watcher)


def bundled(system: str, folder: Folder) -> Result:
    extractor = Extractor.from_pretrained()
    return _predictions(extractor, folder.test_rows, **BUNDLED[system])


def _trained(
    system: str,
    settings: Settings,
    tokenizer: PreTrainedTokenizerBase,
    batches: Sequence[Batch],
    test_rows: Sequence[Row],
    watcher: Watcher | None,
) -> Result:
    set_seed(settings.seed)
    config = settings.config(system)
    config.vocab_size = len(tokenizer)
    model = _BASELINES.get(system, TagAndCorrectModel)(config).to(default_device())
    if not config.semantic_tags:
        batches = [without_roles(batch, config) for batch in batches]
    losses = train(system, model, batches, settings, watcher)
    # A model that repeats itself stops at the longest tuple that it was shown.
    model.generation_config.max_length = 1 + max(batch["labels"].shape[1] for batch in batches)
    return _predictions(Extractor(model, tokenizer), test_rows) | {
        "parameters": sum(weights.numel() for weights in model.parameters()),
        "vocab_size": config.vocab_size,
        "steps": max(losses),
        "losses": list(losses.items()),
    }


def _predictions(extractor: Extractor, rows: Sequence[Row], **options: Any) -> Result:
    facts = predict(extractor, rows, **options)
    return {"predictions": [list(fact.fields) if fact else [""] for fact in facts]}
