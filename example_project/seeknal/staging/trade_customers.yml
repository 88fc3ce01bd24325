kind: transform
name: trade_customers
description: Customers with their region, without test accounts.
owner: Analytics
tags: [staging]
inputs:
  - ref: source.customers
  - ref: source.regions
transform: |
  SELECT customer_id, customer, email, tier, region
  FROM ref('source.customers')
  JOIN ref('source.regions') USING (region_code)
  WHERE {{ rules.realCustomers }}
