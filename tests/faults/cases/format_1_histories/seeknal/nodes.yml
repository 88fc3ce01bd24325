{kind: source, name: customers, source: csv, table: data/customers.csv}
---
kind: transform
name: dated
inputs: [source.customers]
steps: [{scd: {type: 2, keys: [id], effective: since}}]
---
{kind: source, name: stock, source: csv, table: data/stock.csv}
---
kind: transform
name: patched
inputs: [source.stock]
steps: [{scd: {type: 2, keys: [id], deletes: close}}]
