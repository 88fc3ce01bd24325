{kind: source, name: customers, source: csv, table: data/customers.csv}
---
kind: transform
name: versions
inputs: [{ref: source.customers}]
steps: [{scd: {type: 2, keys: [id], deletes: close}}, {surrogate_key: {column: sk}}]
---
kind: transform
name: log
inputs: [{ref: source.customers}]
transform: FROM input_0
write: {mode: append}
---
kind: transform
name: types
transform: SELECT sum(9007199254740993) AS big, INTERVAL '-1 day' AS span
---
kind: transform
name: days
transform: SELECT DATE '{{ start_date }}' AS day
partitions: {by: day, start: 2026-01-01, end: 2026-01-03}
