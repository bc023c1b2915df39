"""The queries that the parser learns from. DATA is laid out as docs/keywords.md says."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from keywords_data import qald_questions, qed, read, test_texts, typed
from spacy.lang.en.stop_words import STOP_WORDS

HELD_OUT = 700
NAME = re.compile(
    r"(?<=[a-z,`] )[A-Z][a-z]+(?: (?:(?:of|the|and|in|to|a) ){0,2}[A-Z][a-z]+){0,5}(?= )"
)


def squad(data: Path, name: str) -> Iterator[str]:
    for article in json.loads(read(data, name))["data"]:
        for paragraph in article["paragraphs"]:
            yield from (pair["question"] for pair in paragraph["qas"])


def qamr(data: Path) -> Iterator[str]:
    for part in ("dev", "test"):
        lines = read(data, f"qamr/{part}.tsv").strip().split("\n")
        yield from (line.split("\t")[5] for line in lines)


def text2sql(data: Path, name: str) -> Iterator[str]:
    for group in json.loads(read(data, f"keywords/{name}.json")):
        for sentence in group["sentences"]:
            text = sentence["text"]
            for placeholder, value in sentence["variables"].items():
                text = text.replace(placeholder, value)
            yield re.sub(r" (?=[?.,:]|'s|n't)", "", text)


def atis(data: Path) -> list[str]:
    return re.findall(r"^# text = (.+)", read(data, "keywords/en_atis-ud-train.conllu"), re.M)


def bare(query: str) -> str:
    return " ".join(word for word in typed(query).split() if word not in STOP_WORDS)


def renamed(records: list[dict]) -> Iterator[str]:
    """Real searches about other names. Lower-case names are what the parser most often misses."""
    frames, names = [], set()
    for record in records:
        title = record["title_text"].partition(" (")[0]
        before, found, after = f" {record['question_text']} ".partition(f" {title.lower()} ")
        if found and re.search(r"\w " + re.escape(title), record["paragraph_text"]):
            frames.append((before, after))
        names.update(NAME.findall(record["paragraph_text"]))
    random = Random(0)
    for name in sorted(names):
        yield f" {name.lower()} ".join(random.choice(frames))


def shuffled(queries: Iterable[str]) -> list[str]:
    distinct = sorted({" ".join(query.split()) for query in queries} - {""})
    return Random(0).sample(distinct, len(distinct))


def groups(data: Path) -> dict[str, list[str]]:
    """The queries by their use: to choose the weights on, real searches, and the others."""
    records = qed(data, "train")
    searches, questions = shuffled(records), shuffled(squad(data, "squad/train-v1.1.json"))
    more = set(squad(data, "unanswerable/nq-train.json")) - set(searches)
    small = [
        *shuffled(text for text, _ in qald_questions(data, "train")),
        *shuffled(text2sql(data, "advising"))[:1200],
        *shuffled(text2sql(data, "scholar"))[:500],
        *shuffled(qamr(data))[:2000],
    ]
    found = {
        "held-out": searches[:HELD_OUT],
        "searches": searches[HELD_OUT:] + shuffled(more),
        "written": small + questions[:12_000],
        "bare": shuffled(map(bare, searches[HELD_OUT:][:2000] + questions[-1500:])),
        "renamed": shuffled(renamed([records[query] for query in searches[HELD_OUT:]]))[:20_000],
        "typed": shuffled(atis(data))[:600] + [typed(query) for query in questions[12_000:42_000]],
    }
    tests = test_texts(data) | set(map(typed, qed(data, "dev")))
    return {name: [text for text in found[name] if typed(text) not in tests] for name in found}
