kind: source
name: customers
description: Today's list of trade customers.
owner: Sales
tags: [raw]
source: csv
table: "data/customers/{{ snapshot }}.csv"
params:
  snapshot: day1  # Try --param snapshot=day2.
