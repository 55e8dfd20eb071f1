"""Chung's measures, on a network small enough to work by hand."""

import numpy as np
import pytest
from synthetic import shifted

from speechmarker.selection import BruteForce, Gedeon, PatternAngleCount, PatternAngleMean
from speechmarker.selection.weight_measures import agreement, angle_measures, garson, gedeon, milne

# Three inputs, two hidden units, one output. The hidden units' weights sum to 2 and 2, or in size to 4 and 4.
TINY = [np.array([[2.0, -1], [1, 1], [-1, 2]]), np.array([[3.0], [-1]])]


def test_garson():
    # (2·3 + 1) / 2, (3 − 1) / 2 and (−3 − 2) / 2, which sum to 2.
    assert garson(TINY)[:, 0] == pytest.approx([3.5 / 2, 1 / 2, -2.5 / 2])


def test_milne():
    # 7 / 4, 2 / 4 and −5 / 4, over the sum of the terms' sizes, (7 + 4 + 5) / 4.
    assert milne(TINY)[:, 0] == pytest.approx([7 / 16, 2 / 16, -5 / 16])


def test_gedeon_chains_through_every_layer():
    assert gedeon(TINY)[:, 0] == pytest.approx([7 / 16, 4 / 16, 5 / 16])
    # The second hidden layer's shares are (1/2, 1/2) and (0, 1), so the first layer's units count 3/8 and 5/8.
    deeper = [TINY[0], np.array([[1.0, 0], [-1, 5]]), TINY[1]]
    assert gedeon(deeper)[:, 0] == pytest.approx([11 / 32, 8 / 32, 13 / 32])


def test_angles_are_scaled_centred_and_folded():
    # These become (−½, ½, 0), its opposite, and (−½, 0, ½), which is 60° from the first.
    vectors = np.array([[0.0, 2, 1], [9, -1, 4], [0, 1, 2]])
    means, counts = angle_measures(vectors)
    assert means == pytest.approx([30, 30, 60], abs=1e-5)
    assert list(counts) == [1, 1, 0]
    assert PatternAngleMean().fit(vectors.T, [0, 1, 1]).scores_ == pytest.approx([30, 30, 60], abs=1e-5)
    assert PatternAngleCount().fit(vectors.T, [0, 1, 1]).ranking_[2] == 1


def test_agreement_counts_both_ends():
    assert agreement(np.array([9, 8, 1, 7, 2, 3]), np.array([6, 5, 4, 3, 2, 1])) == 4 / 6


@pytest.mark.parametrize("selector", [BruteForce(2, steps=1_000), Gedeon(3, steps=2_000)], ids=str)
def test_planted_features_are_found_with_the_default_network(selector):
    X, y, _ = shifted(300, 6, n_valid=2, shift=1.5)
    assert selector.fit(X, y).get_support()[:2].all()
