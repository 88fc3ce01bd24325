"""Sending a published build to its targets outside the warehouse."""

from dataclasses import replace

from seeknal_dagster.execution.outcome import FAILURES, Outcome
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.planning.planner import Planner, target_key
from seeknal_dagster.planning.tasks import Task


def deliver(
    planner: Planner, task: Task, context: BuildContext, outcome: Outcome, *, repeat: bool
) -> Outcome:
    """The caller holds the node's lock. With `repeat`, targets that have the build get it again."""
    state, redactor, build = planner.state, planner.bound.redactor, outcome.build
    newest = state.visible_build(task.node.id)
    if build is None or newest is None or newest.version != build.version:
        return outcome  # Another run has published since, and delivers its own build.

    pending = planner.pending_targets(task, build)
    delivered, errors = [], []
    for target in task.spec.targets(state.environment) if repeat else pending:
        name = redactor.text(target.name)
        try:
            key = target_key(target, planner.bound.project)
            context.delivery_token = state.begin_delivery(task.node.id, key, build.version)
            target.deliver(context, build)
            state.record_delivery(task.node.id, key, build.version)
            delivered.append(name)
        except FAILURES as error:
            errors.append(f"Cannot write to {name}: {redactor.error(str(error))}")
    reasons = outcome.reasons or tuple(map(planner.delivery_reason, pending))
    outcome = replace(outcome, reasons=reasons, delivered=tuple(delivered))
    if errors:
        return replace(outcome, status="failed", error="\n".join(errors))
    return replace(outcome, status="built") if delivered and not build.tables else outcome
