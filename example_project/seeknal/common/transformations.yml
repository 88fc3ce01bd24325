transformations:
  - id: orderDate
    sql: "CAST({{ orders.timeCol }} AS DATE)"
  - id: netRevenue
    sql: "CAST(quantity * list_price * (1 - discount_pct / 100) AS DECIMAL(12, 2))"
