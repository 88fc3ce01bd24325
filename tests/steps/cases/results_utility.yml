sample of everything:
  inputs: xs
  steps: [sample: {fraction: 1, seed: 3}]
  columns: &kv {k: int, v: string}
  rows: [[1, a], [1, a], [1, a], [2, b], [null, null]]
sample of nothing:
  inputs: xs
  steps: [sample: {fraction: 0, with_replacement: true}]
  columns: *kv
  rows: []
lookup fills only unmatched rows, and keeps the order:
  inputs: orders regions
  steps:
    - sort: id desc
    - lookup: {with: source.regions, on: region_id, columns: {name: region}, defaults: {name: "?"}, cache: true}
    - select: [id, region]
  ordered: true
  columns: {id: int, region: string}
  rows: [[5, "?"], [4, "?"], [3, null], [2, west], [1, west]]
lookup counts equal rows as one:
  inputs: regions xs
  steps: [select: region_id, lookup: {with: source.xs, on: {region_id: k}}]
  columns: {region_id: int, v: string}
  rows: [[1, a], [2, b], [3, null], [null, null]]
lookup refuses a repeated key:
  inputs: regions scores
  steps: [lookup: {with: source.scores, on: {region_id: day}, columns: points}]
  error: more than one row for 2 of its keys \(1; 2\)
lookup refuses keys that repeat once they are cast:
  inputs: xs rates
  steps: [lookup: {with: source.rates, on: k}]
  error: more than one row for 1 of its keys
lookup takes the first on request:
  inputs: regions scores
  steps: [lookup: {with: source.scores, on: {region_id: day}, columns: points, duplicates: first, order_by: points desc}, select: [region_id, points]]
  columns: {region_id: int, points: int}
  rows: [[1, 10], [2, 30], [3, null], [null, null]]
lookup does not overwrite:
  inputs: orders regions
  steps: [lookup: {with: source.regions, on: region_id}]
  error: There is a column 'status' already
audit_columns:
  inputs: xs
  steps: [filter: k = 2, audit_columns, audit_columns: {load_ts: null, run_id: v, run_user: null}]
  columns: {k: int, v: string, _load_ts: timestamp, _run_id: string, _run_user: string}
  rows: [[2, run-1, "2024-05-06 07:08:09", run-1, O'Hara]]
case_when takes the first true case:
  inputs: edges
  steps:
    - case_when: {column: s, cases: [{when: n > 1, then: "'big'"}, {when: n > 0, then: s}, {when: n < 0, then: null}], otherwise: "'?'"}
    - case_when: {column: sign, cases: {when: n < 0, then: -1}}
    - select: [s, sign]
  columns: {s: string, sign: int}
  rows: [[a, null], [null, -1], ["?", null], [big, null], ["?", null]]
broadcast_variable:
  inputs: edges
  steps:
    - broadcast_variable: {values: {1: one, -2: null, 5: five}, lookups: {column: n, as: word, default: "?"}}
    - broadcast_variable: {values: {a: 1, é😀z: 2.5, "": 0}, lookups: {column: s}}
    - select: [word, s]
  columns: {word: string, s: double}
  rows: [[one, 1.0], [null, 0.0], ["?", null], ["?", 2.5], ["?", 1.0]]
broadcast keys that are the same number:
  inputs: edges
  steps: [broadcast_variable: {values: {"1": a, "01": b}, lookups: {column: n}}]
  error: Two keys
broadcast keys that YAML read as booleans:
  inputs: edges
  steps: [broadcast_variable: {values: {NO: Norway}, lookups: {column: s}}]
  error: Quote words such as NO
accumulators:
  inputs: edges
  steps:
    - accumulator: seen
    - accumulator: {name: total, value: n, initial: 10}
    - accumulator: {name: part, value: x, condition: n = 1}
    - accumulator: {name: whole, value: x, condition: n = 1, type: int}
    - accumulator: {name: none, condition: "false", type: float}
    - filter: n = 1
    - select: n
  columns: {n: int}
  rows: [[1]]
  metrics: {seen: 5, total: 2147483656, part: 1.5, whole: 1, none: 0.0}
sql function:
  inputs: xs
  steps: [deduplicate, udf: {type: sql, body: v * v + 1, inputs: {v: k}, as: k, returns: string}]
  columns: {k: string, v: string}
  rows: [["2", a], ["5", b], [null, null]]
python function sees NULL and a broadcast variable:
  inputs: edges
  steps:
    - broadcast_variable: {name: words, values: {1: one}}
    - udf: {function: "tests.steps.functions:describe", inputs: [n, s], as: s, returns: string, variables: words}
    - select: s
  columns: {s: string}
  rows: [["one:'a'"], ["-2:''"], ["None:None"], ["2147483647:'é😀z'"], ["None:'a'"]]
python function of nested values:
  steps:
    - filter: id < 4
    - udf: {function: tests.steps.functions.summary, inputs: [tags, address, placed_at], as: out, returns: "struct<tags:int,city:string,at:timestamp>"}
    - select: out
  columns: {out: "struct<tags:int,city:string,at:timestamp>"}
  rows: [[[2, Bandung, "2024-01-01 10:00:00"]], [[0, Zürich, "2024-01-02 23:30:00"]], [[0, null, "2024-01-03 00:00:00"]]]
python function of the wrong type:
  steps: [udf: {function: "string:capwords", inputs: status, as: out, returns: int}]
  error: Could not convert
series_to_series:
  inputs: series
  steps: [udf: {type: series_to_series, function: "tests.steps.functions:add", inputs: [t, v], as: sum, returns: bigint}, select: [t, sum]]
  columns: &sums {t: int, sum: bigint}
  rows: [[1, null], [2, 22], [3, 33], [4, 54], [5, 55], [6, null]]
series of timestamps:
  inputs: times
  steps: [udf: {type: series_to_series, function: "tests.steps.functions:next_day", inputs: at, as: at, returns: timestamp}, select: at]
  columns: {at: timestamp}
  rows: [["2024-01-02 00:00:00"], ["2024-07-02 00:00:00.5"], [null]]
iterator_series keeps the order:
  inputs: series
  steps: [sort: t, udf: {type: iterator_series, function: "tests.steps.functions:add_batches", inputs: [t, v], as: sum, returns: bigint}, select: [t, sum]]
  ordered: true
  columns: *sums
  rows: [[1, null], [2, 22], [3, 33], [4, 54], [5, 55], [6, null]]
series_to_scalar:
  inputs: scores
  steps: [udf: {type: series_to_scalar, function: "tests.steps.functions:spread", inputs: points, group_by: team, as: spread, returns: double}]
  columns: {team: string, spread: double}
  rows: [[a, 35.0], [b, 0.0], [null, 0.0]]
map_in_pandas:
  inputs: series
  steps: [udf: {type: map_in_pandas, function: "tests.steps.functions:known", columns: {v: int, g: string}}]
  columns: {v: int, g: string}
  rows: [[30, a], [50, b], [20, a], [50, b]]
apply_in_pandas sees the key and the order:
  inputs: series
  steps: [sort: t desc, udf: {type: apply_in_pandas, function: "tests.steps.functions:head", group_by: g, columns: {key: string, t: int}}]
  columns: {key: string, t: int}
  rows: [[a, 6], [b, 5]]
apply_in_pandas of no rows:
  inputs: empty
  steps: [udf: {type: apply_in_pandas, function: "copy:copy", group_by: s, columns: {n: int}}]
  columns: {n: int}
  rows: []
a function that raises:
  inputs: series
  steps: [udf: {type: apply_in_pandas, function: "tests.steps.functions:broken", group_by: g, columns: {t: int}}]
  error: no luck
