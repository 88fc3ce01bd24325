kind: exposure
name: finance_export
description: Daily revenue, as the finance team imports it.
owner: Finance
type: file
inputs:
  - ref: transform.daily_revenue
  - ref: rule.margins_are_sane
params:
  path: exports/daily_revenue.csv
