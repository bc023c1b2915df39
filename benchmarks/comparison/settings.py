"""What a comparison is run with, and which systems it has."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tag_and_correct import TagAndCorrectConfig

PAPER_PRESET = Path(__file__).parents[2] / "hub_configs" / "paper"

FULL_MODEL = "Tagging + Correction"
# Each system that is trained here, with its changes to the config.
FROM_SCRATCH: dict[str, dict[str, Any]] = {
    "Seq2Seq": {},
    "Seq2Ast": {},
    "Tagging only": {"decoder_layers": 0},
    FULL_MODEL: {},
    "without question": {"reads_question": False},
    "without semantic tags": {"semantic_tags": False},
}
EXTRACTIVE = "Extractive"
# With their decoding options.
BUNDLED = {"Bundled": {}, "Bundled without corrector": {"tagging_only": True}}
FULL_SIZE = "Full size"
SYSTEMS = [*FROM_SCRATCH, EXTRACTIVE, *BUNDLED, FULL_SIZE]


def _option(default: float, explanation: str) -> Any:
    return field(default=default, metadata={"help": explanation})


@dataclass
class Settings:
    max_words: int = _option(40, "the longest passage, in words and marks; 0 keeps all whole")
    train_rows: int = _option(0, "the most rows to train on; 0 takes all")
    test_rows: int = _option(1000, "the most rows to test on; 0 takes all")
    vocab_size: int = _option(4000, "BPE tokens; the paper has 37000")
    width: int = _option(256, "the hidden size, a multiple of 16; the paper has 512")
    depth: float = _option(1.0, "the share of the paper's 2 + 4 + 6 layers")
    dropout: float = _option(0.1, "of every system")
    steps: int = _option(4520, "updates of each system")
    batch_size: int = _option(256, "rows in an update")
    learning_rate: float = _option(1e-3, "Adam's peak rate")
    warmup_steps: int = _option(300, "steps until the peak rate")
    full_size_steps: int = _option(300, "updates of the full-size preset")
    seed: int = _option(0, "for the rows, the weights and the order of batches")

    def config(self, system: str) -> TagAndCorrectConfig:
        config = TagAndCorrectConfig.from_pretrained(PAPER_PRESET)
        if system == FULL_SIZE:
            return config
        stacks = ("encoder_layers", "tagging_layers", "decoder_layers")
        config.update(
            {name: max(1, round(getattr(config, name) * self.depth)) for name in stacks}
            | {
                "vocab_size": self.vocab_size,
                "hidden_size": self.width,
                "intermediate_size": self.width * config.intermediate_size // config.hidden_size,
                "dropout": self.dropout,
            }
            | FROM_SCRATCH[system]
        )
        return config
