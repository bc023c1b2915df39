import datasets
import pytest
import torch
from samples import MILL, RIVER, STORED
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel, pipeline
from transformers.pipelines.pt_utils import KeyDataset

from tag_and_correct import Extractor, InputError

TASK, CHECKPOINT = "question-aware-open-ie", STORED / "format-2-base"
QUESTIONS, CONTEXTS = ["When was Orsk Mill founded?", "Where does the Lune rise?"], [MILL, RIVER]
RECORDS = [{"question": q, "context": c} for q, c in zip(QUESTIONS, CONTEXTS, strict=True)]


@pytest.fixture(scope="module")
def reader():
    return pipeline(TASK, device="cpu")


def test_it_gives_the_old_keys_beside_the_extractors_tuple(reader, bundled):
    result, (fact,) = reader(**RECORDS[0]), bundled.extract(QUESTIONS[0], MILL)
    assert result["answer"] == MILL[result["start"] : result["end"]] == "1911"
    assert (result["tuple"], result["assertion"]) == (list(fact.fields), fact.to_dict())
    assert reader(QUESTIONS[0], MILL) == reader(RECORDS[0]) == result


def test_lists_give_lists_and_streams_give_iterators(reader):
    dataset = datasets.Dataset.from_list(RECORDS)
    eager = [
        reader(RECORDS),
        reader(question=QUESTIONS, context=CONTEXTS),
        reader(question=dataset["question"], context=dataset["context"]),
        reader(dataset),
        reader(dataset[:]),
    ]
    lazy = [
        reader(record for record in RECORDS),
        reader(dataset.to_iterable_dataset()),
        reader(KeyDataset([{"pair": record} for record in RECORDS], "pair")),
    ]
    for results in [*eager, *([next(stream), *stream] for stream in lazy)]:
        assert [result["answer"].split()[-1] for result in results[:]] == ["1911", "Cumbria"]
    assert reader(question=QUESTIONS, context=f"{MILL} {RIVER}")[1]["answer"].endswith("Cumbria")
    assert reader([]) == []


def test_the_old_options(reader):
    unanswerable = {"question": QUESTIONS[0], "context": RIVER}
    forced = reader(unanswerable, handle_impossible_answer=False)
    declined = reader(unanswerable)
    assert forced["answer"] and forced["score"] < 0.5 < declined["score"]
    assert (declined["answer"], declined["start"], declined["end"]) == ("", 0, 0)
    first, second = reader(QUESTIONS[0], [MILL, RIVER], top_k=2, threshold=0)
    assert first["answer"] == "1911" and first["score"] > second["score"]
    owner = "Who owns the mill?", "The mill is owned by the Royal Paper Company."
    assert " " not in reader(*owner, max_answer_len=1)["answer"]
    assert " " in reader(*owner)["answer"]
    with pytest.warns(UserWarning, match="doc_stride"):
        assert reader(RECORDS[0], doc_stride=64)["answer"] == "1911"


def test_mistakes_are_named(reader):
    with pytest.raises(InputError, match="2 questions and 1 contexts"):
        reader(question=QUESTIONS, context=[MILL])
    with pytest.raises(InputError, match="question= and context="):
        reader(question="Who?")
    with pytest.raises(TypeError, match="top_n"):
        reader(RECORDS, top_n=2)
    other = BertModel(BertConfig(vocab_size=9, hidden_size=12, num_hidden_layers=0))
    with pytest.raises(InputError, match="not a tag-and-correct checkpoint"):
        pipeline(TASK, model=other, tokenizer=reader.tokenizer)


@pytest.mark.parametrize("dtype", [None, torch.float32])
def test_it_runs_in_the_extractors_precision(dtype):
    chosen = {"dtype": dtype} if dtype else {}
    reader = pipeline(TASK, model=CHECKPOINT, device="cpu", **chosen)
    extractor = Extractor.from_pretrained(CHECKPOINT, device="cpu", **chosen)
    (fact,) = extractor.extract(QUESTIONS[0], MILL, threshold=0)
    assert reader(RECORDS[0])["score"] == fact.score
    again = pipeline(TASK, model=reader.model, tokenizer=reader.tokenizer, device="cpu", **chosen)
    assert again(RECORDS[0])["score"] == fact.score


def test_a_given_model_is_left_alone_and_a_saved_pipeline_opens(tmp_path):
    model = AutoModel.from_pretrained(CHECKPOINT)
    layers = list(model.modules())
    reader = pipeline(TASK, model=model, tokenizer=AutoTokenizer.from_pretrained(CHECKPOINT))
    assert list(model.modules()) == layers
    reader.save_pretrained(tmp_path)
    assert pipeline(TASK, model=tmp_path)(RECORDS) == reader(RECORDS)


def test_a_model_without_answer_heads_gives_the_tuple_alone():
    result = pipeline(TASK, model=STORED / "format-1-paper")(RECORDS[0])
    assert result["answer"] is result["start"] is None and len(result["tuple"]) >= 2
