rules:
  - id: settled
    value: "status IN ('paid', 'invoiced')"
  - id: realCustomers
    value: "tier <> 'test'"
  - id: late
    value: "hours_to_deliver > 48"
