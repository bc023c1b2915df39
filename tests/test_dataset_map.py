import os
import subprocess
import sys

from samples import STORED

# Threads that have run before a fork are what makes children hang, so there must be two.
SCRIPT = f"""
import datasets, torch
from tag_and_correct import Extractor

torch.set_num_threads(2)
extractor = Extractor.from_pretrained("{STORED}/format-2-base", device="cpu")
passage = "Orsk Mill, founded in 1911, makes paper. Its owner is Ada Reyes."
questions = ["When was Orsk Mill founded?", "Who owns the mill?", "lune mouth"] * 40
data = datasets.Dataset.from_dict(dict(question=questions, passage=[passage] * len(questions)))

def answer(batch):
    results = extractor.stream(zip(batch["question"], batch["passage"]))
    return dict(fact=[str(facts[0]) if facts else "" for facts in results])

alone = answer(data[:])["fact"]
assert len(set(alone)) == 3
assert list(data.map(answer, batched=True, num_proc=2)["fact"]) == alone
"""


def test_an_extractor_that_has_been_used_works_in_two_processes():
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, env=environment, timeout=180)
