"""Fitting a scikit-learn model to a table."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.extras import import_extra

if TYPE_CHECKING:
    from pandas import DataFrame

Algorithm = Literal[
    "linear_regression",
    "logistic_regression",
    "random_forest",
    "random_forest_regressor",
    "svm",
    "svm_regressor",
    "xgboost",
    "xgboost_regressor",
]

_ESTIMATORS: dict[Algorithm, str] = {
    "linear_regression": "sklearn.linear_model:LinearRegression",
    "logistic_regression": "sklearn.linear_model:LogisticRegression",
    "random_forest": "sklearn.ensemble:RandomForestClassifier",
    "random_forest_regressor": "sklearn.ensemble:RandomForestRegressor",
    "svm": "sklearn.svm:SVC",
    "svm_regressor": "sklearn.svm:SVR",
    "xgboost": "xgboost:XGBClassifier",
    "xgboost_regressor": "xgboost:XGBRegressor",
}
_SEED = 42
# Rarer values share one column, so that a column of ids cannot fill the memory.
_MOST_CATEGORIES = 100


def new_estimator(algorithm: Algorithm, params: Mapping[str, Any]) -> Any:
    import_extra("sklearn", "ml")
    try:
        estimator = resolve_name(_ESTIMATORS[algorithm])()
    except ModuleNotFoundError as error:  # No extra has it, since it is a very large download.
        raise BuildError(f"{algorithm} needs a package. Run: pip install xgboost") from error
    known = estimator.get_params()
    for name in params:
        if name not in known and not algorithm.startswith("xgboost"):  # That takes any name.
            hint = did_you_mean(name, known) or f" It has: {', '.join(known)}."
            raise BuildError(f"{algorithm} has no parameter `{name}`.{hint}")
    seed = {"random_state": _SEED} if "random_state" in known else {}
    return estimator.set_params(**{**seed, **params})


def train(
    estimator: Any, rows: DataFrame, label: str, numbers: Sequence[str], texts: Sequence[str]
) -> tuple[Any, dict[str, float]]:
    """A fitted pipeline that takes such rows as they are, and its scores on them."""
    from sklearn import metrics
    from sklearn.base import is_classifier
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import OneHotEncoder

    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    encode = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=_MOST_CATEGORIES)
    prepare = ColumnTransformer([("numbers", fill, list(numbers)), ("texts", encode, list(texts))])
    actual = rows[label]
    try:
        # Through the pipeline, the scores would cost a second encoding of every text.
        features = prepare.fit_transform(rows[[*numbers, *texts]], actual)
        predicted = estimator.fit(features, actual).predict(features)
    except (ValueError, TypeError) as error:
        raise BuildError(f"The model cannot be fitted. {error}") from error
    if is_classifier(estimator):
        scores = {
            "accuracy": metrics.accuracy_score(actual, predicted),
            "f1": metrics.f1_score(actual, predicted, average="weighted"),
        }
    else:
        scores = {
            "r2": metrics.r2_score(actual, predicted),
            "mse": metrics.mean_squared_error(actual, predicted),
            "mae": metrics.mean_absolute_error(actual, predicted),
        }
    model = Pipeline([("prepare", prepare), ("estimator", estimator)])
    return model, {name: float(score) for name, score in scores.items()}
