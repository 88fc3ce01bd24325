inner join puts the key first:
  inputs: scores regions
  steps: [rename: {day: region_id}, join: {with: source.regions, on: region_id, hint: broadcast}]
  pyspark: df.withColumnRenamed("day", "region_id").join(other, "region_id")
  columns: {region_id: int, team: string, points: int, name: string, status: string}
  rows: [[1, a, 10, west, live], [1, b, 7, west, live], [2, a, null, null, live], [2, a, 30, null, live]]
left join renames a clash:
  inputs: orders regions
  steps: [select: [id, region_id, status], join: {with: source.regions, how: left, on: [region_id], hint: SHUFFLE_HASH}]
  columns: {region_id: int, id: int, status: string, name: string, status_right: string}
  rows: [[1, 1, paid, west, live], [1, 2, open, west, live], [2, 3, paid, null, live], [null, 4, void, null, null], [9, 5, paid, null, null]]
right join takes the right key:
  inputs: xs ys
  steps: [deduplicate, select: k, sort: k, join: {with: source.ys, how: right, on: k, hint: shuffle_merge}]
  pyspark: df.distinct().select("k").join(other, "k", "right")
  columns: {k: bigint, V: string}
  rows: [[1, a], [1, a], [3, c], [null, null]]
full join merges keys of two types:
  inputs: xs ys
  steps: [deduplicate, select: k, join: {with: source.ys, how: full_outer, on: k, hint: skew}]
  pyspark: df.distinct().select("k").join(other, "k", "full")
  columns: {k: bigint, V: string}
  rows: [[1, a], [1, a], [2, null], [3, c], [null, null], [null, null]]
cross join:
  inputs: xs rates
  steps: [filter: k = 2, join: {with: source.rates, how: cross, suffix: "2"}]
  columns: {k: int, v: string, k2: string, rate: float}
  rows: [[2, b, "1", 0.5], [2, b, "01", 0.25], [2, b, "2", 1.0]]
semi join does not multiply:
  inputs: ys xs
  steps: [join: {with: source.xs, how: semi, on: k}]
  pyspark: df.join(other, "k", "left_semi")
  columns: {k: bigint, V: string}
  rows: [[1, a], [1, a]]
anti join keeps a NULL key:
  inputs: xs ys
  steps: [join: {with: source.ys, how: left_anti, on: [k, v]}]
  pyspark: df.join(other, ["k", "v"], "left_anti")
  columns: {k: int, v: string}
  rows: [[2, b], [null, null]]
join with NULL equal to NULL, on keys of two names:
  inputs: xs regions
  steps: [deduplicate, join: {with: source.regions, on: {k: region_id}, null_safe: true}, select: [k, region_id, name]]
  columns: {k: int, region_id: int, name: string}
  rows: [[1, 1, west], [2, 2, null], [null, null, nowhere]]
join on a condition:
  inputs: orders regions
  steps:
    - join: {with: source.regions, condition: "left.region_id < r.region_id AND right.status <> 'l.id' AND id > 1"}
    - select: [id, region_id_right]
  columns: {id: int, region_id_right: int}
  rows: [[2, 2], [2, 3], [3, 3]]
join on NaN:
  inputs: edges edges
  steps: [select: x, deduplicate, join: {with: source.edges, how: semi, on: x}]
  columns: {x: double}
  rows: [[1.5], [NaN], [-inf]]
union by name widens:
  inputs: xs ys
  steps: [filter: k = 2, union: source.ys]
  pyspark: df.where("k = 2").unionByName(other)
  columns: {k: bigint, v: string}
  rows: [[2, b], [1, a], [1, a], [3, c], [null, null]]
union by position, distinct:
  inputs: xs rates
  steps: [select: [k, k AS x], union: {with: source.rates, by_name: false, distinct: true}]
  pyspark: df.selectExpr("k", "k AS x").union(other).distinct()
  columns: {k: bigint, x: double}
  rows: [[1, 1.0], [2, 2.0], [null, null], [1, 0.5], [1, 0.25], [2, 1.0]]
union of decimals and integers:
  inputs: halves xs
  steps: [filter: g = 3, select: [d AS k, "'z' AS v"], union: {with: source.xs, distinct: true}]
  pyspark: df.where("g = 3").selectExpr("d AS k", "'z' AS v").union(other).distinct()
  columns: {k: "decimal(20,2)", v: string}
  rows: [[null, z], [1, a], [2, b], [null, null]]
union with missing columns:
  inputs: xs empty ys
  steps: [filter: k = 2, union: {with: [source.empty, source.ys], allow_missing_columns: true}, filter: k > 1]
  columns: {k: bigint, v: string, n: int, x: double, s: string, b: boolean}
  rows: [[2, b, null, null, null, null], [3, c, null, null, null, null]]
union names a missing column:
  inputs: xs rates
  steps: [union: source.rates]
  error: has no column 'rate'.*allow_missing_columns
union of types that do not mix:
  inputs: edges xs
  steps: [select: [b AS k, s AS v], union: source.xs]
  error: "The column 'k': boolean and int have no common type"
intersect:
  inputs: xs ys
  steps: [union: {with: source.ys, mode: intersect}]
  columns: &kv {k: bigint, v: string}
  rows: [[1, a], [null, null]]
intersect all:
  inputs: xs ys
  steps: [union: {with: source.ys, mode: intersect, distinct: false}]
  columns: *kv
  rows: [[1, a], [1, a], [null, null]]
except:
  inputs: xs ys
  steps: [union: {with: source.ys, mode: except}]
  columns: *kv
  rows: [[2, b]]
except all:
  inputs: xs ys
  steps: [union: {with: source.ys, mode: except, distinct: false}]
  columns: *kv
  rows: [[1, a], [2, b]]
every aggregate:
  inputs: series
  steps:
    - aggregate:
        group_by: g
        order_by: t
        aggregations: &every
          rows: count
          count: {function: count, column: v}
          sum: {function: sum, column: v}
          avg: {function: avg, column: v}
          min: {function: min, column: v}
          max: {function: max, column: v}
          first: {function: first, column: v}
          known: {function: first, column: v, ignore_nulls: true}
          last: {function: last, column: v}
          list: {function: collect_list, column: v}
          set: {function: collect_set, column: v}
          distinct: {function: countDistinct, column: v}
          about: {function: approx_count_distinct, column: v}
          median: {function: percentile_approx, column: v}
          late: {function: sum, expression: v + 1, where: t > 2}
  columns: {g: string, rows: bigint, count: bigint, sum: bigint, avg: double, min: int, max: int, first: int, known: int, last: int, list: array<int>, set: array<int>, distinct: bigint, about: bigint, median: int, late: bigint}
  rows:
    - [a, 4, 2, 50, 25.0, 20, 30, null, 20, null, [20, 30], [20, 30], 2, 2, 20, 31]
    - [b, 2, 2, 100, 50.0, 50, 50, 50, 50, 50, [50, 50], [50], 1, 1, 50, 102]
every aggregate of no rows:
  inputs: series
  steps: [filter: t < 0, aggregate: {aggregations: *every}]
  columns: {rows: bigint, count: bigint, sum: bigint, avg: double, min: int, max: int, first: int, known: int, last: int, list: array<int>, set: array<int>, distinct: bigint, about: bigint, median: int, late: bigint}
  rows: [[0, 0, null, null, null, null, null, null, null, [], [], 0, 0, null, null]]
aggregates follow an earlier sort:
  inputs: series
  steps:
    - sort: t desc
    - aggregate: {aggregations: {ts: {function: collect_list, column: t}, g: {function: last, column: g}, p: {function: percentile_approx, column: t, percentile: 0.9}}}
  columns: {ts: array<int>, g: string, p: int}
  rows: [[[6, 5, 4, 3, 2, 1], a, 6]]
aggregates of NaN:
  inputs: edges
  steps:
    - aggregate:
        aggregations:
          sum: {function: sum, column: x}
          min: {function: min, column: x}
          max: {function: max, column: x}
          set: {function: collect_set, column: x}
          kinds: {function: count_distinct, column: x}
  columns: {sum: double, min: double, max: double, set: array<double>, kinds: bigint}
  rows: [[NaN, -inf, NaN, [-inf, 1.5, NaN], 3]]
sums and averages take Spark's types:
  inputs: big
  steps:
    - aggregate:
        aggregations:
          i: {function: sum, column: i}
          f: {function: sum, column: f}
          d: {function: sum, column: d}
          mean: {function: avg, column: d}
  pyspark: df.selectExpr("sum(i) i", "sum(f) f", "sum(d) d", "avg(d) mean")
  columns: {i: bigint, f: double, d: "decimal(38,18)", mean: "decimal(38,22)"}
  rows: [[4294967294, 0.75, "999999.500000000000000001", "499999.7500000000000000005"]]
the average of decimals is exact:
  inputs: halves
  steps: [aggregate: {group_by: g, aggregations: {d: {function: avg, column: d}, s: {function: sum, column: d}}}]
  columns: {g: int, d: "decimal(24,6)", s: "decimal(30,2)"}
  rows: [[1, "0.006667", "0.02"], [2, "-0.006667", "-0.02"], [3, null, null]]
a sum overflows:
  inputs: big
  steps: [aggregate: {aggregations: {l: {function: sum, column: l}}}]
  error: (?i)overflow|out of range
rollup:
  inputs: scores
  steps: [filter: "day IS NULL OR day = 1", aggregate: {group_by: [team, day], mode: rollup, grouping_id: level, aggregations: {n: count}}]
  pyspark: df.where("day IS NULL OR day = 1").rollup("team", "day").agg(F.count("*").alias("n"), F.grouping_id().alias("level"))
  columns: {team: string, day: int, n: bigint, level: bigint}
  rows: [[a, 1, 1, 0], [b, 1, 1, 0], [null, null, 1, 0], [a, null, 1, 1], [b, null, 1, 1], [null, null, 1, 1], [null, null, 3, 3]]
cube:
  inputs: xs
  steps: [filter: k = 1, aggregate: {group_by: [k, v], mode: cube, aggregations: {n: {function: sum, column: k}}}]
  columns: {k: int, v: string, n: bigint}
  rows: [[1, a, 3], [1, null, 3], [null, a, 3], [null, null, 3]]
rollup of no rows:
  inputs: empty
  steps: [aggregate: {group_by: s, mode: rollup, aggregations: {count: count}}]
  pyspark: df.rollup("s").count()
  columns: {s: string, count: bigint}
  rows: []
grouping sets, with having on an output:
  inputs: series
  steps: [aggregate: {grouping_sets: [g, v, []], aggregations: {t: max(t)}, having: t > 4}]
  columns: {g: string, v: int, t: int}
  rows: [[a, null, 6], [b, null, 5], [null, null, 6], [null, 50, 5], [null, null, 6]]
having aggregates the input:
  inputs: series
  steps: [aggregate: {group_by: g, aggregations: {top: max(t)}, having: "count(v) = 2 AND min(t) > 1 AND top > 0"}]
  columns: {g: string, top: int}
  rows: [[b, 5]]
ranking functions:
  inputs: scores
  steps:
    - filter: "team = 'a'"
    - window: {partition_by: team, order_by: day, functions: {r: rank, d: dense_rank, p: percent_rank, c: cume_dist}}
    - window: {order_by: [day, points], functions: {n: row_number, half: {function: ntile, buckets: 3}}}
    - drop_columns: [team, day]
  columns: {points: int, r: int, d: int, p: double, c: double, n: int, half: int}
  rows:
    - [10, 1, 1, 0.0, 0.25, 1, 1]
    - [null, 2, 2, 0.3333333333333333, 0.75, 2, 1]
    - [30, 2, 2, 0.3333333333333333, 0.75, 3, 2]
    - [-5, 4, 3, 1.0, 1.0, 4, 3]
window offsets and values:
  inputs: series
  steps:
    - window:
        partition_by: g
        order_by: t
        functions:
          lag: {function: lag, column: v, default: -1}
          lead: {function: lead, column: v, offset: 2}
          seen: {function: lag, column: v, ignore_nulls: true}
          first: {function: first, column: v}
          filled: {function: last, column: v, ignore_nulls: true}
          v: {function: sum, column: v}
    - filter: "g = 'a'"
    - drop_columns: g
  columns: {t: int, v: bigint, lag: int, lead: int, seen: int, first: int, filled: int}
  rows:
    - [1, null, -1, 30, null, null, null]
    - [2, 20, null, null, null, null, 20]
    - [3, 50, 20, null, 20, null, 30]
    - [6, 50, 30, null, 30, null, 30]
window frames:
  inputs: series
  steps:
    - window:
        order_by: t desc
        frame: {rows: [-1, current]}
        functions:
          avg: {function: avg, column: v}
          min: {function: min, column: v, frame: {rows: [1, unbounded]}}
          max: {function: max, column: v, frame: {range: [-2, -1]}}
          n: {function: count, frame: {range: [unbounded, unbounded]}}
    - filter: t > 3
    - drop_columns: [g, v]
  columns: {t: int, avg: double, min: int, max: int, n: bigint}
  rows: [[6, null, 20, null, 6], [5, 50.0, 20, null, 6], [4, 50.0, 20, 50, 6]]
a range of days:
  inputs: times
  steps: [window: {order_by: day, functions: {n: {function: count, frame: {range: [-1, 0]}}}}, select: [day, n]]
  columns: {day: date, n: bigint}
  rows: [[2024-01-01, 1], [2024-01-02, 2], [2024-01-05, 1]]
window keeps and uses an earlier sort:
  inputs: series
  steps:
    - sort: t desc
    - window: {partition_by: g, functions: {n: row_number, total: {function: sum, column: t}, end: {function: last, column: t}}}
    - select: [t, n, total, end]
  ordered: true
  columns: {t: int, n: int, total: bigint, end: int}
  rows: [[6, 1, 12, 1], [5, 1, 9, 4], [4, 2, 9, 4], [3, 2, 12, 1], [2, 3, 12, 1], [1, 4, 12, 1]]
a window's average of decimals:
  inputs: halves
  steps: [window: {partition_by: g, functions: {d: {function: avg, column: d}}}, deduplicate]
  columns: {g: int, d: "decimal(24,6)"}
  rows: [[1, "0.006667"], [2, "-0.006667"], [3, null]]
ranking without an order:
  steps: [window: {functions: {n: row_number}}]
  error: needs `order_by`
