"""The WebAssertions loader: a `datasets` builder over the user's own files."""

import glob
import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import datasets
from datasets.exceptions import DatasetGenerationError

from ..checkpoints import BUNDLED_CHECKPOINT
from ..errors import InputError
from ..files import content_hash
from ..model import TagAndCorrectConfig
from .corpora import qamr, read_corpus
from .corpora.webassertions import is_annotated, read_annotated
from .features import example, features
from .rows import Irrelevant, Row
from .splitting import SPLITS, Dealer, check_unit

logger = logging.getLogger(__name__)
Files = str | Path | Sequence[str | Path]


def load_webassertions(
    data_files: Files | Mapping[str, Files],
    *,
    split: str | None = None,
    streaming: bool = False,
    cache_dir: str | Path | None = None,
    **options: Any,
) -> Any:
    """As `datasets.load_dataset`, with the options of `WebAssertionsConfig`."""
    builder = WebAssertions(data_files=data_files, cache_dir=cache_dir, **options)
    if streaming:
        return builder.as_streaming_dataset(split)
    builder.download_and_prepare()
    return builder.as_dataset(split)


@dataclass
class WebAssertionsConfig(datasets.BuilderConfig):
    split_by: str | None = "passage"
    """What stays on one side of the 8:1:1 split: `passage`, `article` or `row`. None splits not."""
    seed: int = 0
    columns: dict[str, str] | None = None
    """The file's own names for columns, as in `{"question": "Search term"}`."""
    encoding: str | None = None

    def create_config_id(self, config_kwargs: dict, custom_features: Any = None) -> str:
        """The cache goes by content: `datasets` looks only at a file's time, which copies keep."""
        paths = [path for files in self.data_files.values() for path in files]
        paths += [file for path in paths for file in qamr.sentence_files(path)]
        contents = {"contents": list(map(content_hash, paths)), "tagging": _tagging().to_dict()}
        return super().create_config_id(config_kwargs | contents, custom_features)


class WebAssertions(datasets.GeneratorBasedBuilder):
    """Questions, passages and tuples. `data_files` that name their splits are not split again."""

    BUILDER_CONFIG_CLASS = WebAssertionsConfig
    # Raise it whenever the same files would give other examples.
    VERSION = datasets.Version("1.0.0")

    def __init__(self, *, data_files: Any = None, **options: Any) -> None:
        if not data_files:
            raise InputError("WebAssertions is not public: give your own files as data_files")
        if isinstance(data_files, Mapping):
            options["split_by"] = None
            data_files = {name: _patterns(files) for name, files in data_files.items()}
        else:
            data_files = _patterns(data_files)
        super().__init__(data_files=data_files, **options)
        if self.config.split_by is not None:
            check_unit(self.config.split_by)

    def download_and_prepare(self, *arguments: Any, **options: Any) -> None:
        try:
            super().download_and_prepare(*arguments, **options)
        except DatasetGenerationError as error:
            # Its own message names neither file nor line.
            if isinstance(error.__cause__, InputError):
                raise error.__cause__ from None
            raise

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=features(_tagging()))

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        given = self.config.data_files
        parts: dict[str, tuple[Any, str | None]]
        if self.config.split_by is None:
            parts = {name: (files, None) for name, files in given.items()}
        else:
            parts = {name: (given["train"], name) for name in SPLITS}
        # As a tuple, the files are not shared among workers, who would each deal differently.
        return [
            datasets.SplitGenerator(name, {"paths": tuple(map(str, files)), "part": part})
            for name, (files, part) in parts.items()
        ]

    def _generate_examples(
        self, paths: Sequence[str], part: str | None
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        tagging, dealer = _tagging(), Dealer(self.config.split_by, self.config.seed)
        rows = (row for path in paths for row in self._rows(path, report=part in (None, "train")))
        for key, (row, labels) in enumerate(rows):
            if part is None or dealer.split_of(row) == part:
                yield key, example(row, tagging, **labels)

    def _rows(self, path: str, *, report: bool) -> Iterator[tuple[Row, dict[str, Any]]]:
        columns, encoding = self.config.columns, self.config.encoding
        if is_annotated(path, encoding):
            for item in read_annotated(path, encoding):
                yield item.row, {"relevant": True, "wordings": item.wordings}
            return
        skipped: Counter[str] = Counter()
        for record in read_corpus(path, columns=columns, encoding=encoding):
            if isinstance(record, Row):
                yield record, {"relevant": record.answerable, "wordings": ()}
            elif isinstance(record, Irrelevant):
                yield record.row, {"relevant": False, "wordings": ()}
            elif report:
                skipped[record.reason] += 1
        for reason, count in skipped.most_common():
            logger.warning("%s: %d records give no row: %s", path, count, reason)

    def _as_dataset(self, split: Any = datasets.Split.TRAIN, in_memory: bool = False) -> Any:
        # `datasets` cannot open an empty split, which fewer than ten passages may leave.
        if str(split) in self.info.splits and not self.info.splits[str(split)].num_examples:
            columns: dict[str, list] = {name: [] for name in self.info.features}
            return datasets.Dataset.from_dict(columns, self.info.features, split=split)
        return super()._as_dataset(split, in_memory)


def _tagging() -> TagAndCorrectConfig:
    """The tag set and the glue words, which are the bundled model's."""
    bundled = TagAndCorrectConfig.from_pretrained(BUNDLED_CHECKPOINT)
    return TagAndCorrectConfig(glue_words=bundled.glue_words, max_arguments=bundled.max_arguments)


def _patterns(files: Files) -> list[str]:
    """Each file that a name or a pattern stands for, escaped so that `[1].csv` is only a name."""
    found = []
    for name in map(str, [files] if not isinstance(files, list | tuple) else files):
        paths = [name] if Path(name).exists() else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
        if not paths or not all(Path(path).is_file() for path in paths):
            raise InputError(f"cannot read {name}: {'not a' if paths else 'no such'} file")
        found += [glob.escape(str(Path(path).absolute())) for path in paths]
    return found
