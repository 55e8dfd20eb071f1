"""Metrics under many weightings of the rows at once, which is what a bootstrap needs."""

import numpy as np


def weighted_metrics(
    y: np.ndarray, predicted: np.ndarray, scores: np.ndarray, weights: np.ndarray, positive: int | None = None
) -> dict[str, np.ndarray]:
    """Each metric under each row of `weights`.

    Precision, recall, F1 and AUC are unweighted means over the classes that occur in `y`. Sensitivity and
    specificity set `positive` against all other classes. A metric that `y` cannot support is left out.
    """
    classes = np.unique(y)
    truly, called = y[:, None] == classes, predicted[:, None] == classes
    right, actual, claimed = weights @ (truly & called), weights @ truly, weights @ called
    recall = right / actual
    precision = np.divide(right, claimed, out=np.zeros_like(right), where=claimed > 0)
    metrics = {
        "balanced_accuracy": recall.mean(axis=1),
        "accuracy": right.sum(axis=1) / weights.sum(axis=1),
        "precision": precision.mean(axis=1),
        "recall": recall.mean(axis=1),
        "f1": (2 * right / (actual + claimed)).mean(axis=1),
    }
    if len(classes) > 1:
        # With two classes, either one's curve has the same area.
        against_rest = classes[1:] if scores.shape[1] == 2 else classes
        metrics["auc"] = np.mean([_auc(y == label, scores[:, label], weights) for label in against_rest], axis=0)
    if positive is not None:
        agrees = (predicted == positive) == (y == positive)
        for name, rows in (("sensitivity", y == positive), ("specificity", y != positive)):
            if rows.any():
                metrics[name] = (weights @ (agrees & rows)) / (weights @ rows)
    return metrics


def _auc(is_case: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a case scores above a non-case, a tie counting half."""
    others = np.flatnonzero(~is_case)
    others = others[np.argsort(score[others])]
    below = np.pad(np.cumsum(weights[:, others], axis=1), ((0, 0), (1, 0)))
    beaten = sum(below[:, np.searchsorted(score[others], score[is_case], side)] for side in ("left", "right")) / 2
    cases = weights[:, is_case]
    return (cases * beaten).sum(axis=1) / (cases.sum(axis=1) * below[:, -1])


def weighted_errors(y: np.ndarray, estimates: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """The metrics of a numeric target, under each row of `weights`."""
    shares, errors = weights / weights.sum(axis=1, keepdims=True), estimates - y
    a, b = y - y.mean(), estimates - estimates.mean()
    variance_a, variance_b = (shares @ each**2 - (shares @ each) ** 2 for each in (a, b))
    covariance = shares @ (a * b) - (shares @ a) * (shares @ b)
    return {
        "correlation": covariance / np.sqrt(np.maximum(variance_a * variance_b, 1e-30)),
        "rmse": np.sqrt(shares @ errors**2),
        "mae": shares @ np.abs(errors),
    }


def calibration_metrics(y: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """With the classes weighted equally: the Brier score from 0 to 1, and the calibration error in five bands."""
    truly = np.eye(probabilities.shape[1])[y]
    shares = weights / (weights @ truly)[:, y] / len(np.unique(y))
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == y
    bands = np.eye(5)[np.minimum(4, 5 * (confidence * truly.shape[1] - 1) // (truly.shape[1] - 1)).clip(0).astype(int)]
    return {
        "brier": shares @ ((probabilities - truly) ** 2).sum(axis=1) / 2,
        "calibration_error": np.abs(shares @ (bands * (confidence - right)[:, None])).sum(axis=1),
    }
