kind: transform
name: best_customers
description: The customers that bring the most margin.
owner: Analytics
tags: [marts]
inputs:
  - ref: transform.sales
  - ref: transform.trade_customers
transform: |
  SELECT customer, tier, count(*) AS orders, sum(margin) AS margin
  FROM ref('transform.sales')
  JOIN ref('transform.trade_customers') USING (customer_id)
  GROUP BY customer, tier
  ORDER BY margin DESC, customer
  LIMIT {{ top }}
params:
  top: 20
