kind: source
name: orders
description: One row for each order, exported monthly by the web shop.
owner: Web shop
tags: [raw]
source: csv
table: data/orders/*.csv
columns:
  quantity: Number of bags.
  discount_pct: Agreed discount, from 0 to 100.
