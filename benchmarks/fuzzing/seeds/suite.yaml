name: daily
top_k: 3
cases:
  - &a {id: 7, query: show order 7, expected_target: getOrder, provided_entities: {id: [1]}}
  - <<: *a
    id: b
    tags: [x, y]
