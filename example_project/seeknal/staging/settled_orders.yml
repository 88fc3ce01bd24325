kind: transform
name: settled_orders
description: Orders that count as sales. Those with an impossible quantity are set aside.
owner: Analytics
tags: [staging]
inputs:
  - ref: source.orders
transform: |
  SELECT order_id, {{ orders.timeCol }}, {{ transforms.orderDate }} AS ordered_on,
         {{ orders.customerCol }}, sku, quantity, discount_pct
  FROM ref('source.orders')
  WHERE {{ rules.settled }}
steps:
  - data_quality:
      action: quarantine
      rules:
        - {type: range, column: quantity, min: 1}
