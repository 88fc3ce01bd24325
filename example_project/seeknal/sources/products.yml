kind: source
name: products
description: The price list.
owner: Roasting
tags: [raw]
source: csv
table: data/products.csv
audits:
  - {type: unique, columns: [sku]}
