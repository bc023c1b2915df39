"""Pushing to a Hub on loopback, and loading from it where the package cannot be imported."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from threading import Thread

import pytest
from fake_hub import FakeHub
from huggingface_hub import ModelCard
from samples import ROWS, STORED, write_jsonl

ROOT = Path(__file__).parent.parent
PAIR = "When was Orsk Mill founded?", "Orsk Mill, founded in 1911, makes paper."
TUPLE = "orsk mill <split> was founded <split> in 1911"
OWN_CARD = b"---\nlicense: mit\n---\n# Written by hand\n"

PUSH = f"""
from pathlib import Path
from transformers import AutoModel, pipeline
from tag_and_correct import Extractor, train
from tag_and_correct.training.export import export

command = "--model me/extractor --train_files rows.jsonl --validation_fraction 0.5 --max_steps 2"
command += " --output_dir run --push_to_hub --hub_model_id me/trained --hub_token hf_secret"
Extractor.from_pretrained("{STORED}/format-2-base").push_to_hub("me/extractor", tags=["mills"])
assert train.main(command.split()) == 0
export(Path("run"), Path("packed"), with_code=True)
AutoModel.from_pretrained("me/trained").push_to_hub("me/model")
AutoModel.from_pretrained("{STORED}/format-1-paper").push_to_hub("me/paper")
pipeline("question-aware-open-ie", model="me/trained").push_to_hub("me/pipeline")
(fact,) = Extractor.from_pretrained("me/model").extract(*{PAIR}, threshold=0)
assert fact.answer.text == "1911"
"""
LOAD_WITHOUT_THE_PACKAGE = f"""
import json, sys
sys.modules["tag_and_correct"] = None
from transformers import AutoModel, AutoTokenizer

def generate(name, save_as):
    model = AutoModel.from_pretrained(name, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=True)
    model.save_pretrained(save_as)
    tokenizer.save_pretrained(save_as)
    output = model.generate(**tokenizer(*{PAIR}, return_tensors="pt"))
    return tokenizer.batch_decode(output, skip_special_tokens=True)[0]

steps = [("me/trained", "a"), ("a", "b"), ("run", "c"), ("packed", "d")]
steps += [("me/paper", "e"), ("e", "f")]
print(json.dumps([generate(*step) for step in steps]))
"""


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """The Hub client reads its address on import, so everything runs in processes of its own."""
    server = FakeHub()
    Thread(target=server.serve_forever, daemon=True).start()
    server.repos["me/pipeline"] = {"README.md": OWN_CARD}
    folder = server.folder = tmp_path_factory.mktemp("hub")
    rows = [replace(row, article=f"article {n}") for n in range(6) for row in ROWS]
    write_jsonl(folder / "rows.jsonl", [row.to_record() for row in rows])

    def run(code, home):
        settings = {"HF_ENDPOINT": server.url, "HF_HOME": str(folder / home), "HF_TOKEN": "dummy"}
        settings |= {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "1", "NO_PROXY": "127.0.0.1"}
        inherited = {name: value for name, value in os.environ.items() if name[:3] != "HF_"}
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=folder, env=inherited | settings, text=True)

    server.run = run
    run(PUSH, "publisher")
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("repo", ["extractor", "trained", "model", "paper", "pipeline"])
def test_every_way_of_pushing_uploads_a_whole_checkpoint_and_no_more(hub, repo):
    files = hub.repos[f"me/{repo}"]
    configs = {f"{name}config.json" for name in ("", "generation_", "tokenizer_")}
    expected = {"README.md", "model.safetensors", "tokenizer.json", *configs}
    assert {name for name in files if not name.endswith(".py")} == expected
    assert "modeling.py" in files


def test_the_card_has_the_runs_scores_and_a_handwritten_one_stays(hub):
    scores = json.loads((hub.folder / "run" / "eval_results.json").read_text())
    for repo in ("me/trained", "me/model"):
        card = ModelCard(hub.repos[repo]["README.md"].decode())
        results = {result.metric_type: result.metric_value for result in card.data.eval_results}
        assert results["bleu"] == scores["eval_rows_bleu"]
        assert f"| rows | answer_f1 | {scores['eval_rows_answer_f1']} |" in card.text
        assert card.data.base_model == "me/extractor"
    assert "mills" in ModelCard(hub.repos["me/extractor"]["README.md"].decode()).data.tags
    assert b"Written by hand" in hub.repos["me/pipeline"]["README.md"]
    assert b"hf_secret" not in (hub.folder / "run" / "training_args.bin").read_bytes()


def test_load_save_load_needs_neither_the_package_nor_another_repo(hub):
    hub.repos_read.clear()
    card = hub.repos["me/trained"]["README.md"].decode()
    snippet = re.findall(r"```python\n(.*?)```", card, re.DOTALL)[1]
    tuples, from_card = hub.run(LOAD_WITHOUT_THE_PACKAGE + snippet, "reader").splitlines()
    *base, paper, paper_again = json.loads(tuples)
    assert base == [TUPLE] * 4 and paper == paper_again
    assert "<split>" in paper and "<split>" in from_card
    assert hub.repos_read == {"me/trained", "me/paper"}


def test_the_python_in_the_docs_runs(hub):
    shutil.copytree(hub.folder / "run", hub.folder / "runs" / "mine")
    shutil.copytree(ROOT / "examples", hub.folder / "examples")
    text = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("hub.md", "data.md"))
    hub.run("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), "publisher")
    assert "model.safetensors" in hub.repos["you/my-extractor"]
