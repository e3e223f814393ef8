openapi: 3.1.0
info: {title: Path notations, version: "1"}
paths:
  "/a/:id":
    get:
      operationId: colon
      <<: &rest
        parameters:
          - {name: id, in: path, required: true, schema: {}}
          - {name: page, in: query, schema: {type: integer}}
        responses: {"204": {description: done}}
  "/b/<int:id>":
    get:
      operationId: angles
      <<: *rest
  "/c/{{id}}":
    get:
      operationId: doubled
      <<: *rest
  "/d/{id:[0-9]{3}}/{id:[^/]+}":
    get:
      operationId: pattern
      <<: *rest
  "/e/{id=books/*}:lend":
    get:
      operationId: resource
      <<: *rest
  "/f/{id:path}":
    get:
      operationId: rest
      <<: *rest
  "/g/{id}{?page}":
    get:
      operationId: expansion
      <<: *rest
  "https://api.example.com/h/{id}/:id":
    get:
      operationId: whole_url
      <<: *rest
x-case:
  fault: A placeholder in a web framework's notation is sent as it is written, or its parameter is lost.
  calls:
    - operation: colon
      arguments: {id: x/y}
      request: {method: GET, target: "/a/x%2Fy"}
      reply: {status: 204}
      result: null
    - operation: angles
      arguments: {id: 7}
      request: {method: GET, target: "/b/7"}
      reply: {status: 204}
      result: null
    - operation: doubled
      arguments: {id: 7}
      request: {method: GET, target: "/c/7"}
      reply: {status: 204}
      result: null
    - operation: pattern
      arguments: {id: x/y}
      request: {method: GET, target: "/d/x%2Fy/x%2Fy"}
      reply: {status: 204}
      result: null
    - operation: resource
      arguments: {id: books/1}
      request: {method: GET, target: "/e/books/1:lend"}
      reply: {status: 204}
      result: null
    - operation: rest
      arguments: {id: x/y}
      request: {method: GET, target: "/f/x/y"}
      reply: {status: 204}
      result: null
    - operation: expansion
      arguments: {id: 7, page: 2}
      request: {method: GET, target: "/g/7?page=2"}
      reply: {status: 204}
      result: null
    - operation: whole_url
      arguments: {id: 7}
      request: {method: GET, target: "/h/7/:id"}
      reply: {status: 204}
      result: null
