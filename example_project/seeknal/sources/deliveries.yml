kind: source
name: deliveries
description: Proofs of delivery from the carriers that report them.
owner: Logistics
tags: [raw]
source: jsonl
table: data/deliveries.jsonl
