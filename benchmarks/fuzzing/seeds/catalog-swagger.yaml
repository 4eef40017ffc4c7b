swagger: "2.0"
basePath: /v1
securityDefinitions: {b: {type: basic}}
paths:
  /files:
    post: &a
      consumes: [multipart/form-data]
      security: [{b: []}]
      parameters: [{name: f, in: formData, type: file}, {name: t, in: query, type: array, collectionFormat: ssv}]
    put:
      <<: *a
      parameters: [{name: b, in: body, schema: &s {properties: {next: *s}}}]
