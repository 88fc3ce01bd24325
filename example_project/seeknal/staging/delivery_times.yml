kind: transform
name: delivery_times
description: How long each reported delivery took.
owner: Analytics
tags: [staging]
inputs:
  - ref: transform.settled_orders
  - ref: source.deliveries
transform: |
  SELECT order_id, carrier, date_diff('hour', ordered_at, delivered_at) AS hours_to_deliver
  FROM ref('transform.settled_orders')
  JOIN ref('source.deliveries') USING (order_id)
