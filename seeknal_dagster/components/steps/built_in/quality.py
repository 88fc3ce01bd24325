"""The step that checks rows against rules."""

from dataclasses import replace

from pydantic import Field

from seeknal_dagster.components.check_names import numbered
from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.built_in.quality_rules import Action, Rule
from seeknal_dagster.components.steps.options import Name, OneOrMore
from seeknal_dagster.components.steps.table import may_vary, refuse_repeated, working_name
from seeknal_dagster.results import CheckResult


@register_step("data_quality")
class DataQuality(Step):
    """Check rules, each of which is an asset check. Every rule sees all of the step's input.

    | Action | The rows that break the rule | The check |
    |---|---|---|
    | `fail` | Nothing is published | Fails |
    | `warn` | Stay | Warns |
    | `drop` | Are removed | Warns |
    | `quarantine` | Move to `<kind>.<name>_quarantine`, with the names of the rules | Warns |
    """

    shorthand = "rules"
    example = """
    - data_quality:
        action: quarantine
        rules:
          - {type: not_null, column: email}
          - {type: range, column: amount, min: 0, max: 1000}
          - {type: regex, column: email, pattern: "^[^@]+@[^@]+$", action: warn}
          - {type: unique, column: id, action: fail}
          - {type: custom, name: known_status, condition: "status IN ('paid', 'open')"}
    """

    rules: OneOrMore[Rule]
    """The rules."""
    action: Action = "fail"
    """What a broken rule does, unless it has an action of its own."""
    reason_column: Name = "_reason"
    """The quarantine's column that names every rule that the row breaks."""
    quarantine_suffix: str = Field("quarantine", pattern=r"^\w+$")
    """What ends the quarantine's name. Two steps of one node need two suffixes."""

    def check_names(self) -> tuple[str, ...]:
        return numbered(rule.check_name for rule in self.rules)

    def side_tables(self) -> tuple[str, ...]:
        quarantines = any(self._action(rule) == "quarantine" for rule in self.rules)
        return (self.quarantine_suffix,) if quarantines else ()

    def _action(self, rule: Rule) -> Action:
        return rule.action or self.action

    def compile(self, table: Table) -> Table:
        names = table.names
        rules = dict(zip(self.check_names(), self.rules, strict=True))
        broken = {name: rule.broken(table) for name, rule in rules.items()}
        # The verdicts, the output and the quarantine must all see the same rows and answers.
        flags = {
            name: working_name("broken")
            for name, rule in rules.items()
            if rule.condition and may_vary(broken[name])
        }
        table = table.assign({flag: broken[name] for name, flag in flags.items()}).pinned()
        broken |= flags

        counts = _count(table, rules, broken)
        for name, rule in rules.items():
            result = self._result(name, rule, counts[name])
            if counts[name] and not table.findings.private:
                bad = table.without_order().qualify(broken[name]).keep(names)
                result = replace(result, sample=table.session.sample(bad.query))
            table.findings.checks.append(result)

        # A rule that no row breaks costs nothing from here on.
        flags = {name: working_name("broken") for name in rules if counts[name]}
        flagged = table.assign({flag: broken[name] for name, flag in flags.items()})
        actions = {flag: self._action(rules[name]) for name, flag in flags.items()}
        if self.side_tables():
            refuse_repeated([*names, self.reason_column])
            moved = [flag for flag, action in actions.items() if action == "quarantine"]
            reasons = [f"CASE WHEN {flag} THEN '{name}' END" for name, flag in flags.items()]
            reason = f"concat_ws(', ', {', '.join(reasons)})" if reasons else "''"
            side = flagged.where(" OR ".join(moved) or "false").assign({self.reason_column: reason})
            side = side.keep([*names, self.reason_column])
            table.findings.side_tables[self.quarantine_suffix] = side.query
        removed = [flag for flag, action in actions.items() if action in ("drop", "quarantine")]
        if removed:
            table = flagged.where(f"NOT ({' OR '.join(removed)})")
        return table.keep(names)

    def _result(self, name: str, rule: Rule, failing: int) -> CheckResult:
        if not failing:
            return CheckResult(name, "pass", f"{rule.demand}: every row passes.")
        action = self._action(rule)
        rows = "1 row fails" if failing == 1 else f"{failing:,} rows fail"
        message = f"{rule.demand}: {rows} (action: {action})."
        return CheckResult(name, "fail" if action == "fail" else "warn", message, failing)


def _count(table: Table, rules: dict[str, Rule], broken: dict[str, str]) -> dict[str, int]:
    """How many rows break each rule: one scan, and a grouping for each `unique`."""
    session, source = table.session, table.without_order().source
    counts = {}
    if rowwise := [name for name, rule in rules.items() if rule.type != "unique"]:
        items = ", ".join(f"count(CASE WHEN {broken[name]} THEN 1 END)" for name in rowwise)
        counts = dict(zip(rowwise, session.rows(f"SELECT {items} FROM {source}")[0], strict=True))
    for name in rules.keys() - counts.keys():
        key = rules[name].key(table)
        groups = f"SELECT count(*) AS __step_rows FROM {source} GROUP BY {key} HAVING count(*) > 1"
        counts[name] = session.rows(f"SELECT coalesce(sum(__step_rows), 0) FROM ({groups})")[0][0]
    return counts
