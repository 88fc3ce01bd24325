sources:
  - id: orders
    ref: source.orders
    params:
      timeCol: ordered_at
      customerCol: customer_id
