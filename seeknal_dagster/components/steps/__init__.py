"""Steps: the transformations that a node lists in YAML, each compiled to SQL."""

from seeknal_dagster.components.steps.apply import StepsResult, apply_steps
from seeknal_dagster.components.steps.options import Expression
from seeknal_dagster.components.steps.registry import register_step, step_class_named
from seeknal_dagster.components.steps.scope import StepContext, StepError
from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.components.steps.step_list import StepList
from seeknal_dagster.components.steps.table import Table

__all__ = [
    "Expression",
    "Step",
    "StepContext",
    "StepError",
    "StepList",
    "StepsResult",
    "Table",
    "apply_steps",
    "register_step",
    "step_class_named",
]
