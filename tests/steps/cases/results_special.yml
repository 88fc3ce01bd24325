pivot finds its values:
  inputs: scores
  steps: [pivot: {group_by: team, column: day, aggregations: {total: {function: sum, column: points}}}]
  pyspark: df.groupBy("team").pivot("day").sum("points")
  columns: {team: string, "null": bigint, "1": bigint, "2": bigint, "5": bigint}
  rows: [[a, null, 10, 30, -5], [b, null, 7, null, null], [null, 1, null, null, null]]
pivot with listed values and two aggregations:
  inputs: scores
  steps: [pivot: {group_by: day, column: team, values: [b, z], aggregations: {n: count, top: max(points)}}, filter: day < 3]
  pyspark: df.groupBy("day").pivot("team", ["b", "z"]).agg(F.count("day").alias("n"), F.max("points").alias("top")).where("day < 3")
  columns: {day: int, b_n: bigint, b_top: int, z_n: bigint, z_top: int}
  rows: [[1, 1, 7, null, null], [2, null, null, null, null]]
pivot counts, with NULL where there is no row:
  inputs: scores
  steps: [sort: day, pivot: {group_by: team, column: day, values: [2, null], aggregations: {n: {function: count, column: points}, points: min}}]
  columns: {team: string, 2_n: bigint, 2_points: int, null_n: bigint, null_points: int}
  rows: [[a, 1, 30, null, null], [b, null, null, null, null], [null, null, null, 1, 1]]
pivot in the order of a sort:
  inputs: series
  steps: [sort: t desc, pivot: {column: g, aggregations: {t: collect_list}}]
  columns: {a: array<int>, b: array<int>}
  rows: [[[6, 3, 2, 1], [5, 4]]]
pivot on values that differ only in case:
  inputs: series
  steps: [derive: {g: "CASE WHEN t = 1 THEN 'A' ELSE g END"}, pivot: {column: g, aggregations: {n: count}}]
  error: Two columns would be named
pivot names doubles as Spark prints them:
  inputs: edges
  steps: [pivot: {column: x, aggregations: {n: count}}]
  columns: {"null": bigint, -Infinity: bigint, "1.5": bigint, NaN: bigint}
  rows: [[1, 1, 1, 2]]
pivot on empty and Unicode text:
  inputs: edges
  steps: [pivot: {column: s, aggregations: {n: count}}]
  columns: {"null": bigint, empty: bigint, a: bigint, é😀z: bigint}
  rows: [[1, 1, 2, 1]]
unpivot widens, and keeps NULL:
  inputs: edges
  steps: [filter: "s = 'a'", unpivot: [n, x], drop_columns: b]
  pyspark: df.where("s = 'a'").unpivot("s", ["n", "x"], "name", "value")
  columns: {s: string, name: string, value: double}
  rows: [[a, n, 1.0], [a, x, 1.5], [a, n, null], [a, x, NaN]]
unpivot in order, without NULL:
  inputs: series
  steps: [filter: t < 3, sort: t, unpivot: {keep: g, name_column: of, value_column: t, include_nulls: false}]
  ordered: true
  columns: {g: string, of: string, t: int}
  rows: [[a, t, 1], [a, t, 2], [a, v, 20]]
explode:
  steps: [explode: tags, select: [id, tags]]
  pyspark: df.select("id", F.explode("tags").alias("tags"))
  columns: {id: int, tags: string}
  rows: [[1, new], [1, gift], [4, null], [5, 東京]]
explode outer, in order:
  steps: [sort: id desc, explode: {column: tags, as: tag, outer: true, position: p}, select: [id, p, tag]]
  ordered: true
  columns: {id: int, p: int, tag: string}
  rows: [[5, 0, 東京], [4, 0, null], [3, null, null], [2, null, null], [1, 0, new], [1, 1, gift]]
explode a map:
  inputs: maps
  steps: [select: [id, m], explode: {column: m, outer: true}]
  pyspark: df.select("id", F.explode_outer("m"))
  columns: {id: int, key: string, value: int}
  rows: [[1, x, 1], [1, y, null], [2, null, null], [3, null, null]]
explode goes one level down:
  inputs: maps
  steps: [explode: grid, explode: pairs, flatten, select: [grid, pairs_a]]
  columns: {grid: array<int>, pairs_a: int}
  rows: [[[1, 2], 1], [[1, 2], 2], [[], 1], [[], 2]]
explode of text:
  steps: [explode: status]
  error: Only an array or a map
flatten:
  steps: [select: [address, id], flatten: {separator: "."}]
  columns: {address.city: string, address.geo.lat: double, id: int}
  rows: [[Bandung, -6.9, 1], [Zürich, null, 2], [null, null, 3], [null, null, 4], [東京, 35.7, 5]]
flatten onto another column:
  steps: [rename: {id: address_city}, flatten: address]
  error: Two columns would be named 'address_city'
sql over two inputs:
  inputs: orders regions
  steps:
    - filter: id < 3
    - sql: "SELECT o.id, r.name, '{input}' AS text FROM {input} o JOIN {input1} r ON o.region_id = r.region_id; -- done"
  columns: {id: int, name: string, text: string}
  rows: [[1, west, "{input}"], [2, west, "{input}"]]
sql reads the same sample twice:
  inputs: series
  steps: [sample: 0.5, sql: "SELECT t FROM {input} EXCEPT SELECT t FROM {input0}"]
  columns: {t: int}
  rows: []
sql names an input that is not there:
  steps: [sql: "SELECT * FROM {input1}"]
  error: needs 2 inputs
every rule and action:
  steps:
    - select: [id, amount, email]
    - data_quality:
        action: quarantine
        rules:
          - not_null: email
          - {type: range, column: amount, min: 0.5, max: 100, action: warn}
          - {type: regex, column: email, pattern: '^\w+@', action: drop}
          - unique: email
          - {type: custom, name: small, condition: id < 100, action: fail}
  columns: {id: int, amount: "decimal(8,2)", email: string}
  rows: []
  checks: {not_null_email: [warn, 1], range_amount: [warn, 2], regex_email: [warn, 2], unique_email: [warn, 2], small: [pass, 0]}
  quarantine:
    columns: {id: int, amount: "decimal(8,2)", email: string, _reason: string}
    rows:
      - [1, "120.50", Ana@example.com, "range_amount, unique_email"]
      - [3, "10.00", null, not_null_email]
      - [5, "10.00", Ana@example.com, unique_email]
rules on edge values:
  inputs: edges
  steps:
    - sort: n desc
    - data_quality:
        - range: {column: x, max: 10}
        - range: {column: n, min: 1.5}
        - range: {column: n, min: "-2", max: 2147483647}
        - unique: [n]
        - {type: custom, name: flagged, condition: b, action: drop}
        - {type: regex, column: n, pattern: '^\d+$'}
    - select: n
  ordered: true
  columns: {n: int}
  rows: [[1], [null]]
  checks: {range_x: [fail, 2], range_n: [fail, 2], range_n_2: [pass, 0], unique_n: [fail, 2], flagged: [warn, 3], regex_n: [fail, 1]}
a range of numbers in text, and of dates:
  inputs: texts
  steps:
    - cast: {columns: {day: {type: date, format: dd/MM/yyyy, on_error: return_null}}}
    - data_quality: {action: drop, rules: [range: {column: number, min: -10, max: 100}, range: {column: day, max: 2024-01-31}]}
    - select: number
  columns: {number: string}
  rows: [[" 12 "], [null]]
  checks: {range_number: [warn, 2], range_day: [warn, 1]}
rules on no rows:
  inputs: empty
  steps: [select: n, data_quality: {action: quarantine, rules: [not_null: n, unique: n]}]
  columns: {n: int}
  rows: []
  checks: {not_null_n: [pass, 0], unique_n: [pass, 0]}
  quarantine: {columns: {n: int, _reason: string}, rows: []}
hints change nothing:
  inputs: series
  steps:
    - sort: t
    - repartition: {partitions: 3, columns: g}
    - repartition: {strategy: range, partitions: 2, columns: v}
    - cache: {storage_level: DISK_ONLY, eager: true}
    - repartition: {strategy: coalesce, partitions: 1}
    - cache
    - select: t
  ordered: true
  columns: {t: int}
  rows: [[1], [2], [3], [4], [5], [6]]
iceberg_dml passes its rows on:
  inputs: edges
  steps: [iceberg_dml: {operation: delete, table: lake.shop.orders, where: n = 1}, filter: n = 1, select: n]
  columns: {n: int}
  rows: [[1]]
profile:
  inputs: edges
  steps: [profile: [x, s], filter: n = 1, select: n]
  columns: {n: int}
  rows: [[1]]
  metrics:
    {profile.rows: 5, profile.x.count: 4, profile.x.nulls: 1, profile.x.distinct: 3, profile.x.min: -inf, profile.x.max: nan, profile.x.mean: 1.5,
     profile.s.count: 4, profile.s.nulls: 1, profile.s.distinct: 3, profile.s.min: "", profile.s.max: é😀z}
profile of nested and temporal columns:
  steps: [profile: {columns: [tags, placed_at], name: p}, filter: id = 1, select: id]
  columns: {id: int}
  rows: [[1]]
  metrics:
    {p.rows: 5, p.tags.count: 4, p.tags.nulls: 1, p.placed_at.count: 4, p.placed_at.nulls: 1, p.placed_at.distinct: 4,
     p.placed_at.min: "2024-01-01 10:00:00", p.placed_at.max: "2024-07-01 12:00:00"}
mask by hash:
  inputs: edges
  steps: [filter: n = 1 OR x IS NULL, mask: [n, s], select: [n, s]]
  pyspark: df.where("n = 1 OR x IS NULL").select(F.sha2(F.col("n").cast("string"), 256).alias("n"), F.sha2("s", 256).alias("s"))
  columns: {n: string, s: string}
  rows:
    - [6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b, ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb]
    - [null, null]
mask hashes bytes as they are:
  inputs: bytes
  steps: [mask: raw]
  columns: {raw: string}
  rows: [[ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad], [null]]
the other masks:
  inputs: edges
  steps:
    - filter: n > 1 OR x IS NULL
    - mask: {columns: s, method: truncate, length: 2}
    - mask: {columns: x, method: null}
    - mask: {columns: b, method: replace, replacement: hidden}
    - mask: {columns: n, method: regex_replace, pattern: '(\d)\d', replacement: $1#}
  columns: {n: string, x: double, s: string, b: string}
  rows: [["2#4#4#3#4#", null, é😀, hidden], [null, null, null, hidden]]
