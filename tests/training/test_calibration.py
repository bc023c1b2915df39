import torch

from tag_and_correct.model.heads import calibrated
from tag_and_correct.training.calibration import _fitted

NEUTRAL = torch.tensor([1.0, 0.0, 0.0, 1.0, 0.0])


def test_the_neutral_weights_multiply_the_heads_probabilities():
    logits, overlap = torch.tensor([-2.0, 3.0]), torch.tensor([0.3, 0.9])
    assert torch.allclose(calibrated(NEUTRAL, logits, overlap, 20), logits.sigmoid() * overlap)


def test_fitting_recovers_true_probabilities_from_overconfident_heads():
    torch.manual_seed(0)
    features = torch.stack([6 * torch.randn(9000), torch.rand(9000), torch.randint(1, 30, (9000,))])
    truth = calibrated([0.4, 1.0, 0.7, 0.6, 1.0], *features)
    weights = _fitted(NEUTRAL, features, torch.bernoulli(truth))
    assert (calibrated(NEUTRAL, *features) - truth).abs().mean() > 0.1
    assert (calibrated(weights, *features) - truth).abs().mean() < 0.02
