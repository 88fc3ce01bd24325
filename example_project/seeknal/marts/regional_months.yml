kind: transform
name: regional_months
description: Revenue by region and month.
owner: Analytics
tags: [marts]
inputs:
  - ref: transform.sales
transform: |
  SELECT region, strftime(ordered_on, '%Y-%m') AS month, sum(revenue) AS revenue
  FROM ref('transform.sales')
  GROUP BY region, month
  ORDER BY region, month
