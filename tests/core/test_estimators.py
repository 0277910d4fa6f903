"""The scikit-learn wrappers."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

from mlpcore import data, fit
from mlpcore.estimators import MLPClassifier, MLPRegressor


@pytest.mark.slow
@pytest.mark.parametrize("estimator_class", [MLPClassifier, MLPRegressor])
def test_estimator_passes_scikit_learn_checks(estimator_class):
    results = check_estimator(estimator_class(), on_skip=None, on_fail=None)
    assert len(results) > 30
    assert [(item["check_name"], item["exception"]) for item in results if item["status"] == "failed"] == []


def test_classifier_matches_fit():
    moons = data.moons(100)
    estimator = MLPClassifier((4, 3), decay=0.5, random_state=3).fit(moons.X, moons.labels)
    expected = fit(moons, hidden=(4, 3), decay=0.5, seed=3).predict_proba(moons)
    assert np.array_equal(estimator.predict_proba(moons.X), expected)


def test_grid_search_selects_hidden_layer_for_xor():
    xor = data.xor(200)
    search = GridSearchCV(MLPClassifier(), {"hidden": [0, 8]}, cv=3).fit(xor.X, xor.labels)
    assert search.best_params_ == {"hidden": 8}


def test_regressor_in_pipeline_scores_well():
    hills = data.hills(300)
    pipeline = make_pipeline(MinMaxScaler(), MLPRegressor(16))
    assert cross_val_score(pipeline, hills.X, hills.labels, cv=3).min() > 0.7
