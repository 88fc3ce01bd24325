"""A load whose rows all became true at the run's instant: SCD, upsert and merge."""

from collections.abc import Iterator

from seeknal_dagster.components.history.writing import Write
from seeknal_dagster.kinds.history.dimension import Dimension, Loaded
from seeknal_dagster.kinds.history.memory import followed_by
from seeknal_dagster.kinds.history.workspace import listed, names, same
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import code_tokens
from seeknal_dagster.sqltext import quote_identifier as quote


class UndatedLoad:
    """In its SQL, `n0` is the load's first column and `o0` that of the stored row with its key."""

    def __init__(self, dimension: Dimension, write: Write) -> None:
        self.d, self.write = dimension, write
        self.new = {name: f"n{at}" for at, (name, _) in enumerate(dimension.columns)}
        self.old = {name: f"o{at}" for at, (name, _) in enumerate(dimension.stored)}
        chosen = dimension.values if write.update is None else dimension.spelled(write.update)
        self.updated = [name for name in dimension.values if name in chosen]

    def run(self) -> Loaded:
        d, work = self.d, self.d.work
        d.refuse_emptying()
        stored = d.kept.current
        if stored is None or not d.closes:
            self._refuse_repeated_keys()
        if stored is None:
            changes, affected, counts = f"({self._changes()})", None, {}
        else:
            changes = work.read(work.store(self._changes())).source
            counts = dict(work.session.rows(f"SELECT action, count(*) FROM {changes} GROUP BY 1"))
            key_values = ((k, f"coalesce({self.new[k]}, {self.old[k]})") for k in d.keys)
            affected = f"(SELECT {listed(key_values)} FROM {changes})"
            if d.closes and self._may_repeat_keys(stored.rows, counts, affected):
                self._refuse_repeated_keys()
        changed, closed = counts.get("renew", 0) + counts.get("touch", 0), counts.get("close", 0)
        unchanged = (stored.rows if stored else 0) - changed - closed

        kept = d.after()
        if counts or d.is_reshaped:
            fresh = f"SELECT {listed(self._fresh())} FROM {changes} AS c WHERE action <> 'close'"
            kept = d.after(current=d.store_current(fresh, affected))
        if d.keeps_versions and (counts or d.is_reshaped):
            ends = "action IN ('renew', 'close')" if stored else "false"
            ended = f"(SELECT {listed(self.old.items())} FROM {changes} AS c WHERE {ends})"
            history = followed_by(kept.closed, work.store(d.closed_rows(ended, d.instant)))
            is_newer = stored is None or counts.keys() - {"touch"}
            newest = d.at if is_newer else kept.newest
            kept = kept.model_copy(update={"closed": history, "newest": newest})
        inserted = (kept.current.rows if kept.current else 0) - changed - unchanged
        counts = {"inserted": inserted, "changed": changed, "closed": closed}
        return Loaded(kept, counts | {"unchanged": unchanged})

    def _repeated(self, rows: str) -> str:
        keys = names(self.d.keys)
        return f"SELECT {keys} FROM {rows} AS loaded GROUP BY {keys} HAVING count(*) > 1"

    def _refuse_repeated_keys(self) -> None:
        self.d.work.refuse_keys(
            self._repeated(self.d.batch.source),
            self.d.keys,
            "The load holds a key more than once",
            "Deduplicate it, or give `scd` an `effective` column.",
        )

    def _may_repeat_keys(self, stored: int, counts: dict[str, int], affected: str) -> bool:
        """When absent keys are closed, the counts show a repeat without a pass over every key."""
        work = self.d.work
        expected = stored - counts.get("close", 0) + counts.get("insert", 0)
        loaded = work.session.count(f"SELECT 1 AS one FROM {self.d.batch.source}")
        return loaded != expected or work.has(f"({self._repeated(affected)})")

    def _changes(self) -> str:
        """The keys that the load does something to, with both of their rows and the action."""
        d, work, write = self.d, self.d.work, self.write
        new, old = (
            work.shaped(rows, columns, ", true AS __here")
            for rows, columns in ((d.batch, d.columns), (d.kept.current, d.stored))
        )
        items = [f"n.{quote(name)} AS {alias}" for name, alias in self.new.items()]
        items += [f"o.{quote(name)} AS {alias}" for name, alias in self.old.items()]
        join = "FULL" if d.closes and d.kept.current else "LEFT"
        pairs = (
            f"SELECT {', '.join(items)}, n.__here AS is_loaded, o.__here AS is_stored"
            f" FROM {new} AS n {join} JOIN {old} AS o ON {same(d.keys, 'n', 'o')}"
        )
        action = f"""CASE
            WHEN is_loaded IS NULL THEN 'close'
            WHEN {self._condition(write.delete_when, "false")}
                THEN CASE WHEN is_stored THEN 'close' END
            WHEN is_stored IS NULL THEN CASE WHEN {write.insert} THEN 'insert' END
            WHEN NOT {self._condition(write.update_when, "true")} THEN NULL
            WHEN {self._differs([name for name in self.updated if name in d.tracked])} THEN 'renew'
            WHEN {self._differs([n for n in self.updated if n not in d.tracked])} THEN 'touch'
        END"""
        with_action = f"SELECT *, {action} AS action FROM ({pairs}) AS pairs"
        return f"SELECT * FROM ({with_action}) AS judged WHERE action IS NOT NULL"

    def _differs(self, columns: list[str]) -> str:
        tests = [f"{self.new[name]} IS DISTINCT FROM {self.old[name]}" for name in columns]
        return f"({' OR '.join(tests) or 'false'})"

    def _fresh(self) -> Iterator[tuple[str, str]]:
        d = self.d
        for name, new in self.new.items():
            # What the load does not give stays with the row, but not into a new version.
            replaced = "action <> 'touch'" if d.keeps_versions else "action = 'insert'"
            is_given = name in d.keys or name in self.updated
            yield (
                name,
                new if is_given else f"CASE WHEN {replaced} THEN {new} ELSE {self.old[name]} END",
            )
        if d.keeps_versions:
            yield (
                d.start,
                f"CASE WHEN action = 'touch' THEN {self.old[d.start]} ELSE {d.instant} END",
            )
        for name in d.tracking if d.scd.type == 3 else ():
            previous = d.scd.previous_prefix + name
            moves = self._differs([name] if name in d.tracked else [])
            yield previous, f"CASE WHEN {moves} THEN {self.old[name]} ELSE {self.old[previous]} END"

    def _condition(self, sql: str | None, default: str) -> str:
        """A bare name, or `source.x`, is the load's value, and `target.x` the stored one."""
        if sql is None:
            return default
        context = self.d.work.context
        new, old = ({n.lower(): a for n, a in side.items()} for side in (self.new, self.old))
        pieces: list[str] = []
        tokens = code_tokens(sql, context.dialect)
        for at, token in enumerate(tokens):
            name, is_call = token.name or "", at + 1 < len(tokens) and tokens[at + 1].text == "("
            owner = tokens[at - 2].name if at > 1 and tokens[at - 1].text == "." else None
            side = {None: new, "source": new, "target": old}.get(owner, {})
            is_owner = name in ("source", "target") and sql[token.end :].lstrip()[:1] == "."
            if name in side and not (is_call or is_owner):
                pieces[len(pieces) - 2 * bool(owner) :] = [side[name]]
            else:
                pieces.append(token.text)
        rewritten = " ".join(pieces)
        if context.dialect != "duckdb":
            from seeknal_dagster.dialects.translate import translate_expression

            columns = [Column(self.new[name], type) for name, type in self.d.columns]
            columns += [Column(self.old[name], type) for name, type in self.d.stored]
            rewritten = translate_expression(
                rewritten, dialect=context.dialect, session=context.duckdb, columns=columns
            )
        return f"coalesce({rewritten}, false)"
