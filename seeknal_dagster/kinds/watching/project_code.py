"""What the planner watches for a node that runs the project's Python."""

from collections.abc import Iterable

from seeknal_dagster.digests import digest
from seeknal_dagster.kinds.spec import Watch
from seeknal_dagster.kinds.watching.files import matching_files
from seeknal_dagster.pipeline.analysis.code import Code, CodeReader
from seeknal_dagster.pipeline.analysis.traits import ANY, Traits
from seeknal_dagster.pipeline.api.parameters import VARIABLE_PREFIX
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.templating.resolver import Resolver


def code_watch(code: Code, project: Project) -> Watch:
    traits, volatile = code.traits, None
    if ANY in traits.files:
        volatile = "its Python reads data whose change cannot be seen"
    elif ANY in traits.variables:
        volatile = "its Python reads environment variables whose names are computed"
    files = {file for path in traits.files - {ANY} for file in matching_files(path, project.root)}
    return Watch(tuple(sorted(files)), code.digests, traits.clock, volatile)


def modules_watch(modules: Iterable[str], project: Project) -> Watch:
    """For the modules of steps."""
    code = CodeReader(project.code_root).of_modules(modules)
    variables = {
        f"environment variable {name}": digest(project.variables.get(name))[:16]
        for name in code.traits.variables - {ANY}
    }
    return code_watch(code, project) | Watch(code=variables)


def outside_values(traits: Traits, resolver: Resolver) -> dict[str, str]:
    """Asking the resolver makes it record the parameters and hide the values."""

    def is_asked_for(parameter: str) -> bool:
        return ANY in traits.parameters or parameter.lower() in map(str.lower, traits.parameters)

    values = {
        f"parameter {name}": found.value
        for name in sorted(resolver.run.values if resolver.run else ())
        if name != "run_id" and is_asked_for(name) and (found := resolver.run_parameter(name))
    }
    for name in sorted(resolver.variables if traits.variables or traits.parameters else ()):
        parameter = name.removeprefix(VARIABLE_PREFIX)
        if name in traits.variables or (parameter != name and is_asked_for(parameter)):
            values[f"environment variable {name}"] = str(resolver.resolve(f"{{{{ env:{name} }}}}"))
    return {name: digest(value)[:16] for name, value in values.items()}
