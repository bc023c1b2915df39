from random import Random

import pytest
import torch
from samples import ROWS
from transformers import AutoTokenizer, BertConfig, BertForQuestionAnswering

from tag_and_correct.training.targets import Targets
from tag_and_correct.training.teacher import Teacher, TeacherInputs

ROW = next(row for row in ROWS if row.answer)


@pytest.fixture
def lesson(bundled, tiny_checkpoint, tmp_path):
    """The tiny checkpoints lend a tokenizer like the model's, and one unlike it."""
    tokenizer = AutoTokenizer.from_pretrained(tiny_checkpoint)
    tokenizer.save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    BertForQuestionAnswering(config).save_pretrained(tmp_path)
    targets = Targets(bundled.processor, TeacherInputs(str(tmp_path)))
    example = targets.encode(ROW, Random(0))
    taught = example | targets.teacher.encode(ROW.question, ROW.passage, example["window"])
    teacher = Teacher(str(tmp_path), torch.device("cpu"), torch.float32)
    return teacher, tokenizer, targets.collate([example, taught])


def test_the_labelled_edges_point_at_the_answer_in_the_teachers_tokens(lesson):
    _, tokenizer, batch = lesson
    assert batch["teacher_rows"].tolist() == [1]
    first, last = batch["teacher_edges"][0].gather(1, batch["answer_positions"][1][:, None])
    text = tokenizer.decode(batch["teacher_ids"][0, first : last + 1])
    assert text.strip().lower() == ROW.answer_text.lower()


def test_a_teacher_counts_only_where_it_agrees_with_the_label(lesson, monkeypatch):
    teacher, _, batch = lesson
    ours = torch.zeros(2, 2, batch["input_ids"].shape[1])
    answers, edges = batch["answer_positions"], batch["teacher_edges"]
    assert teacher.loss(ours, answers, batch).isfinite()

    def loss_when_sure_of(places):
        logits = torch.zeros(1, 2, batch["teacher_ids"].shape[1]).scatter(2, places, 30.0)
        monkeypatch.setattr(teacher, "_logits", lambda taught: logits)
        return teacher.loss(ours, answers, batch)

    assert loss_when_sure_of(edges.gather(2, answers[1][None, :, None])) > 0
    assert loss_when_sure_of(edges.amax(2, keepdim=True)[:, :1].expand(1, 2, 1)) == 0
