kind: transform
name: customer_history
description: Each customer's tier and region over time. Run with snapshot=day2 to see it move.
owner: Analytics
tags: [marts]
inputs:
  - ref: transform.trade_customers
steps:
  - scd: {type: 2, keys: [customer_id], track: [tier, region], deletes: close}
  - surrogate_key: {column: customer_key, strategy: row_number, order_by: [customer_id]}
