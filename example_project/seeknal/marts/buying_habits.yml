kind: feature_group
name: buying_habits
description: What each customer bought in each month.
owner: Analytics
entity: {name: customer, join_keys: [customer_id]}
materialization: {event_time_col: event_time}
inputs:
  - ref: transform.sales
transform: |
  SELECT customer_id, max(ordered_at) AS event_time, count(*) AS orders, sum(kilos_sold) AS kilos
  FROM source
  GROUP BY customer_id, month(ordered_on)
