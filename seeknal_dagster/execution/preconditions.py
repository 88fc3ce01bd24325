"""What stops a build before it begins, above all one that would lose history."""

from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.warehouse.state import State


def check_can_build(task: Task, context: BuildContext) -> None:
    node_id, previous = task.node.id, context.previous
    if faults := task.unset_variables:
        raise BuildError("\n".join(map(str, faults)))
    if node_id in context.project.frozen:
        context.log.warning(
            f"{node_id} runs from the manifest, because its file is absent. Seeknal froze its "
            "dates, parameters and environment values when it wrote the manifest."
        )
    if previous and previous.keeps_history:
        if not task.spec.keeps_history:
            raise _refusal(node_id, f"{node_id} holds history, but no longer keeps it.")
        if not context.warehouse.has_files(previous):
            raise _refusal(node_id, f"Files of {node_id}'s history are gone. Restore them.")


def check_partitioning(task: Task, state: State) -> None:
    node_id = task.node.id
    for part in state.visible_parts(node_id):
        if part.keeps_history and part.slot.scheme != task.slot.scheme:
            raise _refusal(node_id, f"{node_id} holds history under other partitions.")


def _refusal(node_id: str, cause: str) -> BuildError:
    remedy = f"To discard the history and start again, run with `--reset {node_id}`."
    return BuildError(f"{cause} {remedy}")
