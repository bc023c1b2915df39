import torch

from tag_and_correct.model.question import NO_FEATURES, QuestionWord

WORDS = [
    QuestionWord("Who", False, "WP", "nsubj"),
    QuestionWord("İsk", True, "no such tag", "dobj"),
    QuestionWord("Orskville", True, "NNP", "appos"),
]


def test_each_question_token_gets_its_words_features(tiny):
    processor = tiny.processor
    (window,) = processor.windows("who İSK orskville?", "Ada left.", WORDS)
    (bare,) = processor.windows("who", "Ada left Orsk at once.")
    features = processor.batch([window, bare])["keyword_features"]
    rows = [tuple(row) for row in features[0].tolist()]
    assert list(dict.fromkeys(rows)) == [NO_FEATURES, *(word.features for word in WORDS)]
    assert rows.count(WORDS[2].features) > 1
    assert not features[0, window.first - 2 :].any() and not features[1].any()
    assert (features.amax((0, 1)) < torch.tensor(tiny.model.config.keyword_feature_sizes)).all()
