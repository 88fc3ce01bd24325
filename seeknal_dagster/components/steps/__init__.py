"""Steps: the transformations that a node lists in YAML, each compiled to SQL."""

from seeknal_dagster.components.steps.apply import StepsResult, apply_steps
from seeknal_dagster.components.steps.registry import register_step, step_for_class_name
from seeknal_dagster.components.steps.scope import StepContext, StepError
from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.components.steps.step_list import StepList
from seeknal_dagster.components.steps.table import Table

__all__ = [
    "Step",
    "StepContext",
    "StepError",
    "StepList",
    "StepsResult",
    "Table",
    "apply_steps",
    "register_step",
    "step_for_class_name",
]
