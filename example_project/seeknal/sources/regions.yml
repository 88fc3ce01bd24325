kind: source
name: regions
description: Delivery regions.
owner: Logistics
tags: [raw]
source: csv
table: data/regions.csv
