# Each step over the awkward rows of tests/dialects/edge_rows.py, and over none. Spark is the oracle.
# The second input, `others`, has the same rows with each column named `<name>2`.
filter: [filter: {condition: "x > 1 OR s = '' OR i < 0", mode: exclude}]
select: [select: [s, x, l, st.q, "try_add(i, k) AS total"]]
rename: [rename: {s: größe, x: s, i: unit price}]
cast:
  - cast:
      x: string
      s: binary
      m: int
      l: {type: int, on_error: return_null}
      f: {type: "decimal(5,2)", on_error: return_null}
      t: {type: double, on_error: return_null}
      ts: {type: string, format: dd/MM/yyyy}
drop_columns: [drop_columns: [t, a]]
derive: [derive: {s: upper(s), half: x / 2, wide: {expression: i, type: "decimal(12,1)"}}]
sort: [sort: [b desc, x, s desc nulls first, l]]
deduplicate: [deduplicate: {keys: [b, k], order_by: [x desc, id]}]
fill_na: [fill_na: {value: -1, values: {s: é, b: false}}]
drop_na: [drop_na: {columns: [x, f, s, t], min_present: 3}]
limit: [sort: [x desc, id], limit: 5]
sequence:
  - sequence: {column: s, functions: [trim, initcap, {function: lpad, length: 8, pad: é}]}
  - sequence: {column: i, functions: [{function: add, value: k, on_error: use_default, default: 0}]}
  - sequence: {column: x, functions: [{function: case_when, condition: "{input} < 0", then: 0}]}
  - sequence: {column: l, functions: [{function: expr, expression: "{input} % 7 || '{input}'"}]}
join: [join: {with: source.others, how: full, on: {x: x2, s: s2, l: l2}}]
union: [union: {with: source.others, by_name: false, distinct: true}]
aggregate:
  - aggregate:
      group_by: b
      mode: rollup
      order_by: id
      aggregations:
        i: sum
        m: avg
        x: max
        f: sum
        l: min
        s: collect_set
        t: last
        k: count_distinct
window:
  - window:
      partition_by: b
      order_by: [x, id]
      functions:
        place: rank
        total: {function: sum, column: i}
        mean: {function: avg, column: m, frame: {rows: [-1, 1]}}
        top: {function: max, column: x}
        before: {function: lag, column: s, default: é}
sample: [sample: 1]
lookup: [lookup: {with: source.others, on: {x: x2, s: s2}, columns: [l2, t2], defaults: {l2: -1}}]
udf: [udf: {function: "builtins:repr", inputs: x, as: x, returns: string}]
audit_columns: [audit_columns]
case_when: [case_when: {column: i, cases: [{when: x > 1, then: l}, {when: "s = ''", then: m}], otherwise: i}]
broadcast_variable:
  - broadcast_variable: {values: {"": empty, ß: é, 😀: null}, lookups: {column: t, default: other}}
accumulator: [accumulator: {name: i, value: i}, accumulator: {name: x, value: x}]
pivot: [pivot: {group_by: s, column: b, aggregations: {i: sum, x: max}}]
unpivot: [unpivot: {columns: [i, l, x, m], keep: s}]
explode: [explode: {column: a, outer: true, position: at}]
flatten: [flatten]
sql: [sql: "SELECT b, max(x) AS x, min(s) AS s, sum(i) AS i FROM {input} GROUP BY b"]
data_quality:
  - data_quality:
      action: quarantine
      rules:
        - not_null: t
        - range: {column: x, min: -3, max: 1.0e+10}
        - range: {column: l, max: 9223372036854775806}
        - regex: {column: s, pattern: "^\\P{Lu}*$"}
        - {type: unique, column: k, action: warn}
        - {type: custom, condition: i > -2147483648, action: drop}
repartition: [repartition: {strategy: range, partitions: 2, columns: [x, s]}]
cache: [cache: {storage_level: MEMORY_AND_DISK_DESER}]
profile: [filter: id < 9, profile: [s, l, x]]
mask:
  - mask: [x, l, t]
  - mask: {columns: [s, i], method: regex_replace, pattern: "(?<=.{2}).", replacement: "*"}
  - mask: {columns: [f, m], method: truncate, length: 3}
clean_nulls: [clean_nulls]
normalize_timestamps: [normalize_timestamps: America/New_York]
