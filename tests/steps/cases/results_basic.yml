# `pyspark` is the same work in Spark's own DataFrame API, as an oracle that we did not write.
filter drops NULL conditions:
  steps: [filter: "amount > 0 -- refunds are negative", select: id]
  columns: {id: int}
  rows: [[1], [3], [5]]
filter excludes exactly what it would include:
  steps: [filter: {condition: amount > 0, mode: EXCLUDE}, select: id]
  columns: {id: int}
  rows: [[2], [4]]
filter on a bare column:
  inputs: edges
  steps: [select: b, filter: b]
  columns: {b: boolean}
  rows: [[true], [true]]
filter sees NaN as the largest number:
  inputs: edges
  steps: [filter: x > 100, select: n]
  columns: {n: int}
  rows: [[-2], [null]]
filter qualifies after its condition:
  steps:
    - filter: {condition: id > 1, qualify: "row_number() OVER (PARTITION BY status ORDER BY id) = 1"}
    - select: id
  columns: {id: int}
  rows: [[2], [3], [4]]
filter with too few names for a lateral view:
  steps:
    - filter: {lateral_view: LATERAL VIEW OUTER posexplode(tags) t AS p, condition: "true"}
  error: An array needs one name
filter sees a lateral view's columns:
  steps:
    - filter: {lateral_view: "posexplode(tags) t AS p, tag", condition: "tag <> 'new'"}
    - select: [id, p, tag]
  columns: {id: int, p: int, tag: string}
  rows: [[1, 1, gift], [5, 0, 東京]]
select in every form:
  steps:
    - filter: id < 3
    - select: [ID, address.geo.lat, "id + 1 AS next", {twice: id * 2}, {column: status, as: s}]
  columns: {id: int, lat: double, next: int, twice: int, s: string}
  rows: [[1, -6.9, 2, 2, paid], [2, null, 3, 4, open]]
select everything and more:
  inputs: xs
  steps: [filter: k = 2, select: ["*", k AS copy]]
  columns: {k: int, v: string, copy: int}
  rows: [[2, b, 2]]
odd names pass through steps:
  inputs: odd
  steps:
    - fill_na: {values: {unit price: 0, 'a"b`c': "it's \\"}}
    - sort: [größe (cm) desc]
    - deduplicate: [order, x.y]
    - rename: {order: select}
    - select: [select, unit price, 'a"b`c', größe (cm), x.y]
  ordered: true
  columns: {select: int, unit price: double, 'a"b`c': string, größe (cm): int, x.y: string}
  rows: [[2, 1.0, "it's \\", 30, v], [1, 2.5, p, 10, u]]
rename swaps:
  inputs: xs
  steps: [filter: k = 2, rename: {k: v, v: k}]
  columns: {v: int, k: string}
  rows: [[2, b]]
rename onto another column:
  inputs: xs
  steps: [rename: {k: V}]
  error: Two columns would be named
drop_columns:
  inputs: edges
  steps: [drop_columns: {columns: [X, s, gone], ignore_missing: true}, filter: n = 1]
  columns: {n: int, b: boolean}
  rows: [[1, true]]
drop_columns leaves nothing:
  inputs: xs
  steps: [drop_columns: [k, v]]
  error: No column would be left
cast truncates and prints as Spark does:
  steps: [cast: {amount: int, id: string, placed_at: string}, filter: "id < '3'", select: [id, amount, placed_at]]
  columns: {id: string, amount: int, placed_at: string}
  rows: [["1", 120, "2024-01-01 10:00:00"], ["2", -5, "2024-01-02 23:30:00"]]
cast gives NULL on request:
  inputs: texts
  steps:
    - cast:
        columns:
          number: {type: int, on_error: return_null}
          day: {type: date, format: dd/MM/yyyy, on_error: return_null}
  columns: {number: int, day: date}
  rows: [[12, 2024-01-31], [-7, 2024-02-01], [null, null], [null, null], [null, null]]
cast writes a format:
  inputs: times
  steps: [cast: {columns: {day: {type: string, format: d MMM yyyy}}}, select: day]
  columns: {day: string}
  rows: [[1 Jan 2024], [2 Jan 2024], [5 Jan 2024]]
cast overflows:
  inputs: big
  steps: [cast: {l: int}]
  error: (?i)overflow|out of range
derive chains and replaces:
  inputs: xs
  steps:
    - filter: k = 2
    - derive: {columns: {k: k + 1, twice: k * 2, text: {expression: twice, type: string}, flag: true}}
  columns: {k: int, v: string, twice: int, text: string, flag: boolean}
  rows: [[3, b, 6, "6", true]]
derive overflows:
  inputs: big
  steps: [derive: {more: i + 1}]
  error: (?i)overflow
sort puts NULL first and NaN last:
  inputs: edges
  steps: [sort: [x, n], select: [x, n]]
  pyspark: df.orderBy("x", "n").select("x", "n")
  ordered: true
  columns: {x: double, n: int}
  rows: [[null, null], [-inf, 2147483647], [1.5, 1], [NaN, null], [NaN, -2]]
sort descending, with NULL where asked:
  inputs: edges
  steps: [sort: {by: [s desc nulls first, {column: n, nulls: last}]}, select: [s, n]]
  ordered: true
  columns: {s: string, n: int}
  rows: [[null, null], [é😀z, 2147483647], [a, 1], [a, null], ["", -2]]
sort by an expression, with ties in the earlier order:
  inputs: series
  steps: [sort: {by: {t: desc}}, sort: "abs(v) desc", select: t]
  ordered: true
  columns: {t: int}
  rows: [[5], [4], [3], [2], [6], [1]]
sort outlives its key, and decides the limit:
  inputs: series
  steps: [sort: t desc, derive: {t: -t}, filter: "g = 'a'", drop_columns: g, limit: 3, fill_na: 0]
  ordered: true
  columns: {t: int, v: int}
  rows: [[-6, 0], [-3, 30], [-2, 20]]
  warnings: ["step 5 (limit): Only 3 rows"]
limit of zero:
  inputs: xs
  steps: [limit: "0"]
  columns: {k: int, v: string}
  rows: []
  warnings: [Only 0 rows]
deduplicate whole rows:
  inputs: xs
  steps: [deduplicate]
  pyspark: df.dropDuplicates()
  columns: {k: int, v: string}
  rows: [[1, a], [2, b], [null, null]]
deduplicate keys only, with NaN equal to NaN:
  inputs: edges
  steps: [deduplicate: {keys: x, output: KEY_ONLY}]
  pyspark: df.select("x").distinct()
  columns: {x: double}
  rows: [[1.5], [NaN], [null], [-inf]]
deduplicate by a key:
  inputs: xs
  steps: [deduplicate: k]
  columns: {k: int, v: string}
  rows: [[1, a], [2, b], [null, null]]
deduplicate keeps the first in its own order:
  inputs: series
  steps: [deduplicate: {keys: g, order_by: [v, t desc]}]
  columns: {g: string, t: int, v: int}
  rows: [[a, 6, null], [b, 5, 50]]
fill_na with a number:
  inputs: edges
  steps: [fill_na: -1.5]
  pyspark: df.fillna(-1.5)
  columns: &edges {n: int, x: double, s: string, b: boolean}
  rows: [[1, 1.5, a, true], [-2, -1.5, "", false], [-1, -1.5, null, null], [2147483647, -inf, é😀z, null], [-1, -1.5, a, true]]
fill_na with text, and a boolean:
  inputs: edges
  steps: [fill_na: "0", fill_na: true, filter: x IS NULL]
  pyspark: df.fillna("0").fillna(True).where("x IS NULL")
  columns: *edges
  rows: [[null, null, "0", true]]
fill_na casts a column's own value:
  inputs: edges
  steps: [filter: x IS NULL, fill_na: {values: {n: "7", x: 2, s: 3, b: "true"}}]
  pyspark: 'df.where("x IS NULL").fillna({"n": "7", "x": 2, "s": 3, "b": "true"})'
  columns: *edges
  rows: [[7, 2.0, "3", true]]
fill_na reads a number that came as text, and says what it skips:
  inputs: edges
  steps: [filter: x IS NULL, fill_na: {value: "4", columns: [n, b]}]
  columns: *edges
  rows: [[4, null, null, null]]
  warnings: ["'b' is not filled"]
fill_na keeps a decimal's type, and fills a timestamp:
  steps: [fill_na: {value: 1.005, values: {placed_at: 2020-01-01}}, filter: id > 3, select: [amount, placed_at]]
  columns: {amount: "decimal(8,2)", placed_at: timestamp}
  rows: [["1.01", "2024-07-01 12:00:00"], ["10.00", "2020-01-01 00:00:00"]]
fill_na with a value that cannot fit:
  steps: [fill_na: {values: {id: many}}]
  error: "'many' is not a value of type int"
drop_na of any:
  inputs: edges
  steps: [drop_na]
  pyspark: df.dropna()
  columns: *edges
  rows: [[1, 1.5, a, true]]
drop_na of all in a subset:
  inputs: edges
  steps: [drop_na: {how: all, columns: [n, x]}, select: n]
  pyspark: df.dropna("all", subset=["n", "x"]).select("n")
  columns: {n: int}
  rows: [[1], [-2], [2147483647]]
drop_na by a count:
  inputs: edges
  steps: [drop_na: {min_present: 3}, select: n]
  pyspark: df.dropna(thresh=3).select("n")
  columns: {n: int}
  rows: [[1], [-2], [2147483647]]
sequence chains, with a policy for errors:
  inputs: texts
  steps:
    - sequence: {column: day, functions: [trim, {function: to_date, format: dd/MM/yyyy, on_error: return_null}, year], as: year}
    - sequence: {column: number, functions: [trim, upper]}
    - drop_columns: day
  columns: {number: string, year: int}
  rows: [["12", 2024], ["-7", 2024], [null, null], [X, null], ["2147483648", null]]
clean_nulls:
  inputs: edges
  steps: [clean_nulls: {strategy: default}, filter: n = 0]
  columns: *edges
  rows: [[0, 0.0, "", false], [0, NaN, a, true]]
normalize_timestamps:
  inputs: times
  steps: [normalize_timestamps: {target_timezone: America/New_York, source_timezone: Asia/Jakarta}]
  columns: {at: timestamp_ntz, wall: timestamp_ntz, day: date}
  rows:
    - ["2023-12-31 19:00:00", "2024-07-01 01:00:00", 2024-01-01]
    - ["2024-06-30 20:00:00.5", "2023-12-31 12:00:00", 2024-01-02]
    - [null, null, 2024-01-05]
row-wise steps on no rows:
  inputs: empty
  steps: [sort: n, fill_na: 0, drop_na, deduplicate: s, sample: 0.5, mask: s, cast: {n: long}]
  columns: {n: bigint, x: double, s: string, b: boolean}
  rows: []
