kind: transform
name: daily_revenue
description: Orders, revenue and margin by day.
owner: Analytics
tags: [marts]
inputs:
  - ref: transform.sales
transform: |
  SELECT ordered_on, count(*) AS orders, sum(revenue) AS revenue, sum(margin) AS margin
  FROM ref('transform.sales')
  GROUP BY ordered_on
  ORDER BY ordered_on
