kind: transform
name: trade_customers
description: Customers with their region, without test accounts or readable addresses.
owner: Analytics
tags: [staging]
inputs:
  - ref: source.customers
  - ref: source.regions
steps:
  - filter: {condition: "{{ rules.realCustomers }}"}
  - join: {with: source.regions, how: left, on: [region_code]}
  - select: [customer_id, customer, email, tier, region]
  - mask: {columns: [email], method: hash}
