import pickle
import sys

import pandas as pd
import pytest

from seeknal_dagster.warehouse.environments import existing_environment
from seeknal_dagster.warehouse.warehouse import open_warehouse

LINE = "SELECT i AS x, 2 * i + 1 AS y FROM range(10) AS t(i)"
MIXED = """SELECT nullif(i, 3) AS size, if(i = 4, NULL, ['red', 'blue'][i % 2 + 1]) AS colour,
    nullif(i > 5, true) AS flag, DATE '2024-01-01' AS day, if(i % 2 = 0, 'even', 'odd') AS y
    FROM range(20) AS t(i)"""


def model(project, sql, algorithm, **params):
    project.transform("rows", sql)
    training = {"algorithm": algorithm, "label_column": "y", "params": params or None}
    project.node("model.m", ["transform.rows"], training=training, params={"depth": 3})


def trained(project):
    project.run()
    with open_warehouse(project.root / "warehouse", create=False) as warehouse:
        build = existing_environment(warehouse.database, "prod").visible_build("model.m")
        return pickle.loads(warehouse.path(build.artifacts["model"]).read_bytes()), build.metrics


def test_a_model_is_fitted_to_its_input_and_stored(project):
    model(project, LINE, "linear_regression")
    fitted, metrics = trained(project)
    assert fitted.predict(pd.DataFrame({"x": [100]})) == pytest.approx([201])
    assert (metrics["r2"], metrics["training_rows"]) == (pytest.approx(1), 10)
    assert project.run().built == set()
    model(project, LINE.replace("2 *", "3 *"), "linear_regression")
    assert trained(project)[0].predict(pd.DataFrame({"x": [100]})) == pytest.approx([301])


@pytest.mark.parametrize("algorithm", ["logistic_regression", "random_forest"])
def test_text_and_null_features_are_learnt_from(project, algorithm):
    model(project, MIXED, algorithm)
    fitted, metrics = trained(project)
    assert metrics["features"] == "size, flag, colour"
    assert metrics["accuracy"] >= 0.95
    new = pd.DataFrame({"size": [None, 8], "flag": [0, 0], "colour": ["blue", "red"]})
    assert list(fitted.predict(new)) == ["odd", "even"]


@pytest.mark.parametrize(
    ("algorithm", "estimator", "score"),
    [
        ("svm", "SVC", "f1"),
        ("svm_regressor", "SVR", "mae"),
        ("random_forest_regressor", "RandomForestRegressor", "mse"),
    ],
)
def test_algorithms(project, algorithm, estimator, score):
    model(project, "SELECT i AS x, i // 5 AS y FROM range(10) AS t(i)", algorithm)
    fitted, metrics = trained(project)
    assert type(fitted[-1]).__name__ == estimator
    assert 0 <= metrics[score] <= 1


def test_params_reach_the_estimator(project):
    model(project, MIXED, "random_forest", n_estimators=2, max_depth="{{ depth }}")
    forest = trained(project)[0][-1]
    assert (forest.n_estimators, forest.max_depth, forest.random_state) == (2, 3, 42)


@pytest.mark.parametrize(
    ("sql", "params", "error"),
    [
        ("SELECT 1 AS x, NULL AS y", {}, "has 1 row with NULL in y"),
        ("SELECT 1 AS x, 1 AS y LIMIT 0", {}, "no rows to learn from"),
        ("SELECT 1 AS y", {}, "no numbers, booleans or text besides y"),
        ("SELECT 1 AS x", {}, "no column 'y'"),
        ("SELECT 1 AS x, 1 AS y", {}, "cannot be fitted"),
        (LINE, {"max_itr": 5}, "Did you mean: max_iter?"),
    ],
)
def test_what_cannot_be_fitted_is_explained(project, sql, params, error):
    model(project, sql, "logistic_regression", **params)
    assert error in project.run(code=1).nodes["model.m"]["error"]


def test_a_missing_library_comes_with_its_install_command(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    model(project, LINE, "xgboost")
    error = project.run(code=1).nodes["model.m"]["error"]
    assert error.endswith("pip install xgboost")
