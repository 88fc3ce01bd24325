sources:
  - id: crossings
    description: One row for each ticket that was scanned
    source: hive
    table: port.crossings
  - id: kiosk_sales
    source: hive
    table: port.kiosk_sales
  - {id: ticket, ref: source.crossings, params: {fareCol: fare}}

transformations:
  - id: blanks_to_zero
    className: org.ferries.CleanNulls
    params: {strategy: default}
  - id: harbour_time
    className: org.ferries.NormalizeTimestamps
    params: {target_timezone: Asia/Makassar}

rules:
  - id: boarded
    description: The passenger went aboard
    rule:
      condition: state = "boarded" AND sailed_on > DATE_SUB(DATE '2025-06-10', 30)
  - id: paid
    rule:
      condition: NOT voided

aggregations:
  - id: per_day
    group_by: [entity_id, event_date]
    agg_functions:
      - {column: price, function: sum, alias: spent}
  - id: two_days
    window:
      partition_by: entity_id
      order_by: event_date
      frame: ROWS BETWEEN 1 PRECEDING AND CURRENT ROW
    agg_functions:
      - {column: spent, function: avg, alias: recent}
