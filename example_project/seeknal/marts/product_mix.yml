kind: transform
name: product_mix
description: Each product's share of the kilos sold.
owner: Analytics
tags: [marts]
inputs:
  - ref: transform.sales
transform: |
  SELECT sku, line, sum(kilos_sold) AS kilos,
         round(100 * sum(kilos_sold) / sum(sum(kilos_sold)) OVER (), 1) AS share_pct
  FROM ref('transform.sales')
  GROUP BY sku, line
  ORDER BY kilos DESC
