version: 2

models:
  - name: customer_segments
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
      - name: segment
        data_tests: [not_null]
