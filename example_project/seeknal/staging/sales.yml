kind: transform
name: sales
description: One row for each sale, with its revenue and margin.
owner: Analytics
tags: [staging]
inputs:
  - ref: transform.settled_orders
  - ref: transform.trade_customers
  - ref: source.products
transform: |
  SELECT order_id, ordered_at, ordered_on, customer_id, region, sku, line,
         quantity * kilos AS kilos_sold,
         {{ transforms.netRevenue }} AS revenue,
         revenue - CAST(quantity * unit_cost AS DECIMAL(12, 2)) AS margin
  FROM ref('transform.settled_orders')
  JOIN ref('transform.trade_customers') USING (customer_id)
  JOIN ref('source.products') USING (sku)
