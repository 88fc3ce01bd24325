orders:
  columns: {id: int, region_id: int, status: string, amount: "decimal(8,2)", email: string, placed_at: timestamp, tags: array<string>, address: "struct<city:string,geo:struct<lat:double>>"}
  rows:
    - [1, 1, paid, "120.50", Ana@example.com, "2024-01-01 10:00:00", [new, gift], [Bandung, [-6.9]]]
    - [2, 1, open, "-5.25", zoë@example.com, "2024-01-02 23:30:00", [], [Zürich, null]]
    - [3, 2, paid, "10.00", null, "2024-01-03 00:00:00", null, null]
    - [4, null, void, null, "", "2024-07-01 12:00:00", [null], [null, [null]]]
    - [5, 9, paid, "10.00", Ana@example.com, null, [東京], [東京, [35.7]]]
regions:
  columns: {region_id: int, name: string, status: string}
  rows: [[1, west, live], [2, null, live], [3, north, shut], [null, nowhere, shut]]
edges:
  columns: {n: int, x: double, s: string, b: boolean}
  rows:
    - [1, 1.5, a, true]
    - [-2, NaN, "", false]
    - [null, null, null, null]
    - [2147483647, -inf, é😀z, null]
    - [null, NaN, a, true]
empty:
  columns: {n: int, x: double, s: string, b: boolean}
  rows: []
odd:
  columns: {order: int, "unit price": double, 'a"b`c': string, "größe (cm)": int, x.y: string}
  rows: [[1, 2.5, p, 10, u], [2, null, q, 20, v], [2, 1.0, null, 30, v]]
scores:
  columns: {team: string, day: int, points: int}
  rows: [[a, 1, 10], [a, 2, null], [a, 2, 30], [a, 5, -5], [b, 1, 7], [null, null, 1]]
series:
  columns: {g: string, t: int, v: int}
  rows: [[a, 3, 30], [a, 1, null], [b, 5, 50], [a, 2, 20], [b, 4, 50], [a, 6, null]]
texts:
  columns: {number: string, day: string}
  rows: [[" 12 ", 31/01/2024], ["-7", 01/02/2024], [null, null], [x, 31/02/2024], ["2147483648", ""]]
big:
  columns: {i: int, l: bigint, f: float, d: "decimal(38,18)"}
  rows:
    - [2147483647, 9223372036854775807, 0.5, "1000000.000000000000000001"]
    - [2147483647, 1, 0.25, "-0.5"]
halves:
  columns: {g: int, d: "decimal(20,2)"}
  rows: [[1, "0.01"], [1, "0.00"], [1, "0.01"], [2, "-0.01"], [2, "0.00"], [2, "-0.01"], [3, null]]
xs:
  columns: {k: int, v: string}
  rows: [[1, a], [1, a], [1, a], [2, b], [null, null]]
ys:
  columns: {V: string, k: bigint}
  rows: [[a, 1], [a, 1], [c, 3], [null, null]]
rates:
  columns: {k: string, rate: float}
  rows: [["1", 0.5], ["01", 0.25], ["2", 1.0]]
maps:
  columns: {id: int, m: "map<string,int>", pairs: "array<struct<a:int>>", grid: array<array<int>>}
  rows: [[1, {x: 1, y: null}, [[1], [2]], [[1, 2], []]], [2, {}, [], []], [3, null, null, null]]
times:
  columns: {at: timestamp, wall: timestamp_ntz, day: date}
  rows:
    - ["2024-01-01 00:00:00", "2024-07-01 12:00:00", "2024-01-01"]
    - ["2024-07-01 00:00:00.5", "2024-01-01 00:00:00", "2024-01-02"]
    - [null, null, "2024-01-05"]
bytes:
  columns: {raw: binary}
  rows: [[!!binary YWJj], [null]]
