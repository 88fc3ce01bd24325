kind: transform
name: carrier_scorecard
description: Which carriers deliver late.
owner: Analytics
tags: [marts]
inputs:
  - ref: transform.delivery_times
transform: |
  SELECT carrier, count(*) AS deliveries, median(hours_to_deliver) AS median_hours,
         round(100 * count(*) FILTER ({{ rules.late }}) / count(*), 1) AS late_pct
  FROM ref('transform.delivery_times')
  GROUP BY carrier
  ORDER BY late_pct DESC
