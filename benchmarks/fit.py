"""`python -m benchmarks.fit`: the CPU time and test error of `fit` and scikit-learn's multi-layer perceptrons.

Both get the same tanh layer. Each keeps its default regularisation and stopping rule. To run only some of
the problems, add part of their name, such as `moons`.
"""

import sys
import warnings
from functools import partial
from time import process_time

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from mlpcore import data, fit

from .markdown import print_header, print_row

FIRST_SEED = 200  # The defaults of `fit` were tuned with seeds below this.
SEED_COUNT = 5
LARGE_SEED_COUNT = 3  # For problems with LARGE_EXAMPLE_COUNT training examples or more.
LARGE_EXAMPLE_COUNT = 4000
MAX_REPEAT_COUNT = 3
REPEAT_BUDGET_MS = 50  # No further repetition starts after this time.
ERROR_TOLERANCE = 1  # In percentage points.


def sample_training_and_test(sample, example_count, seed):
    return sample(n=example_count, seed=seed), sample(n=5000, seed=seed + 1000)


def split_arrays(X, labels, seed):
    return data.Data(X, labels).split(seed=seed)


def sample_clusters(example_count, input_count, class_count, seed):
    """Sample a random Gaussian mixture with two components per class."""
    rng = np.random.default_rng([input_count, class_count, FIRST_SEED])
    scale = 1.5 * class_count**0.5 if input_count == 2 else 0.5
    means = scale * rng.normal(size=(2 * class_count, input_count))
    mixture = data.Mixture(means, classes=np.arange(2 * class_count) % class_count)
    return sample_training_and_test(mixture.sample, example_count, seed)


def sample_moons_with_outlier(seed):
    training, test = sample_training_and_test(data.moons, 500, seed)
    training.X[seed, seed % 2] = 9999
    return training, test


def sample_lognormal(seed):
    """Sample four lognormal features with σ = 2. The class is a quadratic function of their logarithms."""
    Z = np.random.default_rng(seed).normal(size=(4000, 4))
    return split_arrays(np.exp(2 * Z), Z[:, 0] * Z[:, 1] + Z[:, 2] > 0, seed)


def sample_noisy_table(seed):
    X, labels = datasets.make_classification(1600, 12, n_informative=4, flip_y=0.2, random_state=seed)
    return split_arrays(X, labels, seed)


def sample_friedman(seed):
    return split_arrays(*datasets.make_friedman1(1000, 6, noise=2, random_state=seed), seed)


def generate_problems():
    """Yield each problem's name, its hidden unit count, and a function from a seed to training and test sets."""
    yield "vowels, hud against the rest", 8, partial(data.vowels().against_rest("hud").split, 0.5)
    yield "vowels, all ten", 16, partial(data.vowels().split, 0.5)
    yield "moons, 500", 8, partial(sample_training_and_test, data.moons, 500)
    yield "moons, 500, one cell of 9999", 8, sample_moons_with_outlier
    yield "spirals, 500", 32, partial(sample_training_and_test, data.spirals, 500)
    yield "lognormal, 2,000 × 4", 16, sample_lognormal
    yield "noisy labels, 800 × 12", 16, sample_noisy_table
    yield "wine", 8, partial(split_arrays, *datasets.load_wine(return_X_y=True))
    yield "breast cancer", 8, partial(split_arrays, *datasets.load_breast_cancer(return_X_y=True))
    yield "digits", 32, partial(data.digits().split, 0.5)
    yield "MNIST, 4,000", 64, partial(data.mnist().split, 0.2)
    for example_count in (200, 10_000):
        for input_count in (2, 64):
            for class_count in (2, 10):
                name = f"clusters, {example_count:,} × {input_count}, {class_count} classes"
                yield name, 16, partial(sample_clusters, example_count, input_count, class_count)
    yield "regression: hills, 500", 16, partial(sample_training_and_test, data.hills, 500)
    yield "regression: Friedman 1, 500 × 6", 16, sample_friedman
    yield "regression: diabetes", 8, partial(split_arrays, *datasets.load_diabetes(return_X_y=True))


def fit_scikit_learn(training, hidden, seed, solver):
    settings = {"hidden_layer_sizes": (hidden,), "activation": "tanh", "solver": solver, "random_state": seed}
    if training.is_regression:
        estimator = TransformedTargetRegressor(MLPRegressor(**settings), transformer=StandardScaler())
    else:
        estimator = MLPClassifier(**settings)
    return make_pipeline(StandardScaler(), estimator).fit(training.X, training.labels)


def measure_fit(fit_function, training, test, unit_count, seed):
    """Return the shortest CPU time in ms, and the test error rate, or 1 − R², in percent."""
    durations = []
    while len(durations) < MAX_REPEAT_COUNT and sum(durations) < REPEAT_BUDGET_MS:
        start_time = process_time()
        model = fit_function(training, hidden=unit_count, seed=seed)
        durations.append(1000 * (process_time() - start_time))
    predictions = model.predict(test.X)
    if training.is_regression:
        return min(durations), 100 * np.mean((predictions - test.labels) ** 2) / test.labels.var()
    return min(durations), 100 * np.mean(predictions != test.labels)


def main(name_filter=""):
    warnings.simplefilter("ignore", ConvergenceWarning)
    fit_functions = [partial(fit, progress=False)]
    fit_functions += [partial(fit_scikit_learn, solver=solver) for solver in ("adam", "lbfgs")]
    print_header("Problem", "Units", "`fit`", "Adam", "L-BFGS", "Excess error", "Speedup")
    for name, unit_count, create_sets in generate_problems():
        if name_filter not in name:
            continue
        results = []
        for seed in range(FIRST_SEED, FIRST_SEED + SEED_COUNT):
            training, test = create_sets(seed)
            # The functions alternate, because the machine's speed drifts.
            results.append([measure_fit(each, training, test, unit_count, seed) for each in fit_functions])
            if len(training) >= LARGE_EXAMPLE_COUNT and len(results) == LARGE_SEED_COUNT:
                break
        durations, errors = np.median(results, axis=0).T
        # Compare with the fastest scikit-learn solver whose error is close to that of its better solver.
        is_accurate = errors[1:] <= errors[1:].min() + ERROR_TOLERANCE
        speedup = durations[1:][is_accurate].min() / durations[0]
        cells = [f"{duration:.1f} ms, {error:.1f}%" for duration, error in zip(durations, errors)]
        print_row(name, unit_count, *cells, f"{errors[0] - errors[1:].min():+.1f}", f"{speedup:.1f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:2])
