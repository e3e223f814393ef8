openapi: 3.0.3
info: {title: Paths that span segments, version: "1"}
paths:
  /a/{+name}:
    get:
      operationId: reserved
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses: {"204": {description: done}}
  /b/{key+}:
    get:
      operationId: greedy
      parameters: [{name: key, in: path, required: true, schema: {type: string}}]
      responses: {"204": {description: done}}
  /c/{book}/{scope}/{arn}:
    get:
      operationId: described
      parameters:
        - {name: book, in: path, required: true, schema: {type: string, pattern: "^books/[^/]+$"}}
        - {name: scope, in: path, required: true, x-ms-skip-url-encoding: true, schema: {type: string}}
        - {name: arn, in: path, required: true, schema: {type: string, pattern: "^[a-z/]+$"}}
      responses: {"204": {description: done}}
x-case:
  fault: The slashes of a value that stands for several segments are escaped, so the request misses its route.
  calls:
    - operation: reserved
      arguments: {name: "x/y z?"}
      request: {method: GET, target: /a/x/y%20z%3F}
      reply: {status: 204}
      result: null
    - operation: greedy
      arguments: {key: x/y}
      request: {method: GET, target: /b/x/y}
      reply: {status: 204}
      result: null
    - operation: described
      arguments: {book: books/1, scope: x/y, arn: x/y}
      request: {method: GET, target: /c/books/1/x/y/x%2Fy}
      reply: {status: 204}
      result: null
